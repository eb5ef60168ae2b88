"""The editor's own word on whether an article is on topic. It overrules the model, and teaches it."""

from collections.abc import Mapping

from sqlalchemy import delete, insert, select

from thresher.library.database import Database, chunks
from thresher.library.history import Action, note
from thresher.library.schema import RULINGS
from thresher.web.urls import url_id

_ACTIONS: dict[bool | None, Action] = {True: "on_topic", False: "off_topic", None: "unruled"}


class Rulings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[str, bool]:
        """By URL, the earliest first."""
        query = select(RULINGS.c.url, RULINGS.c.on_topic).order_by(RULINGS.c.ruled_at, RULINGS.c.url_id)
        with self._database.reading() as connection:
            return {row.url: row.on_topic for row in connection.execute(query)}

    def save(self, rulings: Mapping[str, bool | None]) -> None:
        """None takes a ruling back."""
        rows = [{"url_id": url_id(url), "url": url, "on_topic": on} for url, on in rulings.items() if on is not None]
        with self._database.writing() as connection:
            for keys in chunks(map(url_id, rulings)):
                connection.execute(delete(RULINGS).where(RULINGS.c.url_id.in_(keys)))
            if rows:
                connection.execute(insert(RULINGS), rows)
            for ruling, action in _ACTIONS.items():
                note(connection, action, (url for url, on in rulings.items() if on is ruling))
