"""`thresher move-library`."""

from pathlib import Path

import click

from thresher import Workspace
from thresher.cli import options
from thresher.cli.text import say
from thresher.messages import msg


@click.command()
@options.folder
@click.argument("url")
def move_library(folder: Path, url: str) -> None:
    """Move the library to an empty database, and set library.url.

    URL is such as mysql://user@host/name, or sqlite for the workspace's own file. The old library is left as it is.
    """
    rows = Workspace(folder).move_library("" if url == "sqlite" else url)
    say(msg("Moved {n:,} rows, and set library.url. The old library is no longer used.", n=rows), err=True)
