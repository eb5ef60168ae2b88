"""The files of `segments`, written where their rows are made: through the JVM, a page costs five times as much."""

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
PARTS = pa.schema(
    [("path", pa.string()), ("size", pa.int64()), ("modification_time", pa.int64()), ("stats", pa.string())]
)

_BATCH_BYTES, _GROUP_BYTES = 2_000_000, 24_000_000  # of rows held as objects, and as Arrow
_FILTERED_BY = ["round", "outcome"]
_OPTIONS: dict[str, Any] = {"compression": "zstd", "use_dictionary": _FILTERED_BY, "write_statistics": _FILTERED_BY}


def write_part(location: str, round_number: int, rows: Iterable[Segment]) -> Iterator[pa.RecordBatch]:
    """Write one task's rows, and describe the file. It is no part of the table until `Store.add_round` names it."""
    files, folder = file_system_of(location)
    name, count = f"part-{uuid4()}.zstd.parquet", 0
    with pq.ParquetWriter(f"{folder}/{name}", SCHEMAS["segments"], files, **_OPTIONS) as writer:
        for group in _row_groups(rows):
            writer.write_table(group)
            count += group.num_rows
    bounds = {"round": round_number}
    stats = {"numRecords": count, "minValues": bounds, "maxValues": bounds, "nullCount": {"round": 0}}
    size = files.get_file_info(f"{folder}/{name}").size
    yield pa.record_batch([[name], [size], [int(time.time() * 1000)], [json.dumps(stats)]], PARTS)


def _row_groups(rows: Iterable[Segment]) -> Iterator[pa.Table]:
    batches = (to_batch(held, SCHEMAS["segments"]) for held in _bundles(rows, _size_of, _BATCH_BYTES))
    return map(pa.Table.from_batches, _bundles(batches, pa.RecordBatch.get_total_buffer_size, _GROUP_BYTES))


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
