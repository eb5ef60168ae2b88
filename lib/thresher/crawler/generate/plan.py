"""Planning a round: which sites take part, which task owns each, and how many requests each task may make."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

from thresher.settings import Fetch

LEVELS = 50  # priorities are counted in this many steps
LEVEL = f"CAST(floor(priority * {LEVELS}) AS INT)"

_FIRST_ROUND, _GROWTH = 200, 4
_REQUESTS_PER_TASK = 2500  # one task sees every site at once, which focuses better and costs little below this
_REQUESTS_PER_SECOND = 150  # that one task keeps up with, on pages of real weight
_HANDED_OUT = 2  # due URLs for each request, so that a task has a choice when verdicts change its mind
_FEWEST_HANDED_OUT = 5000
# Sites with nothing due take part while their hashes are few beside the round. Links to the others wait for the next.
_IDLE_HASHES_PER_URL, _FEWEST_IDLE_HASHES, _HASHES_PER_SITE = 20, 50_000, 50  # a site's memory weighs as much
_VISITED_PER_TASK = 1_000_000  # hashes, which bound a task's memory


class UrlCount(NamedTuple):
    """How many of a site's URLs are due at one level of priority; or, with no level, have been visited."""

    site: str
    level: int | None
    urls: int
    stored: int = 0  # of the due ones, those that are fetched again


class Share(NamedTuple):
    """A site's part in a round: every URL above a level, and a fraction of those at it."""

    site: str
    task: int
    level: int
    fraction: float


@dataclass
class Plan:
    budgets: list[int]  # of each task
    shares: list[Share]
    owners: dict[str, int]  # -1 for a visited site that sits this round out
    has_revisits: bool = False
    is_full: bool = False  # with as many URLs as the round can use
    pool: str = "true"  # SQL for the entries that it was made from


@dataclass
class _Site:
    visited: int = 0
    due: int = 0
    level: int = LEVELS + 1
    fraction: float = 0.0


def round_size(requests_so_far: int, fetch: Fetch) -> int:
    """Rounds grow with the crawl: small while the models have much to learn, then large against Spark's fixed cost."""
    return min(max(_FIRST_ROUND, _GROWTH * requests_so_far), fetch.round_pages)


def urls_wanted(size: int) -> int:
    """For a round of so many requests."""
    return max(_HANDED_OUT * size, _FEWEST_HANDED_OUT)


def plan_round(counts: Iterable[UrlCount], resting: set[str], size: int, slots: int, fetch: Fetch) -> Plan | None:
    """None if nothing is due."""
    sites: defaultdict[str, _Site] = defaultdict(_Site)
    due = []
    for count in counts:
        if count.level is None:
            sites[count.site].visited = count.urls
        elif count.site not in resting:
            due.append(count)
    handed_out = _hand_out(sites, due, urls_wanted(size), fetch)
    if not handed_out:
        return None
    with_work = sum(site.due > 0 for site in sites.values())
    # Most links between tasks wait for the next round, so a polite crawl has no more tasks than its rate needs.
    busy_tasks = ceil(with_work / max(fetch.delay * _REQUESTS_PER_SECOND, 1))
    tasks = max(1, min(min(size, 4 * handed_out) // _REQUESTS_PER_TASK, slots, busy_tasks))
    plan = _assign(sites, resting, tasks, size)
    return replace(plan, has_revisits=any(count.stored for count in due), is_full=handed_out >= urls_wanted(size))


def _hand_out(sites: defaultdict[str, _Site], due: list[UrlCount], wanted: int, fetch: Fetch) -> int:
    """Take the best URLs, but no more of one site than it can be asked for, and share out the last level evenly."""
    most = int(_HANDED_OUT * fetch.round_seconds / max(fetch.delay, 0.001)) + 1
    by_level: defaultdict[int, list[UrlCount]] = defaultdict(list)
    for count in due:
        by_level[count.level or 0].append(count)
    taken = 0
    for level in sorted(by_level, reverse=True):
        counts = sorted(by_level[level], key=lambda count: count.urls)
        for place, count in enumerate(counts):
            site = sites[count.site]
            even_share = -((taken - wanted) // (len(counts) - place))
            if (urls := min(count.urls, most - site.due, even_share)) > 0:
                site.due, site.level, site.fraction = site.due + urls, level, urls / count.urls
                taken += urls
    return taken


def _assign(sites: dict[str, _Site], resting: set[str], tasks: int, size: int) -> Plan:
    """Each site goes to the task with the least so far. One with nothing due may still be linked to in the round."""
    work, hashes = [0] * tasks, [0] * tasks
    idle_room = max(_IDLE_HASHES_PER_URL * sum(site.due for site in sites.values()), _FEWEST_IDLE_HASHES)
    plan = Plan([], [], dict.fromkeys(resting, -1))
    for name, site in sorted(sites.items(), key=lambda item: (-item[1].due, item[0])):
        task = min(range(tasks), key=(work if site.due else hashes).__getitem__)
        idle_weight = 0 if site.due else site.visited + _HASHES_PER_SITE
        is_full = hashes[task] + site.visited > _VISITED_PER_TASK and work[task]
        if name in resting or is_full or idle_weight > idle_room:
            plan.owners[name] = -1
        else:
            idle_room -= idle_weight
            work[task] += site.due
            hashes[task] += site.visited
            plan.owners[name] = task
            plan.shares.append(Share(name, task, site.level, site.fraction))
    plan.budgets = [size // tasks + (task < size % tasks) for task in range(tasks)]
    return plan
