"""The library's own record of each destination, which lasts through a change of its name or of its address."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from thresher.library.database import Database
from thresher.library.schema import DELIVERIES, DESTINATIONS, OUTBOX, SAVED_SEARCHES, now

KEPT_AFTER_REMOVAL = timedelta(days=30)  # it may have been taken out by a slip, or for a while
_LEASE = timedelta(minutes=10)
_COLUMN = DESTINATIONS.c


class Identity(NamedTuple):
    name: str
    address_digest: str
    takes_articles: bool


class DestinationState(NamedTuple):
    id: int
    name: str
    address_digest: str
    takes_articles: bool
    removed_at: datetime | None
    failures: int  # of the destination as a whole, in a row
    error: Any
    paused_until: datetime | None
    holder: str | None
    held_until: datetime | None
    alerted_at: datetime | None
    briefed_at: datetime | None
    briefed_until: datetime | None
    reported_troubles: list[str]


class DestinationStates:
    def __init__(self, database: Database) -> None:
        self._database = database

    def register(self, identities: Sequence[Identity]) -> dict[str, DestinationState]:
        """Make these the current destinations. Returns the state of each, by its name."""
        with self._database.reading() as connection:
            states = _states(connection)
        current = {_identity(state) for state in states if not state.removed_at}
        if current != set(identities) or any(map(_has_expired, states)):
            with self._database.writing() as connection:
                _register(connection, identities)
                states = _states(connection)
        return {state.name: state for state in states if not state.removed_at}

    def get(self, destination: int) -> DestinationState:
        with self._database.reading() as connection:
            return state_of(connection, destination)

    def change(self, destination: int, **values: Any) -> None:
        with self._database.writing() as connection:
            change_state(connection, destination, **values)

    def hold(self, destination: int, holder: str) -> bool:
        """Take or renew the right to send there, unless another machine has it."""
        is_free = _COLUMN.holder.is_(None) | (_COLUMN.holder == holder) | (_COLUMN.held_until < now())
        taking = update(DESTINATIONS).where(_COLUMN.id == destination, is_free)
        with self._database.writing() as connection:
            return bool(connection.execute(taking.values(holder=holder, held_until=now() + _LEASE)).rowcount)

    def release(self, destination: int, holder: str) -> None:
        own = update(DESTINATIONS).where(_COLUMN.id == destination, _COLUMN.holder == holder)
        with self._database.writing() as connection:
            connection.execute(own.values(holder=None, held_until=None))


def state_of(connection: Connection, destination: int) -> DestinationState:
    return next(state for state in _states(connection) if state.id == destination)


def change_state(connection: Connection, destination: int, **values: Any) -> None:
    connection.execute(update(DESTINATIONS).where(_COLUMN.id == destination).values(**values))


def _states(connection: Connection) -> list[DestinationState]:
    query = select(*(_COLUMN[name] for name in DestinationState._fields)).order_by(_COLUMN.id.desc())
    return [DestinationState(*row) for row in connection.execute(query)]


def _identity(state: DestinationState) -> Identity:
    return Identity(state.name, state.address_digest, state.takes_articles)


def _has_expired(state: DestinationState) -> bool:
    return bool(state.removed_at and state.removed_at + KEPT_AFTER_REMOVAL < now())


def _register(connection: Connection, identities: Sequence[Identity]) -> None:
    states, waiting = _states(connection), list(identities)
    for likeness in (("name", "address_digest"), ("address_digest",), ("name",)):
        key = attrgetter("takes_articles", *likeness)
        for identity in list(waiting):
            if state := next((it for it in states if key(it) == key(identity)), None):
                states.remove(state)
                waiting.remove(identity)
                change_state(connection, state.id, **identity._asdict(), removed_at=None)
                if state.address_digest != identity.address_digest:  # the new address deserves a try at once
                    change_state(connection, state.id, failures=0, error=None, paused_until=None)
                    connection.execute(update(OUTBOX).where(OUTBOX.c.destination_id == state.id).values(due_at=now()))
    for identity in waiting:
        connection.execute(insert(DESTINATIONS), identity._asdict())
    for state in states:
        if _has_expired(state):
            _forget(connection, state.id)
        elif not state.removed_at:
            change_state(connection, state.id, removed_at=now())


def _forget(connection: Connection, destination: int) -> None:
    for table in (OUTBOX, DELIVERIES):
        connection.execute(delete(table).where(table.c.destination_id == destination))
    watched = update(SAVED_SEARCHES).where(SAVED_SEARCHES.c.destination_id == destination)
    connection.execute(watched.values(destination_id=None))
    connection.execute(delete(DESTINATIONS).where(_COLUMN.id == destination))
