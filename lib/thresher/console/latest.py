"""What Today and the queue know of the latest articles. It is prepared after each round, so that no page waits."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from heapq import nlargest
from operator import attrgetter

from thresher.console.crawl_cache import CrawlCache
from thresher.library.schema import Status
from thresher.library.standings import Standings
from thresher.reports.arrivals import Arrival, arrivals
from thresher.reports.sources import SourceProblem, source_problems
from thresher.reports.stories import Report, find_stories
from thresher.tables.articles import Article, articles_at
from thresher.tables.rounds import read_rounds
from thresher.topic.categories import read_facets
from thresher.web.urls import url_id
from thresher.workspace import WorkspaceFolder

_LATEST = 1500  # by date, and as many by when they were found, are read in full and grouped into stories
_OF_EACH_CATEGORY = 60  # that wait are read as well
_FEW = 1000  # articles; with no more, a page prepares it anew itself, and is never behind
_BUSY_SHARE = 0.1  # of the time, at most, goes on preparing it while nobody looks
_CLOCK_SLACK = timedelta(minutes=1)  # a decision may be committed a while after its time was taken


@dataclass(frozen=True)
class Latest:
    arrivals: list[Arrival] = field(default_factory=list)
    articles: dict[str, Article] = field(default_factory=dict)  # the latest of them
    stories: dict[str, list[str]] = field(default_factory=dict)  # by each of its URLs
    statuses: dict[int, Status] = field(default_factory=dict)
    problems: list[SourceProblem] = field(default_factory=list)
    crawled_at: float | None = None
    made_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    def with_a_published_report(self, urls: Iterable[str], statuses: Mapping[int, Status]) -> set[str]:
        return {url for url in urls for it in self.stories.get(url, ()) if statuses.get(url_id(it)) == "published"}


class Stories:
    """The stories among some articles. In a list, each stands in the place of the first of its reports."""

    def __init__(self, latest: Latest, urls: Iterable[str]) -> None:
        found: dict[str, list[str]] = {}
        for url in filter(latest.stories.__contains__, urls):
            found.setdefault(latest.stories[url][0], []).append(url)
        self._by_first = {story[0]: story for story in found.values()}
        self._later = {url for story in found.values() for url in story[1:]}

    def firsts(self, urls: Iterable[str]) -> list[str]:
        return [url for url in urls if url not in self._later]

    def led_by(self, firsts: Iterable[str]) -> list[list[str]]:
        return [self._by_first.get(url, [url]) for url in firsts]


class LatestKeeper:
    def __init__(self, crawled: CrawlCache, standings: Standings, workspace: Callable[[], WorkspaceFolder]) -> None:
        self._crawled, self._standings, self._workspace = crawled, standings, workspace
        self._lock = threading.Lock()
        self._held, self._state, self._rests_until = Latest(), "", 0.0

    def current(self) -> Latest:
        """Of a large crawl, it may be a round behind."""
        if len(self._held.arrivals) <= _FEW:
            self._refresh()
        self._rests_until = 0.0
        return self._held

    def statuses(self, latest: Latest) -> dict[int, Status]:
        """As they are now. Of a large library, only the changes are read."""
        if 0 < len(latest.statuses) <= _FEW:
            return self._standings.statuses()
        return latest.statuses | self._standings.statuses(changed_since=latest.made_at - _CLOCK_SLACK)

    def keep_up(self) -> None:
        if (started := time.monotonic()) >= self._rests_until:
            self._refresh()
            self._rests_until = started + (time.monotonic() - started) / _BUSY_SHARE

    def _refresh(self) -> None:
        with self._lock:
            if (state := self._crawled.state()) != self._state:
                self._held, self._state = self._prepare() if state else Latest(), state

    def _prepare(self) -> Latest:
        store, workspace, made_at = self._crawled.store(), self._workspace(), datetime.now(UTC)
        found, statuses = arrivals(store), self._standings.statuses()
        facet, _ = read_facets(workspace.categories_file).first
        wanted = [*found[:_LATEST], *nlargest(_LATEST, found, key=attrgetter("first_seen"))]
        wanted += _first_of_each_category((it for it in found if it.id not in statuses), facet)
        articles = sorted(articles_at(store, {it.url for it in wanted}), key=attrgetter("url"))
        stories = find_stories([Report(it.title, it.text, it.date) for it in articles])
        return Latest(
            found,
            {it.url: it for it in articles},
            {url: urls for story in stories for urls in [[articles[at].url for at in story]] for url in urls},
            statuses,
            source_problems(workspace),
            max((it.finished_at for it in read_rounds(store)), default=None),
            made_at,
        )


def _first_of_each_category(waiting: Iterable[Arrival], facet: str) -> Iterable[Arrival]:
    taken: Counter[tuple[bool, str | None]] = Counter()
    for arrival in waiting:
        taken[key := (arrival.is_archive, arrival.categories.get(facet))] += 1
        if taken[key] <= _OF_EACH_CATEGORY:
            yield arrival
