"""Searches that editors keep, and how far the matches of those that they watch have been sent."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from thresher.errors import NotFoundError, ThresherError
from thresher.library.database import Database
from thresher.library.schema import SAVED_SEARCHES

MOST_SEARCHES = 200
LONGEST_NAME = 100
_COLUMN = SAVED_SEARCHES.c


class SavedSearch(NamedTuple):
    id: int
    name: str
    query: dict[str, Any]
    destination_id: int | None  # where its new matches go, if it is watched
    sent_until: datetime  # those first seen from then on are new


class SavedSearches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self) -> list[SavedSearch]:
        with self._database.reading() as connection:
            return _listed(connection)

    def save(self, name: str, query: dict[str, Any], destination: int | None, new_from: datetime) -> SavedSearch:
        """Saving the same search for the same destination again only renames it."""
        if not 0 < len(name := " ".join(name.split())) <= LONGEST_NAME:
            raise ThresherError("give the search a name of at most {most} characters", most=LONGEST_NAME)

        def is_same(search: SavedSearch) -> bool:
            return (search.query, search.destination_id) == (query, destination)

        with self._database.writing() as connection:
            if same := next(filter(is_same, _listed(connection)), None):
                connection.execute(update(SAVED_SEARCHES).where(_COLUMN.id == same.id).values(name=name))
            elif (connection.scalar(select(func.count(_COLUMN.id))) or 0) >= MOST_SEARCHES:
                raise ThresherError("at most {most} searches can be saved: remove one first", most=MOST_SEARCHES)
            else:
                values = {"name": name, "query": query, "destination_id": destination, "sent_until": new_from}
                connection.execute(insert(SAVED_SEARCHES), values)
            return next(filter(is_same, _listed(connection)))

    def get(self, search: int) -> SavedSearch:
        with self._database.reading() as connection:
            return _one(connection, search)

    def watch(self, search: int, destination: int | None, new_from: datetime) -> None:
        """One that was watched already goes on from where it was."""
        with self._database.writing() as connection:
            held = _one(connection, search)
            sent_until = held.sent_until if held.destination_id else new_from
            this = update(SAVED_SEARCHES).where(_COLUMN.id == search)
            connection.execute(this.values(destination_id=destination, sent_until=sent_until))

    def remove(self, search: int) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(SAVED_SEARCHES).where(_COLUMN.id == _one(connection, search).id))


def mark_sent(connection: Connection, search: int, until: datetime) -> None:
    connection.execute(update(SAVED_SEARCHES).where(_COLUMN.id == search).values(sent_until=until))


def _listed(connection: Connection) -> list[SavedSearch]:
    query = select(*(_COLUMN[name] for name in SavedSearch._fields)).order_by(_COLUMN.id)
    return [SavedSearch(*row) for row in connection.execute(query)]


def _one(connection: Connection, search: int) -> SavedSearch:
    if not (found := next((it for it in _listed(connection) if it.id == search), None)):
        raise NotFoundError("there is no saved search {number}", number=search)
    return found
