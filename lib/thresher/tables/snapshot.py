"""The tables' files as of one moment, while a crawl goes on writing."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from pyarrow.fs import FileSelector, LocalFileSystem, copy_files

from thresher.s3 import file_system_of
from thresher.tables.schemas import SCHEMAS
from thresher.tables.store import Store


def table_versions(store: Store) -> dict[str, int]:
    return {name: store.table(name).version() for name in SCHEMAS} if store.exists() else {}


def files_at(tables_path: str, versions: Mapping[str, int]) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file of those versions, opened, with its path among the tables. Replaced files are kept for an hour."""
    files, folder = file_system_of(tables_path)
    pinned, paths = Store(tables_path), []
    for name, version in versions.items():
        pinned.verify(name)
        logged = (it.base_name for it in files.get_file_info(FileSelector(f"{folder}/{name}/_delta_log")))
        paths += [f"{name}/_delta_log/{it}" for it in logged if it[:20].isdecimal() and int(it[:20]) <= version]
        (table := pinned.table(name)).load_as_version(version)
        paths += [f"{name}/{unquote(it)}" for it in table.get_add_actions().column("path").to_pylist()]
    for path in paths:
        with files.open_input_stream(f"{folder}/{path}", compression=None) as stream:
            yield path, stream


def is_taken(tables_path: str) -> bool:
    """Whether anything lies there."""
    files, folder = file_system_of(tables_path)
    return bool(files.get_file_info(FileSelector(folder, allow_not_found=True)))


def move_in(unpacked: Path, tables_path: str) -> None:
    files, folder = file_system_of(tables_path)
    if isinstance(files, LocalFileSystem):
        files.create_dir(folder)
        for table in unpacked.iterdir():
            shutil.move(table, folder)
    else:
        copy_files(str(unpacked), folder, destination_filesystem=files)
