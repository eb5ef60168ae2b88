"""Which site to ask next: the most promising one that has no request open and has had its pause."""

from heapq import heappop, heappush


class Scheduler:
    def __init__(self) -> None:
        self._priority: dict[str, float] = {}  # of each site that has work
        self._occupied: dict[str, float] = {}  # asked (-1), or pausing until a time
        self._ready: list[tuple[float, int, str]] = []  # may hold outdated offers, which `best` skips
        self._pausing: list[tuple[float, str]] = []
        self._offers = 0

    def offer(self, site: str, priority: float | None) -> None:
        """State the priority of a site's best URL, or that it has none."""
        if priority is None:
            self._priority.pop(site, None)
        elif self._priority.get(site) != priority:
            self._priority[site] = priority
            if site not in self._occupied:
                self._enqueue(site)

    def best(self, now: float) -> tuple[str, float] | None:
        """The site to ask now, and its priority."""
        while self._pausing and self._pausing[0][0] <= now:
            at, site = heappop(self._pausing)
            if self._occupied.get(site) != at:  # it was asked again meanwhile
                continue
            del self._occupied[site]
            if site in self._priority:
                self._enqueue(site)
        while self._ready:
            negated, _, site = self._ready[0]
            if site not in self._occupied and self._priority.get(site) == -negated:
                return site, -negated
            heappop(self._ready)
        return None

    def occupy(self, site: str) -> None:
        self._occupied[site] = -1.0

    def release(self, site: str, at: float) -> None:
        """Let a site be asked again from the given time."""
        self._occupied[site] = at
        heappush(self._pausing, (at, site))

    def best_occupied(self, free_by: float) -> float:
        """The highest priority among the sites that cannot be asked just now, but soon."""
        return max((self._priority.get(site, 0.0) for site, at in self._occupied.items() if at <= free_by), default=0.0)

    def next_release(self) -> float | None:
        """When the first pausing site that has work may be asked."""
        return min((at for at, site in self._pausing if site in self._priority), default=None)

    def _enqueue(self, site: str) -> None:
        self._offers += 1
        heappush(self._ready, (-self._priority[site], self._offers, site))
