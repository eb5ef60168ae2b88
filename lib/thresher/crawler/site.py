"""One site in a task: its queue, best first, and its memory."""

from collections import Counter
from heapq import heapify, heappop, heappush
from itertools import count

from thresher.crawler.memory import SiteMemory
from thresher.crawler.steering import Lead, Steering
from thresher.tables.schemas import Entry, Status

_RESCORED_PER_VISIT = 12  # queued links, on average: a long queue is re-ordered less often
_RESCORED_ON_SURPRISE = 400


class Site:
    def __init__(self, entry: Entry, steering: Steering) -> None:
        self.entry = entry
        self.memory = SiteMemory.from_json(entry.memory)
        self.signatures: Counter[int | None] = Counter()  # of the pages read in this round
        self.visited = False
        self.resting = False
        self._steering = steering
        self._queue: list[tuple[float, int, Lead]] = []
        self._order = count()
        self._credit = 0

    def add(self, lead: Lead) -> None:
        heappush(self._queue, (-self._steering.prioritize(lead, self.memory.paid), next(self._order), lead))

    def best(self) -> Lead | None:
        """The lead to follow next. Its priority is brought up to date first, as verdicts may have lowered it."""
        while self._queue and not self.resting:
            negated, _, lead = self._queue[0]
            if lead.closed:
                heappop(self._queue)
            elif self._steering.prioritize(lead, self.memory.paid) < -0.9 * negated:
                self.add(heappop(self._queue)[2])
            elif lead.entry.status != Status.WAITING or lead.entry.priority >= self._steering.focus.min_priority:
                return lead
            else:
                break
        return None

    def reconsider(self, surprised: bool) -> None:
        """Re-order the queue after a verdict, as often as a fixed cost for each visit allows."""
        self._credit += _RESCORED_PER_VISIT
        if len(self._queue) <= (max(self._credit, _RESCORED_ON_SURPRISE) if surprised else self._credit):
            self.reorder()

    def reorder(self) -> None:
        prioritize, paid = self._steering.prioritize, self.memory.paid
        self._queue = [(-prioritize(lead, paid), order, lead) for _, order, lead in self._queue if not lead.closed]
        heapify(self._queue)
        self._credit = 0

    def rest(self, until: float) -> None:
        self.resting, self.entry.next_fetch = True, until

    def to_entry(self) -> Entry:
        self.entry.memory, self.entry.reason = self.memory.to_json(), self.memory.trouble
        self.entry.fetched_at = self.memory.last_request
        return self.entry
