"""What MySQL and MariaDB need of a connection to behave as the other databases do."""

from typing import Any

from sqlalchemy import Connection, Engine, event

from thresher.errors import ThresherError

NAMES = ("mysql", "mariadb")
_PACKET_LIMIT = "max_allowed_packet"
_MOST_BYTES_FOR_A_CHARACTER = 4


class TooLargeError(ThresherError):
    """The database takes no value of this size."""


def prepare(engine: Engine) -> None:
    event.listen(engine, "connect", _prepare_session)
    event.listen(engine, "before_cursor_execute", _fit_in_packets, retval=True)


def _prepare_session(connection: Any, record: Any) -> None:
    with connection.cursor() as cursor:
        # Whatever the server's own mode is, a value that does not fit is refused and never cut.
        cursor.execute("SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'")
        cursor.execute(f"SELECT @@{_PACKET_LIMIT}")
        record.info[_PACKET_LIMIT] = cursor.fetchone()[0]


def _fit_in_packets(
    connection: Connection, cursor: Any, statement: str, parameters: Any, _: object, is_many: bool
) -> tuple[str, Any]:
    """The server would hang up on a statement that is too long, without saying why."""
    limit = connection.info[_PACKET_LIMIT]
    if isinstance(parameters, dict):
        for name, value in list(parameters.items()):
            # A file goes ahead in pieces, since it takes twice its size in a statement.
            if isinstance(value, bytes) and len(value) > (piece := limit // 4):
                _require_room(len(value), limit)
                cursor.execute(f"SET @{name} = X''")
                for start in range(0, len(value), piece):
                    cursor.execute(f"SET @{name} = CONCAT(@{name}, %s)", [value[start : start + piece]])
                statement, parameters = statement.replace(f"%({name})s", f"@{name}"), parameters | {name: None}
    for row in parameters if is_many else [parameters]:
        values = row.values() if isinstance(row, dict) else row
        length = len(statement) + sum(len(it) for it in values if isinstance(it, str | bytes))
        if length * _MOST_BYTES_FOR_A_CHARACTER >= limit:
            _require_room(len(cursor.mogrify(statement, row).encode(errors="replace")) + 1, limit)
    return statement, parameters


def _require_room(size: int, limit: int) -> None:
    if size >= limit:
        raise TooLargeError(
            "the library's database takes {most:g} MB at once, and this needs {size:.1f}: raise its max_allowed_packet",
            most=limit / 2**20,
            size=size / 2**20,
        )
