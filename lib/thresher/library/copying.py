"""Copying a whole library from one database to another."""

import re
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, LargeBinary, Table, bindparam, column, func, insert, inspect, select, table, update

from thresher.errors import ThresherError
from thresher.library.database import Database
from thresher.library.schema import METADATA

_ROWS_AT_ONCE = 200
_SQLITE_COUNTERS = table("sqlite_sequence", column("name"), column("seq"))


def copy_library(source_url: str, target_url: str) -> dict[str, int]:
    """Copy it as it stands at one moment, while it may be in use. Returns the number of rows in each table.

    The target must hold no library, or an empty one. It gets every row or none.
    """
    with Database(source_url) as source, Database(target_url) as target:
        if not source.exists():
            raise ThresherError("there is no library at {address}", address=source.address)
        with target.transaction() as writer:
            _require_empty(target, writer)
        with source.snapshot() as reader:
            with target.writing() as writer:  # apart from the rows, as MySQL commits when a counter is set
                for it in METADATA.sorted_tables:
                    if it.autoincrement_column is not None and (last := _last_id(reader, it)):
                        _set_last_id(writer, it, last)
            with target.writing() as writer:
                _require_empty(target, writer)
                return {it.name: _copy_rows(reader, writer, it) for it in METADATA.sorted_tables}


def _require_empty(target: Database, connection: Connection) -> None:
    for name in METADATA.tables.keys() & inspect(connection).get_table_names():
        if connection.scalar(select(1).select_from(table(name)).limit(1)):
            raise ThresherError("{address} already holds a library, which was left as it is", address=target.address)


def _copy_rows(reader: Connection, writer: Connection, copied: Table) -> int:
    # A row may refer to a later one of its own table, so such references are set last.
    references = [key.parent.name for key in copied.foreign_keys if key.column.table is copied]
    count = 0
    for rows in _batches(reader, copied):
        writer.execute(insert(copied), [row | dict.fromkeys(references) for row in rows])
        count += len(rows)
    for name in references:
        (key,) = copied.primary_key
        bare = table(copied.name, column(key.name), column(name))  # which does not touch `updated_at`
        change = update(bare).where(bare.c[key.name] == bindparam("own")).values({name: bindparam("other")})
        if pairs := reader.execute(select(key, copied.c[name]).where(copied.c[name].is_not(None))).all():
            writer.execute(change, [{"own": own, "other": other} for own, other in pairs])
    return count


def _batches(reader: Connection, copied: Table) -> Iterator[list[dict[str, Any]]]:
    size = 1 if any(isinstance(it.type, LargeBinary) for it in copied.columns) else _ROWS_AT_ONCE
    with reader.execute(select(copied).execution_options(yield_per=size)) as result:
        for rows in result.mappings().partitions(size):
            yield [dict(row) for row in rows]


def _last_id(connection: Connection, counted: Table) -> int:
    """The highest that was ever given, so that a deleted row's id never comes to mean another."""
    (key,) = counted.primary_key
    if connection.dialect.name == "sqlite":
        given = connection.scalar(select(_SQLITE_COUNTERS.c.seq).where(_SQLITE_COUNTERS.c.name == counted.name))
    elif connection.dialect.name == "postgresql":
        given = connection.scalar(select(func.pg_sequence_last_value(_sequence(counted))))
    else:  # MySQL's information_schema may be a day behind
        definition = connection.exec_driver_sql(f"SHOW CREATE TABLE {counted.name}").one()[1]
        given = max(map(int, re.findall(r"AUTO_INCREMENT=(\d+)", definition)), default=1) - 1
    return max(given or 0, connection.scalar(select(func.max(key))) or 0)


def _set_last_id(connection: Connection, counted: Table, last: int) -> None:
    if connection.dialect.name == "sqlite":
        connection.execute(_SQLITE_COUNTERS.delete().where(_SQLITE_COUNTERS.c.name == counted.name))
        connection.execute(insert(_SQLITE_COUNTERS), {"name": counted.name, "seq": last})
    elif connection.dialect.name == "postgresql":
        connection.execute(select(func.setval(_sequence(counted), last)))
    else:
        connection.exec_driver_sql(f"ALTER TABLE {counted.name} AUTO_INCREMENT = {last + 1}")


def _sequence(counted: Table) -> Any:
    (key,) = counted.primary_key
    return func.pg_get_serial_sequence(counted.name, key.name)
