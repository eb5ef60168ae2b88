"""Lists that a browser would fill or turn by script.

A list's data, and each page behind its pager's form, is a URL of its own in `crawldb`. So it is scored, bounded by the
trap budgets and revisited like any list, whatever the page that names it answers.
"""

from dataclasses import replace
from urllib.parse import urlencode

from thresher.crawler.fetch.downloader import Request
from thresher.crawler.fetch.list_pages import FORM, ListPage
from thresher.crawler.fetch.parser import Reading
from thresher.crawler.fetch.requester import Requester, Steps, keep_latest
from thresher.crawler.frontier.site import Site
from thresher.messages import N_
from thresher.page.html.charset import decode
from thresher.page.links.data_lists import is_json, read_listing
from thresher.page.links.data_requests import with_page_marked
from thresher.page.links.scripted import read_list_script
from thresher.page.maintext.repeated import RepeatedText
from thresher.page.model import DataRequest, Link, Page
from thresher.tables.schemas import Entry, Outcome, Reason, Segment
from thresher.web.client import Post, Response
from thresher.web.domains import same_domain
from thresher.web.urls import resolve, url_id

_MOST_TURNS = 50  # from a list's first page to the one that is wanted
_NOT_OFFERED = Response(status=404, detail=N_("the list's pager does not lead to it"))


class ScriptedLists:
    """A form's hidden fields go stale and may need the round's cookies, so they are kept for one round only."""

    def __init__(self, requester: Requester) -> None:
        self._requester = requester
        self._forms: dict[tuple[str, int], Page] = {}  # by the list and the page's number
        self._scripts: dict[str, str] = {}

    def request(self, site: Site, entry: Entry) -> Steps[Response]:
        """The answer for any entry."""
        request = Request(entry.url, entry.parent)
        if entry.request:
            if not (wanted := ListPage.from_json(entry.request)).data:
                return (yield from self._turn_to(site, wanted))
            request = (wanted.request() or request)._replace(url=entry.url)
        if not request.post:
            request = request._replace(etag=entry.etag, last_modified=entry.last_modified)
        return (yield from self._requester.first(site, request))

    def complete(self, site: Site, entry: Entry, page: Page) -> Steps[bool]:
        """Add the links to a page's data and to its next page. Says whether a script file gave it any."""
        if page.pager_form and not page.is_challenge:
            self._add_next_page(entry, page)
        links, requests = yield from self._from_script_files(site, entry, page)
        wanted = [ListPage(resolve(page.base, entry.url) or entry.url, it) for it in (*page.data_requests, *requests)]
        for data in wanted:
            if (link := data.link(page.title or "", "data")) and same_domain(link.href, entry.url):
                page.links.append(link)
                if page.is_shell:  # the browser is needed only if the data holds no list
                    page.is_shell = not (yield from self._holds_list(site, data))
        if links or wanted:
            page.links += links
            page.is_shell &= not links
        if page.kind != "article" and (links or wanted):
            entry.signature = url_id(f"{entry.signature}{[link.href for link in page.links]}")
        return bool(links)

    def _from_script_files(self, site: Site, entry: Entry, page: Page) -> Steps[tuple[list[Link], list[DataRequest]]]:
        for url in filter(None, (resolve(href, page.base or entry.url) for href in page.list_scripts)):
            if url not in self._scripts and self._requester.may_ask(site, url):
                response = yield from self._requester.further(site, Request(url, entry.url))
                code = decode(response.body, response.content_type)[0] if response.status == 200 else ""
                keep_latest(self._scripts, url, code[:1_000_000])
            if any(found := read_list_script(self._scripts.get(url, ""), entry.url)):
                return found
        return [], []

    def _holds_list(self, site: Site, data: ListPage) -> Steps[bool]:
        if not (request := data.request()) or not self._requester.may_ask(site, request.url):
            return False
        response = yield from self._requester.further(site, request)
        self._requester.keep(request.url, response)
        return response.status == 200 and not _data_page(data, response).problem

    def _add_next_page(self, entry: Entry, page: Page) -> None:
        this = ListPage.from_json(entry.request) if entry.request else ListPage(entry.url)
        keep_latest(self._forms, (this.page, this.number), page)
        steps, shown = page.pager_form.steps if page.pager_form else {}, _hash_of(page.links, page.text)
        if (None in steps or this.number + 1 in steps) and shown != this.previous:
            page.links += filter(None, [this.following(shown).link(str(this.number + 1), "pager")])

    def _turn_to(self, site: Site, wanted: ListPage) -> Steps[Response]:
        """From the nearest page before it whose form is at hand, or else from the first."""
        at = max((n for url, n in self._forms if url == wanted.page and n < wanted.number), default=0)
        page = self._forms.get((wanted.page, at))
        for _ in range(_MOST_TURNS):
            at, request = _step(wanted, page, at) if page else (1, Request(wanted.page))
            if not request or not self._requester.may_ask(site, request.url):
                break
            response = yield from self._requester.further(site, request)
            if at == wanted.number or response.status != 200:
                return response
            row = Segment(
                0, Outcome.FETCHED, 0, wanted.page, 0.0, raw=response.body, content_type=response.content_type
            )
            _, page = yield Reading(Entry(0, wanted.page, site.name), row, RepeatedText())
            keep_latest(self._forms, (wanted.page, at), page)
        return _NOT_OFFERED


def read_data(entry: Entry, response: Response) -> Page | None:
    """The links in an answer that is a list's data, which a seed or a plain link may also lead to."""
    if entry.request:
        this = ListPage.from_json(entry.request)
        return _data_page(this, response) if this.data else None
    if not is_json(response.body[:100].decode("utf-8-sig", "replace")):
        return None
    return _data_page(ListPage(entry.url, DataRequest(with_page_marked(entry.url))), response)


def _data_page(this: ListPage, response: Response) -> Page:
    assert this.data
    listing = read_listing(decode(response.body, response.content_type)[0], this.data.link_template)
    links, shown = listing.links, _hash_of(listing.links)
    if links and shown != this.previous and (listing.pages is None or this.number < listing.pages):
        following, request = this.following(shown, len(links)), this.request()
        if request and listing.next_href and (url := resolve(listing.next_href, request.url)):
            following = replace(following, data=DataRequest(url, None, this.data.link_template))
        if following.request() != request and (link := following.link(str(following.number), "pager")):
            links = [*links, link] if same_domain(link.href, this.page) else links
    return Page(file_type="feed", base=this.page, links=links, problem=None if links else Reason.NO_LIST)


def _step(wanted: ListPage, page: Page, at: int) -> tuple[int, Request | None]:
    """The furthest page towards the wanted one that this page's form offers, and the request for it."""
    if not (form := page.pager_form):
        return at, None
    number = max((n for n in form.steps if n and at < n <= wanted.number), default=None)
    url = resolve(form.action, page.base) if form.action else wanted.page
    if number not in form.steps or not url:
        return at, None
    fields = urlencode(form.fields | form.steps[number], encoding=page.charset or "utf-8", errors="xmlcharrefreplace")
    if form.is_posted:
        return number or at + 1, Request(url, wanted.page, Post(fields.encode(), FORM))
    return number or at + 1, Request(f"{url.partition('?')[0]}?{fields}", wanted.page)


def _hash_of(links: list[Link], text: str = "") -> int:
    return url_id("".join([text, *(link.href for link in links)]))
