"""The on-topic articles by when they were first seen, with fresh news told apart from a site's archive."""

import json
from datetime import datetime
from functools import cache
from typing import NamedTuple

from thresher.library.sync import ARTICLE_ENTRIES
from thresher.settings import DAY
from thresher.tables.store import Store

ARCHIVE_DAYS = 14  # notices are often put online a week after their date


class Arrival(NamedTuple):
    """An on-topic article, without its text."""

    id: int
    url: str
    site: str
    first_seen: float
    is_archive: bool  # it was already old when it was first seen; one without a date counts as news
    categories: dict[str, str]


def arrivals(store: Store, since: datetime | None = None, until: datetime | None = None) -> list[Arrival]:
    """Those first seen from `since` and before `until`: the news first, and each kind by date, the latest first."""
    bounds = [f"AND first_seen {sign} {it.timestamp()}" for sign, it in ((">=", since), ("<", until)) if it]
    query = f"""
        SELECT id, url, site, first_seen, first_seen - dated > {(ARCHIVE_DAYS + 1) * DAY} AS is_archive, categories
        FROM (
            SELECT a.*, least(first_seen, to_unixtime(try_cast(s.date AS date))) AS dated
            FROM (SELECT * FROM {ARTICLE_ENTRIES} AND relevant {" ".join(bounds)}) a
            JOIN segments s ON s.id = a.id AND s.round = a.round
        ) ORDER BY is_archive, floor(dated / {DAY}) DESC, score DESC, id"""
    parse = cache(lambda categories: json.loads(categories or "{}"))
    found: list[Arrival] = []
    for batch in store.batches(query):
        *columns, categories = (column.to_pylist() for column in batch.columns)
        found += map(Arrival, *columns, map(parse, categories))
    return found
