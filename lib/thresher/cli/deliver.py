"""`thresher deliver`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from thresher import Workspace
from thresher.cli import options
from thresher.cli.text import inert, say
from thresher.messages import msg


@click.command()
@options.folder
@click.option("--earlier", metavar="NAME", help="Also send this destination what was published before it was added.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON.")
def deliver(folder: Path, earlier: str | None, as_json: bool) -> None:
    """Try now to send all that is owed to the destinations. It fails if anything is still owed."""
    reports = Workspace(folder).deliver(earlier_to=earlier)
    if as_json:
        click.echo(json.dumps([asdict(report) for report in reports], ensure_ascii=False))
    elif not reports:
        say(msg("There is no destination: add one in the console, or in destinations.toml."), err=True)
    for it in () if as_json else reports:
        say(
            msg("{name}: {owed:,} still owed", name=it.name, owed=it.owed)
            if it.owed
            else msg("{name}: nothing is owed", name=it.name)
        )
        lines = [
            it.error,
            *(
                msg("{first}: {second}", first=p.url or "-", second=p.problem)
                for p in it.problems
                if p.problem != it.error
            ),
        ]
        if it.unsent:
            lines.append(msg("published before it was added, and sent only with --earlier: {n:,}", n=it.unsent))
        for line in filter(None, lines):
            click.echo(f"  {inert(line)}")
    if any(report.owed or report.error for report in reports):
        raise SystemExit(1)
