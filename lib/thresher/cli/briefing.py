"""`thresher briefing`."""

import sys
from pathlib import Path

import click

from thresher import Workspace
from thresher.cli import options
from thresher.cli.text import say
from thresher.errors import OptionError
from thresher.messages import ngettext
from thresher.translation import translate


@click.command()
@options.folder
@options.since
@click.option(
    "--output", "-o", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A file, or - for stdout."
)
@click.option("--format", "named", type=click.Choice(["html", "md", "docx"]), help="By default, FILE's suffix.")
@click.option("--published", is_flag=True, help="Only what the editor has published in that time.")
@click.option("--language", type=click.Choice(["zh", "en"]), help="Of its headings. By default, the articles' own.")
def briefing(
    folder: Path, since: str | None, output: Path, named: str | None, published: bool, language: str | None
) -> None:
    """Write the new articles by category, as HTML, Markdown or Word.

    It covers the last 24 hours unless --since is given. Corrections are in it, and rejected articles are not.
    """
    target = sys.stdout.buffer if str(output) == "-" else output
    try:
        count = Workspace(folder).briefing(
            target, named, since="24h" if since is None else since, published=published, language=language
        )
    except OptionError as error:
        raise click.UsageError(translate(str(error))) from None
    written = ngettext(
        "Wrote a briefing of {n} article to {output}",
        "Wrote a briefing of {n} articles to {output}",
        count,
        output=output,
    )
    say(written, err=True)
