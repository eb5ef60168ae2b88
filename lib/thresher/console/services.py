"""All that the console's pages work with, opened once, and the upkeep that runs beside them."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Annotated

from fastapi import Depends, Request

from thresher import Workspace
from thresher.api.moving import holding_library
from thresher.console.access import Access
from thresher.console.articles import Articles
from thresher.console.crawl_cache import Candidate, CrawlCache
from thresher.console.index_connection import IndexConnection
from thresher.console.latest import LatestKeeper
from thresher.console.logins import Logins
from thresher.console.review_queue import waiting_articles
from thresher.console.runner import Runner
from thresher.console.teaching import Teaching
from thresher.delivery.deliveries import Deliveries
from thresher.delivery.file_storing import FileStoring
from thresher.delivery.loop import delivering
from thresher.delivery.watching import Watching
from thresher.errors import ThresherError
from thresher.library.accounts import Accounts
from thresher.library.database import Database
from thresher.library.files import Files
from thresher.library.history import History
from thresher.library.published import Published
from thresher.library.queue_history import QueueHistory
from thresher.library.records import Records
from thresher.library.reviews import Reviews
from thresher.library.rulings import Rulings
from thresher.library.standings import Standings
from thresher.library.sync import Sync
from thresher.library.usage import Usage
from thresher.reports.overview import Overview, overview
from thresher.search.connection import Connection
from thresher.search.searcher import Searcher
from thresher.topic.marks import read_marks
from thresher.translation import translate
from thresher.workspace import WorkspaceFolder

_UPKEEP_SECONDS = 2.0
_SEARCHES_AT_ONCE = 16  # of the 40 threads that serve all pages
_log = logging.getLogger(__name__)


class Services:
    def __init__(self, workspace: WorkspaceFolder, access: Access, database: Database, index: IndexConnection) -> None:
        self.workspace = workspace
        self.api = Workspace(workspace.root, workspace.overrides)
        self.access = access
        self.accounts = Accounts(database)
        self.has_accounts = bool(self.accounts.all())
        self.logins = Logins(access, self.accounts)
        self.history = History(database)
        self.search_slots = asyncio.Semaphore(_SEARCHES_AT_ONCE)
        self.crawled = CrawlCache(workspace)
        self.reviews = Reviews(database)
        self.published = Published(database)
        self.stored_records = Records(database)  # unlike `records()`, it never waits for the crawl's tables
        self.usage = Usage(database)
        self.queue_history = QueueHistory(database)
        self.articles = Articles(self.crawled, self.reviews, self.queue_history)
        self.standings = Standings(database)
        self.latest = LatestKeeper(self.crawled, self.standings, lambda: self.workspace)
        self.files = Files(database)
        self.file_storing = FileStoring(self.files, lambda: self.workspace)
        self.teaching = Teaching(self.crawled, self.articles, self.reviews, Rulings(database))
        self.deliveries = Deliveries(workspace, database)
        self.watching = Watching(workspace, database, self.deliveries)
        self.runner = Runner(workspace)
        self._database = database
        self._sync = Sync(database, workspace.tables_path)
        self._index = index
        self._searcher: tuple[Connection, WorkspaceFolder, Searcher] | None = None

    @property
    def searcher(self) -> Searcher:
        connection, workspace, held = self._index.current(), self.workspace, self._searcher
        if not (held and held[0] is connection and held[1] is workspace):
            self._searcher = held = connection, workspace, Searcher(connection, workspace)
        return held[2]

    def reload_settings(self) -> None:
        """The tables, the library and the index stay where they were when the console started."""
        if (workspace := WorkspaceFolder.open(self.workspace.root)) != self.workspace:
            self.workspace = workspace

    def anyone_may_search(self) -> bool:
        settings = self.workspace.settings
        # Accounts, and a portal under a host name, mean that others may come, through a proxy, as if from loopback.
        has_readers = settings.portal.url or (settings.portal.public and settings.console.hosts)
        is_local = bool(self.access.token) and not (self.has_accounts or has_readers)
        return is_local or settings.console.anonymous_search

    def records(self) -> Records:
        """With those of the latest round among them."""
        self._sync.records(self.crawled.state())
        return self.stored_records

    def overview(self) -> Overview:
        workspace = self.workspace
        inputs = workspace, read_marks(workspace.sites_file)
        return self.crawled.kept("overview", lambda: overview(workspace), inputs) or Overview()

    def waiting(self) -> list[Candidate]:
        self.sync_articles()
        return waiting_articles(self.crawled, self.reviews)

    def sync_articles(self) -> None:
        self._sync.articles(self.crawled.state())

    def keep_up(self, stopping: threading.Event) -> None:
        complaint = ""
        while not stopping.wait(_UPKEEP_SECONDS):
            try:
                self.runner.repeat_stop()
                self.runner.start_due()
                self.reload_settings()
                if self._database.exists():  # making one could get in the way of a backup that is being restored
                    self.has_accounts = bool(self.accounts.all())
                    self.usage.flush()
                    self.latest.keep_up()
                    self.sync_articles()
                    self.file_storing.start_due()
            except Exception as error:  # the next turn may do better, and the pages still work
                if complaint != (complaint := str(error)):
                    _log.warning("thresher: %s", translate(complaint))


@contextmanager
def open_services(workspace: WorkspaceFolder, access: Access) -> Iterator[Services]:
    with holding_library(workspace), Database(workspace.library_url) as database:
        database.upgrade()
        access.require_a_way_in(bool(Accounts(database).all()))
        with closing(IndexConnection(workspace)) as index, delivering(workspace):
            services, stopping = Services(workspace, access, database, index), threading.Event()
            upkeep = threading.Thread(target=services.keep_up, args=(stopping,), name="upkeep", daemon=True)
            upkeep.start()
            try:
                yield services
            finally:
                stopping.set()
                upkeep.join()
                services.file_storing.close()
                services.runner.finish()
                with suppress(ThresherError):
                    services.usage.flush()


async def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Console = Annotated[Services, Depends(services_of)]
