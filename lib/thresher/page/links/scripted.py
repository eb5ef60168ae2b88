"""All that a page keeps from a reader that runs no scripts: links, its list's data, its pager, an embedded document."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from selectolax.lexbor import LexborNode

from thresher.page.html.head import Head
from thresher.page.html.layout import Layout
from thresher.page.links.clicks import anchor_handlers, clicked_link, handlers, words_of
from thresher.page.links.data_lists import links_in_html, read_listing
from thresher.page.links.data_requests import (
    NAMES_A_LIST,
    calls_for_data,
    data_requests,
    may_be_a_list,
    unit_request,
    with_page_marked,
)
from thresher.page.links.embedded import embedded_document
from thresher.page.links.javascript import PAGE_MARK, Script, split
from thresher.page.links.outlinks import HOME, MAX_ANCHOR, is_followable, resolve
from thresher.page.links.pager_forms import pager_form
from thresher.page.model import SHORT_NOTICE, Attachment, DataRequest, Link, Page

_HEADLINE = 8
_FEW_HEADLINES = 5
_LONGEST_SCRIPT = 100_000  # a longer one is a library
_MOST_HANDLERS, _MOST_REQUESTS, _MOST_SCRIPT_FILES = 3000, 6, 3
_FEWEST_ITEMS = 2
_REMEMBERED_SCRIPTS = 1000  # a site repeats its scripts on every page
_PLACEHOLDER = 30  # characters, as in 正在加载
_TITLE_KEY = re.compile(r"""(?:title|Title|TITLE)\\?["']?\s*:""")
_WRITES = re.compile(r"document\.write(?:ln)?\(")
_EMPTY_LIST = re.compile(r"list|news|item|result|data|app|root", re.I)
_OWN_SCRIPT = re.compile(
    r"list|news|data|article|index|main|app|page|column|channel|latest|common|load|\.(?:php|aspx?|jsp)", re.I
)
_LIBRARY = re.compile(
    r"jquery|bootstrap|swiper|slide|layui|vue|react|vendor|chunk|polyfill|[.-]min\.|[.-][\da-f]{8}", re.I
)
_calls_for_data = lru_cache(maxsize=_REMEMBERED_SCRIPTS)(calls_for_data)


def scripted_links(page: Page, layout: Layout, head: Head, url: str, text_lines: list[int]) -> list[Link]:
    """Also notes on the page what is still to be requested."""
    is_short = len(page.text) < SHORT_NOTICE
    may_be_list = page.kind != "article" or (is_short and not page.date)
    is_table = len(page.records) > _FEW_HEADLINES and not page.template

    @cache
    def script() -> Script:
        return Script(_code_of(head), url, lambda id_: _field(layout, id_))

    is_prose = not may_be_list and not is_table and _is_prose(page.text, layout, text_lines)
    # Beside an article's text, only a headline or a download is worth the look.
    telling = (it for it in layout.anchors if len(it[1]) >= _HEADLINE or "下载" in it[1] or "附件" in it[1])
    clickable = list(anchor_handlers(telling) if is_prose else handlers(layout))[:_MOST_HANDLERS]
    if page.kind != "list" and not (is_prose or page.template) and _is_made_of(page.text, clickable):
        page.kind, may_be_list = "list", True
    links = [link for node, code in clickable if (link := clicked_link(node, code, script, page.base, may_be_list))]
    if not (is_short or may_be_list or is_table):
        return links
    headlines = sum(len(text) >= _HEADLINE for _, text, _, _ in layout.anchors) + len(links)
    if is_short and (document := embedded_document(layout, page.base)):
        is_its_text = page.kind == "article" or headlines < _FEW_HEADLINES or (page.date and not HOME.fullmatch(url))
        links.append(Link(document, page.title or "", role="embedded" if is_its_text else "link"))
        if is_its_text:
            page.attachments.append(Attachment(resolve(page.base, document), page.title or ""))
            page.kind = "article" if page.date and page.title else page.kind
            return links
    if is_table or (may_be_list and len(layout.anchors) + len(links) > 1):
        page.pager_form = pager_form(layout, clickable, script)
    if may_be_list and "script" in layout.noted:
        links += _scripted_list(page, layout, head, script, headlines)
    return links


def _scripted_list(page: Page, layout: Layout, head: Head, script: Callable[[], Script], headlines: int) -> list[Link]:
    """A page that shows headlines and has no room for more is asked for nothing but further pages."""
    asks_for_data = any(_calls_for_data(code) for code in head.scripts if len(code) < _LONGEST_SCRIPT)
    requests = [*_named_requests(layout), *(data_requests(script(), _templates(layout)) if asks_for_data else ())]
    written, is_bare = _written_links(layout, head.scripts), headlines < _FEW_HEADLINES
    if not (requests or written or is_bare):
        return []
    has_room = _has_empty_list(layout)
    wanted = (it for it in requests if is_bare or has_room or it.later_href or PAGE_MARK in f"{it.href}{it.body}")
    page.data_requests = list({it[:2]: it for it in wanted}.values())[:_MOST_REQUESTS]
    if has_room and not (requests or written):
        page.list_scripts = _script_files(layout)[:_MOST_SCRIPT_FILES]
    return written if is_bare or has_room else []


def read_list_script(code: str, url: str) -> tuple[list[Link], list[DataRequest]]:
    """What one of the `list_scripts` of the page at `url` holds."""
    requests = list(data_requests(Script(code, url))) if len(code) < _LONGEST_SCRIPT else []
    return list(_links_in_code(code)), requests[:_MOST_REQUESTS]


def _is_prose(text: str, layout: Layout, lines: list[int]) -> bool:
    """Sentences that cannot be clicked, as those of most articles are."""
    nodes = (layout.lines[at].box.node for at in lines[:_FEW_HEADLINES])
    is_clickable = any("onclick" in it.attributes for node in nodes for it in (node, node.parent) if it)
    return text.count("。") + text.count(". ") >= _FEW_HEADLINES and not is_clickable


def _is_made_of(text: str, clickable: list[tuple[LexborNode, str]]) -> bool:
    """Whether what passed for a text is headlines, which are links by script alone."""
    if not _FEWEST_ITEMS <= len(clickable) >= len(text) / (2 * MAX_ANCHOR):
        return False
    headlines = {
        words for node, _ in clickable if len(words := words_of(node)) >= _HEADLINE and words[:_HEADLINE] in text
    }
    return len(headlines) >= _FEWEST_ITEMS and 2 * sum(map(len, headlines)) >= len(text)


def _code_of(head: Head) -> str:
    return ";\n".join(code for code in head.scripts if len(code) < _LONGEST_SCRIPT)[: 3 * _LONGEST_SCRIPT]


def _field(layout: Layout, id_: str) -> str:
    fields = (node.attributes for node in layout.nodes("input"))
    return next((given.get("value") or "" for given in fields if given.get("id") == id_), "")


def _written_links(layout: Layout, scripts: list[str]) -> list[Link]:
    """A list that is in the page already, as data or as HTML for `document.write`."""
    stores = (node.text() for node in layout.nodes("script") if node.attributes.get("type") == "application/json")
    return [link for text in (*scripts, *stores) if len(text) < _LONGEST_SCRIPT for link in _links_in_code(text)]


@lru_cache(maxsize=_REMEMBERED_SCRIPTS)
def _links_in_code(code: str) -> list[Link]:
    links = read_listing(f";{code}").links if _TITLE_KEY.search(code) else []
    pieces = (Script("").value(split(code, call.end())[0]) or "" for call in _WRITES.finditer(code))
    links += links_in_html("".join(pieces))
    headlines = [link for link in links if len(link.anchor) >= _HEADLINE and re.search(r"^/|[.?]", link.href)]
    return headlines if len(headlines) >= _FEWEST_ITEMS else []


def _named_requests(layout: Layout) -> Iterator[DataRequest]:
    for given in (node.attributes for node in layout.nodes("script")):
        href, source = given.get("url") or "", given.get("src") or ""
        if is_followable(href) and (request := unit_request(href, given.get("querydata") or "")):
            yield request
        elif re.search(r"[?&](?:json)?callback=", source) and NAMES_A_LIST.search(source) and may_be_a_list(source):
            yield DataRequest(with_page_marked(source))


def _templates(layout: Layout) -> str:
    """Where the page may say how an item's address is made, other than in its code."""
    scripts = (
        it.text() for it in layout.nodes("script") if re.search("html|template", it.attributes.get("type") or "")
    )
    anchors = (node.attributes for node in layout.root.node.css("a:not([href])"))
    bound = (given.get(":href") or given.get("v-bind:href") for given in anchors)
    return "\n".join([*scripts, *(f'href="{it}"' for it in bound if it)])


def _has_empty_list(layout: Layout) -> bool:
    for node in layout.root.node.css("ul,ol,tbody,div[id],div[class]"):
        is_list = node.tag != "div" or _EMPTY_LIST.search(f"{node.id} {node.attributes.get('class')}")
        is_unfilled = is_list and not node.css_first("a[href],img,input")
        if is_unfilled and (node.css_first("script") or len(node.text(strip=True)) < _PLACEHOLDER):
            return True
    return False


def _script_files(layout: Layout) -> list[str]:
    sources = ((node.attributes.get("src") or "").strip() for node in layout.nodes("script"))
    own = [it for it in sources if is_followable(it) and not _LIBRARY.search(it) and may_be_a_list(it)]
    return [source for source in own if _OWN_SCRIPT.search(source.rpartition("/")[2])]
