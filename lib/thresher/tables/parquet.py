"""The tables' Parquet files. Each task writes its own with Arrow, which takes a fifth of the JVM's time for a page."""

import json
import time
from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from thresher.s3 import file_system_of
from thresher.tables.rows import to_batch
from thresher.tables.schemas import SCHEMAS, Segment, TaskResult

# Where a changed row costs a rewrite of its file.
FILE_ROWS = {"crawldb": 25_000, "linkdb": 100_000, "hosts": 200, "rounds": 1000}
_BATCH_BYTES, _GROUP_BYTES = 2_000_000, 24_000_000  # of rows held as objects, and as Arrow
_PAGE_OPTIONS = {"use_dictionary": False, "write_statistics": ["round", "outcome", "id", "url"]}
_BY_ROUND = ("segments", "linkdb")  # whose files are skipped by the rounds that they hold


class Part(NamedTuple):
    """What Delta's log says of a file. It is no part of its table until `Store.commit` names it."""

    table: str
    path: str
    size: int
    modification_time: int
    stats: str


class PartWriter:
    """Writes one task's rows for one table."""

    def __init__(self, tables_path: str, table: str) -> None:
        self._table, self._schema = table, SCHEMAS[table]
        self._files, self._folder = file_system_of(f"{tables_path}/{table}")
        self._parts: list[Part] = []
        self._writer: pq.ParquetWriter | None = None
        self._held: list[pa.RecordBatch] = []
        self._name, self._held_bytes, self._count = "", 0, 0
        self._rounds: set[int] = set()

    def add(self, batch: pa.RecordBatch) -> None:
        if len(batch):
            self._held.append(batch.select(self._schema.names).cast(self._schema))
            self._held_bytes += batch.get_total_buffer_size()
            self._count += len(batch)
        if self._count >= FILE_ROWS.get(self._table, inf):
            self.finish()
        elif self._held_bytes > _GROUP_BYTES:
            self._write_group()

    def finish(self) -> list[Part]:
        """Close the open file, and describe all that were written."""
        if self._held:
            self._write_group()
        if self._writer:
            self._writer.close()
            stats: dict[str, object] = {"numRecords": self._count}
            if self._rounds:
                stats |= {"minValues": {"round": min(self._rounds)}, "maxValues": {"round": max(self._rounds)}}
            size = self._files.get_file_info(f"{self._folder}/{self._name}").size
            self._parts.append(Part(self._table, self._name, size, int(time.time() * 1000), json.dumps(stats)))
            self._writer, self._count, self._rounds = None, 0, set()
        return self._parts

    def _write_group(self) -> None:
        if not self._writer:
            self._name = f"part-{uuid4()}.zstd.parquet"
            path, options = f"{self._folder}/{self._name}", _PAGE_OPTIONS if self._table == "segments" else {}
            self._writer = pq.ParquetWriter(path, self._schema, self._files, compression="zstd", **options)
        group = pa.Table.from_batches(self._held)
        if self._table == "segments":  # side by side, a site's pages compress to half the size in half the time
            group = group.sort_by("url")
        self._writer.write_table(group)
        self._rounds.update(group["round"].unique().to_pylist() if self._table in _BY_ROUND else ())
        self._held, self._held_bytes = [], 0


def write_parts(tables_path: str, table: str, batches: Iterable[pa.RecordBatch]) -> list[Part]:
    writer = PartWriter(tables_path, table)
    for batch in batches:
        writer.add(batch)
    return writer.finish()


def write_round_parts(tables_path: str, rows: Iterable[Segment | TaskResult]) -> list[Part]:
    """Write what a task makes in a round, each kind of row for its own table."""
    results = PartWriter(tables_path, "task_results")

    def segment_batches() -> Iterator[pa.RecordBatch]:
        held, size = [], 0
        for row in rows:
            if isinstance(row, TaskResult):
                results.add(to_batch([row], SCHEMAS["task_results"]))
                continue
            held.append(row)
            if (size := size + len(row.raw or b"") + 500) > _BATCH_BYTES:
                yield to_batch(held, SCHEMAS["segments"])
                held, size = [], 0
        yield to_batch(held, SCHEMAS["segments"])

    return write_parts(tables_path, "segments", segment_batches()) + results.finish()


def revised(revision: int, now: float, entries: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """As changes to `crawldb`, whatever other columns they bring.

    An article is first seen when it is stored as on topic, which may be long after its fetch: so it is never missed
    by someone who asks what is new since they last looked.
    """
    names = SCHEMAS["crawldb"].names
    for batch in entries:
        stamps = {"replaces": batch["revision"], "revision": pa.repeat(revision, len(batch))}
        for name, is_due in (("first_read", pc.equal(batch["kind"], "article")), ("first_seen", batch["relevant"])):
            stamps[name] = pc.coalesce(batch[name], pc.if_else(is_due, now, None))
        yield pa.record_batch([stamps.get(name, batch[name]) for name in names], names)
