"""The arguments that many commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from thresher import Workspace
from thresher.config import parse_assignments

folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
assignments = click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting; docs/settings.md lists them."
)
since = click.option(
    "--since", metavar="WHEN", help="Only articles first seen since a date, an ISO time, or 24h or 7d ago."
)


@contextmanager
def with_progress(path: Path, assigned: tuple[str, ...] = ()) -> Iterator[Workspace]:
    """The workspace, with its progress shown on standard error."""
    from thresher.cli.progress import progress_display

    with progress_display() as display:
        yield Workspace(path, parse_assignments(assigned), display)
