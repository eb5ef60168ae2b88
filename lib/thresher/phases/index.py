"""index: send OpenSearch the on-topic articles that have changed, and take out those that have gone."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from threading import Thread
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from thresher.crawler.checkpoints import INDEXED_UNTIL, SETTLED_UNTIL, digest
from thresher.errors import ThresherError
from thresher.messages import N_
from thresher.phases.attachments import with_attached_text
from thresher.phases.index_task import STAMPED, load_articles, stale_articles
from thresher.phases.job import Job
from thresher.phases.stamps import has_changes, importance, stamped
from thresher.search.connection import Connection, connect
from thresher.search.document import RoundFigures
from thresher.search.index import Index, Target
from thresher.tables.frames import broadcast_if_few, mapped
from thresher.tables.rounds import read_rounds

_ARTICLES_PER_SHARD = 2_000_000


class _State(NamedTuple):
    """What the index was last brought up to. It holds this itself, as JSON."""

    revision: int
    round: int
    ranking: str
    shards: int
    sending: int = 0  # the revision that an unfinished update was bringing it to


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
    """An index is built again if it is outgrown, or if the checkpoints do not know it: it may be of other tables."""
    job.progress.phase, store = N_("indexing"), job.store
    with connect(job.inputs.workspace) as connection:
        search_index = _index_of(job, connection)
        synced = search_index.synced()
        held = _State(*json.loads(synced)) if synced and synced in job.checkpoints.get("indexed", ()) else None
        shards = 1 << (job.frames.count("entries WHERE relevant") // _ARTICLES_PER_SHARD).bit_length()
        held = None if rebuild or (held and held.shards < shards) else held
        ranking = digest(store.state("ranks"), job.settings.rank)
        state = _State(store.revision(), store.applied_round(), ranking, held.shards if held else shards)
        if state != held:
            rounds = read_rounds(store, after=held.round if held else 0)
            search_index.put_rounds(
                [RoundFigures(it.number, it.finished_at, seconds=it.seconds, **asdict(it.counts)) for it in rounds]
            )
            with search_index.updating(not held, shards) as target:
                _update(job, target, None if target.is_new else held, state)
    job.checkpoints.note(INDEXED_UNTIL, job.checkpoints.get(SETTLED_UNTIL))


def _update(job: Job, target: Target, held: _State | None, state: _State) -> None:
    if not held:
        stamps = stamped(job.frames.bodies, job.settings.rank.relevance_weight, None)
        _load(job, target, stamps, job.store.size("segments"))
    elif (is_reranked := held.ranking != state.ranking) or has_changes(job.frames, held.revision):
        # If this is cut short, neither an earlier backup nor the former ranking may take the index for its own.
        begun = held._replace(ranking="" if is_reranked else held.ranking, sending=state.revision)
        held = _mark(job, target, held, begun)
        _send_changes(job, target, None if is_reranked else held.revision)
    _mark(job, target, held, state)


def _mark(job: Job, target: Target, before: _State | None, state: _State) -> _State:
    job.checkpoints.note("indexed", [json.dumps(it) for it in (before, state) if it])
    target.mark_synced(json.dumps(state))
    return state


def _send_changes(job: Job, target: Target, since: int | None) -> None:
    """The executors compare the stamps with the index's, and then read the text of those that differ."""
    frames = job.frames.bodies
    stamps = stamped(frames, job.settings.rank.relevance_weight, since)
    stale = mapped(stamps, partial(stale_articles, target), STAMPED).localCheckpoint(eager=False)
    segments, count = frames.segments_at(stale.select(F.inline("segments")))
    if count:
        ranks = frames.sql("SELECT * FROM ranks").join(broadcast_if_few(stale.select("id"), count), "id", "left_semi")
        with frames.narrowed(segments=segments, ranks=ranks):
            _load(job, target, stale, count)


def _load(job: Job, target: Target, stamps: DataFrame, count: int) -> None:
    frames = job.frames.bodies
    stamps = broadcast_if_few(stamps.where("stamp IS NOT NULL").select("id", "stamp"), count)
    # The semi-join goes down to `entries`, before the view's own joins.
    articles = frames.sql("SELECT * FROM articles WHERE relevant")
    articles = (articles if frames.is_small else articles.join(stamps, "id", "left_semi")).join(stamps, "id", "inner")
    articles = with_attached_text(frames, articles)
    rows = articles.withColumn("importance", importance(job.settings.rank.relevance_weight))
    mapped(rows, partial(load_articles, target), STAMPED).collect()
