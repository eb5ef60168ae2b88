"""Saving a search, and choosing where its new matches go."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from thresher.delivery.deliveries import Deliveries
from thresher.delivery.saved_queries import is_of_the_library, saved_form
from thresher.errors import ThresherError
from thresher.library.database import Database
from thresher.library.saved_searches import LONGEST_NAME, SavedSearches
from thresher.library.schema import now
from thresher.reports.settled import settled_until
from thresher.search.query import Query
from thresher.workspace import WorkspaceFolder


@dataclass(frozen=True)
class Watch:
    id: int
    name: str
    query: dict[str, Any]
    destination: str | None  # None if it is only saved, or its destination has been removed


class Watching:
    def __init__(self, workspace: WorkspaceFolder, database: Database, deliveries: Deliveries) -> None:
        self._workspace, self._searches, self._deliveries = workspace, SavedSearches(database), deliveries

    def destinations(self) -> dict[int, str]:
        """The names of those that take alerts, by their ids."""
        return {state.id: it.name for it, state in self._deliveries.destinations() if not it.takes_articles}

    def listed(self) -> list[Watch]:
        names = self.destinations()
        return [Watch(it.id, it.name, it.query, names.get(it.destination_id or 0)) for it in self._searches.listed()]

    def save(self, name: str, query: Query | str, destination: str | None = None) -> Watch:
        form = saved_form(Query(query) if isinstance(query, str) else query)
        name = name.strip() or form.get("text", "")[:LONGEST_NAME]
        saved = self._searches.save(name, form, self._id_of(destination), self._new_from(form))
        return Watch(saved.id, saved.name, saved.query, destination or None)

    def watch(self, search: int, destination: str | None) -> None:
        self._searches.watch(search, self._id_of(destination), self._new_from(self._searches.get(search).query))

    def remove(self, search: int) -> None:
        self._searches.remove(search)

    def _new_from(self, query: dict[str, Any]) -> datetime:
        """What the index lacks so far is new, though it may have been crawled before the search was saved."""
        return (not is_of_the_library(query) and settled_until(self._workspace, in_index=True)) or now()

    def _id_of(self, destination: str | None) -> int | None:
        ids = {name: key for key, name in self.destinations().items()}
        if destination and destination not in ids:
            raise ThresherError("there is no destination {name!r} that takes alerts", name=destination[:100])
        return ids.get(destination or "")
