"""Delivering once, from a program or the command line."""

from contextlib import closing

from thresher.delivery.deliveries import Deliveries, DestinationReport
from thresher.delivery.destinations import read_destinations
from thresher.delivery.file_storing import FileStoring
from thresher.library.database import Database
from thresher.library.files import Files
from thresher.workspace import WorkspaceFolder


def deliver(workspace: WorkspaceFolder, earlier_to: str | None) -> list[DestinationReport]:
    with Database(workspace.library_url) as database, closing(Deliveries(workspace, database)) as deliveries:
        if earlier_to:
            deliveries.send_earlier(earlier_to)
        if any(it.takes_articles for it in read_destinations(workspace)):
            with closing(FileStoring(Files(database), lambda: workspace)) as storing:
                storing.store_due()
        return deliveries.deliver()


def deliver_alerts(workspace: WorkspaceFolder) -> None:
    with Database(workspace.library_url) as database, closing(Deliveries(workspace, database)) as deliveries:
        for destination, state in deliveries.addressed():
            if not destination.takes_articles:
                deliveries.take_turn(destination, state, at_once=True)
