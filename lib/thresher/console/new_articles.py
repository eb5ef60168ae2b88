"""The articles of a period, sorted as Today lists them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, get_args

from thresher.library.schema import Status
from thresher.library.standings import Standings
from thresher.reports.arrivals import Arrival
from thresher.when import local_time, parse_when

Part = Literal["news", "archive", "decided"]
_FIRST_PERIOD = timedelta(days=7)


def usual_since(standings: Standings) -> datetime:
    """The start of the last day on which an editor worked, so that neither a weekend nor a leftover is missed."""
    today = parse_when("today")
    if last_edit := standings.last_edit(before=today):
        return parse_when(local_time(last_edit).date())
    return (datetime.now(UTC) - _FIRST_PERIOD).replace(second=0, microsecond=0)


@dataclass
class NewArticles:
    parts: dict[Part, dict[str, list[str]]]  # URLs by category; those with none are under ""
    archive_sites: Counter[str]
    earlier: int  # that were first seen before the period, and still wait

    def count(self, part: Part) -> int:
        return sum(map(len, self.parts[part].values()))


def new_articles(
    arrivals: list[Arrival],
    since: datetime,
    facet: str,
    statuses: Mapping[int, Status],
    corrected: Mapping[int, dict[str, str]],
) -> NewArticles:
    """`corrected` has the editor's own categories."""
    new, start = NewArticles({part: defaultdict(list) for part in get_args(Part)}, Counter(), 0), since.timestamp()
    for key, url, site, first_seen, is_archive, categories in arrivals:
        waits = statuses.get(key, "pending") == "pending"
        if first_seen < start:
            new.earlier += waits
            continue
        part: Part = "decided" if not waits else "archive" if is_archive else "news"
        new.parts[part][corrected.get(key, categories).get(facet, "")].append(url)
        if part == "archive":
            new.archive_sites[site] += 1
    return new
