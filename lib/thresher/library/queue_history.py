"""The articles that have waited for a decision, so that none leaves the queue unseen."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from sqlalchemy import delete, func, insert, select, update

from thresher.library.content import Content
from thresher.library.database import Database, chunks
from thresher.library.schema import ARTICLES, QUEUE, now
from thresher.web.urls import url_id

_COLUMN = QUEUE.c


class QueueHistory:
    """An article that the editor corrects or decides on moves from here to the library's articles."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def follow(self, on_topic: Mapping[int, str], off_topic: Collection[int]) -> None:
        """Given the crawl's articles by `url_id`, note which have come, left, or come back."""
        with self._database.writing() as connection:
            rows = connection.execute(select(_COLUMN.url_id, _COLUMN.left_at, _COLUMN.shown.is_not(None))).all()
            known = {key for key, _, _ in rows}.union(connection.scalars(select(ARTICLES.c.url_id)))
            if new := [{"url_id": key, "url": url} for key, url in on_topic.items() if key not in known]:
                connection.execute(insert(QUEUE), new)
            left = [key for key, left_at, _ in rows if not left_at and key not in on_topic]
            back = [key for key, left_at, _ in rows if left_at and key in on_topic]
            # Of a page that went before anyone was shown it, there is nothing to show.
            unseen = [key for key, _, was_shown in rows if not (was_shown or key in on_topic or key in off_topic)]
            for keys, change in (
                (left, update(QUEUE).values(left_at=now())),
                (back, update(QUEUE).values(left_at=None)),
                (unseen, delete(QUEUE)),
            ):
                for chosen in chunks(keys):
                    connection.execute(change.where(_COLUMN.url_id.in_(chosen)))

    def left(self) -> list[str]:
        """The URLs of those that left with no decision, the latest first."""
        query = select(_COLUMN.url).where(_COLUMN.left_at.is_not(None)).order_by(_COLUMN.left_at.desc(), _COLUMN.url)
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def count_left(self, since: datetime) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(QUEUE).where(_COLUMN.left_at >= since)) or 0

    def shown(self, urls: Iterable[str]) -> dict[str, Content]:
        """The articles as the editor last saw them in the queue."""
        query = select(_COLUMN.url, _COLUMN.shown).where(_COLUMN.url_id.in_(map(url_id, urls)))
        with self._database.reading() as connection:
            return {url: Content.from_columns(shown) for url, shown in connection.execute(query) if shown}

    def note_shown(self, articles: Mapping[str, Content]) -> None:
        """Keep their texts, which the crawl drops when a page goes."""
        held = self.shown(articles)
        if changed := {
            url: it for url, it in articles.items() if it != held.get(url) or it.html not in ("", held[url].html)
        }:
            with self._database.writing() as connection:
                for url, content in changed.items():
                    this = update(QUEUE).where(_COLUMN.url_id == url_id(url))
                    connection.execute(this.values(shown=content.columns()))
