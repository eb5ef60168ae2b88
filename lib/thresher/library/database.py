"""Opening the library, and bringing its schema up to date."""

import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar

from sqlalchemy import Connection, NullPool, Row, Select, column, create_engine, event, inspect, select, table, update
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from thresher.errors import ThresherError
from thresher.library import mysql
from thresher.library.addresses import parse_address

FORMAT = "2"  # the newest revision in migrations/versions
VERSION_TABLE = "thresher_version"
_VERSION = table(VERSION_TABLE, column("version_num"))
_BUSY_SECONDS = 30
_ROWS_AT_ONCE = 500
_SERVER_OPTIONS: dict[str, Any] = {"pool_pre_ping": True, "isolation_level": "READ COMMITTED"}
_EXTRAS = {"psycopg": "thresher[postgresql]", "pymysql": "thresher[mysql]"}
_MIGRATING = threading.Lock()  # Alembic keeps its context in a global

Value = TypeVar("Value")


class LibraryUnavailableError(ThresherError):
    """The database is at fault, and not the request."""


class Database:
    def __init__(self, url: str) -> None:
        """Nothing is connected to, or created, until `reading` or `writing` is."""
        try:
            self._url = parse_address(url)
            self._is_sqlite = self._url.get_backend_name() == "sqlite"
            # A pooled connection would go on with a file that has since been replaced, as by restoring a backup.
            options = {"poolclass": NullPool} if self._is_sqlite else _SERVER_OPTIONS
            self._engine = create_engine(self._url, json_serializer=partial(json.dumps, ensure_ascii=False), **options)
        except (ArgumentError, ValueError):
            raise ThresherError("library.url is not a SQLAlchemy URL such as postgresql://user@host/name") from None
        except ImportError as error:
            hint = _EXTRAS.get(error.name or "", error.name)
            raise ThresherError(
                "library.url needs the Python package {name}: install {hint}", name=error.name, hint=hint
            ) from None
        if self._is_sqlite:
            event.listen(self._engine, "connect", _prepare_sqlite)
        elif self._engine.name in mysql.NAMES:
            if not self._url.database:
                raise ThresherError("library.url must name a database, as in mysql://user@host/name")
            mysql.prepare(self._engine)

    @property
    def address(self) -> str:
        """Without its password."""
        return str(self._url.set(drivername=self._url.get_backend_name(), query={}))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Keep it short: in SQLite a writer waits for it."""
        with self.transaction() as connection:
            if _format_in(connection) == FORMAT:  # asked each time, as an older backup may have been restored
                yield connection
                return
        self.upgrade()
        with self.transaction() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. Writers take turns, so what it reads still holds when it writes."""
        with self.reading() as connection:
            connection.execute(update(_VERSION).values(version_num=_VERSION.c.version_num))  # locks, in any database
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """The library at one moment, for as long as it takes to read it all. No writer waits for it."""
        self.upgrade()
        if not self._is_sqlite:
            with self.transaction(isolation_level="REPEATABLE READ") as connection:
                yield connection
            return
        with TemporaryDirectory(prefix="thresher-") as folder:
            with self.transaction() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (f"{folder}/library",))
            with Database(f"sqlite:///{folder}/library") as copy, copy.transaction() as connection:
                yield connection

    def batches(self, query: Select[Any]) -> Iterator[Sequence[Row[Any]]]:
        """The rows of a query on a table with an `id`. No transaction is open while the caller works on a batch."""
        key = query.selected_columns.id
        with self.reading() as connection:
            ids = connection.scalars(query.with_only_columns(key)).all()
        for chosen in chunks(ids):
            with self.reading() as connection:
                rows = connection.execute(query.offset(None).limit(None).where(key.in_(chosen))).all()
            yield rows

    def exists(self) -> bool:
        """Whether a library has been made here. Asking makes none."""
        if self._is_sqlite and not Path(self._engine.url.database or "").is_file():
            return False
        return self._format() is not None

    def upgrade(self) -> None:
        """Create the tables, or migrate them."""
        if self._is_sqlite:
            # Format 1 was in WAL mode, which cannot be read without the right to write beside the file.
            # The mode cannot change while another program has the file open; then the next start changes it.
            with self.transaction() as connection, suppress(OperationalError):
                connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
        if (found := self._format()) == FORMAT:
            return
        from alembic import command, config, util

        with _MIGRATING, self.transaction() as connection:
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", "thresher.library:migrations")
            try:
                command.upgrade(alembic, "head")
            except util.CommandError:
                raise ThresherError(
                    "the library has format {found}, and this Thresher reads format {format}",
                    found=found,
                    format=FORMAT,
                ) from None

    def _format(self) -> str | None:
        with self.transaction() as connection:
            return _format_in(connection)

    @contextmanager
    def transaction(self, **options: Any) -> Iterator[Connection]:
        """On the database as it is, which may hold no library, or one of another format."""
        try:
            with self._connect() as connection, connection.execution_options(**options).begin():
                yield connection
        except DBAPIError as error:
            cause = str(error.orig.args[-1] if error.orig and error.orig.args else error).strip().partition("\n")[0]
            raise LibraryUnavailableError(
                "cannot use the library at {address}: {cause}", address=self.address, cause=cause
            ) from None

    def _connect(self) -> Connection:
        try:
            return self._engine.connect()
        except TypeError:  # the options in the address are the driver's arguments
            names = ", ".join(self._url.query.keys() - {"charset"})
            raise ThresherError(
                "library.url has an option that its driver does not take: {names}", names=names
            ) from None


def chunks(values: Iterable[Value]) -> Iterator[list[Value]]:
    """Few enough at a time for SQL's `IN`."""
    rest = iter(values)
    while chunk := list(islice(rest, _ROWS_AT_ONCE)):
        yield chunk


def _format_in(connection: Connection) -> str | None:
    return connection.scalar(select(_VERSION)) if inspect(connection).has_table(VERSION_TABLE) else None


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
    connection.execute("PRAGMA foreign_keys = ON")
