"""What is owed to the destinations, and what each has been given.

A decision adds one row that names no destination, so it never depends on `destinations.toml`. A deliverer later
replaces that row by one for each destination, and deletes each of those once it has been accepted.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from thresher.library.database import Database, chunks
from thresher.library.schema import DELIVERIES, DESTINATIONS, OUTBOX, now
from thresher.messages import to_json

# `stored` is for a picture or attachment that was stored after publishing, and `message` is a part of an alert.
EventName = Literal["published", "updated", "withdrawn", "stored", "message"]
_OWED, _GIVEN = OUTBOX.c, DELIVERIES.c


class Owed(NamedTuple):
    id: int
    event_id: str
    url_id: int | None
    event: EventName
    payload: Any
    created_at: datetime
    failures: int


class Delivery(NamedTuple):
    """What one destination has of one article."""

    is_published: bool = False
    memory: dict[str, Any] | None = None  # what the destination's kind needs to find its own copy again
    link: str | None = None
    note: str | None = None  # what the editor should know, though the destination took it


def add_event(
    connection: Connection, event: EventName, key: int | None, payload: Any = None, destination: int | None = None
) -> None:
    """Within the transaction that makes it true. `key` is the article's `url_id`."""
    values = {"event_id": str(uuid4()), "url_id": key, "event": event, "payload": payload}
    connection.execute(insert(OUTBOX), values | {"destination_id": destination})


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def unaddressed(self) -> list[int]:
        with self._database.reading() as connection:
            return list(connection.scalars(select(_OWED.id).where(_OWED.destination_id.is_(None)).order_by(_OWED.id)))

    def address(self, ids: Sequence[int]) -> None:
        """Owe each of these events to every destination that takes articles."""
        for chosen in chunks(ids):
            with self._database.writing() as connection:
                these = _OWED.id.in_(chosen) & _OWED.destination_id.is_(None)  # another deliverer may have been first
                destinations = connection.scalars(select(DESTINATIONS.c.id).where(DESTINATIONS.c.takes_articles)).all()
                events = connection.execute(select(OUTBOX).where(these).order_by(_OWED.id)).mappings().all()
                kept = [{name: value for name, value in event.items() if name != "id"} for event in events]
                if copies := [event | {"destination_id": it} for event in kept for it in destinations]:
                    connection.execute(insert(OUTBOX), copies)
                connection.execute(delete(OUTBOX).where(these))

    def due(self, destination: int, even_early: bool) -> list[int | None]:
        """The articles that have something due, those that have failed last. None stands for the messages."""
        query = select(_OWED.url_id).where(_OWED.destination_id == destination).group_by(_OWED.url_id)
        query = query if even_early else query.having(func.min(_OWED.due_at) <= now())
        with self._database.reading() as connection:
            return list(connection.scalars(query.order_by(func.max(_OWED.failures), func.min(_OWED.id))))

    def owed(self, destination: int, key: int | None) -> list[Owed]:
        """In the order in which they must arrive."""
        query = select(*(_OWED[name] for name in Owed._fields)).where(_is_owed(destination, key)).order_by(_OWED.id)
        with self._database.reading() as connection:
            return [Owed(*row) for row in connection.execute(query)]

    def delivery(self, destination: int, key: int) -> Delivery:
        query = select(_GIVEN.is_published, _GIVEN.memory, _GIVEN.link).where(_is_given(destination, key))
        with self._database.reading() as connection:
            return Delivery(*connection.execute(query).first() or ())

    def settle(self, destination: int, events: Sequence[Owed], delivery: Delivery | None = None) -> None:
        """These events, all of one article, are no longer owed."""
        with self._database.writing() as connection:
            connection.execute(delete(OUTBOX).where(_OWED.id.in_([event.id for event in events])))
            if delivery and (key := events[0].url_id) is not None:
                values = delivery._asdict() | {"note": delivery.note and to_json(delivery.note)}
                connection.execute(delete(DELIVERIES).where(_is_given(destination, key)))
                connection.execute(insert(DELIVERIES), values | {"destination_id": destination, "url_id": key})

    def fail(self, destination: int, event: Owed, error: str, seconds_to_retry: float, rest: Any = None) -> None:
        """The later events of its article wait with it. A `rest` takes the place of its payload."""
        due_at, failed = now() + timedelta(seconds=seconds_to_retry), update(OUTBOX).where(_OWED.id == event.id)
        with self._database.writing() as connection:
            connection.execute(update(OUTBOX).where(_is_owed(destination, event.url_id)).values(due_at=due_at))
            connection.execute(failed.values(failures=_OWED.failures + 1, error=to_json(error)))
            if rest is not None:
                connection.execute(failed.values(payload=rest))

    def hasten(self, destination: int, key: int | None = None) -> int:
        """Make all that a destination is owed due now, or all of one article. Returns how many events that is."""
        these = _OWED.destination_id == destination if key is None else _is_owed(destination, key)
        with self._database.writing() as connection:
            connection.execute(update(DESTINATIONS).where(DESTINATIONS.c.id == destination).values(paused_until=None))
            return connection.execute(update(OUTBOX).where(these).values(due_at=now())).rowcount


def _is_owed(destination: int, key: int | None) -> ColumnElement[bool]:
    return (_OWED.destination_id == destination) & (_OWED.url_id == key)


def _is_given(destination: int, key: int) -> ColumnElement[bool]:
    return (_GIVEN.destination_id == destination) & (_GIVEN.url_id == key)
