"""Telling cheaply which articles have changed, for whatever keeps a copy of them."""

from sqlalchemy import String, cast, func, select

from thresher.library.database import Database
from thresher.library.schema import ARTICLES

_COLUMN = ARTICLES.c


def articles_state(database: Database) -> str:
    """It changes whenever an article does, and is empty while there is none."""
    latest, count = select(func.max(_COLUMN.updated_at)), select(func.count()).select_from(ARTICLES)
    with database.reading() as connection:
        return f"{connection.scalar(count)} {moment}" if (moment := connection.scalar(latest)) else ""


def change_times(database: Database) -> dict[int, str]:
    """By `url_id`. Each of the two queries reads only an index, where one for both would read every text."""
    with database.reading() as connection:
        times = dict(connection.execute(select(_COLUMN.id, cast(_COLUMN.updated_at, String))).all())
        return {key: times.get(row, "") for row, key in connection.execute(select(_COLUMN.id, _COLUMN.url_id))}
