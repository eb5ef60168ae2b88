"""`thresher deliver` and `watch`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from thresher import Workspace
from thresher.cli import options
from thresher.cli.text import inert, say, table
from thresher.messages import msg
from thresher.translation import translate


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


@click.command()
@options.folder
@click.argument("query", required=False)
@click.option("--name", default="", metavar="NAME", help="What to call it. By default, the query.")
@click.option("--to", metavar="DESTINATION", help="The destination that gets its new matches.")
@click.option("--remove", type=int, metavar="N", help="Remove the saved search with this number.")
def watch(folder: Path, query: str | None, name: str, to: str | None, remove: int | None) -> None:
    """List the saved searches; or save one, and have its new matches sent."""
    if query is None and (name or to):
        raise click.UsageError(translate(msg("--name and --to need a query")))
    with Workspace(folder).saved_searches() as searches:
        if remove is not None:
            searches.remove(remove)
        if query is not None:
            searches.save(name, query, to)
        rows = [
            (it.id, it.name, it.query.get("text"), it.destination and f"→ {it.destination}") for it in searches.listed()
        ]
    say(table(rows) or msg("No search is saved."))
