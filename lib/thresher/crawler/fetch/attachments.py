"""The files that belong to a notice: its attachments, and those that it embeds in place of a text."""

import re

from thresher.page.documents.model import has_ocr
from thresher.page.model import SHORT_NOTICE, Link, Page
from thresher.tables.schemas import Entry
from thresher.web.rules import UrlRules
from thresher.web.urls import resolve, url_id

FILE_ROLES = ("attachment", "embedded")
FIRST_EMBEDDED_PART = 1000  # after any later pages
_NO_TEXT, _MOST_PICTURES = 60, 10
_PICTURE_SUFFIX = re.compile(r"\.(?:jpe?g|png|gif|webp|bmp|tiff?)(?=\?|$)", re.IGNORECASE)


def tie_files(entry: Entry, page: Page, rules: UrlRules) -> None:
    """Note an article's files in its entry, and mark the links to those that are worth fetching with it."""

    def url_of(href: str) -> str | None:
        return (url := resolve(href, page.base or entry.url, page.charset or "utf-8")) and rules.rewrite(url)

    entry.attachments = None
    if page.kind != "article":
        return
    is_short = len(page.text) < SHORT_NOTICE
    files = {url_of(file.url) for file in page.attachments}
    if files and (entry.relevant or is_short):
        page.links = [
            link._replace(role="attachment") if link.role == "link" and url_of(link.href) in files else link
            for link in page.links
        ]
    if is_short:
        if page.images and _is_pictures(page):
            page.links += [Link(picture.url, "", role="embedded") for picture in page.images[:_MOST_PICTURES]]
        files |= {url_of(link.href) for link in page.links if link.role == "embedded"}
    entry.attachments = sorted(url_id(url) for url in files if url) or None


def url_to_filter(entry: Entry) -> str:
    """The URL rules refuse pictures by their suffix, which must not stop one that is a notice's text."""
    return _PICTURE_SUFFIX.sub("", entry.url) if entry.role == "embedded" else entry.url


def _is_pictures(page: Page) -> bool:
    """Whether it was posted as pictures, and they can be read."""
    return len(page.text) - sum(len(image.caption) for image in page.images) < _NO_TEXT and has_ocr()
