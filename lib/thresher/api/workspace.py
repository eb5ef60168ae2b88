"""`thresher.Workspace`. Each method imports what it needs, so that only those that run a phase load Spark."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, Self

from thresher.api.jobs import running_job
from thresher.errors import os_errors_explained
from thresher.files import AnyPath
from thresher.search.query import NoIndexError, Query
from thresher.when import When, parse_when
from thresher.workspace import WorkspaceFolder

if TYPE_CHECKING:
    from thresher.api.crawling import CrawlResult
    from thresher.delivery.deliveries import DestinationReport
    from thresher.delivery.watching import Watching
    from thresher.library.accounts import Accounts
    from thresher.page.model import Page
    from thresher.page.reader import Reader
    from thresher.phases.crawl import Crawl
    from thresher.phases.job import Watcher
    from thresher.reports.history import History
    from thresher.reports.overview import Overview
    from thresher.search.results import Results
    from thresher.tables.articles import Article
    from thresher.tables.rounds import Round
    from thresher.tables.store import Store


class Workspace:
    """One search engine: its topic, seeds and settings, and all that it has crawled.

    It holds nothing open, and each call reads the files as they are then. `settings`, such as `{"fetch.delay": 2}`,
    hold for this object alone. While a crawl or a phase runs, `on_progress` is called twice a second, on a thread of
    its own.
    """

    def __init__(
        self, path: AnyPath, settings: Mapping[str, Any] | None = None, on_progress: Watcher | None = None
    ) -> None:
        self._folder = WorkspaceFolder.open(Path(path), dict(settings or {}))
        self._on_progress = on_progress
        self._reader: tuple[dict[str, int], Reader] | None = None

    def __repr__(self) -> str:
        return f"Workspace({str(self._folder.root)!r})"

    @classmethod
    def create(
        cls,
        path: AnyPath,
        *,
        topic: AnyPath | None = None,
        seeds: AnyPath | Iterable[str],
        examples: AnyPath | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> Self:
        """Make a workspace, and store `settings` in it.

        `topic` is a shipped topic or a keyword file; without one, the keywords are found in the `examples`.
        `seeds` is a list of URLs, or a file or folder of them.
        """
        from thresher.api.creating import create_folder

        create_folder(Path(path), topic, seeds, examples, settings or {})
        return cls(path)

    @classmethod
    def restore(cls, file: AnyPath, path: AnyPath, *, settings: Mapping[str, Any] | None = None) -> Self:
        """Make a workspace from a backup, and store `settings` in it. `index()` then makes it searchable."""
        from thresher.api.backups import restore

        restore(Path(file), Path(path), settings or {})
        return cls(path)

    def backup(self, file: AnyPath) -> None:
        """Write all that cannot be made again to one ZIP file, even while the workspace is in use."""
        from thresher.api.backups import back_up

        back_up(self.folder, Path(file))

    @property
    def folder(self) -> WorkspaceFolder:
        """The settings as they are now, and where each file lies."""
        return self._folder.reopened()

    @property
    def store(self) -> Store:
        """The Delta tables, read without Spark."""
        from thresher.tables.store import Store

        return Store(self.folder.tables_path)

    # Crawling

    def crawl(
        self,
        max_pages: int | None = None,
        *,
        rounds: int | None = None,
        refresh: bool = False,
        forever: bool = False,
        on_start: Callable[[Crawl], None] | None = None,
    ) -> CrawlResult:
        """Crawl, rank and index, from wherever the last run stopped. `refresh` makes every fetched page due now.

        `on_start` is handed the running crawl, whose `interrupt()` ends it without ranking or indexing.
        """
        from thresher.api.crawling import run_crawl

        return run_crawl(self.folder, max_pages, rounds, refresh, forever, self._on_progress, on_start)

    def stop(self) -> None:
        """Ask a running crawl, in any thread or process, to index what it has and end. Returns at once."""
        from thresher.tables.control import Control

        Control(self.folder.tables_path).request_stop()

    # The single phases

    def inject(self, *, refresh: bool = False) -> int:
        """Add the seeds to crawldb. Returns how many there are."""
        from thresher.phases.housekeeping import merge_changes
        from thresher.phases.inject import inject
        from thresher.phases.schedule import make_due
        from thresher.phases.updatedb import update_frontier

        with running_job(self.folder, self._on_progress, creates=True) as job:
            update_frontier(job)
            inject(job)
            if refresh:
                make_due(job)
            merge_changes(job.frames)
            return len(job.inputs.seeds)

    def generate_fetch(self, max_pages: int | None = None) -> Round | None:
        """Fetch one round into segments. Returns None if nothing is due, or a round awaits `updatedb`."""
        from thresher.api.crawling import check_limits
        from thresher.phases.generate_fetch import generate_fetch

        check_limits(1, max_pages=max_pages)
        with running_job(self.folder, self._on_progress) as job:
            return generate_fetch(job, max_pages)

    def updatedb(self) -> int:
        """Apply the last round, and any change of the workspace's files. Returns that round's number."""
        from thresher.phases.updatedb import updatedb

        with running_job(self.folder, self._on_progress) as job:
            updatedb(job)
            return job.store.applied_round()

    def pagerank(self) -> int:
        """Rank the pages by their links. Returns the last round whose links count."""
        from thresher.phases.pagerank import pagerank

        with running_job(self.folder, self._on_progress) as job:
            pagerank(job)
            return job.store.last_round("linkdb")

    def index(self, *, rebuild: bool = False) -> int:
        """Send OpenSearch what has changed, or `rebuild` the index. Returns the last round that it holds."""
        from thresher.phases.index import index

        with running_job(self.folder, self._on_progress) as job:
            index(job, rebuild)
            return job.store.applied_round()

    # Reading

    @os_errors_explained()
    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        offset: int = 0,
        order: Literal["best", "newest"] = "best",
        site: str | None = None,
        file_type: str | None = None,
        categories: Mapping[str, str] | None = None,
        date_from: date | None = None,
        date_to: date | None = None,
        since: When | None = None,
        tags: Iterable[str] = (),
        fields: Mapping[str, str] | None = None,
        published: bool = False,
        strict: bool = False,
    ) -> Results:
        """Search the on-topic articles, as the editor has corrected them. `since` is as for `articles`.

        `strict` gives only true matches: the query is not corrected, and no page with some of its words stands in.
        """
        from thresher.search.connection import connect, may_have_index
        from thresher.search.searcher import Searcher

        asked = Query(
            query, limit, offset, order, site, file_type, categories or {}, date_from, date_to, explain=True,
            since=_moment(since), tags=[tags] if isinstance(tags, str) else list(tags), fields=fields or {},
            published=published, strict=strict,
        )  # fmt: skip
        if not may_have_index(folder := self.folder):
            raise NoIndexError(folder.root)
        with connect(folder) as connection:
            return Searcher(connection, folder).search(asked)

    def articles(
        self, *, off_topic_too: bool = False, since: When | None = None, html: bool = True
    ) -> Iterator[Article]:
        """Each current article once, without its copies and with its later pages joined. They come as a stream.

        `since` leaves out those first seen before a date, a time, or a span ago such as `"24h"`.
        Making their `html`, `summary` and `tags` takes most of the time. `html=False` leaves them empty.
        """
        from thresher.api.reading import articles_of

        (store := self.store).require()
        return articles_of(self.folder, store, off_topic_too, _moment(since), html)

    def sql(self, query: str) -> Iterator[dict[str, Any]]:
        """The rows of a query over the tables, and the views `entries`, `pages` and `articles`."""
        from thresher.api.reading import checked_rows

        return checked_rows(self.store, query)

    @os_errors_explained()
    def status(self) -> Overview:
        """The counts by status and reason, the rounds, the hosts, and how far a running crawl has come."""
        from thresher.reports.overview import overview

        return overview(self.folder)

    @os_errors_explained()
    def history(self, url: str) -> History:
        """What became of a URL, and the rule that decided it."""
        from thresher.reports.history import url_history

        return url_history(self.folder, url)

    @os_errors_explained()
    def export(
        self,
        output: AnyPath | IO[bytes],
        format: str | None = None,
        *,
        off_topic_too: bool = False,
        published: bool = False,
        records: bool = False,
        since: When | None = None,
        language: str | None = None,
    ) -> int:
        """Write the articles, or the `records`, to a file or a binary stream. Returns how many were written.

        `format` is `jsonl`, `csv`, `xlsx`, `warc` or `warc.gz`, and by default the file's suffix. `published` gives
        only what the editor has published, with the corrections. `since` is as for `articles`. A `language`, `zh` or
        `en`, lays a spreadsheet out for people.
        """
        from thresher.api.exporting import export

        return export(self.folder, output, format, off_topic_too, published, records, _moment(since), language)

    @os_errors_explained()
    def briefing(
        self,
        output: AnyPath | IO[bytes],
        format: str | None = None,
        *,
        since: When = "24h",
        published: bool = False,
        language: str | None = None,
    ) -> int:
        """Write the articles first seen, or `published`, since then, by category. Returns how many there are.

        `format` is `html`, `md` or `docx`, and by default the file's suffix. `language` is `zh` or `en`.
        """
        from thresher.api.briefing import write_briefing

        return write_briefing(self.folder, output, format, parse_when(since), published, language)

    @contextmanager
    def accounts(self) -> Iterator[Accounts]:
        """The console's accounts and their API tokens, for the length of a `with` block."""
        from thresher.library.accounts import Accounts
        from thresher.library.database import Database

        with Database(self.folder.library_url) as database:
            yield Accounts(database)

    @os_errors_explained()
    def move_library(self, url: str) -> int:
        """Copy the library to an empty database, and set `library.url` to it. Returns how many rows that took."""
        from thresher.api.moving import move_library

        return move_library(self.folder, url)

    @os_errors_explained()
    def deliver(self, *, earlier_to: str | None = None) -> list[DestinationReport]:
        """Try now to send all that is owed to the destinations. Returns how each then stands.

        `earlier_to` names one that is also to get the articles that were published before it was added.
        """
        from thresher.api.delivering import deliver

        return deliver(self.folder, earlier_to)

    def saved_searches(self) -> AbstractContextManager[Watching]:
        """The saved searches, and where their new matches go, for the length of a `with` block."""
        from thresher.api.delivering import saved_searches

        return saved_searches(self.folder)

    def extract(self, content: bytes | str, url: str = "", fetched_at: float | None = None) -> Page:
        """As `thresher.extract`, with this workspace's templates, field dictionary and plugins."""
        from thresher.api.reading import reader_of
        from thresher.page.metadata.published import Fetch

        edit_times, kept = self._folder.edit_times(), self._reader
        if kept is None or kept[0] != edit_times:
            self._reader = kept = edit_times, reader_of(self.folder)
        return kept[1].read(content, url, fetch=Fetch(fetched_at))


def _moment(when: When | None) -> datetime | None:
    return None if when is None else parse_when(when)
