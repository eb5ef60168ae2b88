"""How far each article has come on its way to each destination, and sending articles there again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, exists, func, select

from thresher.library.database import Database, chunks
from thresher.library.outbox import add_event
from thresher.library.reviews import published_review
from thresher.library.schema import ARTICLES, DELIVERIES, DESTINATIONS, OUTBOX
from thresher.messages import from_json
from thresher.web.urls import url_id

_OWED, _GIVEN, _ARTICLE = OUTBOX.c, DELIVERIES.c, ARTICLES.c


@dataclass(frozen=True)
class ArticleDelivery:
    state: Literal["unsent", "waiting", "failed", "delivered", "withdrawn"] = "unsent"
    delivered_at: datetime | None = None
    link: str | None = None
    problem: str | None = None  # the last error, or a note on a delivery that was not whole


@dataclass(frozen=True)
class Problem:
    url: str | None  # None for a message
    title: str | None
    problem: str
    is_owed: bool


class Counts(NamedTuple):
    owed: int  # articles, and messages
    delivered: int
    unsent: int  # published before there was such a destination


class DeliveryStatus:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of_article(self, destination: int, url: str) -> ArticleDelivery:
        key = url_id(url)
        owed = select(_OWED.error).where(_OWED.url_id == key, _OWED.event != "stored", _is_for(destination))
        failed = select(_OWED.error).where(_OWED.url_id == key, _is_for(destination), _OWED.failures > 0)
        given = select(DELIVERIES).where(_GIVEN.url_id == key, _GIVEN.destination_id == destination)
        with self._database.reading() as connection:
            is_owed, row = connection.execute(owed).first(), connection.execute(given).first()
            error = connection.scalar(failed.order_by(_OWED.id.desc()))
        held = ArticleDelivery()
        if row:
            state: Literal["delivered", "withdrawn"] = "delivered" if row.is_published else "withdrawn"
            held = ArticleDelivery(state, row.delivered_at, row.link, from_json(row.note))
        if error:
            return replace(held, state="failed", problem=from_json(error))
        return replace(held, state="waiting", problem=None) if is_owed else held

    def counts(self, destination: int, takes_articles: bool) -> Counts:
        delivered = select(func.count()).where(_GIVEN.destination_id == destination, _GIVEN.is_published)
        queries = [
            select(func.count(_OWED.url_id.distinct())).where(_is_for(destination), _OWED.event != "message"),
            delivered,
            select(func.count()).select_from(_unsent(destination).subquery()),
        ]
        with self._database.reading() as connection:
            if not takes_articles:
                messages = select(func.count()).where(_OWED.destination_id == destination)
                return Counts(connection.scalar(messages) or 0, 0, 0)
            return Counts(*(connection.scalar(query) or 0 for query in queries))

    def problems(self, destination: int, limit: int) -> list[Problem]:
        """What has failed, then the latest of what went with a note."""
        failed = (
            select(_ARTICLE.url, _ARTICLE.title, _OWED.error)
            .join_from(OUTBOX, ARTICLES, _OWED.url_id == _ARTICLE.url_id, isouter=True)
            .where(_OWED.destination_id == destination, _OWED.failures > 0)
            .order_by(_OWED.id)
        )
        noted = (
            select(_ARTICLE.url, _ARTICLE.title, _GIVEN.note)
            .join_from(DELIVERIES, ARTICLES, _GIVEN.url_id == _ARTICLE.url_id)
            .where(_GIVEN.destination_id == destination, _GIVEN.note.is_not(None))
            .order_by(_GIVEN.delivered_at.desc())
        )
        problems: dict[str | None, Problem] = {}
        with self._database.reading() as connection:
            for query in (failed, noted):
                for url, title, problem in connection.execute(query.limit(limit)):
                    problems.setdefault(url, Problem(url, title, from_json(problem), query is failed))
        return list(problems.values())[:limit]

    def failing(self, times: int) -> dict[int, tuple[str, str]]:
        """The name and an error of each destination that has failed so often running, as a whole or at one article."""
        it, is_stuck = DESTINATIONS.c, (_OWED.destination_id == DESTINATIONS.c.id) & (_OWED.failures >= times)
        refusal = select(_OWED.error).where(is_stuck).order_by(_OWED.id).limit(1).scalar_subquery()
        query = select(it.id, it.name, it.failures, it.error, refusal).where(it.removed_at.is_(None))
        with self._database.reading() as connection:
            return {
                key: (name, from_json(error or refused))
                for key, name, failures, error, refused in connection.execute(query.order_by(it.id))
                if failures >= times or refused
            }

    def unsent(self, destination: int) -> list[str]:
        """The published articles that it has never been owed, the earliest first."""
        with self._database.reading() as connection:
            return list(connection.scalars(_unsent(destination).order_by(_ARTICLE.published_at)))

    def publish_again(self, destination: int, urls: Iterable[str]) -> int:
        """Owe it those of these articles that are published. Returns how many they are."""
        count = 0
        for chosen in chunks(urls):
            with self._database.writing() as connection:
                for review in filter(None, [published_review(connection, url) for url in chosen]):
                    add_event(connection, "published", url_id(review.url), review.announced(), destination)
                    count += 1
        return count


def _is_for(destination: int) -> ColumnElement[bool]:
    return (_OWED.destination_id == destination) | _OWED.destination_id.is_(None)


def _unsent(destination: int) -> Select[str]:
    is_given = exists().where(_GIVEN.url_id == _ARTICLE.url_id, _GIVEN.destination_id == destination)
    is_owed = exists().where(_OWED.url_id == _ARTICLE.url_id, _is_for(destination))
    return select(_ARTICLE.url).where(_ARTICLE.status == "published", ~is_given, ~is_owed)
