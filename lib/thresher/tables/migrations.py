"""Bringing tables of format 1 up to date, with no Spark.

Each table changes in one commit, after those that are made from it, and is marked afterwards. So a migration that is
killed goes on from where it stopped.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import QueryBuilder
from filelock import FileLock

from thresher.errors import ThresherError
from thresher.settings import DAY
from thresher.tables.control import Control
from thresher.tables.delta import FORMAT_PROPERTY, DeltaTables
from thresher.tables.parquet import FILE_ROWS, write_parts
from thresher.tables.rounds import sum_reports
from thresher.tables.rows import to_batch
from thresher.tables.schemas import CHANGES, FORMAT, ROW_TYPES, SCHEMAS, Entry, Host, TaskResult

Batches = Iterable[pa.RecordBatch]
_STANDING = """crawldb c LEFT ANTI JOIN (SELECT id, replaces FROM crawldb WHERE replaces IS NOT NULL) r
    ON c.id = r.id AND c.revision = r.replaces"""
_ARTICLE = "coalesce(c.copy_of, c.part_of, c.url)"


def migrate(tables: DeltaTables) -> None:
    with nullcontext() if "://" in tables.path else FileLock(f"{tables.path}/.migration.lock"):
        if tables.format_of("ranks") == FORMAT:  # another process has just done it
            return
        if Control(tables.path).progress():
            raise ThresherError(
                "a crawl of the earlier release is writing {path}: stop it, and try again", path=tables.path
            )
        tables.verify("crawldb", "segments", "linkdb", "ranks")
        # Hadoop's checksums would make Spark refuse a file of the log that `deltalake` has since written again.
        for checksum in Path(tables.path).glob("*/**/.*.crc"):
            checksum.unlink()
        for name, rows_of in _STEPS.items():
            tables.create_table(name, format_number=1)
            if tables.format_of(name) < FORMAT:
                _migrate_table(tables, name, rows_of)


def _migrate_table(tables: DeltaTables, name: str, rows_of: Callable[[DeltaTables], Batches] | None) -> None:
    stored, schema = tables.table(name).schema().fields, SCHEMAS[name]
    is_rewritten = name in ("crawldb", "segments") and [field.name for field in stored] == schema.names
    if rows_of and not is_rewritten:
        tables.commit(name, write_parts(tables.path, name, _with_defaults(name, rows_of(tables))), "overwrite")
    if name == CHANGES and (applied := tables.last_round("crawldb")) > tables.last_round(name):
        tables.commit(name, [], round_number=applied)
    for field in tables.table(name).schema().fields:
        if "comment" not in field.metadata:
            comment = schema.field(field.name).metadata[b"comment"].decode()
            tables.table(name).alter.set_column_metadata(field.name, {"comment": comment})
    tables.table(name).alter.set_table_properties({FORMAT_PROPERTY: str(FORMAT)}, raise_if_not_exists=False)


def _with_defaults(name: str, batches: Batches) -> Batches:
    """A column that they lack gets the default of its field."""
    defaults = {field.name: field.default for field in fields(ROW_TYPES[name])}
    for batch in batches:
        missing = [column for column in SCHEMAS[name] if column.name not in batch.schema.names]
        added = [pa.repeat(pa.scalar(defaults[column.name], column.type), len(batch)) for column in missing]
        yield pa.record_batch([*batch.columns, *added], [*batch.schema.names, *(column.name for column in missing)])


def _query(tables: DeltaTables, query: str) -> Iterator[pa.RecordBatch]:
    session = QueryBuilder().register("crawldb", tables.table("crawldb")).register("segments", tables.table("segments"))
    return map(pa.record_batch, session.execute(query))


def _rows(tables: DeltaTables, query: str) -> Iterator[dict[str, Any]]:
    return chain.from_iterable(batch.to_pylist() for batch in _query(tables, query))


def _host(row: dict[str, Any]) -> Host:
    memory = json.loads(row["memory"])
    memory |= {"yields": memory.pop("paid"), "sessions": {}}
    return Host(row["site"], row["reason"], row["next_fetch"] or 0.0, row["fetched_at"] or 0.0, json.dumps(memory))


def _hosts(tables: DeltaTables) -> Batches:
    for batch in _query(tables, f"SELECT c.* FROM {_STANDING} WHERE status = 'site'"):
        hosts = to_batch(list(map(_host, batch.to_pylist())), SCHEMAS["hosts"])
        yield from pa.table(hosts).to_batches(FILE_ROWS["hosts"])


def _report(row: dict[str, Any]) -> dict[str, Any]:
    return {**json.loads(row["report"]), "finished_at": row["fetched_at"]}


def _rounds(tables: DeltaTables) -> Batches:
    reports = defaultdict(list)
    for row in _rows(tables, "SELECT round, fetched_at, report FROM segments WHERE outcome = 'report'"):
        reports[row["round"]].append(_report(row))
    yield to_batch([sum_reports(*it) for it in sorted(reports.items())], SCHEMAS["rounds"])


def _task_results(tables: DeltaTables) -> Batches:
    """Of the last round, which may still await updatedb. Its link model has an old format, and is learned again."""
    last = tables.last_round("segments")
    query = f"SELECT entries, report, fetched_at FROM segments WHERE round = {last}"
    for batch in _query(tables, query):
        result = TaskResult(last)
        for row in batch.to_pylist():
            result.hosts += [_host(it) for it in row["entries"] if it["status"] == "site"]
            result.entries += [Entry(**it) for it in row["entries"] if it["status"] != "site"]
            if row["report"]:
                yield to_batch([TaskResult(last, [], [], json.dumps(_report(row)))], _RESULTS)
        yield to_batch([result], _RESULTS)


def _crawldb(tables: DeltaTables) -> Batches:
    """Format 1 let a site's bad day put its pages and its seed to sleep for 60 days. They are woken."""
    sleeps = "status = 'gone' OR reason = 'noindex' OR (depth = 0 AND NOT fixed_interval)"
    changed = {
        "next_fetch": f"CASE WHEN {sleeps} THEN least(next_fetch, fetched_at + {DAY}) ELSE next_fetch END",
        "revision": "0",
        # A 304 would keep a list's scripts, which format 1 did not read, from ever being read,
        # and would keep a maintenance page in the real one's place.
        **{it: f"CASE WHEN kind IN ('article', 'feed') THEN {it} END" for it in ("etag", "last_modified")},
        "first_read": "own.first_read",
        "first_seen": "CASE WHEN c.relevant OR c.round IS NULL THEN least(own.first_read, folded.first_read) END",
        "replaces": "NULL",
    }
    stored = {field.name: f'c."{field.name}"' for field in tables.table("crawldb").schema().fields}
    columns = ", ".join(f'{value} AS "{name}"' for name, value in (stored | changed).items())
    query = f"""
        WITH own AS (SELECT id, min(fetched_at) AS first_read FROM segments WHERE terms IS NOT NULL GROUP BY id),
        folded AS (SELECT {_ARTICLE} AS article, min(own.first_read) AS first_read FROM {_STANDING}
                   JOIN own ON own.id = c.id GROUP BY 1)
        SELECT {columns} FROM {_STANDING} LEFT JOIN own ON own.id = c.id LEFT JOIN folded ON folded.article = {_ARTICLE}
        WHERE status != 'site'"""
    return _query(tables, query)


def _segments(tables: DeltaTables) -> Batches:
    for file in tables.files("segments"):
        parquet = tables.open_file("segments", file)
        kept = [name for name in parquet.schema_arrow.names if name in SCHEMAS["segments"].names]
        for batch in parquet.iter_batches(256, columns=kept):
            yield batch.filter(pc.is_valid(batch["url"]))


_RESULTS = SCHEMAS["task_results"]
_STEPS: dict[str, Callable[[DeltaTables], Batches] | None] = {
    CHANGES: None,
    "hosts": _hosts,
    "rounds": _rounds,
    "task_results": _task_results,
    "crawldb": _crawldb,
    "segments": _segments,
    "linkdb": None,
    "ranks": None,
}
