"""index: send OpenSearch the on-topic articles that have changed, and take out those that have gone."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from threading import Thread

import pyarrow as pa
from pyspark.sql import functions as F

from thresher.crawler.checkpoints import INDEXED_UNTIL, SETTLED_UNTIL, digest
from thresher.errors import ThresherError
from thresher.messages import N_
from thresher.phases.attachments import with_attached_text
from thresher.phases.index_task import load_articles
from thresher.phases.job import Job
from thresher.search.connection import Connection, connect
from thresher.search.document import RoundFigures
from thresher.search.index import Index, Target
from thresher.tables.frames import mapped
from thresher.tables.rounds import read_rounds
from thresher.tables.schemas import CHANGES

_IMPORTANCE_STEPS = 25  # PageRank moves a little with every crawl; a document is sent again only for a whole step
_STAMPS = pa.schema([("id", pa.int64()), ("stamp", pa.int64())])
_SHOWN = ("title", "text", "attached", "author", "source", "date", "categories", "details", "first_seen")


@contextmanager
def index_prepared(job: Job) -> Iterator[Thread]:
    """Keep a local node running. It starts and warms up on the thread given, which must end before the phase runs."""

    def prepare() -> None:
        with suppress(ThresherError):  # which is for the phase itself to report
            _index_of(job, connection).put_rounds([])

    with connect(job.inputs.workspace) as connection:
        (thread := Thread(target=prepare, daemon=True)).start()
        yield thread


def _index_of(job: Job, connection: Connection) -> Index:
    return Index(connection.address, job.settings.search.index, job.inputs.analyzer.segmenter)


def index(job: Job, rebuild: bool = False) -> None:
    job.progress.phase = N_("indexing")
    with connect(job.inputs.workspace) as connection:
        search_index = _index_of(job, connection)
        state = digest(job.store.state(CHANGES, "crawldb", "ranks"), job.settings.rank)
        if rebuild or search_index.synced() != state:
            rounds = read_rounds(job.store)
            search_index.put_rounds(
                [RoundFigures(it.number, it.finished_at, seconds=it.seconds, **asdict(it.counts)) for it in rounds]
            )
            with search_index.updating(rebuild) as target:
                _send_changes(job, target)
                target.mark_synced(state)
    job.checkpoints.note(INDEXED_UNTIL, job.checkpoints.get(SETTLED_UNTIL))


def _send_changes(job: Job, target: Target) -> None:
    frames, weight = job.frames.bodies, job.settings.rank.relevance_weight
    importance = weight * F.col("confidence") + (1 - weight) * F.coalesce("scaled_pagerank", F.lit(0.0))
    stamp = F.xxhash64(*_SHOWN, F.array_sort("parts"), F.array_sort("copies"), F.round(importance * _IMPORTANCE_STEPS))
    articles = with_attached_text(frames, frames.sql("SELECT * FROM articles WHERE relevant"))
    articles = articles.withColumns({"importance": importance, "stamp": stamp})

    if held := dict(target.stamps()):
        table = pa.table([list(held), list(held.values())], _STAMPS)
        indexed = frames.spark.createDataFrame(table)
        gone = indexed.join(articles, "id", "left_anti").select("id").toArrow()
        target.delete(gone["id"].to_pylist())
        articles = articles.join(indexed, ["id", "stamp"], "left_anti")
    mapped(articles, partial(load_articles, target), _STAMPS).collect()
