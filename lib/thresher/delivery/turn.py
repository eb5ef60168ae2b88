"""One turn at one destination: sending it what it is owed, in order, while no other deliverer does."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from filelock import FileLock, Timeout
from xxhash import xxh3_64_hexdigest

from thresher.delivery.destinations import Destination
from thresher.delivery.kinds.opening import open_sender
from thresher.delivery.kinds.sender import Event, RefusedError, Sender, UnavailableError
from thresher.delivery.secrets import quoted
from thresher.errors import ThresherError
from thresher.library.database import Database, LibraryUnavailableError
from thresher.library.destinations import DestinationStates
from thresher.library.files import Files
from thresher.library.outbox import Delivery, Outbox, Owed
from thresher.library.reviews import Review, Reviews
from thresher.library.schema import now
from thresher.messages import to_json
from thresher.workspace import WorkspaceFolder

FIRST_RETRY, LONGEST_RETRY = 5.0, 900.0  # seconds
SECONDS_AFTER_A_KILL = 5.0  # for a request of the killed deliverer to land, before the next looks for its result
_WAIT_FOR_FILES = timedelta(seconds=60)
_MOST_OUTAGES = 3  # articles in a row that find the destination away; one alone may be what brings it down
_REFUSALS_TO_GIVE_WAY = 5


def back_off(failures: int) -> float:
    return min(FIRST_RETRY * 2.0 ** min(failures, 20), LONGEST_RETRY)


@dataclass
class Turn:
    workspace: WorkspaceFolder
    database: Database
    destination: Destination
    id: int  # the destination's, in the library
    stopping: threading.Event
    at_once: bool = False  # whatever the back-off, and waiting for another deliverer to finish

    def __post_init__(self) -> None:
        self._states, self._outbox = DestinationStates(self.database), Outbox(self.database)
        self._holder = xxh3_64_hexdigest(ascii((socket.gethostname(), self.workspace.root)).encode())

    @contextmanager
    def held(self) -> Iterator[bool]:
        """Whether this deliverer has the destination to itself.

        On one machine the system's lock decides, which goes with a killed process. Between machines a lease does.
        """
        try:
            lock = FileLock(self.workspace.root / f".delivery-{self.id}.lock").acquire(blocking=self.at_once)
        except Timeout:
            yield False
            return
        with lock:
            follows_a_kill = self._states.get(self.id).holder == self._holder
            is_held = self._states.hold(self.id, self._holder)
            if follows_a_kill and self.destination.kind == "wordpress":
                self.stopping.wait(SECONDS_AFTER_A_KILL)
            yield is_held
            self._states.release(self.id, self._holder)

    def send_owed(self) -> None:
        """A failure is noted in the library, with the time of the next try."""
        if not (keys := self._outbox.due(self.id, self.at_once)):
            return
        try:
            with open_sender(self.destination, self.workspace) as sender:
                self._send_each(sender, keys)
        except LibraryUnavailableError:
            raise
        except ThresherError as error:
            self.note_failure(error)
        else:
            self.note_success()

    def note_success(self) -> None:
        self._states.change(self.id, failures=0, error=None, paused_until=None)

    def note_unmade(self, error: ThresherError | None) -> None:
        """Why an alert could not be made. It pauses nothing, as word of that very trouble may have to go out."""
        state, stored = self._states.get(self.id), error and to_json(str(error))
        if not state.failures and state.error != stored:
            self._states.change(self.id, error=stored)

    def note_failure(self, error: ThresherError) -> None:
        """Of the destination as a whole, which is then left alone for a while."""
        failures = self._states.get(self.id).failures
        until = now() + timedelta(seconds=max(back_off(failures), getattr(error, "retry_after", 0.0)))
        self._states.change(self.id, failures=failures + 1, error=to_json(str(error)), paused_until=until)

    def _send_each(self, sender: Sender, keys: list[int | None]) -> None:
        outages: list[UnavailableError] = []
        for key in keys:
            if self.stopping.is_set() or not self._states.hold(self.id, self._holder):
                return
            try:
                owed = self._outbox.owed(self.id, key)
                self._send_messages(sender, owed) if key is None else self._send_article(sender, key, owed)
                outages.clear()
            except RefusedError:
                outages.clear()
            except UnavailableError as error:
                outages.append(error)
                if error.retry_after or len(outages) == _MOST_OUTAGES:
                    raise
        if len(outages) == len(keys):
            raise outages[-1]

    def _send_messages(self, sender: Sender, owed: list[Owed]) -> None:
        """Apprise does not tell a refusal from an outage, so a message that keeps failing goes to the back."""
        for message in sorted(owed, key=lambda it: it.failures // _REFUSALS_TO_GIVE_WAY):
            if self.stopping.is_set():
                return
            try:
                self._send(sender, [message], message.event, message.payload)
            except RefusedError:
                if message.failures >= _REFUSALS_TO_GIVE_WAY:  # so have all that follow
                    raise

    def _send_article(self, sender: Sender, key: int, owed: list[Owed]) -> None:
        review, former = Reviews(self.database).with_id(key), self._outbox.delivery(self.id, key)
        decisions = [event for event in owed if event.event != "stored"]
        if not (decisions or (sender.is_mirror and former.is_published)):
            self._outbox.settle(self.id, owed)
        elif self._awaits_files(review, owed[0]):
            return
        elif sender.is_mirror:
            is_new = any(event.event == "published" for event in decisions)
            name = "withdrawn" if review.status != "published" else "published" if is_new else "updated"
            self._send(sender, owed, name, review.announced())
        else:
            self._send_in_order(sender, decisions, review)
            self._outbox.settle(self.id, [event for event in owed if event.event == "stored"])

    def _awaits_files(self, review: Review, first: Owed) -> bool:
        is_storing = review.status == "published" and any(file.status == "waiting" for file in review.files)
        return is_storing and not self.at_once and now() < first.created_at + _WAIT_FOR_FILES

    def _send_in_order(self, sender: Sender, events: list[Owed], review: Review) -> None:
        for place, event in enumerate(events):
            try:
                self._send(sender, [event], event.event, _with_files(event.payload, review))
            except RefusedError:
                if event is (last := events[-1]) or event.failures < _REFUSALS_TO_GIVE_WAY:
                    raise
                # Or else the correction that mends the article, or its withdrawal, would wait behind it for good.
                self._send(sender, [last, *events[place:-1]], last.event, _with_files(last.payload, review))
                return

    def _send(self, sender: Sender, settled: list[Owed], name: str, payload: Any) -> None:
        """As the first of the events that it settles."""
        first = settled[0]
        former = Delivery() if first.url_id is None else self._outbox.delivery(self.id, first.url_id)
        name = "published" if name == "updated" and not former.is_published else name
        try:
            delivery = self._answer(sender, Event(first.event_id, name, payload, former, Files(self.database).read))
        except (RefusedError, UnavailableError) as error:
            self._outbox.fail(self.id, first, str(error), back_off(first.failures), getattr(error, "rest", None))
            raise
        self._outbox.settle(self.id, settled, delivery)

    def _answer(self, sender: Sender, event: Event) -> Delivery:
        try:
            return sender.send(event)
        except (LookupError, TypeError, ValueError) as error:  # JSON of another shape, as a site's own plugin may give
            raise RefusedError(
                "its answer makes no sense: {cause}", cause=quoted(repr(error), self.destination)
            ) from None


def _with_files(article: dict[str, Any], review: Review) -> dict[str, Any]:
    """They are stored only after the decision."""
    present = {file.url: file.described() for file in review.files}
    return article | {"files": [present.get(file["url"], file) for file in article["files"]]}
