"""Filling a crawled workspace with made-up URLs and articles, on the executors, a file's worth at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from thresher.phases.job import Job
from thresher.tables.frames import Batches
from thresher.tables.parquet import FILE_ROWS
from thresher.tables.rows import to_batch
from thresher.tables.schemas import CHANGES, SCHEMAS, Entry, Link, Outcome, Rank, Segment, Status
from thresher.topic.examples import Example
from thresher.web.urls import url_id

_CHUNK = FILE_ROWS["crawldb"]
_SITES, _BANDS, _SKETCH_BYTES = 20_000, 4, 100
_LATER = 4e9  # a time that is never reached


def add_urls(job: Job, count: int) -> None:
    """A third are fetched, and the rest wait below any real link. Their addresses are outside `fetch.networks`."""
    job.store.commit("crawldb", _written(job, "crawldb", count, _known_urls))


def add_articles(job: Job, count: int, links_each: int, text: str) -> None:
    """On topic, all with this text and none a copy, as if fetched in rounds of their own, linked and ranked."""
    store, first = job.store, job.store.applied_round() + 1
    last = first + (count - 1) // _CHUNK
    terms = job.inputs.analyzer.terms(Example("", text, True).zones()).to_bytes()
    makers: dict[str, Callable[[range], pa.RecordBatch]] = {
        "segments": partial(_segments, first, text, terms),
        "crawldb": partial(_articles, first, store.revision()),
        "linkdb": partial(_links, first, count, links_each),
        "ranks": lambda numbers: _rows("ranks", Rank(0, "", 0.15, 0.0), **_addresses(numbers)),
    }
    for name, make in makers.items():
        store.commit(
            name, _written(job, name, count, make), round_number=last if name in ("segments", "linkdb") else None
        )
    store.commit(CHANGES, [], round_number=last)
    job.checkpoints.note("trained on", count)
    job.checkpoints.note("ranked to", last)
    job.checkpoints.note_revision("copies found", store.revision(), job.checkpoints.get("copies found")[1])


def _written(job: Job, table: str, count: int, make: Callable[[range], pa.RecordBatch]) -> list[Any]:
    def work(batches: Batches) -> Iterator[pa.RecordBatch]:
        for start in (start for batch in batches for start in batch["id"].to_pylist()):
            yield from pa.table(make(range(start, min(start + _CHUNK, count)))).to_batches(_CHUNK)

    starts = job.frames.spark.range(0, count, _CHUNK, -(-count // (2 * _CHUNK)))
    return job.frames.write_files(table, starts, work)


def _known_urls(numbers: range) -> pa.RecordBatch:
    is_fetched = numbers.start // _CHUNK % 3 == 0
    entry = Entry(0, "", "", Status.FETCHED if is_fetched else Status.WAITING, priority=1e-9)
    entry.revision = -(numbers.start // _CHUNK)  # as if each file had come from an earlier round of its own
    entry.next_fetch, addresses = _LATER * is_fetched, _addresses(numbers, "list")
    anchors = [f"第{n}篇文章的标题" for n in numbers]
    return _rows("crawldb", entry, **addresses, parent=addresses["url"], anchor=anchors)


def _articles(first_round: int, revision: int, numbers: range) -> pa.RecordBatch:
    entry = Entry(0, "", "", Status.FETCHED, revision=revision, next_fetch=_LATER, kind="article", precedence="")
    entry.round, entry.first_read, entry.first_seen = first_round + numbers.start // _CHUNK, 1e9, 1e9
    entry.score, entry.relevant, entry.confidence = 0.9, True, 0.9
    random = np.random.default_rng(numbers.start)
    bands = random.integers(2**62, size=(len(numbers), _BANDS)).tolist()
    sketches = [random.bytes(_SKETCH_BYTES) for _ in numbers]
    return _rows("crawldb", entry, **_addresses(numbers), bands=bands, sketch=sketches)


def _segments(first_round: int, text: str, terms: bytes, numbers: range) -> pa.RecordBatch:
    row = Segment(first_round + numbers.start // _CHUNK, Outcome.FETCHED, 0, "", 1e9, file_type="html", breadcrumb=[])
    row.text, row.terms = text, terms
    return _rows("segments", row, **_addresses(numbers), title=list(map(str, numbers)))


def _links(first_round: int, pages: int, links_each: int, numbers: range) -> pa.RecordBatch:
    sources, random = pa.table(_addresses(numbers)), np.random.default_rng(numbers.start)
    sources = sources.take(np.repeat(np.arange(len(numbers)), links_each))
    # A few pages get most of the links, all from a pool of the size of a chunk, which is quick to name.
    pool = pa.table(_addresses((random.random(len(numbers)) ** 2 * pages).astype(int).tolist()))
    targets = pool.take(random.integers(len(numbers), size=len(sources)))
    ends = {f"{end}_id": it["id"].combine_chunks() for end, it in (("source", sources), ("target", targets))}
    ends |= {"source": sources["url"].combine_chunks(), "target": targets["url"].combine_chunks()}
    return _rows("linkdb", Link(first_round + numbers.start // _CHUNK, 0, 0, "", "", ""), **ends)


def _addresses(numbers: range | list[int], folder: str = "news") -> dict[str, Any]:
    sites = [f"127.2.{n % 200}.{n % _SITES // 200}" for n in numbers]
    urls = [f"http://{site}/{folder}/{n}.html" for site, n in zip(sites, numbers, strict=True)]
    return {"id": list(map(url_id, urls)), "url": urls, "site": sites}


def _rows(table: str, model: object, **columns: Any) -> pa.RecordBatch:
    """Copies of one row, but for these columns."""
    schema, count = SCHEMAS[table], len(next(iter(columns.values())))
    copies = to_batch([model], schema).take(np.zeros(count, int))
    given = {it.name: pa.array(columns[it.name], it.type) for it in schema if it.name in columns}
    return pa.record_batch([given.get(name, copies[name]) for name in schema.names], schema)
