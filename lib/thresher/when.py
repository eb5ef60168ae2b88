"""WHEN, as `--since` takes it: a date, an ISO time, or a span back from now. Dates and bare times are local."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta

from thresher.errors import OptionError

When = str | date | datetime | timedelta

_UNITS = {
    timedelta(minutes=1): "m|mins?|minutes?|分钟?|分鐘",
    timedelta(hours=1): "h|hrs?|hours?|个?小时|個?小時",
    timedelta(days=1): "d|days?|天",
    timedelta(weeks=1): "w|weeks?|周|週|个?星期",
}
_DAYS_BACK = {"today": 0, "今天": 0, "今日": 0, "yesterday": 1, "昨天": 1, "昨日": 1, "前天": 2}
_SPAN = re.compile(r"(?:最?近)?(?P<count>\d{1,7}(?:\.\d+)?) ?(?P<unit>\D+?)(?: ago|前|内)?")
_DAY = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号號]?[ t]?(.*)")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def parse_when(when: When, now: datetime | None = None) -> datetime:
    """The moment, with its zone. A day begins at local midnight."""
    now = now or datetime.now(UTC)
    try:
        value = _read(when, now) if isinstance(when, str) else when
        if isinstance(value, timedelta):
            return now - min(value, now - _EPOCH)
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return _EPOCH if moment.year < _EPOCH.year else moment.astimezone(UTC)
    except (ValueError, OverflowError):
        raise OptionError(
            "cannot read {when!r} as a time: give a date such as 2025-03-31, an ISO time, or 24h or 7d",
            when=str(when)[:60],
        ) from None


def local_time(moment: datetime | float) -> datetime:
    """In this machine's zone."""
    return (moment if isinstance(moment, datetime) else datetime.fromtimestamp(moment, UTC)).astimezone()


def _read(typed: str, now: datetime) -> date | datetime | timedelta:
    text = " ".join(unicodedata.normalize("NFKC", typed).lower().split())
    if text in _DAYS_BACK:
        return local_time(now).date() - timedelta(_DAYS_BACK[text])
    if span := _SPAN.fullmatch(text):
        for unit, names in _UNITS.items():
            if re.fullmatch(names, span["unit"]):
                return float(span["count"]) * unit
    if not (day := _DAY.fullmatch(text)):
        return datetime.fromisoformat(text.upper())
    clock = re.sub(r"^(?=\d:)", "0", day[4].upper())
    clock = re.sub(r" \+?(?=\d\d:?\d\d$)", "+", clock)  # in an address, an unescaped + arrives as a blank
    return datetime.combine(date(*map(int, day.group(1, 2, 3))), time.fromisoformat(clock or "00:00"))
