"""Giving articles their `html`, summary and tags. They are made when they are asked for, so a crawl pays nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from thresher.errors import ThresherError
from thresher.page.html.fragments import html_of_text
from thresher.page.reader import Reader
from thresher.page.stored import html_with_text
from thresher.page.summary import summarize
from thresher.tables.articles import Article
from thresher.tables.bodies import StoredBodies, StoredPage
from thresher.tables.store import Store
from thresher.topic.tags import find_tags
from thresher.workspace import WorkspaceFolder

ARTICLES_AT_ONCE = 500
_ONLY_PARAGRAPHS = ("pdf", "ofd", "image", "text")  # their text says all, and reading a scan again takes a minute


def with_html(articles: Iterable[Article], store: Store, workspace: WorkspaceFolder) -> Iterator[Article]:
    """The same articles, as a stream, with `html` filled in."""
    bodies, reader, rest = StoredBodies(store), reader_of(workspace), iter(articles)
    while batch := {article.url: article for article in islice(rest, ARTICLES_AT_ONCE)}:
        pages = defaultdict(list)
        for page in bodies.pages_of(batch):
            if page.article in batch and page.text in batch[page.article].text:  # a crawl may have gone on since
                pages[page.article].append((page.part, page.text, _html_of(page, reader)))
        for url, article in batch.items():
            article.html = _joined(article.text, sorted(pages[url]))
            yield article


def with_summaries(articles: Iterable[Article]) -> Iterator[Article]:
    """The same articles, with `summary` and `tags` filled in."""
    for article in articles:
        article.summary, article.tags = summarize(article.title, article.text), find_tags(article.title, article.text)
        yield article


def reader_of(workspace: WorkspaceFolder) -> Reader:
    try:
        return Reader.load(workspace.templates_file, workspace.fields_file)
    except ThresherError:  # a crawl reports it, and the stored text shows which lines the templates chose
        return Reader.load()


def _html_of(page: StoredPage, reader: Reader) -> str:
    if page.file_type in _ONLY_PARAGRAPHS:
        return html_of_text(page.text)
    return html_with_text(page.text, reader, page.raw, page.url, page.content_type)


def _joined(text: str, pages: list[tuple[int, str, str]]) -> str:
    """The text decides: a page that it lacks is left out, and what no page has becomes paragraphs."""
    fragments = []
    for _, own, html in pages:
        if text.startswith(own):
            fragments.append(html)
            text = text[len(own) :].removeprefix("\n")
    return "".join(fragments) + html_of_text(text)
