"""Bytes to a Page."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Self

import xxhash

from thresher.page.body import find_body
from thresher.page.charset import decode
from thresher.page.documents import read_document
from thresher.page.head import read_head
from thresher.page.layout import lay_out, squeeze
from thresher.page.markup import parse
from thresher.page.model import Link, Page
from thresher.page.records import FieldDictionary
from thresher.page.repeated import RepeatedText
from thresher.page.templates import Template, read_templates
from thresher.page.title import find_headline
from thresher.shipped import CONF


class Reader:
    def __init__(self, templates: Sequence[Template] = (), fields: FieldDictionary | None = None) -> None:
        self.templates = tuple(templates)
        self.fields = fields or FieldDictionary.load(None)
        self.digest = xxhash.xxh3_64_hexdigest(repr((self.templates, self.fields.digest)).encode())

    @classmethod
    def load(cls, templates_file: Path | None = None, fields_file: Path | None = None) -> Self:
        own = read_templates(templates_file) if templates_file else []
        fields = FieldDictionary.load(fields_file if fields_file and fields_file.exists() else None)
        return cls([*own, *read_templates(CONF / "templates.toml")], fields)

    def read(
        self, content: bytes | str, url: str = "", content_type: str = "", repeated: RepeatedText | None = None
    ) -> Page:
        charset = "utf-8"
        if isinstance(content, bytes):
            if document := read_document(content, content_type, url):
                return document
            content, charset = decode(content, content_type)
        tree = parse(content)
        assert tree.root
        layout = lay_out(tree.root)
        head = read_head(layout)
        headline = find_headline(layout, head)
        body = find_body(layout, headline.line)
        page = Page("article" if len(body.text) > 60 else "list", charset=charset, title=headline.title, base=url)
        page.text = body.text
        page.zones = {"title": page.title or "", "text": page.text}
        page.links = list({a[0]["href"]: Link(a[0]["href"] or "", squeeze(a[1])) for a in layout.anchors}.values())
        return page


def extract(content: bytes | str, url: str = "") -> Page:
    """Read a page or a document with the shipped templates."""
    return _shipped_reader().read(content, url)


@cache
def _shipped_reader() -> Reader:
    return Reader.load()
