"""A page's links: those it shows, and those it keeps in refreshes, frames, scripts and its head."""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote, urljoin

from thresher.page.html.head import Head
from thresher.page.html.layout import Layout, squeeze
from thresher.page.model import Link

HOME = re.compile(r"https?://[^/?#]+/?(?:(?:index|default|home|main)\.\w+)?(?:#.*)?", re.I)
MAX_ANCHOR = 200
DOCUMENT = re.compile(r"\.(?:pdf|ofd|docx?|wps)(?:$|[?#&])", re.I)
_VIEWER = re.compile(r"[^?#]*(?:view|pdf)[^?#]*\?(?:[^#]*&)?(?:file|src)=([^&#]+)", re.I)
_RUNNING_TEXT = 60  # bytes of a line beside its links, which is more than a date and a source take
_REACH, _CHINESE_REACH = 150, 45  # characters on either side of a link: about 25 words
_LONGEST_LINE = 10_000  # characters, which bounds the search for each link
_VAGUE_ANCHOR = 4  # characters, as in 更多 or 查看详情
_MAX_CONTEXT = 80
_SCHEME = re.compile(r"(?!https?:)[a-z][a-z\d+.-]*:", re.I)
_REFRESH = re.compile(r"""\s*([\d.]*)[\s;,；]*(?:url\s*[=:]?)?[\s'"]*([^'"]*)""", re.I)
_SCRIPT_REDIRECT = re.compile(
    r"""\b(?:location(?:\.href)?\s*=|location\.(?:replace|assign)\s*\(|navigate\s*\()\s*(["'])([^"'\s]+)\1(?!\s*\+)"""
)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_FEED_FILE = re.compile(r"(?:rss|atom|feed|sitemap)[^?#]*\.xml(?:\.gz)?$|\.(?:rss|atom)$", re.I)
_new_link = partial(tuple.__new__, Link)  # half the cost of `Link(...)`, and a page has hundreds


def resolve(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip())
    except ValueError:
        return href


def is_followable(href: str) -> bool:
    return bool(href) and href[0] != "#" and (":" not in href or _SCHEME.match(href) is None)


def without_viewer(href: str, base: str) -> str:
    """The document itself, where the address is that of a viewer for it, such as pdf.js."""
    if not (viewer := _VIEWER.match(href[:2000])):
        return href
    file = viewer[1] if "/" in viewer[1] else unquote(viewer[1])
    is_document = "viewer.html?" in href or (DOCUMENT.search(file) and re.match(r"/|https?:", file))
    return resolve(resolve(base, href), file) if is_document else href


def is_nofollow(attributes: dict[str, str | None]) -> bool:
    return "nofollow" in (attributes.get("rel") or "").lower()


def base_of(layout: Layout, url: str) -> str:
    href = next(filter(None, (node.attributes.get("href") for node in layout.nodes("base"))), "").strip()
    return resolve(url, href) if is_followable(href) else url


def canonical_of(layout: Layout, base: str) -> str | None:
    links = (node.attributes for node in layout.nodes("link"))
    hrefs = ((link.get("href") or "").strip() for link in links if (link.get("rel") or "").lower() == "canonical")
    return next((resolve(base, href) for href in hrefs if is_followable(href)), None)


def shown_links(layout: Layout, base: str) -> dict[str, Link]:
    """By href; of several links to one address, the one with the most words."""
    links: dict[str, Link] = {}
    lines = layout.lines
    for given, anchor, node, at in layout.anchors:
        href = (given["href"] or "").strip()
        if not (href[:1] == "/" or is_followable(href)) or ("rel" in given and is_nofollow(given)):
            continue
        if "file=" in href:
            href = without_viewer(href, base)
        if "title" in given and (title := squeeze(given["title"] or "")):
            anchor = title if anchor.endswith(("..", "…")) or title.startswith(anchor) else anchor
        context, unlinked = "", lines[at].size - lines[at].linked if at < len(lines) else 0
        passage = _passage(lines[at].text, anchor) if unlinked > _RUNNING_TEXT else ""
        if len(anchor) <= _VAGUE_ANCHOR:
            if not anchor and (image := node.first_child) is not None:
                image = image.next if image.is_text_node else image
                anchor = squeeze(image.attributes.get("alt") or "") if image and image.tag == "img" else ""
            elif unlinked > 9:
                context = lines[at].text[:_MAX_CONTEXT]
        if href not in links or len(anchor) > len(links[href].anchor):
            is_feed = href.endswith((".xml", ".gz", ".rss", ".atom")) and _FEED_FILE.search(href)
            role = "feed" if is_feed else "link"
            links[href] = _new_link((href, anchor[:MAX_ANCHOR], context, role, None, "", passage))
    return links


def _passage(line: str, anchor: str) -> str:
    if not anchor or (start := line.find(anchor, 0, _LONGEST_LINE)) < 0:
        return ""
    reach = _CHINESE_REACH if max(anchor) >= "\u3400" else _REACH
    return line[max(start - reach, 0) : start + len(anchor) + reach]


def unshown_links(layout: Layout, head: Head, base: str, is_bare: bool) -> list[Link]:
    """`is_bare` says that the page has next to no content of its own, so that it exists to send its reader on."""
    found = [*_embedded(layout, base, is_bare), *_feeds(layout), *_redirects(layout, head, is_bare)]
    return [link._replace(href=link.href.strip()) for link in found if is_followable(link.href.strip())]


def _embedded(layout: Layout, base: str, is_bare: bool) -> Iterator[Link]:
    for node in layout.nodes("area"):
        given = node.attributes
        if not is_nofollow(given):
            yield Link(given.get("href") or "", squeeze(given.get("alt") or given.get("title") or ""))
    for node in layout.nodes("frame") + layout.nodes("iframe"):
        source = node.attributes.get("src") or ""
        if DOCUMENT.search(document := without_viewer(source, base)) or document != source:
            yield Link(document, "")
        # Beside real content, a frame from elsewhere is an advertisement or a player.
        elif is_bare or node.tag == "frame" or "//" not in source:
            yield Link(source, "", role="frame")


def _feeds(layout: Layout) -> Iterator[Link]:
    for link in (node.attributes for node in layout.nodes("link")):
        if (link.get("type") or "").lower() in _FEED_TYPES or (link.get("rel") or "").lower() == "sitemap":
            yield Link(link.get("href") or "", squeeze(link.get("title") or ""), role="feed")


def _redirects(layout: Layout, head: Head, is_bare: bool) -> Iterator[Link]:
    refreshes = [head.first("refresh")]
    if is_bare:
        for noscript in layout.nodes("noscript"):
            refreshes += [meta.attributes.get("content") or "" for meta in noscript.css("meta[http-equiv=refresh i]")]
        for code in (*head.scripts, *(node.attributes.get("onload") or "" for node in layout.root.node.css("body"))):
            yield from (Link(m[2].replace("\\/", "/"), "", role="redirect") for m in _SCRIPT_REDIRECT.finditer(code))
    for refresh in filter(None, map(_REFRESH.match, filter(None, refreshes))):
        at_once = refresh[1] in ("", "0", "1")
        yield Link(refresh[2].rstrip("; "), "", role="redirect" if is_bare or at_once else "link")
