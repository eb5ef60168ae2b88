"""A task's view of the crawl: the URLs that it knows, the sites that it owns, and their queues."""

from collections import deque
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

from xxhash import xxh32_intdigest

from thresher.crawler.fetch.attachments import url_to_filter
from thresher.crawler.frontier.filters import UrlFilters
from thresher.crawler.frontier.scoring import MOST_INLINKS, LinkScorer, QueuedUrl
from thresher.crawler.frontier.site import Site
from thresher.tables.schemas import Entry, Host, Status
from thresher.topic.relevance import Judge
from thresher.topic.yields import SiteYield
from thresher.web.scheduler import Scheduler

_SITES_REFRESHED = 2  # in turn, for each request
_NOTABLE_CHANGE = 0.2  # of a stored priority; a smaller one is not worth a row


@dataclass(frozen=True)
class SitePartition:
    """The sites that one task owns. A site has one owner, which makes politeness exact on a cluster."""

    task: int
    tasks: int
    owners: dict[str, int]  # of the sites that the plan names; -1 for one that sits this round out

    def holds(self, site: str) -> bool:
        owner = self.owners.get(site)
        return self.task == (xxh32_intdigest(site.encode()) % self.tasks if owner is None else owner)


class Frontier:
    def __init__(
        self, partition: SitePartition, filters: UrlFilters, scorer: LinkScorer, max_depth: int | None
    ) -> None:
        self.partition, self.filters, self.scorer = partition, filters, scorer
        self.scheduler = Scheduler()
        self.sites: dict[str, Site] = {}
        self.queued_urls: dict[int, QueuedUrl] = {}
        self.visited: dict[int, int] = {}  # each one's depth
        self.verdicts: dict[int, float] = {}  # each visited article's confidence
        self.for_others: dict[str, Entry] = {}  # the first wanted link to each site of another task
        self._shortcuts: dict[int, Entry] = {}  # shorter paths to visited URLs
        self._in_turn: deque[Site] = deque()
        self._max_depth = max_depth

    def remember(self, host: Host) -> Site:
        self.sites[host.site] = site = Site(host, self.scorer)
        self._in_turn.append(site)
        return site

    def site(self, name: str) -> Site:
        return self.sites.get(name) or self.remember(Host(name))

    def resume(self, entry: Entry) -> None:
        """Take a due URL's row from `crawldb`."""
        self._enqueue(self.scorer.queued(entry, stored=True), is_news=True)

    def knows(self, url_id: int) -> bool:
        return url_id in self.queued_urls or url_id in self.visited

    def counts_links_to(self, url_id: int) -> bool:
        """Whether one more link could change the URL's priority."""
        queued = self.queued_urls.get(url_id)
        return queued.entry.inlinks < MOST_INLINKS if queued else url_id not in self.visited

    def note_link(self, url_id: int, depth: int, misses: int, relevance: float | None) -> bool:
        """Count a link, unless it has no `relevance`, and say whether it is a new or shorter way that `add` needs.

        Most links are not, so this is all that they cost.
        """
        if (queued := self.queued_urls.get(url_id)) is None:
            return depth < self.visited.get(url_id, depth + 1)
        entry = queued.entry
        if entry.status != Status.WAITING:
            return depth < entry.depth
        if entry.inlinks < MOST_INLINKS and relevance is not None and self.scorer.add_inlink(queued, relevance):
            self._enqueue(queued, is_news=False)
        return depth < entry.depth or misses < entry.misses

    def add(self, entry: Entry) -> QueuedUrl | None:
        """Take a link that `note_link` asked for. It is returned as queued if the URL is new and may be requested."""
        known = self.queued_urls.get(entry.id)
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
        if reason := self.filters.refusal(url_to_filter(entry)):
            self.queued_urls[entry.id] = QueuedUrl(entry)
            self.rule_out(self.queued_urls[entry.id], reason)
            return None
        queued = self.scorer.queued(entry)
        self._enqueue(queued, is_news=not known)
        return None if known else queued

    def close(self, queued: QueuedUrl) -> None:
        """Take a URL out, to be requested."""
        queued.closed = True
        del self.queued_urls[queued.entry.id]
        self.visited[queued.entry.id] = queued.entry.depth
        # The model moves on, and a site that is not being visited would keep the priority of a gloomier moment.
        for _ in range(_SITES_REFRESHED):
            self._in_turn.rotate()
            self.refresh(self._in_turn[0])

    def rule_out(self, queued: QueuedUrl, reason: str) -> None:
        queued.closed, queued.stored_priority = True, None
        queued.entry.status, queued.entry.reason, queued.entry.priority = Status.FILTERED, reason, 0.0

    def reopen(self, queued: QueuedUrl) -> None:
        """Put back a URL whose request was never answered."""
        self.queued_urls.setdefault(queued.entry.id, queued)

    def refresh(self, site: Site) -> QueuedUrl | None:
        """Tell the scheduler the priority of the site's best URL."""
        best = site.best()
        self.scheduler.offer(site.name, best.entry.priority if best else None)
        return best

    def rescore(self, judge: Judge) -> None:
        """Order every queue by a newer topic model."""
        self.scorer.use(judge, self.queued_urls.values())
        for site in self.sites.values():
            site.reorder()
            self.refresh(site)

    def leftovers(self) -> Iterator[Entry]:
        """All that `crawldb` should learn, other than from the fetches themselves."""
        for site in self.sites.values():
            if site.visited:
                site.reorder()
        least = self.scorer.focus.min_priority
        for queued in self.queued_urls.values():
            stored, now = queued.stored_priority, queued.entry.priority
            if stored is None or abs(now - stored) > _NOTABLE_CHANGE * stored or now < least <= stored:
                yield queued.entry
        yield from self._shortcuts.values()

    def _enqueue(self, queued: QueuedUrl, is_news: bool) -> None:
        entry = queued.entry
        self.queued_urls[entry.id] = queued
        within_depth = self._max_depth is None or entry.depth <= self._max_depth
        if not (within_depth and self.partition.holds(entry.site)):
            if self.scorer.prioritize(queued, SiteYield()) >= self.scorer.focus.min_priority and within_depth:
                self.for_others.setdefault(entry.site, entry)
            return
        if (site := self.site(entry.site)).add(queued, is_news):
            self.refresh(site)


def _better_way(known: Entry, found: Entry) -> Entry:
    """One entry for a waiting URL that was found twice: the shorter depth, and the evidence closer to the topic."""
    says_more = found.role != "link" or found.misses < known.misses
    better = copy(found if known.role == "link" and says_more else known)
    better.priority, better.promise, better.inlinks = max(known.priority, found.priority), known.promise, known.inlinks
    better.depth, better.misses = min(known.depth, found.depth), min(known.misses, found.misses)
    better.anchor, better.revision = max(known.anchor, found.anchor, key=len), known.revision
    return better
