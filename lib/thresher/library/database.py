"""Opening the library, and bringing its schema up to date."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, column, create_engine, event, inspect, select, table
from sqlalchemy.exc import ArgumentError, DBAPIError

from thresher.errors import ThresherError

FORMAT = "1"  # the newest revision in migrations/versions
VERSION_TABLE = "thresher_version"
_BUSY_SECONDS = 30


class LibraryUnavailableError(ThresherError):
    """The database is at fault, and not the request."""


class Database:
    def __init__(self, url: str) -> None:
        """Nothing is connected to, or created, until `reading` or `writing` is."""
        try:
            serializer = partial(json.dumps, ensure_ascii=False)
            self._engine = create_engine(url, json_serializer=serializer, pool_pre_ping=True)
        except (ArgumentError, ValueError):
            raise ThresherError("library.url is not a SQLAlchemy URL such as postgresql://user@host/name") from None
        except ImportError as error:
            hint = "thresher[postgresql]" if error.name == "psycopg" else "it"
            raise ThresherError(f"library.url needs the Python package {error.name}: install {hint}") from None
        self._is_sqlite = self._engine.name == "sqlite"
        if self._is_sqlite:
            event.listen(self._engine, "connect", _prepare_sqlite)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            address = self._engine.url.set(query={})  # prints without its password
            raise LibraryUnavailableError(f"cannot use the library at {address}: {cause}") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. In SQLite it locks at once, so that what it reads still holds when it writes."""
        with self.reading() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def exists(self) -> bool:
        """Whether a library has been made here. Asking makes none."""
        if self._is_sqlite and not Path(self._engine.url.database or "").is_file():
            return False
        return self._format() is not None

    def upgrade(self) -> None:
        """Create the tables, or migrate them."""
        if (found := self._format()) == FORMAT:
            return
        from alembic import command, config, util

        with self.writing() as connection:
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", "thresher.library:migrations")
            try:
                command.upgrade(alembic, "head")
            except util.CommandError:
                raise ThresherError(
                    f"the library has format {found}, and this Thresher reads format {FORMAT}"
                ) from None

    def _format(self) -> str | None:
        with self.reading() as connection:
            if not inspect(connection).has_table(VERSION_TABLE):
                return None
            return connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
    connection.execute("PRAGMA journal_mode = WAL")  # readers, such as a crawl or a platform, never wait for the editor
    connection.execute("PRAGMA foreign_keys = ON")
