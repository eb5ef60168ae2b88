"""A crawl that the console starts, as a process of its own, so that the console itself needs no Spark."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from thresher.console.access import PASSWORD_VARIABLE
from thresher.errors import ThresherError
from thresher.tables.control import Control, Progress
from thresher.translation import Language, locale_language
from thresher.workspace import WorkspaceFolder

_LOG_TAIL, _LONGEST_LOG = 6000, 5_000_000  # bytes
_FIRST_RESTART, _LATEST_RESTART = 5.0, 600.0  # seconds after the last start


class Runner:
    """It also watches, and can stop, a crawl that was started elsewhere."""

    def __init__(self, workspace: WorkspaceFolder) -> None:
        self._continuous = self._keeps_crawling = False
        self._restart_seconds = _FIRST_RESTART
        self._root = workspace.root
        self._log = workspace.logs_folder / "console-crawl.log"
        self._control = Control(workspace.tables_path)
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._started_at = 0.0
        self._language = locale_language()
        self._has_edits = False
        self.is_stopping = False

    @property
    def has_failed(self) -> bool:
        return bool(self._process and self._process.poll())

    def progress(self) -> Progress | None:
        # Spark takes some seconds to start, and to end, in which the crawl publishes nothing.
        is_alive = self._process is not None and self._process.poll() is None
        return self._control.progress() or (Progress(started_at=self._started_at) if is_alive else None)

    def start(self, refresh: bool = False, max_pages: int | None = None, language: Language | None = None) -> None:
        """What it prints is in `language`, or else in that of the last one."""
        self._language = language or self._language
        limit = ["--forever"] * self._continuous if max_pages is None else [f"--max-pages={max_pages}"]
        options = ["--refresh"] * refresh + limit
        environment = {name: value for name, value in os.environ.items() if name != PASSWORD_VARIABLE}
        with self._lock:
            if self.progress():
                raise ThresherError("a crawl is already running")
            self._log.parent.mkdir(exist_ok=True)
            self.is_stopping, self._started_at = False, time.time()
            self._keeps_crawling |= "--forever" in options
            with self._log.open("ab" if self._continuous else "wb") as log:  # a restart must not erase its cause
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "thresher", "crawl", str(self._root), *options],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=environment | {"PYTHONIOENCODING": "utf-8", "LANGUAGE": self._language.code},
                    start_new_session=True,  # Ctrl-C on the console reaches it once, through `finish`
                )

    def keep_crawling(self) -> None:
        """From now on keep a crawl running, except between the editor's Stop and Start."""
        self._continuous = self._keeps_crawling = True

    def apply_edits(self) -> None:
        """Have a crawl that fetches nothing bring the editor's files to bear, as soon as no other is running."""
        self._has_edits = True

    def start_due(self) -> None:
        """Start the crawl that should be running and is not. One that keeps failing is started ever later."""
        with suppress(FileNotFoundError):
            if self._log.stat().st_size > _LONGEST_LOG:
                self._log.write_text(f"{self.output()}\n", encoding="utf-8")
        if not (self._keeps_crawling or self._has_edits) or self.progress():
            return
        if not self._keeps_crawling:
            self._has_edits = False
            self.start(max_pages=0)
        elif (since := time.time() - self._started_at) > self._restart_seconds:
            lasted = since > 2 * _LATEST_RESTART
            self._restart_seconds = _FIRST_RESTART if lasted else min(2 * self._restart_seconds, _LATEST_RESTART)
            self._has_edits = False
            self.start()

    def stop(self) -> None:
        with self._lock:
            self.is_stopping, self._keeps_crawling = True, False
        self.repeat_stop()

    def repeat_stop(self) -> None:
        """Repeat a stop, which a crawl that is still starting would take for an old one."""
        with self._lock:
            self.is_stopping = self.is_stopping and self.progress() is not None
            if self.is_stopping:
                self._control.request_stop()

    def finish(self) -> None:
        """End the console's own crawl, which keeps what it has fetched."""
        if self._process:
            self._process.terminate()
            self._process.wait()

    def output(self) -> str:
        """The end of what the console's last crawl printed."""
        if not self._log.exists():
            return ""
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - _LOG_TAIL))
            return log.read().decode(errors="ignore").strip()
