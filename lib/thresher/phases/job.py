"""What every phase works with: the workspace's files, its tables, a Spark session, and the right to write."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event, Thread

from filelock import FileLock, Timeout
from pyspark.sql import SparkSession

from thresher.crawler.checkpoints import JUDGED_BY, Checkpoints, checkpoints_of
from thresher.crawler.context import CrawlContext
from thresher.crawler.inputs import CrawlInputs
from thresher.crawler.training import trained_context
from thresher.errors import ThresherError
from thresher.settings import Settings
from thresher.spark.session import is_cluster, spark_session
from thresher.spark.threads import cancelled_on_error, in_background
from thresher.tables.control import Control, Progress
from thresher.tables.frames import Frames, start_workers
from thresher.tables.store import Store
from thresher.workspace import WorkspaceFolder

Watcher = Callable[[Progress], None]
_HEARTBEAT = 0.5


@dataclass
class Job:
    inputs: CrawlInputs
    frames: Frames
    control: Control
    checkpoints: Checkpoints
    progress: Progress
    due_by: float = field(default_factory=time.time)  # revisits that fall due later wait for the next run

    @property
    def settings(self) -> Settings:
        return self.inputs.workspace.settings

    @property
    def store(self) -> Store:
        return self.frames.store

    def context(self) -> CrawlContext:
        context = trained_context(self.inputs, self.store, self.checkpoints)
        if self.checkpoints.get(JUDGED_BY) not in (None, context.verdicts_digest):
            self.checkpoints.note(JUDGED_BY, None)  # its verdicts must not stay if the former models come back
        return context

    @contextmanager
    def beside(self, step: Callable[["Job"], None]) -> Iterator[None]:
        """Take the step while the block runs, which must write other tables. Small Spark jobs leave cores idle."""
        if self.frames.is_started:
            with in_background(self.frames.spark, step, replace(self, frames=self.frames.for_another_thread())):
                yield
        else:
            yield
            step(self)


@contextmanager
def open_job(workspace: WorkspaceFolder, watcher: Watcher | None = None, creates: bool = False) -> Iterator[Job]:
    """Only a job that `creates` the tables may start without them."""
    inputs = CrawlInputs.read(workspace)
    store, control, progress = Store(workspace.tables_path), Control(workspace.tables_path), Progress()
    with _sole_writer(workspace):
        if not store.exists():
            store.create() if creates else store.require()
        store.verify()
        control.forget_stop()
        checkpoints = checkpoints_of(workspace, store)
        checkpoints.forget_if_ahead()
        with _heartbeat(control, progress, watcher), ExitStack() as session:
            log = workspace.logs_folder / "spark.log"
            on_cluster = is_cluster(workspace.settings.spark.master, log)
            frames = Frames(lambda: session.enter_context(_spark(workspace, log)), store, on_cluster)
            yield Job(inputs, frames, control, checkpoints, progress)


@contextmanager
def _spark(workspace: WorkspaceFolder, log: Path) -> Iterator[SparkSession]:
    with (
        spark_session(workspace.settings.spark.master, log, workspace.tables_path) as spark,
        cancelled_on_error(spark),
        in_background(spark, start_workers, spark),
    ):
        yield spark


@contextmanager
def _sole_writer(workspace: WorkspaceFolder) -> Iterator[None]:
    """The system holds the lock, so it goes with a killed process."""
    folder = workspace.root if "://" in workspace.tables_path else Path(workspace.tables_path)
    try:
        held = FileLock(folder / ".writer.lock").acquire(blocking=False)
    except Timeout:
        raise ThresherError(
            "another crawl or phase is writing the tables of {root}: let it end", root=workspace.root
        ) from None
    with held:
        yield


@contextmanager
def _heartbeat(control: Control, progress: Progress, watcher: Watcher | None) -> Iterator[None]:
    def beat() -> None:
        while True:
            with suppress(OSError):  # a full disk is for the phase itself to report
                running = control.task_statuses().values() if progress.phase == "fetching" else ()
                live = replace(progress, counts=sum((news.counts for news in running), progress.counts))
                if watcher:
                    watcher(live)
                control.publish(live)
            if ended.wait(_HEARTBEAT):
                return

    ended, thread = Event(), Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        control.publish(None)
