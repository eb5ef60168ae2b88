"""The whole chain in one Spark session: rounds until there is a reason to stop, then ranks and the index."""

import logging
import time
from dataclasses import dataclass, field
from enum import Enum, auto
from math import inf
from threading import Thread

from thresher.crawler.generate.due import next_due
from thresher.crawler.inputs import CrawlInputs
from thresher.errors import ThresherError
from thresher.messages import N_, msg
from thresher.phases.apply_round import apply_round
from thresher.phases.generate_fetch import generate_fetch
from thresher.phases.index import index, index_prepared
from thresher.phases.inject import inject
from thresher.phases.job import Job
from thresher.phases.pagerank import pagerank
from thresher.phases.schedule import make_due
from thresher.phases.updatedb import finalize_crawldb, update_articles, update_derived, update_frontier
from thresher.translation import translate
from thresher.web.revisit import FIRST_RETRY

_PUBLISH_SECONDS, _PUBLISH_ROUNDS = 600.0, 25  # a long crawl brings every table and the index up to date this often
_PUBLISHING_SHARE = 0.1  # but spends no more of its time on that
_SERVICE_ROUND = 12.0  # seconds; a crawl that runs forever indexes after each round, so that news is found within 30
_RANKING_CHANGE = 0.02  # the share of a large graph's pages that must have been read before it is ranked again
_FRUITLESS_ARTICLES = 2000  # with none on topic, after which a focused crawl gives up
_LONGEST_SLEEP = 60.0  # after which the editor's files are looked at again


class End(Enum):
    NOTHING_DUE = auto()
    PAGE_LIMIT = auto()
    ROUND_LIMIT = auto()
    NOTHING_ON_TOPIC = auto()
    STOPPED = auto()
    INTERRUPTED = auto()


@dataclass
class Crawl:
    job: Job
    max_pages: int | None = None
    max_rounds: int | None = None
    forever: bool = False
    rounds: int = 0
    interrupted: bool = False
    is_fetching: bool = False  # or about to, or applying what was fetched
    _rank_at: float = 0.0
    _publish_at: float = 0.0
    _publish_round: int = _PUBLISH_ROUNDS
    _indexing_seconds: float = 0.0
    _preparing_index: Thread = field(init=False)
    _edit_times: dict[str, int] | None = None

    def run(self, refresh: bool) -> End:
        job = self.job
        apply_round(job.frames)
        inject(job)
        if refresh:
            make_due(job)
        update_frontier(job)
        # No sooner: Spark's start takes every core, and the first round only one.
        with index_prepared(job) as self._preparing_index:
            return self._crawl()

    def _crawl(self) -> End:
        job, self.is_fetching = self.job, True
        self._publish_at = time.time() + _PUBLISH_SECONDS
        end = self._fetch_rounds()
        self._publish_at = 0.0
        while self.forever and end is End.NOTHING_DUE:
            self._keep_up()
            self._sleep_until(next_due(job.frames.rows, job.settings, revisits=True), _LONGEST_SLEEP)
            job.due_by = time.time()
            self._take_edits()
            end = self._fetch_rounds()
        if end is End.INTERRUPTED:
            finalize_crawldb(job)
        else:
            self._rank_at = 0.0
            self._publish()
        return end

    def interrupt(self) -> None:
        """End soon, keeping what was fetched, and leave ranking and indexing to the next run."""
        self.interrupted = True
        self.job.control.request_stop()

    def _fetch_rounds(self) -> End:
        job, has_waited = self.job, False
        while (end := self._reason_to_end()) is None:
            left = None if self.max_pages is None else self.max_pages - job.progress.counts.requests
            seconds = max(_SERVICE_ROUND, self._indexing_seconds) if self.forever else inf
            if (whole := generate_fetch(job, left, seconds)) is None:
                # A first retry is worth waiting for, as long as waiting brings pages.
                due = next_due(job.frames.rows, job.settings, revisits=False)
                if has_waited or due is None or due > time.time() + FIRST_RETRY:
                    return End.NOTHING_DUE
                self._sleep_until(due, FIRST_RETRY)
                has_waited = True
                continue
            self.rounds += 1
            has_waited &= not whole.counts.fetched
            self._take_edits()
            if not self._reason_to_end():
                self._keep_up()
        return end

    def _reason_to_end(self) -> End | None:
        job, counts = self.job, self.job.progress.counts
        if job.control.stop_requested():
            return End.INTERRUPTED if self.interrupted else End.STOPPED
        if self.max_pages is not None and counts.requests >= self.max_pages:
            return End.PAGE_LIMIT
        if self.max_rounds is not None and self.rounds >= self.max_rounds:
            return End.ROUND_LIMIT
        is_fruitless = (
            job.settings.focus.min_priority and counts.articles >= _FRUITLESS_ARTICLES and not counts.on_topic
        )
        if is_fruitless and not job.frames.count("entries WHERE relevant"):
            return End.NOTHING_ON_TOPIC
        return None

    def _take_edits(self) -> None:
        """Apply the last round, and whatever the editor has changed in the meantime."""
        job = self.job
        apply_round(job.frames)
        try:
            if (edit_times := job.inputs.workspace.edit_times()) != self._edit_times:
                self._edit_times = edit_times
                job.inputs = CrawlInputs.read(job.inputs.workspace.reopened())
        except ThresherError as error:  # a slip in an edit must not end a crawl that nobody is watching
            logging.getLogger(__name__).warning(
                translate(msg("thresher: going on without the latest edit: {error}", error=error))
            )
        inject(job)
        update_frontier(job)

    def _keep_up(self) -> None:
        """Do what is due between two rounds."""
        job = self.job
        if self.forever:
            started, self.is_fetching = time.time(), False
            update_articles(job)
            self._index()
            self._indexing_seconds = time.time() - started
        if (started := time.time()) > self._publish_at or self.rounds >= self._publish_round:
            self._publish()
            self._publish_at = time.time() + max(_PUBLISH_SECONDS, (time.time() - started) / _PUBLISHING_SHARE)
            self._publish_round = self.rounds + _PUBLISH_ROUNDS
            if self.forever:  # the open web never runs out of links, and revisits must not wait for that
                job.due_by = time.time()
        self.is_fetching = True

    def _publish(self) -> None:
        self.is_fetching = False
        update_frontier(self.job)
        update_derived(self.job, self._rank)
        self._index()

    def _index(self) -> None:
        self._preparing_index.join()
        index(self.job)

    def _rank(self, job: Job) -> None:
        if (started := time.time()) >= self._rank_at:
            pagerank(job, _RANKING_CHANGE)
            self._rank_at = started + (time.time() - started) / _PUBLISHING_SHARE

    def _sleep_until(self, due: float | None, longest: float) -> None:
        self.job.progress.phase = N_("waiting")
        until = min(due or inf, time.time() + longest)
        while time.time() < until and not self.job.control.stop_requested():
            time.sleep(0.2)
