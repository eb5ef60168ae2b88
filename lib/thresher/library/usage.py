"""What people search for, and which results they choose."""

import threading
from collections import Counter
from typing import NamedTuple

from sqlalchemy import insert, select, update

from thresher.library.database import Database
from thresher.library.schema import CHOICES, LONGEST_QUERY, QUERIES

_MOST_WAITING = 10_000  # distinct queries between two flushes


class Asked(NamedTuple):
    query: str
    searches: int
    results: int  # the last time that it was asked


class Usage:
    """Searches are counted in memory and flushed now and then, so that no search waits for the database."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._searches: Counter[str] = Counter()
        self._results: dict[str, int] = {}

    def searched(self, query: str, results: int) -> None:
        query = " ".join(query.lower().split())
        if query and len(query) <= LONGEST_QUERY and query.isprintable():
            with self._lock:
                if len(self._searches) < _MOST_WAITING:
                    self._searches[query] += 1
                    self._results[query] = results

    def flush(self) -> None:
        with self._lock:
            searches, results, self._searches, self._results = self._searches, self._results, Counter(), {}
        if not searches:
            return
        with self._database.writing() as connection:
            for query, count in searches.items():
                more = {"searches": QUERIES.c.searches + count, "results": results[query]}
                if not connection.execute(update(QUERIES).where(QUERIES.c.query == query).values(more)).rowcount:
                    connection.execute(insert(QUERIES), {"query": query, "searches": count, "results": results[query]})

    def chose(self, url: str, query: str) -> None:
        with self._database.writing() as connection:
            connection.execute(insert(CHOICES), {"url": url, "query": query})

    def frequent(self, limit: int) -> list[Asked]:
        columns = select(QUERIES.c.query, QUERIES.c.searches, QUERIES.c.results)
        with self._database.reading() as connection:
            rows = connection.execute(columns.order_by(QUERIES.c.searches.desc(), QUERIES.c.query).limit(limit))
            return [Asked(*row) for row in rows]
