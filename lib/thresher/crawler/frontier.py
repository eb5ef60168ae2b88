"""A task's view of the crawl: the URLs that it knows, the sites that it owns, and their queues."""

from collections import deque
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

from xxhash import xxh32_intdigest

from thresher.crawler.gate import Gate
from thresher.crawler.memory import site_entry
from thresher.crawler.site import Site
from thresher.crawler.steering import Lead, Steering
from thresher.tables.schemas import Entry, Status
from thresher.topic.yields import SiteYield
from thresher.web.scheduler import Scheduler

_BETTER_PROMISE = 0.2  # by which a link must beat the known one to the same URL
_SITES_REFRESHED = 2  # in turn, for each request
_NOTABLE_CHANGE = 0.2  # of a stored priority; a smaller one is not worth a row


@dataclass(frozen=True)
class Territory:
    """The sites that one task owns. A site has one owner, which makes politeness exact on a cluster."""

    task: int
    tasks: int
    owners: dict[str, int]  # of the sites that the plan names; -1 for one that sits this round out

    def holds(self, site: str) -> bool:
        owner = self.owners.get(site)
        return self.task == (xxh32_intdigest(site.encode()) % self.tasks if owner is None else owner)


class Frontier:
    def __init__(self, territory: Territory, gate: Gate, steering: Steering, max_depth: int | None) -> None:
        self.territory, self.gate, self.steering = territory, gate, steering
        self.scheduler = Scheduler()
        self.sites: dict[str, Site] = {}
        self.leads: dict[int, Lead] = {}
        self.visited: dict[int, int] = {}  # each one's depth
        self._shortcuts: dict[int, Entry] = {}  # shorter paths to visited URLs
        self._in_turn: deque[Site] = deque()
        self._max_depth = max_depth

    def remember(self, entry: Entry) -> None:
        """Take a site's row from `crawldb`."""
        self.sites[entry.site] = Site(entry, self.steering)
        self._in_turn.append(self.sites[entry.site])

    def resume(self, entry: Entry) -> None:
        """Take a due URL's row from `crawldb`."""
        self._enqueue(self.steering.lead(entry, stored=True), is_news=True)

    def knows(self, url_id: int) -> bool:
        return url_id in self.leads or url_id in self.visited

    def wants(self, url_id: int, depth: int, misses: int, promise: float) -> bool:
        """Whether a link says anything new. Most do not, so this is all that they cost."""
        if (lead := self.leads.get(url_id)) is not None:
            entry = lead.entry
            is_closer = misses < entry.misses or promise > entry.promise + _BETTER_PROMISE
            return depth < entry.depth or (is_closer and entry.status == Status.WAITING)
        return depth < self.visited.get(url_id, depth + 1)

    def add(self, entry: Entry) -> Lead | None:
        """Take a link that it `wants`. The lead is returned if the URL is new and may be requested."""
        known = self.leads.get(entry.id)
        if known and known.entry.status != Status.WAITING:
            known.entry.depth = min(known.entry.depth, entry.depth)
            return None
        if not known and entry.id in self.visited:
            self.visited[entry.id] = entry.depth
            self._shortcuts[entry.id] = entry
            return None
        if known:
            known.closed = True
            entry = _better_way(known.entry, entry)
        if reason := self.gate.refusal(entry.url, entry.site):
            self.leads[entry.id] = Lead(entry)
            self.rule_out(self.leads[entry.id], reason)
            return None
        lead = self.steering.lead(entry)
        self._enqueue(lead, is_news=not known)
        return None if known else lead

    def close(self, lead: Lead) -> None:
        """Take a lead out, to be requested."""
        lead.closed = True
        del self.leads[lead.entry.id]
        self.visited[lead.entry.id] = lead.entry.depth
        # The model moves on, and a site that is not being visited would keep the priority of a gloomier moment.
        for _ in range(_SITES_REFRESHED):
            self._in_turn.rotate()
            self.refresh(self._in_turn[0])

    def rule_out(self, lead: Lead, reason: str) -> None:
        lead.closed, lead.stored_priority = True, None
        lead.entry.status, lead.entry.reason, lead.entry.priority = Status.FILTERED, reason, 0.0

    def reopen(self, lead: Lead) -> None:
        """Put back a lead whose request was never answered."""
        self.leads[lead.entry.id] = lead

    def refresh(self, site: Site) -> Lead | None:
        """Tell the scheduler how promising the site now is."""
        best = site.best()
        self.scheduler.offer(site.entry.site, best.entry.priority if best else None)
        return best

    def leftovers(self) -> Iterator[Entry]:
        """All that `crawldb` should learn, other than from the fetches themselves."""
        for site in self.sites.values():
            if site.visited:
                site.reorder()
                yield site.to_entry()
        least = self.steering.focus.min_priority
        for lead in self.leads.values():
            stored, now = lead.stored_priority, lead.entry.priority
            if stored is None or abs(now - stored) > _NOTABLE_CHANGE * stored or now < least <= stored:
                yield lead.entry
        yield from self._shortcuts.values()

    def _enqueue(self, lead: Lead, is_news: bool) -> None:
        entry = lead.entry
        self.leads[entry.id] = lead
        within_depth = self._max_depth is None or entry.depth <= self._max_depth
        if not (within_depth and self.territory.holds(entry.site)):
            self.steering.prioritize(lead, SiteYield())
            return
        if entry.site not in self.sites:
            self.remember(site_entry(entry.site))
        site = self.sites[entry.site]
        if site.add(lead, is_news):
            self.refresh(site)


def _better_way(known: Entry, found: Entry) -> Entry:
    """One entry for a waiting URL that was found twice: the shorter depth, and the evidence closer to the topic."""
    says_more = found.role != "link" or found.misses < known.misses
    better = copy(found if known.role == "link" and says_more else known)
    better.priority, better.promise = max(known.priority, found.priority), max(known.promise, found.promise)
    better.depth, better.misses = min(known.depth, found.depth), min(known.misses, found.misses)
    better.anchor, better.revision = max(known.anchor, found.anchor, key=len), known.revision
    return better
