"""The Delta log of each table: opening it, listing its files, and committing to it."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import CommitProperties, DeltaTable, Transaction
from deltalake.exceptions import DeltaError, TableNotFoundError
from deltalake.transaction import AddAction, RemoveAction
from pyarrow.fs import FileSelector

from thresher.errors import ThresherError
from thresher.messages import msg
from thresher.s3 import S3, file_system_of
from thresher.tables.parquet import Part
from thresher.tables.schemas import FORMAT, ROW_TYPES, SCHEMAS

Value = TypeVar("Value")
Mode = Literal["append", "overwrite"]
FORMAT_PROPERTY = "thresher.format"
_PROPERTIES = {
    "delta.dataSkippingNumIndexedCols": "1",  # bodies need no statistics
    "delta.checkpointInterval": "20",
    "delta.logRetentionDuration": "interval 1 hours",
    "delta.deletedFileRetentionDuration": "interval 1 hours",
}
_ROUND = "thresher.round"
_MOST_REMEMBERED = 60
_ADVICE = msg("restore the tables from a backup, or move their folder away to crawl afresh; the library is kept")


class DataFile(NamedTuple):
    path: str
    size: int
    rows: int
    first_round: int  # 0 where it is not recorded
    last_round: int


class DeltaTables:
    def __init__(self, path: str) -> None:
        self.path = path
        self._s3 = S3.of(path)
        self._options = self._s3.delta_options() if self._s3 else None
        self._files, self._folder = file_system_of(path)
        self._opened: dict[str, tuple[DeltaTable, object]] = {}
        self._remembered: dict[str, tuple[list[object], Any]] = {}

    def location(self, name: str) -> str:
        return f"{self.path}/{name}"

    def create_table(self, name: str, format_number: int = FORMAT) -> None:
        DeltaTable.create(
            self.location(name),
            SCHEMAS[name],
            mode="ignore",
            description=ROW_TYPES[name].__doc__,
            configuration=_PROPERTIES | {FORMAT_PROPERTY: str(format_number)},
            storage_options=self._options,
            raise_if_key_not_exists=False,
        )

    def table(self, name: str) -> DeltaTable:
        """The table at its newest version."""
        table, seen = self._opened.get(name, (None, None))
        try:
            if table and self._last_commit(name, table) == seen:  # or else a backup was put in its place
                version = table.version()
                table.update_incremental()
                if table.version() == version:
                    return table
            else:
                table = DeltaTable(self.location(name), storage_options=self._options)
        except TableNotFoundError:
            raise
        except (DeltaError, OSError) as error:
            cause = " ".join(str(error).split())[:200]
            raise ThresherError(
                "{location} cannot be read ({cause}): {advice}",
                location=self.location(name),
                cause=cause,
                advice=_ADVICE,
            ) from None
        self._opened[name] = table, self._last_commit(name, table)
        return table

    def format_of(self, name: str) -> int:
        return int(self.table(name).metadata().configuration.get(FORMAT_PROPERTY, 0))

    def remembered(self, key: str, names: Iterable[str], make: Callable[[], Value]) -> Value:
        """A small value that follows from these tables alone, made again only when one of them has changed."""
        commits: list[object] = [(self.table(name).version(), self._opened[name][1]) for name in names]
        if (known := self._remembered.get(key)) is None or known[0] != commits:
            if len(self._remembered) > _MOST_REMEMBERED:
                self._remembered.clear()
            known = self._remembered[key] = commits, make()
        value: Value = known[1]
        return value

    def files(self, name: str) -> list[DataFile]:
        def listed() -> list[DataFile]:
            added = pa.table(self.table(name).get_add_actions(flatten=True)).to_pylist()
            return [
                DataFile(
                    it["path"], it["size_bytes"], it["num_records"], it.get("min.round") or 0, it.get("max.round") or 0
                )
                for it in added
            ]

        return list(self.remembered(name, [name], listed))

    def size(self, name: str) -> int:
        """Its number of rows, from its log."""
        return sum(file.rows for file in self.files(name))

    def open_file(self, name: str, file: DataFile) -> pq.ParquetFile:
        return pq.ParquetFile(f"{self._folder}/{name}/{file.path}", filesystem=self._files)

    def verify(self, *names: str) -> None:
        """Fail, with the cause, unless these tables (by default, all) have every file that their logs name."""
        for name in names or SCHEMAS:
            try:
                files = self.files(name)
            except TableNotFoundError:
                raise ThresherError(
                    "the table {location} is missing: {advice}", location=self.location(name), advice=_ADVICE
                ) from None
            sizes = {it.base_name: it.size for it in self._files.get_file_info(FileSelector(f"{self._folder}/{name}"))}
            for file in files:
                if sizes.get(file.path) != file.size:
                    fault = msg("damaged") if file.path in sizes else msg("missing")
                    raise ThresherError(
                        "{location}/{path} is {fault}: {advice}",
                        location=self.location(name),
                        path=file.path,
                        fault=fault,
                        advice=_ADVICE,
                    )

    def last_round(self, name: str) -> int:
        """The newest round that a table holds. It is recorded in the same commit as the round's rows."""
        return self.table(name).transaction_version(_ROUND) or 0

    def commit(
        self,
        name: str,
        parts: Iterable[Part],
        mode: Mode = "append",
        round_number: int | None = None,
        removed: Iterable[DataFile] = (),
    ) -> None:
        """Add the table's own among these files, and remove others, all at once, with the round that they complete."""
        own = [part for part in parts if part.table == name]
        actions: list[AddAction | RemoveAction] = [
            *(AddAction(it.path, it.size, {}, it.modification_time, True, it.stats) for it in own),
            *(RemoveAction(it.path, True, int(time.time() * 1000), it.size, {}) for it in removed),
        ]
        if round_number is not None and round_number <= self.last_round(name):
            raise ThresherError(
                "another crawl has written round {round} to {path}: run only one",
                round=round_number,
                path=self.path,
            )
        if actions or round_number is not None or mode == "overwrite":
            marks = [] if round_number is None else [Transaction(_ROUND, round_number)]
            self._flush(name, *(part.path for part in own), ".")
            self.table(name).create_write_transaction(
                actions, mode, SCHEMAS[name], commit_properties=CommitProperties(app_transactions=marks)
            )
            self._flush(name, f"_delta_log/{self.table(name).version():020}.*", "_delta_log/_last*", "_delta_log")

    def _last_commit(self, name: str, table: DeltaTable) -> object:
        info = self._files.get_file_info(f"{self._folder}/{name}/_delta_log/{table.version():020}.json")
        return info.size, info.mtime_ns

    def _flush(self, name: str, *patterns: str) -> None:
        """To the disk, or after a power cut the log might name files that are empty."""
        folder = Path(self.location(name))
        for pattern in () if self._s3 else patterns:
            for path in folder.glob(pattern) if "*" in pattern else [folder / pattern]:
                descriptor = os.open(path, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)
