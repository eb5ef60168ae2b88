"""Migrating in MySQL and MariaDB, whose defaults lose text and which cannot roll back a change to a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from alembic.ddl.base import AddColumn
from sqlalchemy import JSON, Column, Connection, DateTime, LargeBinary, Text, event, inspect, select, text
from sqlalchemy.dialects import mysql
from sqlalchemy.schema import CreateIndex, CreateTable
from sqlalchemy.types import TypeEngine

from thresher.library.database import VERSION_TABLE
from thresher.library.schema import METADATA

# MariaDB's, MySQL 8's, and that of MySQL 5.7, in which blanks at the end of a key do not count.
_EXACT_COLLATIONS = ("utf8mb4_nopad_bin", "utf8mb4_0900_bin", "utf8mb4_bin")
_WIDER: list[tuple[Any, TypeEngine[Any]]] = [
    (Text | JSON | mysql.TEXT, mysql.LONGTEXT()),  # MySQL's own JSON would reorder a record's fields
    (LargeBinary, mysql.LONGBLOB()),
    (DateTime, mysql.DATETIME(fsp=6)),
]
_LOCK = "CONCAT('thresher_', CRC32(DATABASE()))"


@contextmanager
def migrating(connection: Connection) -> Iterator[None]:
    """One program at a time. What a killed one has made already is passed over, so the migration can run again."""
    connection.exec_driver_sql(f"DO GET_LOCK({_LOCK}, 86400)")
    known = set(connection.scalars(text("SHOW COLLATION WHERE Charset = 'utf8mb4'")))
    collation = next(filter(known.__contains__, _EXACT_COLLATIONS))

    def adapt(_: Connection, statement: Any, rows: Any, parameters: Any, __: object) -> tuple[Any, Any, Any]:
        if isinstance(statement, CreateTable):
            statement.if_not_exists = True
            statement.element.dialect_options[connection.dialect.name].update(_table_options(collation))
            _widen(*statement.element.columns)
        elif isinstance(statement, AddColumn):
            _widen(statement.column)
        return select(1) if _is_done(connection, statement) else statement, rows, parameters

    event.listen(connection, "before_execute", adapt, retval=True)
    try:
        _widen_format_1(connection, collation)
        yield
        connection.exec_driver_sql("COMMIT")  # the new version, before the next program may look
    finally:
        if not connection.invalidated:
            connection.exec_driver_sql(f"DO RELEASE_LOCK({_LOCK})")


def _table_options(collation: str) -> dict[str, str]:
    return {"engine": "InnoDB", "charset": "utf8mb4", "collate": collation, "row_format": "DYNAMIC"}


def _is_done(connection: Connection, statement: Any) -> bool:
    if isinstance(statement, AddColumn):
        return any(it["name"] == statement.column.name for it in inspect(connection).get_columns(statement.table_name))
    if isinstance(statement, CreateIndex) and (index := statement.element).table is not None:
        return inspect(connection).has_index(index.table.name, str(index.name))
    return False


def _wider(kind: TypeEngine[Any]) -> TypeEngine[Any] | None:
    return next((wider for narrow, wider in _WIDER if isinstance(kind, narrow)), None)


def _widen(*columns: Column[Any]) -> None:
    for column in columns:
        column.type = _wider(column.type) or column.type


def _widen_format_1(connection: Connection, collation: str) -> None:
    """Its tables took the database's defaults."""
    inspector, quote = inspect(connection), connection.dialect.identifier_preparer.quote
    for name in {*METADATA.tables, VERSION_TABLE}.intersection(inspector.get_table_names()):
        if inspector.get_table_options(name).get(f"{connection.dialect.name}_collate") == collation:
            continue
        changes = ["ENGINE = InnoDB", "ROW_FORMAT = DYNAMIC", f"CONVERT TO CHARACTER SET utf8mb4 COLLATE {collation}"]
        changes += [
            f"MODIFY {quote(it['name'])} {wider.compile(connection.dialect)}{'' if it['nullable'] else ' NOT NULL'}"
            for it in inspector.get_columns(name)
            if (wider := _wider(it["type"]))
        ]
        connection.exec_driver_sql(f"ALTER TABLE {name} {', '.join(changes)}")
