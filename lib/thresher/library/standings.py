"""Where articles stand with the editors, without their texts."""

from datetime import datetime

from sqlalchemy import select

from thresher.library.database import Database
from thresher.library.schema import ARTICLES, Status

_COLUMN = ARTICLES.c


class Standings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def statuses(self, changed_since: datetime | None = None) -> dict[int, Status]:
        """By `url_id`."""
        query = select(_COLUMN.url_id, _COLUMN.status)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(_COLUMN.updated_at >= changed_since) if changed_since else query)
            return dict(rows.all())

    def last_edit(self, before: datetime) -> datetime | None:
        query = select(_COLUMN.edited_at).where(_COLUMN.updated_at < before).order_by(_COLUMN.updated_at.desc())
        with self._database.reading() as connection:
            edited_at: datetime | None = connection.scalar(query.limit(1))
            return edited_at
