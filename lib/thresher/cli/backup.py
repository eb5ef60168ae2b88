"""`thresher backup` and `thresher restore`."""

from pathlib import Path

import click

from thresher import Workspace
from thresher.cli import options
from thresher.cli.text import say
from thresher.config import parse_assignments
from thresher.messages import msg

_FILE = click.argument("file", type=click.Path(path_type=Path))


@click.command()
@options.folder
@_FILE
def backup(folder: Path, file: Path) -> None:
    """Write all that cannot be made again to one ZIP file. The crawl and the console may keep running."""
    Workspace(folder).backup(file)
    say(msg("Wrote {file}, of {size:,.1f} MB.", file=file, size=file.stat().st_size / 1e6), err=True)


@click.command()
@_FILE
@options.folder
@options.assignments
def restore(file: Path, folder: Path, assignments: tuple[str, ...]) -> None:
    """Make a workspace from a backup, in a new or empty folder."""
    Workspace.restore(file, folder, settings=parse_assignments(assignments))
    say(msg("Restored {folder}. To search it again: thresher crawl {folder} --rounds 0", folder=folder), err=True)
