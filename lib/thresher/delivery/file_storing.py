"""Storing the files of published articles in the background. The library lists what is owed, so a restart goes on."""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from thresher.delivery.file_fetcher import FileFetcher, FileMissingError, SiteTurns
from thresher.library.files import DueFile, Files
from thresher.library.mysql import TooLargeError
from thresher.messages import N_
from thresher.web.revisit import back_off
from thresher.web.urls import normalize, origin_of
from thresher.workspace import WorkspaceFolder

_SITES_AT_ONCE = 8
_FILES_IN_A_TURN = 20  # of one site; then the library is asked again, and other sites get their turn


class FileStoring:
    def __init__(self, files: Files, workspace: Callable[[], WorkspaceFolder]) -> None:
        self._files, self._workspace = files, workspace
        self._turns, self._lock = SiteTurns(), threading.Lock()
        self._threads = ThreadPoolExecutor(_SITES_AT_ONCE, "files")
        self._running: dict[str, Future[None]] = {}  # by host
        self._fetchers: list[FileFetcher] = []  # an earlier one may still be at work
        self._made_for: object = None

    def fetcher(self) -> FileFetcher:
        """Under the settings, seeds and marks as they are now."""
        with self._lock:
            workspace = self._workspace()
            if (state := (workspace, workspace.edit_times())) != self._made_for:
                self._fetchers.append(FileFetcher(workspace, self._turns))
                self._made_for = state
            return self._fetchers[-1]

    def start_due(self) -> None:
        """Raises what kept an earlier turn from finishing."""
        for host in [host for host, turn in self._running.items() if turn.done()]:
            self._running.pop(host).result()
        by_host = defaultdict(list)
        for file in self._files.due():
            by_host[origin_of(normalize(file.url) or file.article)].append(file)
        for host in by_host.keys() - self._running.keys():
            self._running[host] = self._threads.submit(self._store, by_host[host][:_FILES_IN_A_TURN])

    def store_due(self) -> None:
        """And wait until each has been tried."""
        while True:
            self.start_due()
            if not self._running:
                return
            wait(self._running.values())

    def retry(self, article: str) -> int:
        self.fetcher().forget_robots()
        return self._files.retry(article)

    def close(self) -> None:
        self._turns.stopping.set()
        with self._lock:
            for fetcher in self._fetchers:
                fetcher.close()
        self._threads.shutdown(cancel_futures=True)

    def _store(self, files: list[DueFile]) -> None:
        for file in files:
            if self._turns.stopping.is_set():
                return
            try:
                self._files.store(file, *self.fetcher().fetch(file.url, file.article, file.kind == "picture"))
            except TooLargeError:
                self._files.fail(file, N_("too large for the library's database: raise its max_allowed_packet"), None)
            except FileMissingError as error:
                tries_again = error.may_pass and file.failures + 1 < self._workspace().settings.fetch.retries
                pause = max(back_off(file.failures + 1), error.wait) if tries_again else None
                if not self._turns.stopping.is_set():  # or else the stop is why it failed
                    self._files.fail(file, error.problem, pause)
