from datetime import date

import pytest

from tests.library.stored import FETCHED_AT, store_pages, stored_workspace
from thresher.reports.sources import source_problems
from thresher.settings import DAY
from thresher.tables.schemas import Host
from thresher.translation import CHINESE

DAILY, WEEKLY = range(0, -10, -1), range(0, -70, -7)


def problems(folder, days, visited, trouble=None, role="seed", found=0):
    """Of a site with an article on each of these days. All days count from the first crawl."""
    pages = {
        f"http://port.example/{day}": {
            "date": date.fromtimestamp(FETCHED_AT + day * DAY).isoformat(),
            "first_read": FETCHED_AT + found * DAY,
        }
        for day in days
    }
    pages["http://port.example/"] = {"kind": "list", "relevant": False, "role": role}
    workspace = stored_workspace(folder, {})
    store_pages(workspace.tables_path, pages, [Host("port.example", trouble, last_request=FETCHED_AT + visited * DAY)])
    return source_problems(workspace)


@pytest.mark.parametrize(
    ("days", "visited", "others", "is_quiet"),
    [
        (DAILY, 4, {}, False),  # a long weekend
        (DAILY, 6, {}, True),
        (WEEKLY, 13, {}, False),
        (WEEKLY, 16, {}, True),
        (DAILY, 30, {"role": "link"}, False),  # met in passing
        (DAILY, 31, {"found": 30}, False),  # only its archive has been reached so far
        ([0, -1], 30, {}, False),  # its pace is unknown
    ],
)
def test_a_source_is_quiet_by_its_own_pace(tmp_path, days, visited, others, is_quiet):
    assert [it.key for it in problems(tmp_path, days, visited, **others)] == ["quiet:port.example"] * is_quiet


def test_a_failing_source_is_named_once_with_its_cause_in_the_readers_language(tmp_path):
    [problem] = problems(tmp_path, DAILY, 30, trouble="gave up: HTTP 503")
    assert (problem.key, problem.message) == ("failing:port.example", "port.example is failing: gave up: HTTP 503")
    assert "gave up" not in CHINESE.translate(problem.message)
