"""A workspace as one ZIP file: its own files, its tables and its library, wherever those are kept."""

import shutil
import stat
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile

from sqlalchemy import make_url

from thresher.config import write_settings
from thresher.errors import ThresherError, os_errors_explained
from thresher.exports.output import open_output
from thresher.library.copying import copy_library
from thresher.library.database import Database
from thresher.tables import snapshot
from thresher.tables.store import Store
from thresher.workspace import WorkspaceFolder, sqlite_url

FORMAT = 2
_COMMENT = b"Thresher backup, format "
_FILES, _TABLES, _LIBRARY = "workspace", "tables", "library.sqlite"  # the archive's members


@os_errors_explained()
def back_up(workspace: WorkspaceFolder, file: Path) -> None:
    if file.is_file() and file.stat().st_size and not _is_backup(file):
        raise ThresherError("{file} exists and is not a backup: choose another name", file=file)
    own_files = list(_own_files(workspace))  # before the backup's draft may be among them
    with open_output(file, private=True) as output, ZipFile(output, "w", strict_timestamps=False) as archive:
        archive.comment = _COMMENT + str(FORMAT).encode()
        for path in own_files:
            archive.write(path, f"{_FILES}/{path.relative_to(workspace.root)}", ZIP_DEFLATED)
        versions, models = _crawl_at_one_moment(workspace)
        for path, content in models.items():
            archive.writestr(f"{_FILES}/{path.relative_to(workspace.root)}", content, ZIP_DEFLATED)
        for name, stream in snapshot.files_at(workspace.tables_path, versions):
            with archive.open(f"{_TABLES}/{name}", "w", force_zip64=True) as member:
                shutil.copyfileobj(stream, member)
        with Database(workspace.library_url) as library, TemporaryDirectory(prefix="thresher-") as scratch:
            if library.exists():
                copy_library(workspace.library_url, sqlite_url(Path(scratch, _LIBRARY)))
                archive.write(Path(scratch, _LIBRARY), _LIBRARY, ZIP_DEFLATED, compresslevel=1)


@os_errors_explained()
def restore(file: Path, folder: Path, settings: Mapping[str, Any]) -> None:
    """Nothing is overwritten: neither the folder, nor tables or a library that the settings place elsewhere."""
    with _new_folder(folder), TemporaryDirectory(prefix=".restoring-", dir=folder) as scratch:
        files, tables, library_file = (Path(scratch, name) for name in (_FILES, _TABLES, _LIBRARY))
        _unpack(file, Path(scratch))
        if settings:
            write_settings(WorkspaceFolder.open(files).settings_file, settings)
        unpacked = WorkspaceFolder.open(files)
        workspace = WorkspaceFolder(folder.resolve(), unpacked.settings)
        if snapshot.is_taken(workspace.tables_path):
            raise _taken("tables.path")
        with Database(workspace.library_url) as library:
            if library.exists():
                raise _taken("library.url")
        # The settings file makes a workspace, so it comes last.
        for path in set(files.iterdir()) - {unpacked.settings_file}:
            path.rename(folder / path.name)
        if library_file.exists():
            copy_library(sqlite_url(library_file), workspace.library_url)
        if tables.exists():
            snapshot.move_in(tables, workspace.tables_path)
        unpacked.settings_file.rename(workspace.settings_file)


def _own_files(workspace: WorkspaceFolder) -> Iterator[Path]:
    """All in the folder but what is made again, what is backed up in another way, and earlier backups."""
    library = Path(make_url(workspace.library_url).database or "").absolute()
    left_out = {workspace.index_folder, workspace.logs_folder, workspace.token_file, workspace.models_folder}
    left_out |= {Path(workspace.tables_path), *(Path(f"{library}{end}") for end in ("", "-journal", "-wal", "-shm"))}

    def files_in(folder: Path) -> Iterator[Path]:
        for path in sorted(set(folder.iterdir()) - left_out):
            if path.is_dir() and not path.is_symlink():
                yield from files_in(path)
            elif path.is_file() and not _is_backup(path):
                yield path

    return files_in(workspace.root)


def _crawl_at_one_moment(workspace: WorkspaceFolder) -> tuple[dict[str, int], dict[Path, bytes]]:
    """The tables' versions and the models. What reads the same twice running held all at once between the readings.

    A crawl goes on from any such moment, as it does after a kill.
    """
    store, before = Store(workspace.tables_path), None
    while True:
        models = {path: path.read_bytes() for path in workspace.models_folder.glob("[!.]*") if path.is_file()}
        if before == (before := (snapshot.table_versions(store), models)):
            return before


def _is_backup(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    try:
        with ZipFile(path) as archive:
            return archive.comment.startswith(_COMMENT)
    except BadZipFile:
        return False


def _unpack(file: Path, folder: Path) -> None:
    try:
        with ZipFile(file) as archive:
            if not archive.comment.startswith(_COMMENT):
                raise BadZipFile
            if (found := archive.comment.removeprefix(_COMMENT).decode(errors="replace")) != str(FORMAT):
                raise ThresherError(
                    "{name} has format {version!r}, and this Thresher reads format {format}: upgrade it",
                    name=file,
                    version=found,
                    format=FORMAT,
                )
            for member in archive.infolist():
                path = Path(archive.extract(member, folder))
                if member.filename.startswith(_FILES):  # one that holds a password stays private
                    path.chmod(stat.S_IMODE(member.external_attr >> 16) & 0o777 or 0o600)
    except (BadZipFile, zlib.error, EOFError):
        raise ThresherError("{file} is not a backup that Thresher made, or is damaged", file=file) from None


@contextmanager
def _new_folder(folder: Path) -> Iterator[None]:
    """It is left empty if the work fails."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise ThresherError("{folder} is not empty: move it away, or restore into another folder", folder=folder)
    try:
        yield
    except BaseException:
        for path in folder.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise


def _taken(key: str) -> ThresherError:
    return ThresherError(
        "the backup's {key} names a place that is in use: name an empty one with --set {key}=…, "
        "or restore into the folder itself with --set {key}=",
        key=key,
    )
