"""Reading pages as a workspace does, and its tables with a user's own SQL."""

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

from thresher.errors import ThresherError
from thresher.workspace import WorkspaceFolder

if TYPE_CHECKING:
    from thresher.page.reader import Reader
    from thresher.tables.articles import Article
    from thresher.tables.store import Store


def reader_of(folder: WorkspaceFolder) -> "Reader":
    from thresher.plugins.loading import Plugins

    return Plugins.load(folder).reader(folder)


def articles_of(
    folder: WorkspaceFolder, store: "Store", off_topic_too: bool, since: datetime | None, html: bool
) -> Iterator["Article"]:
    from thresher.tables.articles import current_articles

    articles = current_articles(store, off_topic_too, since)
    if off_topic_too:
        from thresher.exports.abridged import read_whole

        articles = read_whole(articles, store, folder)
    if not html:
        return articles
    from thresher.exports.rich import with_html, with_summaries

    return with_summaries(with_html(articles, store, folder))


def checked_rows(store: "Store", query: str) -> Iterator[dict[str, Any]]:
    try:
        yield from store.rows(query)
    except ThresherError:
        raise
    except Exception as error:  # deltalake has no class for what its engine raises
        raise ThresherError("the query failed: {cause}", cause=" ".join(str(error).split())) from None
