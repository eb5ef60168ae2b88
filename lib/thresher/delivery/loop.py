"""Delivering in the background, for as long as a console or a crawl runs. Any number of these may run at once."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from thresher.delivery.deliveries import Deliveries
from thresher.library.database import Database
from thresher.messages import msg
from thresher.translation import translate
from thresher.workspace import WorkspaceFolder

PAUSE = 1.0  # seconds between looks at the outbox
_SECONDS_TO_FINISH = 5.0  # a request that is cut short after that is safe to repeat
_log = logging.getLogger(__name__)


@contextmanager
def delivering(workspace: WorkspaceFolder) -> Iterator[None]:
    with Database(workspace.library_url) as database, closing(Deliveries(workspace, database)) as deliveries:
        loop = _Loop(deliveries)
        thread = threading.Thread(target=loop.run, name="delivery", daemon=True)
        thread.start()
        try:
            yield
        finally:
            deliveries.stopping.set()
            thread.join(_SECONDS_TO_FINISH)


class _Loop:
    """Each destination's turn has a thread of its own, so one that hangs holds up no other."""

    def __init__(self, deliveries: Deliveries) -> None:
        self._deliveries = deliveries
        self._turns: dict[int, threading.Thread] = {}
        self._complaints: dict[str, str] = {}

    def run(self) -> None:
        while not self._deliveries.stopping.wait(PAUSE):
            self._logging_failure("", self._start_turns)
        for turn in self._turns.values():
            turn.join()

    def _start_turns(self) -> None:
        for destination, state in self._deliveries.addressed():
            if state.id not in self._turns or not self._turns[state.id].is_alive():
                turn = partial(self._deliveries.take_turn, destination, state)
                thread = threading.Thread(target=self._logging_failure, args=(destination.name, turn), daemon=True)
                self._turns[state.id] = thread
                thread.start()

    def _logging_failure(self, name: str, work: Callable[[], object]) -> None:
        """Once for as long as it lasts. The next turn may do better."""
        complaint = ""
        try:
            work()
        except Exception as error:
            if (complaint := str(error)) != self._complaints.get(name):
                _log.warning("%s", translate(msg("thresher: delivery waits: {error}", error=error)))
        self._complaints[name] = complaint
