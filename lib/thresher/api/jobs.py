"""Running Spark work on behalf of a program that has threads and work of its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import TYPE_CHECKING

from thresher.errors import os_errors_explained
from thresher.messages import msg
from thresher.workspace import WorkspaceFolder

if TYPE_CHECKING:
    from thresher.phases.job import Job, Watcher

_TURN = RLock()  # a process has one Spark session, in which a job's tables go by fixed names


@contextmanager
def running_job(folder: WorkspaceFolder, watcher: "Watcher | None", creates: bool = False) -> Iterator["Job"]:
    from thresher.phases.job import open_job

    with _TURN, os_errors_explained(), open_job(folder, watcher, creates) as job:
        yield job


def install_missing(folder: WorkspaceFolder, announce: Callable[[str], object]) -> None:
    """Download the jars and the local OpenSearch, unless `thresher setup` or an earlier run has."""
    from thresher.search.local.install import install_opensearch, installed_opensearch
    from thresher.spark.jars import CORE_JARS

    if not CORE_JARS.folder.exists():
        announce(msg("Getting the {name} jars (once)…", name=CORE_JARS.name))
        CORE_JARS.install()
    if not folder.settings.search.url and not installed_opensearch():
        from thresher.search.local.warmup import record_node_classes

        announce(msg("Getting OpenSearch (once)…"))
        install_opensearch()
        record_node_classes()
