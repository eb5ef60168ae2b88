"""Threads that wait on the network, as many as it takes to keep the one reading thread busy."""

from collections.abc import Callable, Iterator
from queue import Empty, Queue, SimpleQueue
from threading import Thread
from typing import Generic, TypeVar

Result = TypeVar("Result")

_NARROWEST = 4
_BACKLOG = 12  # answers waiting to be read; with more, requests are chosen too long before their verdicts come in
_PATIENCE = 0.005  # seconds of waiting that show the network to be the limit


class Workers(Generic[Result]):
    def __init__(self, most: int, fewest: int) -> None:
        self._most, self._fewest = most, min(max(fewest, _NARROWEST), most)
        self._jobs: SimpleQueue[Callable[[], Result] | None] = SimpleQueue()
        # In Python 3.11, a SimpleQueue waits for ever if a short timeout runs out just as the wait begins.
        self._done: Queue[Result | Exception] = Queue()
        self._threads = 0
        self._window = self._fewest
        self.open = 0

    @property
    def has_room(self) -> bool:
        return self.open < self._window

    def start(self, job: Callable[[], Result]) -> None:
        self.open += 1
        self._jobs.put(job)
        if self._threads < self.open:
            self._threads += 1
            Thread(target=self._work, name="fetch", daemon=True).start()

    def results(self, timeout: float) -> Iterator[Result]:
        """Wait for one result, and go on for as long as more are ready."""
        may_widen = not self.has_room and self._window < self._most
        try:
            result = self._done.get(timeout=_PATIENCE if may_widen else timeout)
        except Empty:
            self._window += may_widen
            return
        while True:
            if self._done.qsize() > _BACKLOG:
                self._window = max(self._window - 1, self._fewest)
            self.open -= 1
            if isinstance(result, Exception):
                raise result
            yield result
            if self._done.empty():
                return
            result = self._done.get()

    def close(self) -> None:
        for _ in range(self._threads):
            self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                self._done.put(job())
            except Exception as error:
                self._done.put(error)
