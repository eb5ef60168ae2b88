"""Reading an article without the menus, scripts and styles that its site repeats, which are most of its bytes.

The elements that two of a site's articles share are emptied in later ones, where each then costs a hash. Their links
and words are put back from memory. An abridgement is used only once it has given a page's results exactly, and only
until a check finds a page whose results it changes.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Generic, NamedTuple, Self, TypeVar

from thresher.page.html.elements import Element, elements_of, emptied, joined, outermost
from thresher.page.html.layout import lay_out
from thresher.page.html.parser import parse
from thresher.page.links.outlinks import shown_links
from thresher.page.maintext.repeated import NOTHING_LEFT_OUT, LeftOut
from thresher.page.metadata.publisher import is_own_work
from thresher.page.model import Link, Page, Record, Zone

Item = TypeVar("Item", bound=Hashable)
Read = Callable[[bytes, LeftOut], Page]

_SITE_ZONES: tuple[Zone, ...] = ("headline", "heading", "anchor", "rest")
_MOST_LEFT = 0.8  # of a page's bytes; an abridgement that leaves more is not worth its checks
_LARGEST_PAGE = 2_000_000
_FEWEST_CHARACTERS = 100  # of a text
_MOST_SITES = 1024  # about 40 KB each
_MOST_ABRIDGEMENTS = 3  # of a site, whose sections may differ
_CHECK_INTERVAL = 64  # pages
_SHORTER = 0.7  # than any text checked so far, from which a page is checked out of turn
_LINES_KEPT = 40  # of a zone, above and below the page's own; the terms are of a zone's start alone
_SCRIPT_CALLS = (b"lick=", b"javascript:")  # onclick, however it is written
_results_of = attrgetter(
    *(it.name for it in fields(Page) if it.compare and it.name not in ("zones", "links", "lines_above"))
)


class _Margins(NamedTuple, Generic[Item]):
    """What the emptied elements hold, above and below the page's own."""

    above: list[Item]
    below: list[Item]

    @classmethod
    def of(cls, whole: Sequence[Item], abridged: Sequence[Item]) -> "_Margins[Item]":
        runs = [(is_kept, list(run)) for is_kept, run in groupby(whole, set(abridged).__contains__)]
        own = max(range(len(runs)), key=lambda at: runs[at][0] * len(runs[at][1]), default=0)
        above, below = ([it for is_kept, run in part if not is_kept for it in run] for part in (runs[:own], runs[own:]))
        return cls(above, below)


@dataclass(slots=True, eq=False)
class _Abridgement:
    elements: list[Element]
    charset: str | None
    shortest: int  # the shortest text that is known to outweigh those in the elements
    script_calls: int  # that are left; any further one may be to a function that was taken out
    breadcrumb: list[str]  # if it stands in the elements
    site_names: list[str]
    records: list[Record]
    links: _Margins[Link]
    zones: dict[Zone, tuple[str, str]]
    left_out: LeftOut
    uses: int = 0

    @classmethod
    def of(cls, elements: dict[int, Element], content: bytes, rest: bytes, whole: Page, page: Page) -> Self:
        lines = {zone: _Margins.of(_lines(whole, zone), _lines(page, zone)) for zone in _SITE_ZONES}
        zones = {
            zone: (_joined(*it.above[:_LINES_KEPT]), _joined(*it.below[:_LINES_KEPT])) for zone, it in lines.items()
        }
        root = parse(joined(content, elements).decode(page.charset or "utf-8", "replace")).root
        assert root
        shown, own = shown_links(lay_out(root), page.base), {link.href for link in page.links}
        links = _Margins.of(
            [shown.get(link.href, link) for link in whole.links],
            [link for link in whole.links if link.href in own and link.href not in shown],
        )
        calls, left_out = _script_calls(rest), LeftOut.of(*lines["rest"])
        names = [name for name in whole.site_names if name not in page.site_names]
        trail = [] if page.breadcrumb else whole.breadcrumb
        records = [] if page.records else whole.records
        charset, length = page.charset, len(page.text)
        return cls([*elements.values()], charset, length, calls, trail, names, records, links, zones, left_out)

    def restore(self, page: Page) -> None:
        page.breadcrumb = page.breadcrumb or self.breadcrumb
        page.records = page.records or self.records
        page.site_names += self.site_names
        page.is_own_work = is_own_work(page)
        page.links = [*self.links.above, *page.links, *self.links.below]
        for zone, (above, below) in self.zones.items():
            if text := _joined(above, page.zones.get(zone, ""), below):
                page.zones[zone] = text


class RepeatedMarkup:
    """One site's abridgements."""

    def __init__(self) -> None:
        self._abridgements: list[_Abridgement] = []
        self._earlier: set[int] = set()  # the keys of the elements of the article that was last learned from
        self._misses = 0

    def read(self, content: bytes, read: Read) -> Page:
        """Abridged, if it is plainly an article and has all that an abridgement empties; or else whole."""
        if not (fitting := self._fitting(content)):
            self._learn(content, whole := read(content, NOTHING_LEFT_OUT), read)
            return whole
        abridgement, rest = fitting
        if _script_calls(rest) > abridgement.script_calls:
            return read(content, NOTHING_LEFT_OUT)
        page = read(rest, abridgement.left_out)
        if not _is_plain_article(page) or page.charset != abridgement.charset or (page.records and abridgement.records):
            return read(content, NOTHING_LEFT_OUT)
        abridgement.restore(page)
        abridgement.uses += 1
        if len(page.text) < _SHORTER * abridgement.shortest or _is_due(abridgement.uses, first=16):
            whole = read(content, NOTHING_LEFT_OUT)
            if _agree(whole, page):
                abridgement.shortest = min(abridgement.shortest, len(page.text))
            else:
                self._abridgements.remove(abridgement)
            return whole
        page.is_abridged = True
        return page

    def _learn(self, content: bytes, whole: Page, read: Read) -> None:
        """A site whose pages have little in common is tried ever more seldom."""
        if not _is_plain_article(whole) or len(content) > _LARGEST_PAGE:
            return
        self._misses += 1
        if not _is_due(self._misses, first=1):
            return
        elements = elements_of(content)
        shared, self._earlier = outermost(elements, self._earlier), {it.key for it in elements.values()}
        if (rest := emptied(content, shared.values())) is None or len(rest) > _MOST_LEFT * len(content):
            return
        page = read(rest, NOTHING_LEFT_OUT)
        abridgement = _Abridgement.of(shared, content, rest, whole, page)
        abridgement.restore(page)
        if _agree(whole, page):
            self._abridgements = [abridgement, *self._abridgements][:_MOST_ABRIDGEMENTS]

    def _fitting(self, content: bytes) -> tuple[_Abridgement, bytes] | None:
        for abridgement in self._abridgements:
            if rest := emptied(content, abridgement.elements):
                return abridgement, rest
        return None


@lru_cache(maxsize=_MOST_SITES)
def markup_of(site: str, reader_digest: str) -> RepeatedMarkup:
    """Kept by the process, so that a worker need not learn it again in each round."""
    return RepeatedMarkup()


def _is_plain_article(page: Page) -> bool:
    """What else a page is, and what a short one says, may hang on how much stands around it."""
    is_dated_text = page.kind == "article" and bool(page.date) and len(page.text) >= _FEWEST_CHARACTERS
    stands_alone = not page.attachments and "part" not in [link.role for link in page.links]  # the rest may be wanted
    return is_dated_text and stands_alone and page.file_type == "html" and bool(page.links) and not page.template


def _agree(whole: Page, abridged: Page) -> bool:
    hrefs, others = ({(link.href, link.role) for link in page.links} for page in (whole, abridged))
    return _results_of(whole) == _results_of(abridged) and hrefs == others


def _is_due(count: int, first: int) -> bool:
    """At each doubling of a count, and then at even steps."""
    return count >= first and (count.bit_count() == 1 or count % _CHECK_INTERVAL == 0)


def _script_calls(markup: bytes) -> int:
    return sum(map(markup.count, _SCRIPT_CALLS))


def _lines(page: Page, zone: Zone) -> list[str]:
    return page.zones.get(zone, "").splitlines()


def _joined(*lines: str) -> str:
    return "\n".join(filter(None, lines))
