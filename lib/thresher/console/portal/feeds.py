"""What programs read: the Atom feed, the sitemap and robots.txt."""

import re
from collections.abc import Iterable
from itertools import islice
from math import ceil
from urllib.parse import urlencode
from xml.sax.saxutils import escape

from fastapi import APIRouter, Request, Response
from starlette.responses import PlainTextResponse

from thresher.console.filters import Labels
from thresher.console.portal.site import COMPANIES, id_in, name_of, origin_of, route
from thresher.console.services import Console, Services
from thresher.console.views import TEMPLATES
from thresher.errors import NotFoundError
from thresher.library.schema import now

router = APIRouter()

SITEMAP_URLS = 50_000  # the protocol's limit for one file
_FEED_ENTRIES = 50
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Place = tuple[str, str]  # a path below /portal/, and a `lastmod` element or nothing


@route(router, "/portal/feed.xml")
def feed(request: Request, console: Console, labels: Labels) -> Response:
    teasers = console.published.latest(labels, limit=_FEED_ENTRIES, by="publication")
    text = TEMPLATES.get_template("portal/feed.xml").render(
        title=" · ".join([*(label.value for label in labels), name_of(console)]),
        name=name_of(console),
        description=console.workspace.settings.portal.description,
        origin=origin_of(request, console),
        query=f"?{urlencode([(label.kind, label.text) for label in labels])}".removesuffix("?"),
        teasers=teasers,
        updated=max((teaser.updated_at for teaser in teasers), default=now()),
    )
    return Response(_NOT_IN_XML.sub(" ", text), media_type="application/atom+xml; charset=utf-8")


@route(router, "/portal/sitemap.xml")
def sitemap(request: Request, console: Console) -> Response:
    """Past the limit it is an index of parts."""
    lists = _lists(console)
    total = len(lists) + console.stored_records.count(COMPANIES) + console.published.count()
    if total <= SITEMAP_URLS:
        return _sitemap(request, console, "urlset", "url", _places(console, lists, 0))
    parts = ((f"sitemap-{number + 1}.xml", "") for number in range(ceil(total / SITEMAP_URLS)))
    return _sitemap(request, console, "sitemapindex", "sitemap", parts)


@route(router, "/portal/sitemap-{number}.xml")
def sitemap_part(request: Request, console: Console, number: str) -> Response:
    if not (id_in(number) and (places := _places(console, _lists(console), (int(number) - 1) * SITEMAP_URLS))):
        raise NotFoundError("there is no such page")
    return _sitemap(request, console, "urlset", "url", places)


@route(router, "/robots.txt")
def robots(request: Request, console: Console) -> Response:
    rules = ("User-agent: *", "Disallow: /portal/search", "Allow: /portal/", "Disallow: /")
    return PlainTextResponse("\n".join([*rules, "", f"Sitemap: {origin_of(request, console)}/portal/sitemap.xml", ""]))


def _lists(console: Services) -> list[str]:
    categories = (f"?{urlencode({'category': it.text})}" for it in console.reviews.labels("category", "published"))
    return ["", "categories", "tags", "companies", *sorted(categories)]


def _places(console: Services, lists: list[str], offset: int) -> list[Place]:
    """One file's worth of the lists, the companies and the articles, in that order."""
    paths = [*lists, *(f"companies/{key}" for key in console.stored_records.ids(COMPANIES))]
    places = [(path, "") for path in islice(paths, offset, offset + SITEMAP_URLS)]
    changes = console.published.last_changes(max(offset - len(paths), 0), SITEMAP_URLS - len(places))
    return places + [
        (f"articles/{key}", f"<lastmod>{at.isoformat(timespec='seconds')}</lastmod>") for key, at in changes
    ]


def _sitemap(request: Request, console: Services, root: str, entry: str, places: Iterable[Place]) -> Response:
    """The paths hold nothing that XML would need escaped."""
    base = escape(f"{origin_of(request, console)}/portal/")
    entries = "".join(f"<{entry}><loc>{base}{path}</loc>{more}</{entry}>\n" for path, more in places)
    text = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</{root}>\n'
    return Response(f'<?xml version="1.0" encoding="utf-8"?>\n{text}', media_type="application/xml")
