"""Delivering once, and saving searches, from a program or the command line."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from thresher.api.moving import holding_library
from thresher.delivery.deliveries import Deliveries, DestinationReport
from thresher.delivery.destinations import read_destinations
from thresher.delivery.file_storing import FileStoring
from thresher.delivery.watching import Watching
from thresher.library.database import Database
from thresher.library.files import Files
from thresher.workspace import WorkspaceFolder


def deliver(workspace: WorkspaceFolder, earlier_to: str | None) -> list[DestinationReport]:
    with _opened(workspace) as (database, deliveries):
        if earlier_to:
            deliveries.send_earlier(earlier_to)
        if any(it.takes_articles for it in read_destinations(workspace)):
            with closing(FileStoring(Files(database), lambda: workspace)) as storing:
                storing.store_due()
        return deliveries.deliver()


def deliver_alerts(workspace: WorkspaceFolder) -> None:
    with _opened(workspace) as (_, deliveries):
        for destination, state in deliveries.addressed():
            if not destination.takes_articles:
                deliveries.take_turn(destination, state, at_once=True)


@contextmanager
def saved_searches(workspace: WorkspaceFolder) -> Iterator[Watching]:
    with _opened(workspace) as (database, deliveries):
        yield Watching(workspace, database, deliveries)


@contextmanager
def _opened(workspace: WorkspaceFolder) -> Iterator[tuple[Database, Deliveries]]:
    with (
        holding_library(workspace),
        Database(workspace.library_url) as database,
        closing(Deliveries(workspace, database)) as deliveries,
    ):
        yield database, deliveries
