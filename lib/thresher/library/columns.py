"""Column types that hold the same values in every database."""

from datetime import UTC, date, datetime

from sqlalchemy import Date, DateTime, LargeBinary
from sqlalchemy import Text as RawText
from sqlalchemy.dialects import mysql
from sqlalchemy.engine import Dialect
from sqlalchemy.types import TypeDecorator

from thresher.library.mysql import NAMES as _MYSQL  # whose plain types end at 64 KB, and at whole seconds

_EARLIEST, _LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)

Bytes = LargeBinary().with_variant(mysql.LONGBLOB(), *_MYSQL)


class Text(TypeDecorator[str]):
    """Text without NUL, which the web can hold and PostgreSQL cannot."""

    impl = RawText().with_variant(mysql.LONGTEXT(), *_MYSQL)
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "")


class Day(TypeDecorator[str]):
    """A date in SQL, and YYYY-MM-DD in Python, as everywhere else in Thresher."""

    impl = Date
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> date | None:
        return date.fromisoformat(value) if value else None

    def process_result_value(self, value: date | None, dialect: Dialect) -> str | None:
        return value.isoformat() if value else None


class Moment(TypeDecorator[datetime]):
    """A time stored in UTC, with no zone."""

    impl = DateTime().with_variant(mysql.DATETIME(fsp=6), *_MYSQL)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if not (value and value.tzinfo):
            return value
        return min(max(value, _EARLIEST), _LATEST).astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None
