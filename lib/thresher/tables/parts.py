"""A round's files in `segments` and `linkdb`, which Arrow writes in a fifth of the time that the JVM would take."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from thresher.tables.rows import to_batch
from thresher.tables.s3 import file_system_of
from thresher.tables.schemas import SCHEMAS, Segment

Item = TypeVar("Item")
# What Delta's log says of a file.
PARTS = pa.schema({"path": pa.string(), "size": pa.int64(), "modification_time": pa.int64(), "stats": pa.string()})

_BATCH_BYTES, _GROUP_BYTES = 2_000_000, 24_000_000  # of rows held as objects, and as Arrow
_OPTIONS: dict[str, Any] = {
    "compression": "zstd",
    "use_dictionary": ["round", "outcome", "source_id", "target_id", "source", "target", "anchor"],
    "write_statistics": ["round", "outcome"],
}


def write_part(location: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Write one task's rows, and describe the file. It is no part of the table until `Store.add_round` names it."""
    files, folder = file_system_of(location)
    name, count, rounds = f"part-{uuid4()}.zstd.parquet", 0, set()
    with pq.ParquetWriter(f"{folder}/{name}", schema, files, **_OPTIONS) as writer:
        for group in map(pa.Table.from_batches, _bundles(batches, pa.RecordBatch.get_total_buffer_size, _GROUP_BYTES)):
            writer.write_table(group)
            count += group.num_rows
            rounds.update(group["round"].unique().to_pylist())
    if not count:
        files.delete_file(f"{folder}/{name}")
        return
    bounds = {"minValues": {"round": min(rounds)}, "maxValues": {"round": max(rounds)}, "nullCount": {"round": 0}}
    size, stats = files.get_file_info(f"{folder}/{name}").size, json.dumps({"numRecords": count} | bounds)
    yield pa.record_batch([[name], [size], [int(time.time() * 1000)], [stats]], PARTS)


def segment_batches(rows: Iterable[Segment]) -> Iterator[pa.RecordBatch]:
    return (to_batch(held, SCHEMAS["segments"]) for held in _bundles(rows, _size_of, _BATCH_BYTES))


def _size_of(row: Segment) -> int:
    return len(row.raw or b"") + 500 * len(row.entries)


def _bundles(items: Iterable[Item], size_of: Callable[[Item], int], enough: int) -> Iterator[list[Item]]:
    held, size = [], 0
    for item in items:
        held.append(item)
        if (size := size + size_of(item)) > enough:
            yield held
            held, size = [], 0
    if held:
        yield held
