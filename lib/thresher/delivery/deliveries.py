"""A workspace's deliveries: making them, and telling how they stand."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from thresher.delivery.alerts import Alerts
from thresher.delivery.destination_editing import named
from thresher.delivery.destinations import Destination, read_destinations
from thresher.delivery.kinds.opening import open_sender
from thresher.delivery.turn import Turn
from thresher.errors import ThresherError
from thresher.library.database import Database
from thresher.library.delivery_status import ArticleDelivery, DeliveryStatus, Problem
from thresher.library.destinations import DestinationState, DestinationStates
from thresher.library.outbox import Outbox
from thresher.library.schema import now
from thresher.messages import from_json
from thresher.web.urls import url_id
from thresher.workspace import WorkspaceFolder

_PROBLEMS_SHOWN = 50
_DESTINATIONS_AT_ONCE = 8
_FAILURES_TO_SHOW = 2


@dataclass(frozen=True)
class DestinationReport:
    """How one destination stands. It holds no secret."""

    name: str
    kind: str
    address: str  # only its start
    owed: int  # articles, or messages
    delivered: int  # articles that it has now
    unsent: int  # articles that were published before it was added
    error: str | None  # why it takes nothing at all
    problems: list[Problem]


class Deliveries:
    """Each call reads `destinations.toml` as it is then."""

    def __init__(self, workspace: WorkspaceFolder, database: Database) -> None:
        self.stopping = threading.Event()
        self._workspace, self._database = workspace, database
        self._states, self._outbox = DestinationStates(database), Outbox(database)
        self._status, self._alerts = DeliveryStatus(database), Alerts(workspace, database)

    def close(self) -> None:
        self._alerts.close()

    def destinations(self) -> list[tuple[Destination, DestinationState]]:
        destinations = read_destinations(self._workspace)
        states = self._states.register([it.identity for it in destinations])
        return [(it, states[it.name]) for it in destinations]

    def id_of(self, name: str) -> int:
        known = self.destinations()
        return known[(listed := [it for it, _ in known]).index(named(listed, name))][1].id

    # Sending

    def addressed(self) -> list[tuple[Destination, DestinationState]]:
        """The destinations, once each is owed all that has been decided."""
        if not self._database.exists() and not read_destinations(self._workspace):
            return []  # making a library could get in the way of a backup that is being restored
        events = self._outbox.unaddressed()  # first, so that a destination gets all that was decided after it was added
        destinations = self.destinations()
        self._outbox.address(events)
        return destinations

    def take_turn(self, destination: Destination, state: DestinationState, at_once: bool = False) -> None:
        is_paused = state.paused_until and (state.paused_until > now() or not destination.schedule.is_open(now()))
        seeks_alerts = not destination.takes_articles and (at_once or self._alerts.is_time_to_look(state.id))
        if not (at_once or seeks_alerts or (not is_paused and self._outbox.due(state.id, even_early=False))):
            return
        turn = Turn(self._workspace, self._database, destination, state.id, self.stopping, at_once)
        with turn.held() as is_held:
            if not is_held:
                return
            failure = self._alerts.queue(destination, state.id, at_once) if seeks_alerts else None
            if at_once or not is_paused:
                turn.send_owed()
            if seeks_alerts:
                turn.note_unmade(failure)

    def deliver(self) -> list[DestinationReport]:
        """Try now to send all that is owed."""
        if not (destinations := self.addressed()):
            return []
        with ThreadPoolExecutor(_DESTINATIONS_AT_ONCE) as threads:
            try:
                list(threads.map(lambda pair: self.take_turn(pair[0], pair[1], at_once=True), destinations))
            except KeyboardInterrupt:
                self.stopping.set()
                raise
        return self.reports()

    def test(self, destination: Destination) -> None:
        with open_sender(destination, self._workspace) as sender:
            sender.test()

    # What the editor asks for. The next turn does it.

    def retry(self, name: str, url: str | None = None) -> int:
        """Make what has failed due now, or else send that article once more. Returns how many events are due."""
        self.addressed()
        destination = self.id_of(name)
        owed = self._outbox.hasten(destination, None if url is None else url_id(url))
        return owed if owed or url is None else self._status.publish_again(self._taking_articles(name), [url])

    def send_earlier(self, name: str) -> int:
        """Owe a destination the articles that were published before it was added. Returns how many."""
        destination = self._taking_articles(name)
        return self._status.publish_again(destination, self._status.unsent(destination))

    def discard(self, name: str, url: str | None) -> None:
        """Give up on one article, or else on the messages that have failed."""
        destination = self.id_of(name)
        owed = self._outbox.owed(destination, None if url is None else url_id(url))
        self._outbox.settle(destination, [it for it in owed if url or it.failures])
        if not self._outbox.due(destination, even_early=True):  # or its error would stand until something else is sent
            self._states.change(destination, failures=0, error=None, paused_until=None)

    def _taking_articles(self, name: str) -> int:
        if not named(read_destinations(self._workspace), name).takes_articles:
            raise ThresherError("{name} takes alerts, and no articles", name=name)
        return self.id_of(name)

    # Reading

    def reports(self) -> list[DestinationReport]:
        return [
            DestinationReport(
                it.name,
                it.kind,
                it.shown_address,
                *self._status.counts(state.id, it.takes_articles),
                from_json(state.error),
                self._status.problems(state.id, _PROBLEMS_SHOWN),
            )
            for it, state in self.destinations()
        ]

    def failing(self) -> list[str]:
        """The names of the destinations that an editor should look at."""
        return [name for name, _ in self._status.failing(_FAILURES_TO_SHOW).values()]

    def of_article(self, url: str) -> dict[str, ArticleDelivery]:
        """By each destination's name."""
        deliveries = {}
        for destination, state in self.destinations():
            if destination.takes_articles:
                delivery = self._status.of_article(state.id, url)
                if delivery.state == "waiting" and state.error:
                    delivery = replace(delivery, state="failed", problem=from_json(state.error))
                deliveries[destination.name] = delivery
        return deliveries
