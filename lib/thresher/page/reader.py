"""Bytes to a Page."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Self

from xxhash import xxh3_64_hexdigest

from thresher.page import kind, links
from thresher.page.body import Body, find_body
from thresher.page.byline import Credits
from thresher.page.charset import decode
from thresher.page.documents import read_document
from thresher.page.head import Head, read_head
from thresher.page.language import language_of
from thresher.page.layout import Layout, lay_out
from thresher.page.markup import parse
from thresher.page.model import Page
from thresher.page.numbers import document_numbers, standard_numbers
from thresher.page.paging import article_pager, list_pager
from thresher.page.records import FieldDictionary, find_records
from thresher.page.repeated import RepeatedText
from thresher.page.selection import Selection
from thresher.page.surroundings import find_attachments, find_breadcrumb, find_images
from thresher.page.templates import Template, first_match, read_templates
from thresher.page.title import find_headline
from thresher.page.zones import find_zones
from thresher.shipped import CONF

_NEAR = 15  # lines before the text that may hold its numbers, and after it its attachments


class Reader:
    """Reads pages and documents. Of the templates that match a URL, the first is used."""

    def __init__(self, templates: Sequence[Template] = (), fields: FieldDictionary | None = None) -> None:
        self.templates = tuple(templates)
        self.fields = fields or FieldDictionary.load(None)
        self.digest = xxh3_64_hexdigest(repr((self.templates, self.fields.digest)).encode())

    @classmethod
    def load(cls, templates_file: Path | None = None, fields_file: Path | None = None) -> Self:
        """With the shipped templates and field dictionary, and a workspace's where those files exist."""
        own = read_templates(templates_file) if templates_file else []
        fields = FieldDictionary.load(fields_file if fields_file and fields_file.exists() else None)
        return cls([*own, *read_templates(CONF / "templates.toml")], fields)

    def read(
        self, content: bytes | str, url: str = "", content_type: str = "", repeated: RepeatedText | None = None
    ) -> Page:
        """Never raises on bad content: the page's `problem` says what was wrong with it."""
        try:
            if isinstance(content, str):
                return self._read_html(content, "utf-8", url, repeated)
            if document := read_document(content, content_type, url):
                return _completed(document, url)
            return self._read_html(*decode(content, content_type), url, repeated)
        except Exception as error:  # one page must never fail a round
            return Page(problem=f"unreadable page ({type(error).__name__}: {error})"[:200], base=url)

    def _read_html(self, html: str, charset: str, url: str, repeated: RepeatedText | None) -> Page:
        page = Page(charset=charset, base=url)
        tree = parse(html)
        if not html or html.isspace() or tree.root is None:
            page.problem = "empty page"
            return page
        page.records = find_records(tree, self.fields)
        template = first_match(self.templates, url)
        selection = Selection.take(template, tree) if template else None
        layout = lay_out(tree.root)
        head = read_head(layout)
        page.base = links.base_of(layout, url)
        page.title, headline = find_headline(layout, head)
        of_the_host = repeated.observe(page.title or "", layout.lines) if repeated else ()
        selected = selection.body(layout) if selection else None
        body = selected or find_body(layout, headline, of_the_host, kind.is_forum(head, url))
        is_dated = _describe(page, layout, head, headline, body, url)
        page.language = language_of(page.text or page.title or "", tree.root.attrs.get("lang") or "")
        if selection:
            selection.apply(page, selected is not None)

        page.is_challenge = kind.is_challenge(layout, head)
        page.says_missing = not selected and kind.says_missing(layout, page, is_dated)
        if selected:
            page.kind = "article"
        elif not (page.is_challenge or page.says_missing):
            page.kind = kind.page_kind(layout, page, body, url, headline is not None, is_dated)
        _add_links(page, layout, head, url)
        page.is_shell = not page.is_challenge and kind.is_shell(layout, page)
        page.zones = find_zones(layout, head, page, body.lines)
        return page


def extract(content: bytes | str, url: str = "") -> Page:
    """Read a page or a document, with the shipped templates and field dictionary."""
    return _shipped_reader().read(content, url)


@cache
def _shipped_reader() -> Reader:
    return Reader.load()


def _describe(page: Page, layout: Layout, head: Head, headline: int | None, body: Body, url: str) -> bool:
    """Fill in the text and what goes with it, and say whether the headline has a date."""
    page.text = body.text
    credits = Credits(layout, head, headline, body.lines)
    page.author, page.source, page.date = credits.author(), credits.source(), credits.date(url)
    start = body.lines[0] if body.lines else headline or 0
    end = body.lines[-1] if body.lines else start
    page.breadcrumb = find_breadcrumb(layout, start, page.title)
    page.images = find_images(layout, body, page.base)
    page.attachments = find_attachments(layout, start, end + _NEAR, page.base)
    facts = [line.text for line in layout.lines[max(start - _NEAR, 0) : start] if not line.linked]
    _add_numbers(page, *facts)
    return credits.is_dated()


def _completed(document: Page, url: str) -> Page:
    document.base = url
    document.language = language_of(document.text)
    document.zones = {"title": document.title or "", "text": document.text}
    _add_numbers(document)
    return document


def _add_numbers(page: Page, *facts: str) -> None:
    words = "\n".join([page.title or "", *facts, page.text])
    page.standard_numbers, page.document_numbers = standard_numbers(words), document_numbers(words)


def _add_links(page: Page, layout: Layout, head: Head, url: str) -> None:
    robots = f"{head.first('robots')},{head.first('thresher')}".lower().replace(",", " ").replace(";", " ").split()
    page.noindex = "noindex" in robots or "none" in robots
    page.canonical = links.canonical_of(head, page.base)
    pager = article_pager(layout, head, url, page.base) if page.kind == "article" else list_pager(layout, head)
    page.part_of, page.part = pager.part_of, pager.part
    if not (page.is_challenge or "nofollow" in robots or "none" in robots):
        found = links.shown_links(layout)
        for link in (*pager.links, *links.unshown_links(layout, head, kind.is_bare(layout))):
            if link.role != "link" or link.href not in found:
                found[link.href] = link
        page.links = list(found.values())
