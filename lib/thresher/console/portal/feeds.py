"""What programs read: the Atom feed, the sitemap and robots.txt."""

import re
from collections.abc import Iterable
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


@route(router, "/portal/feed.xml")
def feed(request: Request, console: Console, labels: Labels) -> Response:
    teasers = console.published.teasers(console.published.ids(labels, by="publication")[:_FEED_ENTRIES])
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
    if len(places := _places(console)) <= SITEMAP_URLS:
        return _sitemap(request, console, "urlset", "url", places)
    parts = (f"sitemap-{number + 1}.xml</loc>" for number in range(ceil(len(places) / SITEMAP_URLS)))
    return _sitemap(request, console, "sitemapindex", "sitemap", parts)


@route(router, "/portal/sitemap-{number}.xml")
def sitemap_part(request: Request, console: Console, number: str) -> Response:
    end = id_in(number) * SITEMAP_URLS
    if not (places := _places(console)[max(end - SITEMAP_URLS, 0) : end]):
        raise NotFoundError("there is no such page")
    return _sitemap(request, console, "urlset", "url", places)


@route(router, "/robots.txt")
def robots(request: Request, console: Console) -> Response:
    rules = ("User-agent: *", "Disallow: /portal/search", "Allow: /portal/", "Disallow: /")
    return PlainTextResponse("\n".join([*rules, "", f"Sitemap: {origin_of(request, console)}/portal/sitemap.xml", ""]))


def _places(console: Services) -> list[str]:
    """Each entry, from its path below /portal/ on. No path holds anything that XML would need escaped."""
    categories = (f"?{urlencode({'category': it.text})}" for it in console.reviews.labels("category", "published"))
    return [
        *(f"{path}</loc>" for path in ("", "categories", "tags", "companies", *sorted(categories))),
        *(f"companies/{key}</loc>" for key in console.stored_records.ids(COMPANIES)),
        *(f"articles/{key}</loc><lastmod>{day}</lastmod>" for key, day in console.published.last_changes()),
    ]


def _sitemap(request: Request, console: Services, root: str, entry: str, places: Iterable[str]) -> Response:
    base = escape(f"{origin_of(request, console)}/portal/")
    entries = "".join(f"<{entry}><loc>{base}{place}</{entry}>\n" for place in places)
    text = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</{root}>\n'
    return Response(f'<?xml version="1.0" encoding="utf-8"?>\n{text}', media_type="application/xml")
