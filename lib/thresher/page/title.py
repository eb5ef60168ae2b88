"""A page's title without the site's name, and the line on which the page shows it."""

import re
from typing import NamedTuple

from thresher.page.head import Head
from thresher.page.layout import HEADINGS, Layout, Line, squeeze

MAX_TITLE = 300
# A hyphen between Latin letters or digits joins a word; elsewhere it parts the title from the site's name.
_SEPARATOR = re.compile(r"\s*(?:[_|｜丨»]+|::|\s[-–—·•/>]+\s|--+|(?<=[^\x00-\x7f])-(?!\d)|-(?=[^\x00-\x7f]))\s*")
_NOT_WORD = re.compile(r"[\W_]+")


class Headline(NamedTuple):
    title: str | None
    line: int | None


def find_headline(layout: Layout, head: Head) -> Headline:
    """The line that the declared titles bear out; else the only `h1`; else the declared title less the site's name."""
    named = [head.first("articletitle"), head.first("og:title", "twitter:title"), *head.article("headline")[:1]]
    declared = [squeeze(title[:MAX_TITLE]) for title in (*named, head.title) if title]
    site = head.first("og:site_name", "sitename", "application-name")
    own = _without_site(declared[0], site) if declared else ""
    everything = "\n".join(declared)
    lines = layout.lines
    first_level = [box.start for box in layout.boxes if box.end - box.start < 3 and box.node.tag == "h1"]
    shown = [at for at, line in enumerate(lines) if line.text in everything and line.size > 3]
    bare, bare_own = _bare(everything), _bare(own)
    best, best_score = None, 0.0
    for at in dict.fromkeys(shown[:50] + first_level[:20]):
        line = lines[at]
        text = _bare(line.text[:MAX_TITLE])
        if not text or line.text == site:
            continue
        agreement = min(len(text), len(bare_own)) / max(len(text), len(bare_own))
        if text in bare_own or (bare_own and bare_own in text):
            score = agreement if agreement > 0.5 or (at in first_level and agreement > 0.25) else 0
        elif text in bare:
            score = 0.7 * agreement * any(_bare(title).startswith(text) for title in declared)
        else:
            score = 0
        score *= _prominence(line, at in first_level)
        if score > best_score:
            best, best_score = at, score
    if best is not None and best_score > 0.45:
        return Headline(lines[best].text, best)
    unlinked = [
        at for at in first_level if not lines[at].linked and 8 < lines[at].size < MAX_TITLE and lines[at].text != site
    ]
    if unlinked:
        at = max(unlinked, key=lambda at: lines[at].size)
        return Headline(lines[at].text, at)
    return Headline(own or None, None)


def _prominence(line: Line, is_first_level: bool) -> float:
    if is_first_level:
        return 2.0
    if line.box.node.tag in HEADINGS:
        return 1.2 if line.linked else 1.6
    return 0.6 if line.linked else 1.0


def _without_site(title: str, site: str) -> str:
    parts = [part for part in _SEPARATOR.split(title) if part and part != site]
    if not parts:
        return title
    longest = max(parts, key=lambda part: len(part.encode()))
    return parts[0] if len(parts[0].encode()) * 2.5 >= len(longest.encode()) or _is_site(longest) else longest


def _is_site(name: str) -> bool:
    return name.endswith(("网", "網", "网站", "公司", "政府", "局", "协会", "平台", "门户", "论坛", "委员会"))


def _bare(text: str) -> str:
    return _NOT_WORD.sub("", text).casefold()
