"""`thresher search`."""

import json
import re
from pathlib import Path
from typing import Any

import click

from thresher import Workspace
from thresher.cli import options
from thresher.cli.text import STEERING, inert, say
from thresher.messages import msg, ngettext
from thresher.search.results import Hit, Range
from thresher.translation import translate


@click.command(context_settings={"ignore_unknown_options": True})  # a query may start with an exclusion
@options.folder
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--limit", type=int, default=10, show_default=True, help="How many results to show.")
@click.option("--newest", is_flag=True, help="Order by date, not by best match.")
@options.since
@click.option("--published", is_flag=True, help="Only what the editor has published.")
@click.option("--strict", is_flag=True, help="Only true matches of the query just as it is typed.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON.")
def search(folder: Path, words: tuple[str, ...], limit: int, newest: bool, as_json: bool, **narrowing: Any) -> None:
    """Search the articles. A query may have "a phrase", -word, OR, (…), site:, title:, source: and filetype:."""
    if unknown := [word for word in words if re.fullmatch(r"--[a-z][a-z-]*(=.*)?", word)]:
        raise click.NoSuchOption(unknown[0])
    results = Workspace(folder).search(" ".join(words), limit, order="newest" if newest else "best", **narrowing)
    if as_json:
        document = json.dumps(results.to_json(), ensure_ascii=False)
        click.echo(STEERING.sub(lambda match: f"\\u{ord(match[0]):04x}", document))
        return
    for number, hit in enumerate(results.hits, 1):
        click.echo(describe(number, hit))
    total = ngettext("{n} result", "{n} results", results.total)
    say(msg("{total}; none matches well", total=total) if results.partial else total)
    if results.corrected:
        say(msg("searched for {query}; --strict searches for what you typed", query=inert(results.corrected)))
    for absent, others in results.missing_numbers:
        missing = msg("no article has {number}", number=inert(absent))
        editions = inert(", ".join(others))
        say(msg("{missing}; other editions: {editions}", missing=missing, editions=editions) if others else missing)


def describe(number: int, hit: Hit) -> str:
    copies = ngettext("also at {n} other address", "also at {n} other addresses", len(hit.copies))
    details = " · ".join(filter(None, (hit.url, hit.date, hit.source, translate(copies) if hit.copies else None)))
    lines = (
        f"{number}. {_marked(hit.title or hit.url, hit.title_highlights)}",
        click.style(inert(details), dim=True),
        _marked(hit.snippet, hit.snippet_highlights),
    )
    return "\n   ".join(lines) + "\n"


def _marked(text: str, highlights: list[Range]) -> str:
    text = inert(text)
    for start, end in reversed(highlights):
        text = text[:start] + click.style(text[start:end], fg="red", bold=True) + text[end:]
    return text
