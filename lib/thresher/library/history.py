"""Who decided or corrected what, and when, with the versions of an article that were replaced."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, insert, select

from thresher.errors import NotFoundError
from thresher.library.content import DERIVED, FOLLOWERS, Content
from thresher.library.database import Database
from thresher.library.schema import HISTORY, QUEUE, Status
from thresher.web.urls import url_id

if TYPE_CHECKING:
    from thresher.library.reviews import Review

Action = Literal[
    Status, "corrected", "restored", "kept", "updated", "merged", "separated", "on_topic", "off_topic", "unruled"
]
_COLUMN = HISTORY.c
_LEADERS = {follower: leader for leader, follower in FOLLOWERS.items()}
_ACTOR: ContextVar[str | None] = ContextVar("actor", default=None)


@dataclass(frozen=True)
class Change:
    id: int
    changed_at: datetime
    changed_by: str | None  # an account; empty for the console's owner, and None for a program outside the console
    action: Action
    fields: list[str]  # an article's, if any changed; then the version before can be restored


class Version(NamedTuple):
    content: Content
    corrected: list[str]


@contextmanager
def acting_as(name: str | None) -> Iterator[None]:
    """Whatever is changed inside is noted under this name."""
    reset = _ACTOR.set(name)
    try:
        yield
    finally:
        _ACTOR.reset(reset)


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of_article(self, url: str) -> list[Change]:
        """The latest first."""
        return [change for _, change in self._changes(_COLUMN.url_id == url_id(url))]

    def of_records(self, ids: Iterable[int]) -> dict[int, list[Change]]:
        changes: dict[int, list[Change]] = {key: [] for key in ids}
        for key, change in self._changes(_COLUMN.record_id.in_(changes)):
            changes[key].append(change)
        return changes

    def version_before(self, url: str, change_id: int) -> Version:
        query = select(_COLUMN.replaced).where(_COLUMN.url_id == url_id(url), _COLUMN.id == change_id)
        with self._database.reading() as connection:
            if not (0 < change_id < 2**31 and (replaced := connection.scalar(query))):
                raise NotFoundError("the article has no such version")
        return Version(Content.from_columns(replaced), replaced["corrected"])

    def _changes(self, condition: ColumnElement[bool]) -> list[tuple[int, Change]]:
        query = select(_COLUMN.record_id, *(_COLUMN[it.name] for it in fields(Change))).where(condition)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(_COLUMN.id.desc()))
            return [(row.record_id, Change(*row[1:])) for row in rows]


def note(connection: Connection, action: Action, urls: Iterable[str] = (), records: Iterable[int] = ()) -> None:
    """A decision that changes no article's content."""
    subjects = [*((url_id(url), None) for url in urls), *((None, key) for key in records)]
    change: dict[str, Any] = {"changed_by": _ACTOR.get(), "action": action, "fields": []}
    if subjects:
        connection.execute(insert(HISTORY), [change | {"url_id": it, "record_id": key} for it, key in subjects])


def note_review(connection: Connection, stored: "Review | None", review: "Review", action: Action | None) -> None:
    """Before `review` takes the place of `stored`. A save that changes nothing is not noted."""
    before = _version_shown(connection, stored, review)
    names = changed_fields(before, Version(review.content, review.corrected))
    if review.status != (stored.status if stored else "pending"):
        action = review.status
    elif not (names or action):
        return
    replaced = before.content.columns() | {"corrected": before.corrected} if names else None
    change = {"changed_by": _ACTOR.get(), "action": action or "corrected", "fields": names, "replaced": replaced}
    connection.execute(insert(HISTORY), change | {"url_id": url_id(review.url)})


def changed_fields(old: Version, new: Version) -> list[str]:
    """Without those that only follow from another's change."""
    if all(getattr(old.content, it.name) == getattr(new.content, it.name) for it in fields(Content)):
        return []  # and no summary need be made
    before, after = old.content.columns(), new.content.columns()
    made = set(DERIVED).difference(old.corrected, new.corrected)
    names = (name for name in after if name not in made and before[name] != after[name])
    return list(dict.fromkeys(_LEADERS.get(name, name) for name in names))


def _version_shown(connection: Connection, stored: "Review | None", review: "Review") -> Version:
    """Until the copy is the editor's, that is the page as the crawl has it."""
    corrected, crawled = stored.corrected if stored else [], review.content.crawled
    if crawled and (stored is None or stored.original is None):
        page = Content.of(crawled)
        return Version(replace(page, categories=stored.content.categories) if stored else page, corrected)
    if stored:
        return Version(stored.content, corrected)
    shown = connection.scalar(select(QUEUE.c.shown).where(QUEUE.c.url_id == url_id(review.url)))
    return Version(Content.from_columns(shown) if shown else review.content, corrected)
