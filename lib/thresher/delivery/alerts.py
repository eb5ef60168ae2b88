"""Finding what a destination should be told, and putting it in the outbox as messages.

A message is queued in the transaction that notes it as told, so it is neither lost nor made twice.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from thresher.delivery import matches
from thresher.delivery.briefing import make_briefing, render
from thresher.delivery.destinations import Destination
from thresher.delivery.notices import Item, Notice, Section
from thresher.errors import ThresherError
from thresher.library.database import Database
from thresher.library.delivery_status import DeliveryStatus
from thresher.library.destinations import DestinationState, DestinationStates, change_state
from thresher.library.outbox import add_event
from thresher.library.saved_searches import SavedSearches, mark_sent
from thresher.library.schema import now
from thresher.messages import msg, ngettext
from thresher.reports.settled import settled_until
from thresher.reports.sources import source_problems
from thresher.reports.stoppage import crawl_stoppage
from thresher.tables.schemas import SCHEMAS
from thresher.tables.store import Store
from thresher.workspace import WorkspaceFolder

SECONDS_BETWEEN_LOOKS = 30.0
_SECONDS_BETWEEN_SURVEYS = 600.0  # of the sources, which reads all of crawldb
_FAILURES_TO_TELL = 9  # of another destination, which with back-off take 20 minutes
_MOST_IN_A_BRIEFING = 300  # it says how many more there are


class Alerts:
    def __init__(self, workspace: WorkspaceFolder, database: Database) -> None:
        self._workspace, self._database = workspace, database
        self._states, self._matches = DestinationStates(database), matches.Matches(workspace, database)
        self._next_look: dict[int, float] = {}
        self._surveying = threading.Lock()
        self._next_survey, self._surveyed_tables = 0.0, ""
        self._broken_sources: dict[str, str] = {}

    def close(self) -> None:
        self._matches.close()

    def is_time_to_look(self, destination: int) -> bool:
        if is_time := time.monotonic() >= self._next_look.get(destination, 0.0):
            self._next_look[destination] = time.monotonic() + SECONDS_BETWEEN_LOOKS
        return is_time

    def queue(self, destination: Destination, key: int, at_once: bool) -> ThresherError | None:
        """Only while the destination is held. One sort of message that cannot be made does not keep back the others."""
        state, schedule, failure = self._states.get(key), destination.schedule, None
        is_open, is_batch_due = (
            schedule.is_open(now()),
            not state.alerted_at or state.alerted_at + schedule.every <= now(),
        )
        steps: list[tuple[Callable[[Destination, DestinationState], None], bool]] = [
            (self._queue_troubles, is_open and schedule.troubles),
            (self._queue_briefing, True),
            (self._queue_matches, is_open and (at_once or is_batch_due)),
        ]
        for step in (step for step, is_due in steps if is_due):
            try:
                step(destination, state)
            except ThresherError as error:
                failure = error
        return failure

    def _queue_matches(self, destination: Destination, state: DestinationState) -> None:
        watched = [it for it in SavedSearches(self._database).listed() if it.destination_id == state.id]
        if not (found := self._matches.new(watched)):
            return
        sections: list[Section] = []
        told: set[str] = set()
        for search, hits, *_ in found:
            if items := [_item(it.title, it.url, it.source or it.site, it.date) for it in hits if it.url not in told]:
                sections.append(Section(search.name, items))
                told.update(item.url for item in items)
        names = ", ".join(section.heading for section in sections)
        title = ngettext(
            "Thresher: {n} new match for {names}", "Thresher: {n} new matches for {names}", len(told), names=names
        )
        with self._queued(destination, state, Notice(destination.language.translate(title), sections)) as connection:
            for it in found:
                mark_sent(connection, it.search.id, it.until)
            if told:
                change_state(connection, state.id, alerted_at=now())
        if failure := next((it.failure for it in found if it.failure), None):
            raise failure

    def _queue_troubles(self, destination: Destination, state: DestinationState) -> None:
        """Each is told once, and again only if it ends and comes back."""
        translate, stoppage = destination.language.translate, crawl_stoppage(self._workspace)
        failing: dict[str, str] = {
            f"destination {key}": msg("{first}: {second}", first=name, second=error)
            for key, (name, error) in DeliveryStatus(self._database).failing(_FAILURES_TO_TELL).items()
            if key != state.id
        }
        for must_be_current in (False, True):  # another deliverer may have told of a later survey than this one's
            broken = self._survey(must_be_current)
            groups: dict[str, dict[str, str]] = {
                msg("Crawl"): {"crawl": stoppage} if stoppage else {},
                msg("Sources in trouble"): broken,
                msg("Deliveries that fail"): failing,
            }
            if (keys := sorted(key for troubles in groups.values() for key in troubles)) == state.reported_troubles:
                return
        sections = [
            Section(translate(heading), items)
            for heading, troubles in groups.items()
            if (items := [Item(translate(it)) for key, it in troubles.items() if key not in state.reported_troubles])
        ]
        title = translate(msg("Thresher: trouble in {workspace}", workspace=self._workspace.root.name))
        with self._queued(destination, state, Notice(title, sections)) as connection:
            change_state(connection, state.id, reported_troubles=keys)

    def _survey(self, must_be_current: bool) -> dict[str, str]:
        """The sources that have broken, by their problems' keys. One that is only quiet is no cause for an alert."""
        with self._surveying:
            is_due = must_be_current or time.monotonic() >= self._next_survey
            if is_due and (store := Store(self._workspace.tables_path)).exists():
                if (tables := store.state(*SCHEMAS)) != self._surveyed_tables:
                    problems = source_problems(self._workspace)
                    self._broken_sources = {it.key: it.message for it in problems if it.kind != "quiet"}
                self._next_survey, self._surveyed_tables = time.monotonic() + _SECONDS_BETWEEN_SURVEYS, tables
            return self._broken_sources

    def _queue_briefing(self, destination: Destination, state: DestinationState) -> None:
        schedule, moment = destination.schedule, now()
        due_at, since = schedule.last_briefing_time(moment), state.briefed_until
        if not (due_at and since and state.briefed_at):
            if due_at or since:  # it has just been switched on, or off
                self._states.change(state.id, briefed_at=due_at and moment, briefed_until=due_at)
        elif due_at > state.briefed_at:
            settled = moment - matches.DECISION_TIME if schedule.briefs_published else settled_until(self._workspace)
            until = max(settled or since, since)
            with self._queued(destination, state, self._briefing(destination, since, until)) as connection:
                change_state(connection, state.id, briefed_at=moment, briefed_until=until)

    def _briefing(self, destination: Destination, since: datetime, until: datetime) -> Notice:
        published = destination.schedule.briefs_published
        portal = self._workspace.reopened().settings.portal  # its name may have been changed since the start
        workspace = replace(self._workspace, settings=replace(self._workspace.settings, portal=portal))
        briefing = make_briefing(workspace, since, until, published, destination.language, _MOST_IN_A_BRIEFING)
        sections = [
            Section(
                " · ".join(filter(None, [briefing.archive_heading * section.is_archive, section.name]))
                or briefing.title,
                [Item(it.title, it.url, it.credit) for story in section.stories for it in story],
            )
            for section in briefing.sections
        ]
        unlisted = briefing.count - sum(len(section.items) for section in sections)
        return Notice(f"Thresher · {briefing.title}", sections, render(briefing, "html").decode(), unlisted)

    @contextmanager
    def _queued(self, destination: Destination, state: DestinationState, notice: Notice) -> Iterator[Connection]:
        """The transaction that queues a notice, unless it is empty."""
        from thresher.delivery.kinds.notify import NotifySender

        parts = NotifySender(destination).parts(notice) if notice.sections else []
        with self._database.writing() as connection:
            for part in parts:
                add_event(connection, "message", None, part, state.id)
            yield connection


def _item(title: str, url: str, *facts: str | None) -> Item:
    return Item(title or url, url, " · ".join(filter(None, facts)))
