"""Writing a workspace's articles or records to a file."""

from contextlib import nullcontext
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import IO, Any

from thresher.api.reading import articles_of
from thresher.errors import OptionError, ThresherError
from thresher.exports.output import open_output
from thresher.exports.tables import RowFormat, crawled_articles, write_table
from thresher.files import AnyPath
from thresher.tables.store import Store
from thresher.translation import CHINESE, ENGLISH, Language
from thresher.workspace import WorkspaceFolder

_FORMATS = ("jsonl", "csv", "xlsx", "warc")


def export(
    workspace: WorkspaceFolder,
    output: AnyPath | IO[bytes],
    named: str | None,
    off_topic_too: bool,
    published: bool,
    records: bool,
    since: datetime | None,
    language_code: str | None,
) -> int:
    file_format, compressed = _format_of(Path(output).name if isinstance(output, str | PathLike) else "", named)
    if (published or records) and (off_topic_too or file_format == "warc"):
        raise OptionError("--published and --records go with neither --all nor WARC")
    if records and since:
        raise OptionError("--since goes with articles, not with --records")
    language = _language_of(language_code, file_format)
    (store := Store(workspace.tables_path)).require()
    with open_output(Path(output)) if isinstance(output, str | PathLike) else nullcontext(output) as stream:
        if published or records:
            return _from_library(stream, workspace, file_format, published, records, since, language)
        if file_format == "warc":
            from thresher.exports.warc import write_warc

            return write_warc(stream, store, off_topic_too, since, compressed)
        articles = articles_of(workspace, store, off_topic_too, since, html=file_format == "jsonl")
        if not language:
            return write_table(stream, crawled_articles(articles), file_format)
        from thresher.exports.people import articles_for_people
        from thresher.exports.rich import with_summaries

        return write_table(
            stream, articles_for_people(crawled_articles(with_summaries(articles)), language), file_format
        )


def _language_of(code: str | None, file_format: str) -> Language | None:
    if code is None:
        return None
    if file_format not in ("csv", "xlsx"):
        raise OptionError("--language goes with CSV and XLSX")
    if not (language := next((it for it in (CHINESE, ENGLISH) if it.code == code.lower()[:2]), None)):
        raise OptionError("the language must be zh or en")
    return language


def _format_of(file_name: str, named: str | None) -> tuple[Any, bool]:
    """The format, and whether it is compressed."""
    file_name, named = file_name.lower(), (named or "").lower()
    file_format = named.removesuffix(".gz") or Path(file_name.removesuffix(".gz")).suffix[1:]
    if file_format not in _FORMATS:
        raise OptionError("give --format, one of {names}", names=", ".join(_FORMATS))
    if (compressed := file_name.endswith(".gz") or named.endswith(".gz")) and file_format != "warc":
        raise OptionError("only WARC is written compressed: leave out .gz")
    return file_format, compressed


def _from_library(
    stream: IO[bytes],
    workspace: WorkspaceFolder,
    file_format: RowFormat,
    published: bool,
    records: bool,
    since: datetime | None,
    language: Language | None,
) -> int:
    from thresher.exports.library import article_table, record_table
    from thresher.library.database import Database
    from thresher.library.records import RecordFilter, Records
    from thresher.library.reviews import ReviewFilter, Reviews
    from thresher.library.sync import Sync
    from thresher.tables.schemas import SCHEMAS

    with Database(workspace.library_url) as database:
        if published and not database.exists():
            raise ThresherError("nothing has been published in this workspace yet: publish in `thresher serve`")
        if records:
            Sync(database, workspace.tables_path).records(Store(workspace.tables_path).state(*SCHEMAS))
            table = record_table(Records(database), RecordFilter(status="published" if published else None), language)
        else:
            table = article_table(Reviews(database), ReviewFilter("published", first_seen_since=since), language)
        return write_table(stream, table, file_format)
