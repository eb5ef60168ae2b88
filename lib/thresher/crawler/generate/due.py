"""Which URLs are due, and the plan for the next round."""

from collections.abc import Callable
from dataclasses import dataclass

from thresher.crawler.generate.plan import LEVEL, Plan, UrlCount, plan_round, round_size, urls_wanted
from thresher.crawler.generate.pools import pools
from thresher.settings import Settings
from thresher.tables.rounds import total_counts
from thresher.tables.schemas import UNREACHABLE, Status
from thresher.tables.store import Rows, Store

_HEAD_START = 250  # requests; a crawl that wants every page gains nothing from the smallest rounds
IS_VISITED = f"status NOT IN {Status.UNVISITED}"
IS_RETRY = f"status = '{Status.RETRY}'"
_DUE_COUNTS = f"""
SELECT site, {LEVEL} AS level, count(*) AS urls, count(coalesce(round, outage_since)) AS stored
FROM entries WHERE {{pool}} GROUP BY 1, 2"""
_VISITED_COUNTS = f"SELECT site, count(*) AS urls FROM entries WHERE {IS_VISITED} GROUP BY site"


def is_in_reach(settings: Settings) -> str:
    """SQL: a URL that a seed leads to, within any depth limit."""
    return f"depth < {UNREACHABLE if settings.fetch.depth is None else settings.fetch.depth + 1}"


def is_wanted(settings: Settings) -> str:
    """SQL: a link that has not been requested yet, and is promising enough."""
    return f"(status = '{Status.WAITING}' AND priority >= {settings.focus.min_priority:.9f})"


@dataclass(frozen=True)
class Due:
    settings: Settings
    now: float
    run_started: float  # a revisit that falls due later waits for the next run, so that every run ends

    @property
    def condition(self) -> str:
        again = f"({IS_RETRY} AND next_fetch <= {self.now}) OR ({IS_VISITED} AND next_fetch <= {self.run_started})"
        return f"({is_in_reach(self.settings)} AND ({is_wanted(self.settings)} OR {again}))"

    def plan(self, store: Store, rows_of: Rows, slots: Callable[[], int], most_requests: int | None) -> Plan | None:
        """None if nothing is due, in which case `slots` is not asked how many tasks can run at once."""
        head_start = 0 if self.settings.focus.min_priority else _HEAD_START
        size = round_size(total_counts(store).requests + head_start, self.settings.fetch)
        size = size if most_requests is None else min(size, most_requests)
        resting = {row["site"] for row in store.rows(f"SELECT site FROM hosts WHERE resting_until > {self.now}")}
        plan = None
        for pool in pools(store, rows_of, self.condition, urls_wanted(size)):
            counts = [UrlCount(**row) for row in rows_of(_DUE_COUNTS.format(pool=pool))]
            if any(count.site not in resting for count in counts):
                counts += [UrlCount(level=None, **row) for row in rows_of(_VISITED_COUNTS)]
                plan = plan_round(counts, resting, size, slots(), self.settings.fetch)
                assert plan is not None
                plan.pool = pool
                if plan.is_full:
                    break
        return plan


def next_due(rows_of: Rows, settings: Settings, revisits: bool) -> float | None:
    """When the next URL falls due and its site is not resting."""
    pending = f"{is_in_reach(settings)} AND ({is_wanted(settings)} OR {IS_VISITED if revisits else IS_RETRY})"
    query = f"""
        SELECT min(greatest(earliest, coalesce(resting_until, 0))) AS due
        FROM (SELECT site, min(next_fetch) AS earliest FROM entries WHERE {pending} GROUP BY site)
        LEFT JOIN hosts USING (site)"""
    due: float | None = next(iter(rows_of(query)))["due"]
    return due
