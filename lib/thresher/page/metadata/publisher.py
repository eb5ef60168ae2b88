"""Whether the source that an article credits is the site that shows it."""

import re

from thresher.page.html.head import Head
from thresher.page.html.layout import Layout
from thresher.page.model import Page

_FOOTER_LINES = 8
# A search skips quickly over other text only if the first character is a set, or plain in every alternative.
_OWNER = re.compile(r"主办|承办|版权所有|©|C(?i:opyright)|c(?i:opyright)")
_ITSELF = re.compile(r"本[站网报刊局]|原创|^\w{1,6}[处科室]$")  # a department, with no body named before it
_REPRINTED = re.compile(r"[转RrOo](?:(?<=转)载?自|(?<=[Rr])eprinted|(?<=[Oo])riginally (?:published|appeared))")
_NAME = re.compile(r"[^\W_]{3,}")


def site_names(layout: Layout, head: Head, title: str | None) -> list[str]:
    """Where the site says who it is: beside the headline in the title, in its meta tags and in its footer."""
    owners = (line.text for line in layout.lines[-_FOOTER_LINES:] if _OWNER.search(line.text))
    return [head.title.replace(title or "", ""), head.first("og:site_name", "sitename"), *owners]


def is_own_work(page: Page) -> bool | None:
    """None where the page credits nobody, or the site does not say who it is."""
    if _REPRINTED.search(page.text[:100] + page.text[-200:]):
        return False
    if not page.source:
        return None
    names = _NAME.findall(said := " ".join(page.site_names))
    if _ITSELF.search(page.source) or page.source in said or any(map(page.source.startswith, names)):
        return True
    return False if names else None
