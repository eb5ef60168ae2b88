"""`thresher export`."""

import sys
from pathlib import Path

import click

from thresher import Workspace
from thresher.cli import options
from thresher.cli.text import say
from thresher.errors import OptionError
from thresher.messages import msg, ngettext
from thresher.translation import translate

FORMATS = ("jsonl", "csv", "xlsx", "warc")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--format", "named", type=click.Choice(FORMATS, case_sensitive=False), help="By default, FILE's suffix.")
@click.option(
    "--output", "-o", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A file, or - for stdout."
)
@click.option("--all", "everything", is_flag=True, help="Add the off-topic articles.")
@click.option("--published", is_flag=True, help="Only what the editor has published, with the corrections.")
@click.option("--records", is_flag=True, help="Company and table records, not articles.")
@click.option(
    "--language",
    type=click.Choice(("zh", "en"), case_sensitive=False),
    help="A spreadsheet for people: headings in this language, and a column for each facet and field.",
)
@options.since
def export(
    folder: Path,
    named: str | None,
    output: Path,
    everything: bool,
    published: bool,
    records: bool,
    language: str | None,
    since: str | None,
) -> None:
    """Write the current on-topic articles to a file.

    JSON Lines, CSV and XLSX hold their text and metadata. WARC holds the pages as they were fetched, and is
    compressed if FILE ends in .gz. An existing FILE is replaced only when the export has succeeded.
    """
    target = sys.stdout.buffer if str(output) == "-" else output
    try:
        written = Workspace(folder).export(
            target,
            named,
            off_topic_too=everything,
            published=published,
            records=records,
            since=since,
            language=language,
        )
    except OptionError as error:
        raise click.UsageError(translate(str(error))) from None
    is_warc = named == "warc" if named else output.name.lower().endswith((".warc", ".warc.gz"))
    if records:
        what = ngettext("{n} record", "{n} records", written)
    else:
        what = (
            ngettext("{n} page", "{n} pages", written) if is_warc else ngettext("{n} article", "{n} articles", written)
        )
    say(msg("Exported {what} to {output}", what=what, output=output), err=True)
