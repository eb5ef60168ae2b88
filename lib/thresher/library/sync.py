"""Keeping the library in step with the crawl."""

import pickle
import threading
from collections.abc import Callable
from typing import Any

from sqlalchemy import delete, insert, select
from xxhash import xxh3_64_intdigest

from thresher.library.changes import change_times
from thresher.library.content import Content
from thresher.library.database import Database, chunks
from thresher.library.queue_history import QueueHistory
from thresher.library.record_import import import_records
from thresher.library.reviews import Reviews
from thresher.library.schema import SYNC
from thresher.tables.articles import Article
from thresher.tables.store import Store

ARTICLE_ENTRIES = "entries WHERE kind = 'article' AND round IS NOT NULL AND copy_of IS NULL AND part_of IS NULL"
# Only an article is ever `relevant`, and a page that holds just a table may be none.
_ON_TOPIC = "(relevant OR (kind != 'article' AND confidence >= 0.5))"
_SCORES = ("score", "confidence", "pagerank", "scaled_pagerank")  # they change with no change to the page


class Sync:
    """The library itself notes which state of the tables it has followed, so either can be restored from a backup."""

    def __init__(self, database: Database, tables_path: str) -> None:
        self._database = database
        self._tables_path = tables_path
        self._locks: dict[str, threading.Lock] = {}
        self._noted: dict[str, str] = {}  # the states that this object last noted
        self._compared: dict[int, int] = {}  # by `url_id`, a stamp of the page and the copy as last compared

    def articles(self, tables_state: str) -> None:
        """Flag the articles whose originals have changed or gone, and note those that have left the queue."""
        self._once("articles", tables_state, self._flag_changes, self._follow_queue)

    def records(self, tables_state: str) -> None:
        """Bring in the records of the current on-topic pages, to be searched and merged."""
        self._once("records", tables_state, self._import_records)

    def _once(self, part: str, tables_state: str, *steps: Callable[[Store], None]) -> None:
        if not tables_state:  # nothing has been crawled
            return
        with self._locks.setdefault(part, threading.Lock()):
            with self._database.reading() as connection:
                noted = connection.scalar(select(SYNC.c.tables_state).where(SYNC.c.part == part))
            if noted == tables_state:
                return
            if noted != self._noted.get(part, noted):  # the library may have been restored
                self._compared = {}
            store = Store(self._tables_path)
            for step in steps:
                step(store)
            with self._database.writing() as connection:
                connection.execute(delete(SYNC).where(SYNC.c.part == part))
                connection.execute(insert(SYNC), {"part": part, "tables_state": tables_state})
            self._noted[part] = tables_state

    def _flag_changes(self, store: Store) -> None:
        """Few of them change in a round, and to compare thousands would hold up the console's pages for seconds."""
        reviews = Reviews(self._database)
        if not (watched := set(reviews.watched_ids())):
            return
        times = change_times(self._database)
        stamps: dict[int, int] = {}
        for rows in chunks(store.rows(f"SELECT * FROM articles WHERE id IN ({', '.join(map(str, watched))})")):
            stamps |= {row["id"]: _stamp(row, times.get(row["id"])) for row in rows}
            if changed := [row for row in rows if stamps[row["id"]] != self._compared.get(row["id"])]:
                reviews.flag_changes({row["id"]: Content.of(Article.from_row(row)) for row in changed})
        for gone in chunks(watched - stamps.keys()):
            reviews.flag_changes(dict.fromkeys(gone))
        self._compared = stamps

    def _follow_queue(self, store: Store) -> None:
        on_topic = {row["id"]: row["url"] for row in store.rows(f"SELECT id, url FROM {ARTICLE_ENTRIES} AND relevant")}
        off_topic = {row["id"] for row in store.rows(f"SELECT id FROM {ARTICLE_ENTRIES} AND NOT relevant")}
        QueueHistory(self._database).follow(on_topic, off_topic)

    def _import_records(self, store: Store) -> None:
        rows = store.rows(f"SELECT url, records FROM pages WHERE records <> '[]' AND copy_of IS NULL AND {_ON_TOPIC}")
        import_records(self._database, {row["url"]: row["records"] for row in rows})


def _stamp(row: dict[str, Any], edited: str | None) -> int:
    return xxh3_64_intdigest(pickle.dumps([edited, *(value for name, value in row.items() if name not in _SCORES)]))
