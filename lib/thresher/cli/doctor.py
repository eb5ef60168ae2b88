"""`thresher doctor`."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import click

from thresher.errors import ThresherError
from thresher.java import java_home
from thresher.workspace import Workspace

_LEAST_DISK, _LEAST_MEMORY = 2e9, 3.7e9  # a machine sold with 4 GB shows a little less


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
def doctor(folder: Path | None) -> None:
    """Check Java, the jars, OpenSearch, the disk and a workspace, and say how to mend each."""
    checks: dict[str, Callable[[], object]] = {
        "Java": java_home,
        "jars": _jars,
        "OpenSearch": lambda: _opensearch(folder),
        "memory": _memory,
        "disk": lambda: _disk(folder if folder and folder.exists() else Path.cwd()),
    }
    if folder:
        checks |= {"workspace": lambda: _files(folder), "tables": lambda: _tables(folder)}
        checks |= {"library": lambda: _library(folder)}
    is_well = True
    for name, check in checks.items():
        try:
            click.echo(f"ok    {name:11}{check()}")
        except (ThresherError, OSError) as error:
            click.echo(f"FAIL  {name:11}{error}")
            is_well = False
    sys.exit(0 if is_well else 1)


def _jars() -> Path:
    from thresher.tables.jars import CORE_JARS

    if not CORE_JARS.folder.exists():
        raise ThresherError(f"the {CORE_JARS.name} jars are missing: run `thresher setup`")
    return CORE_JARS.folder


def _opensearch(folder: Path | None) -> str:
    from thresher.search.connection import connect
    from thresher.search.install import installed_opensearch

    workspace = Workspace.open(folder) if folder else None
    if not (workspace and workspace.settings.search.url) and not installed_opensearch():
        raise ThresherError("it is not installed: run `thresher setup`, or name a cluster in search.url")
    if not workspace:
        return str(installed_opensearch())
    with connect(workspace) as connection, connection.client() as client:
        return f"version {client.info()['version']['number']} answers"


def _memory() -> str:
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if total < _LEAST_MEMORY:
        raise ThresherError(f"{total / 1e9:.1f} GB, and a crawl needs 4: add memory, or use search.url")
    return f"{total / 1e9:.1f} GB"


def _disk(folder: Path) -> str:
    free = shutil.disk_usage(folder).free
    if free < _LEAST_DISK:
        raise ThresherError(f"{free / 1e9:.1f} GB free in {folder}: make room, or move the tables with tables.path")
    return f"{free / 1e9:.1f} GB free"


def _files(folder: Path) -> str:
    from thresher.crawler.brief import Brief

    brief = Brief.read(Workspace.open(folder))
    if not os.access(folder, os.W_OK):
        raise ThresherError(f"{folder} cannot be written by this user: change its owner")
    return f"{len(brief.keywords)} keywords, {len(brief.seeds)} seeds"


def _tables(folder: Path) -> str:
    from thresher.tables.store import Store

    store = Store(Workspace.open(folder).tables_path)
    return f"{store.last_round('crawldb')} rounds" if store.exists() else "none yet"


def _library(folder: Path) -> str:
    from thresher.library.feedback import read_feedback

    return f"{len(read_feedback(Workspace.open(folder).library_url).verdicts)} verdicts"
