"""The new matches of watched searches.

What is new is measured by how far the index has settled, and not by the clock, so an article that reaches it late is
not missed.
"""

import threading
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from thresher.delivery.saved_queries import is_of_the_library, query_of
from thresher.errors import ThresherError
from thresher.library.database import Database
from thresher.library.reviews import ReviewFilter, Reviews
from thresher.library.saved_searches import SavedSearch
from thresher.library.schema import now
from thresher.reports.settled import settled_until
from thresher.search.connection import connect
from thresher.search.query import Query, QueryError
from thresher.search.results import Hit
from thresher.search.searcher import Searcher
from thresher.workspace import WorkspaceFolder

DECISION_TIME = timedelta(seconds=10)  # within which an article whose `published_at` is set has been saved


class NewMatches(NamedTuple):
    search: SavedSearch
    hits: list[Hit]
    until: datetime  # any later one is new the next time
    failure: ThresherError | None = None  # of this search alone


class Matches:
    """OpenSearch is asked, or started, only when there is something new for a search to match."""

    def __init__(self, workspace: WorkspaceFolder, database: Database) -> None:
        self._workspace, self._reviews = workspace, Reviews(database)
        self._lock, self._open = threading.Lock(), ExitStack()
        self._searcher: Searcher | None = None

    def close(self) -> None:
        self._open.close()

    def new(self, searches: list[SavedSearch]) -> list[NewMatches]:
        indexed_until = settled_until(self._workspace, in_index=True) if searches else None
        return [found for search in searches if (found := self._new(search, indexed_until))]

    def _new(self, search: SavedSearch, indexed_until: datetime | None) -> NewMatches | None:
        try:
            return self._published(search) if is_of_the_library(search.query) else self._seen(search, indexed_until)
        except QueryError as error:
            failure = ThresherError("{first}: {second}", first=search.name, second=error)
            return NewMatches(search, [], search.sent_until, failure)

    def _seen(self, search: SavedSearch, until: datetime | None) -> NewMatches | None:
        if not until or until <= (since := search.sent_until):
            return None
        hits = self._all(replace(query_of(search.query), since=since))
        return NewMatches(search, [it for it in hits if since <= datetime.fromisoformat(it.first_seen) < until], until)

    def _published(self, search: SavedSearch) -> NewMatches | None:
        since, until = search.sent_until, now() - DECISION_TIME
        changed = self._reviews.listed(ReviewFilter("published", since=since))
        if not (urls := {it.url for it in changed if it.published_at and since <= it.published_at < until}):
            return None
        return NewMatches(search, [it for it in self._all(query_of(search.query)) if it.url in urls], until)

    def _all(self, query: Query) -> list[Hit]:
        with self._lock:
            if not self._searcher:
                self._searcher = Searcher(self._open.enter_context(connect(self._workspace)), self._workspace)
        return sorted(self._searcher.matches(query), key=lambda hit: hit.date or "", reverse=True)
