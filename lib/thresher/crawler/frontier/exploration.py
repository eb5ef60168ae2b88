"""Keeping a task on its best links while their hosts are busy, instead of filling the wait with poor ones."""

from thresher.settings import Settings
from thresher.web.scheduler import Scheduler

# While good links wait for their host, requests go to clearly worse ones only out of an allowance for exploring.
_GOOD, _CLEARLY_WORSE = 0.5, 0.75
_EXPLORING_PER_REQUEST, _EXPLORING_PER_SECOND, _MOST_EXPLORING = 0.1, 0.25, 5.0


class ExplorationBudget:
    def __init__(self, settings: Settings, scheduler: Scheduler, now: float) -> None:
        self._settings, self._scheduler = settings, scheduler
        self._allowance, self._updated_at = 0.0, now

    def holds_back(self, priority: float, now: float) -> bool:
        if not self._settings.focus.min_priority:  # everything is wanted, so no host need stand idle
            return False
        self._allowance = min(self._allowance + (now - self._updated_at) * _EXPLORING_PER_SECOND, _MOST_EXPLORING)
        self._updated_at = now
        # A good link never waits out another host's delay, which would leave its own host idle for as long.
        good_enough = _GOOD if self._settings.fetch.delay else _CLEARLY_WORSE
        if priority >= good_enough or not self._better_is_coming(priority, now):
            self._allowance += _EXPLORING_PER_REQUEST
        elif self._allowance >= 1:
            self._allowance -= 1
        else:
            return True
        return False

    def _better_is_coming(self, priority: float, now: float) -> bool:
        best = self._scheduler.best_occupied(free_by=now + 2 * self._settings.fetch.delay)
        return best >= _GOOD and priority < _CLEARLY_WORSE * best
