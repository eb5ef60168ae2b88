"""What relates a page to others: its signature, its sketch, and its claim to be the original."""

import re

from thresher.page.fingerprint import Sketch, signature
from thresher.page.model import SHORT_NOTICE, Page
from thresher.tables.schemas import Entry
from thresher.web.urls import normalize, target_of

_PRINT_VERSION = re.compile(r"(?<![a-z])(?:print(?:able|er|page|view)?|dayin|amp|wap)(?![a-z])", re.IGNORECASE)
_OFFICIAL = re.compile(r"\bgov(?:\.[a-z]{2})?$")


def identify(entry: Entry, page: Page) -> None:
    is_article = page.kind == "article"
    pictures = page.images if len(page.text) < SHORT_NOTICE else []  # then they may be all that it says
    files = [file.url for file in page.attachments] + [picture.url for picture in pictures]
    beside = files if is_article else [link.anchor for link in page.links]
    # An error page may quote the address that was asked for.
    text = page.text.replace(target, "") if len(target := target_of(entry.url)) > 4 else page.text
    entry.kind, entry.signature = page.kind, signature("".join([page.title or "", text, *beside]))
    before, entry.sketch, entry.bands, entry.precedence = entry.sketch, None, None, None
    if entry.role == "embedded":  # its text is that of the page that shows it
        entry.part_of = entry.parent if is_article else None
        return
    if is_article:
        sketch = Sketch.of(page, entry.url)
        entry.sketch, entry.bands, entry.precedence = sketch.to_bytes(), sketch.bands, _precedence(entry, page)
    if entry.sketch != before or not is_article:  # it stands alone until updatedb has compared it again
        entry.copy_of, entry.part_of, entry.part = None, None, 1


def _precedence(entry: Entry, page: Page) -> str:
    """Sorts the likeliest original first among copies, whatever order they were fetched in."""
    points_elsewhere = bool(page.canonical) and normalize(page.canonical or "") != entry.url
    is_print_version = bool(_PRINT_VERSION.search(target_of(entry.url)))
    date = page.date or ("0000-00-00" if page.is_own_work else "9999-99-99")
    claim = f"{not page.is_own_work:d}{not _OFFICIAL.search(entry.site):d}{page.is_own_work is False:d}"
    return f"{points_elsewhere:d}{is_print_version:d}{date}{claim}{len(entry.url):04}"
