"""Moving a workspace's library to another database."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from thresher.config import with_values, write_settings
from thresher.errors import ThresherError
from thresher.library.copying import copy_library
from thresher.library.database import Database
from thresher.workspace import WorkspaceFolder


def move_library(workspace: WorkspaceFolder, url: str) -> int:
    setting = {"library.url": url}
    target = replace(workspace, settings=with_values(workspace.settings, setting)).library_url
    with holding_library(workspace, alone=True):
        with Database(workspace.library_url) as source:
            if not (workspace.settings.library.url or source.exists()):
                source.upgrade()  # nobody has opened the console yet
        counts = copy_library(workspace.library_url, target)
        write_settings(workspace.settings_file, setting)
    return sum(counts.values())


@contextmanager
def holding_library(workspace: WorkspaceFolder, alone: bool = False) -> Iterator[None]:
    """A console or a deliverer that ran during a move would go on writing to the old library."""
    folder = os.open(workspace.root, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        except BlockingIOError:
            raise ThresherError("the console, or a crawl that delivers, is using the library: stop it first") from None
        yield
    finally:
        os.close(folder)
