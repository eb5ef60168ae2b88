"""The links in a list's data: JSON, JSONP, a script's variable, XML, or a piece of HTML within any of them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from html import unescape
from typing import NamedTuple

from thresher.page.html.layout import lay_out, squeeze
from thresher.page.html.parser import parse
from thresher.page.links.clicks import clicked_link, handlers
from thresher.page.links.javascript import STRING, Script, unquoted
from thresher.page.links.outlinks import MAX_ANCHOR, is_followable, shown_links
from thresher.page.model import Link

_LONGEST = 4_000_000  # characters
_DEEPEST = 50
_TOKEN = re.compile(
    rf"""(?:(?P<key>"[\w$-]++"|'[\w$-]++'|(?<![\w$])[\w$]++)\s*+:\s*+)?(?P<value>[{{}}]|{STRING}|(?<![\w.])\d++)"""
)
_XML_FIELD = re.compile(r"<(\w+)>(?:\s*<!\[CDATA\[([^<]{0,2000}?)\]\]>\s*|([^<]*+))</\1>")
_OPENS_AS_JSON = re.compile(r"""\s*(?:[\w$.]+\s*\(\s*)?(?:\[\s*[{\]]|\{\s*["'}])""")
_HOLDS_LINKS = re.compile(r"<a\s|onclick=", re.I)
_FIELD = re.compile(r"\{(\w+)\}")
# The likelier names first.
_TITLE_KEYS = (
    r"(?:doc|news|article|info)?_?title",
    r"\w*(?:title|headline|subject)\w*|bt|biaoti",
    r"\w*name|text|topic",
)
_LINK_KEYS = (
    r"(?:doc(?:pub|rel)?|pub(?:lish)?|article|info|news)?_?(?:url|link|href)",
    r"\w*(?:url|link|href|path|uri)",
)
_DATE_KEYS = (r"\w*(?:pub|rel)\w*", r"\w*(?:date|time)\w*|rq|sj")
_DATE = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)")
_NO_PAGE = re.compile(r"im(?:g|age)|pic|photo|thumb|icon|logo|cover|avatar|video|audio|media|channel|chnl|column|site")
_ADDRESS = re.compile(r"(?!.*\.(?:jpe?g|png|gif|webp|mp[34])\b)[^\s<>]*[/.?][^\s<>]*", re.I)
_PAGE_COUNT = re.compile(r"total_?pages?|page_?(?:count|total)|pages|last_?page")
_NEXT = re.compile(r"next(?:_?page)?(?:_?(?:url|link))?")
Item = dict[str, str]


class Listing(NamedTuple):
    links: list[Link]
    pages: int | None = None  # how many there are, if it says
    next_href: str | None = None


def is_json(start: str) -> bool:
    return _OPENS_AS_JSON.match(start) is not None


def read_listing(data: str, link_template: str | None = None) -> Listing:
    """`link_template` is how the page makes an address of an item, as in `/show?id={id}`."""
    is_markup = data.lstrip().startswith("<")
    items = list(_xml_items(data[:_LONGEST]) if is_markup else _items(data[:_LONGEST]))
    found = [_link_of(item, link_template) for item in items]
    links, others = list(filter(None, found)), [item for item, link in zip(items, found, strict=True) if not link]
    if not links:
        pieces = [data] if is_markup else [text for item in items for text in item.values()]
        links = links_in_html("".join(filter(_HOLDS_LINKS.search, pieces)))
    facts = [fact for item in reversed(others) for fact in item.items()]  # the outermost close last
    counts = [int(it) for key, it in facts if _PAGE_COUNT.fullmatch(key) and re.fullmatch(r"\d{1,9}", it)]
    pages = counts[0] if len(counts) == 1 else None  # several are those of the items' files
    onward = next((it for key, it in facts if _NEXT.fullmatch(key) and _ADDRESS.fullmatch(it[:2000])), None)
    return Listing(list({link.href: link for link in links}.values()), pages, onward)


def links_in_html(html: str) -> list[Link]:
    if not html or not (root := parse(f"<table>{html}" if html.lstrip().startswith("<tr") else html).root):
        return []
    layout = lay_out(root)
    clicked = (clicked_link(node, code, lambda: Script(""), "", True) for node, code in handlers(layout))
    return [*shown_links(layout, "").values(), *filter(None, clicked)]


def _items(data: str, is_inner: bool = False) -> Iterator[Item]:
    """Every object, with its keys in lower case. A scan reads JSONP and JavaScript too, which a JSON parser refuses."""
    stack: list[tuple[str, Item]] = [("", {})]
    for token in _TOKEN.finditer(data):
        key, value = (token["key"] or "").strip("\"'").lower(), token["value"]
        if value == "{":
            stack.append((key, {}))
            del stack[1:-_DEEPEST]
        elif value != "}":
            text = value if value[0].isdecimal() else unquoted(value)
            if not is_inner and text[:1] in ("[", "{") and is_json(text):  # ASP.NET wraps its JSON in a string
                yield from _items(text, is_inner=True)
            else:
                stack[-1][1][key or str(token.start())] = text
        elif len(stack) > 1:
            name, item = stack.pop()
            if "rendered" in item:  # WordPress: "title": {"rendered": "…"}
                stack[-1][1][name] = item["rendered"]
            elif "href" in item and _NEXT.fullmatch(name):  # HAL: "next": {"href": "…"}
                stack[-1][1][name] = item["href"]
            yield item
    yield stack[0][1]


def _xml_items(data: str) -> Iterator[Item]:
    item: Item = {}
    for name, cdata, text in _XML_FIELD.findall(data):
        if name.lower() in item:
            yield item
            item = {}
        item[name.lower()] = cdata or unescape(text)
    yield item


def _link_of(item: Item, template: str | None) -> Link | None:
    if not (title := next(_values(item, _TITLE_KEYS), None)):
        return None
    href = next((it for it in _values(item, _LINK_KEYS) if len(it) < 2000 and _ADDRESS.fullmatch(it)), "")
    if template and all(item.get(name.lower()) for name in _FIELD.findall(template)):
        href = _FIELD.sub(lambda field: item[field[1].lower()], template)
    words = squeeze(unescape(re.sub(r"<[^<>]*>", "", title[: 10 * MAX_ANCHOR])))
    return Link(href, words[:MAX_ANCHOR], date=_date_of(item)) if is_followable(href) else None


def _date_of(item: Item) -> str | None:
    for found in filter(None, map(_DATE.match, _values(item, _DATE_KEYS))):
        with suppress(ValueError):
            return date(*map(int, found.groups())).isoformat()
    return None


def _values(item: Item, patterns: tuple[str, ...]) -> Iterator[str]:
    keys = (key for pattern in patterns for key in item if len(key) < 40 and re.fullmatch(pattern, key))
    return (value for key in keys if not _NO_PAGE.search(key) and (value := item[key].strip()))
