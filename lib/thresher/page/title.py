"""A page's title without the site's name, and the line on which the page shows it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from thresher.page.byline import is_byline
from thresher.page.dates import find_date
from thresher.page.head import Head
from thresher.page.layout import HEADINGS, Layout, Line, squeeze

MAX_TITLE = 300
_MIN_SCORE = 0.5
_SECTION_NAME = 18  # bytes, as in 通知公告
_MAX_LINES = 600  # that are searched for a byline
_NEWS_BYLINE = re.compile("来源|发布时间|发布日期|浏览|点击|阅读")
# A hyphen between Latin letters or digits joins a word; elsewhere it parts the title from the site's name.
_SEPARATOR = re.compile(r"\s*(?:[_|｜丨»]+|::|\s[-–—·•/>]+\s|--+|(?<=[^\x00-\x7f])-(?!\d)|-(?=[^\x00-\x7f]))\s*")
_NOT_WORD = re.compile(r"[\W_]+")


class Headline(NamedTuple):
    title: str | None
    line: int | None


def find_headline(layout: Layout, head: Head) -> Headline:
    """The line that the declared titles bear out; else the one over the byline; else an `h1`; else as declared."""
    named = [head.first("articletitle"), head.first("og:title", "twitter:title"), *head.article("headline")[:1]]
    declared = [squeeze(title[:MAX_TITLE]) for title in (*named, head.title) if title]
    site = head.first("og:site_name", "sitename", "application-name")
    own = _without_site(declared[0], site) if declared else ""
    lines = layout.lines
    first_level = [box.start for box in layout.boxes if box.end - box.start < 3 and box.node.tag == "h1"]
    first_level = [at for at in first_level[:20] if lines[at].text != site]
    at = _borne_out(lines, first_level, declared, own)
    # Many small sites give every page the title of the site, or of its section.
    if at is None or lines[at].size <= _SECTION_NAME or _is_site(lines[at].text):
        at = next(_over_bylines(lines), at)
    if at is None:
        unlinked = [at for at in first_level if not lines[at].linked and 8 < lines[at].size < MAX_TITLE]
        at = max(unlinked, key=lambda at: lines[at].size, default=None)
    return Headline(own or None, None) if at is None else Headline(lines[at].text[:MAX_TITLE], at)


def _borne_out(lines: list[Line], first_level: list[int], declared: list[str], own: str) -> int | None:
    everything = "\n".join(declared)
    shown = [at for at, line in enumerate(lines) if line.text in everything and line.size > 3]
    bare_titles, bare_own = list(map(_bare, dict.fromkeys(declared))), _bare(own)
    best, best_score = None, _MIN_SCORE
    for at in dict.fromkeys(shown[:50] + first_level):
        if not (text := _bare(lines[at].text[:MAX_TITLE])) or not bare_own:
            continue
        agreement = min(len(text), len(bare_own)) / max(len(text), len(bare_own))
        if text not in bare_own and bare_own not in text:
            agreement *= 0.7 * any(title.startswith(text) for title in bare_titles)
        if (score := agreement * _prominence(lines[at], at in first_level)) > best_score:
            best, best_score = at, score
    return best


def _over_bylines(lines: list[Line]) -> Iterator[int]:
    for at, line in enumerate(lines[1:_MAX_LINES]):
        if 20 < line.size < 300 and "20" in line.text and _NEWS_BYLINE.search(line.text) and find_date(line.text):
            above = next((up for up in range(at, max(at - 3, -1), -1) if not is_byline(lines[up].text)), at)
            title = lines[above]
            if (
                not title.linked
                and 9 < title.size < MAX_TITLE
                and title.text[-1] not in "。：:"
                and ">" not in title.text
            ):
                yield above
            return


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
