import time
from datetime import UTC, date, datetime, timedelta

import pytest

from thresher.errors import OptionError
from thresher.when import parse_when

NOW = datetime(2025, 3, 31, 18, 0, tzinfo=UTC)  # 02:00 on 1 April in Shanghai


@pytest.fixture(autouse=True)
def _in_shanghai(monkeypatch):
    with monkeypatch.context() as changed:
        changed.setenv("TZ", "CST-8")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        ("03-04T16:00", ["2025-03-05", "2025/3/5", "2025.3.5", "20250305", " ２０２５年３月５日 ", date(2025, 3, 5)]),
        ("03-05T00:30", ["2025-03-05T08:30", "2025-3-5 8:30", "2025年3月5日 08：30", datetime(2025, 3, 5, 8, 30)]),
        ("03-05T08:30", ["2025-03-05T08:30:00Z", "2025-03-05T16:30:00+08:00", "2025-03-05T16:30:00.0 08:00"]),
        ("03-30T18:00", ["24h", "24H", "1d", "1 day ago", "２４小时", "1440m", timedelta(1)]),
        ("03-24T18:00", ["7d", "1w", "7天前", "最近7天"]),
        ("03-31T16:00", ["today", "今天"]),
        ("03-30T16:00", ["Yesterday", "昨天"]),
    ],
)
def test_a_moment_in_each_of_its_spellings(expected, spellings):
    assert {parse_when(it, NOW) for it in spellings} == {datetime.fromisoformat(f"2025-{expected}Z")}


@pytest.mark.parametrize("typed", ["", "7", "-1d", "3/4/2025", "2025-02-30", "2025-03-05 25:00", "soon", "7x", "2025"])
def test_what_is_unclear_is_refused(typed):
    with pytest.raises(OptionError, match="give a date such as"):
        parse_when(typed)


def test_the_distant_past_is_everything():
    assert parse_when("9999999w").timestamp() == parse_when("0001-01-01").timestamp() == 0
