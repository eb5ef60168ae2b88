"""The search page, and any search as an Atom feed."""

import re
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from thresher.console.permissions import for_searchers
from thresher.console.searching import USES_OPENSEARCH, Search
from thresher.console.services import Console
from thresher.console.views import TEMPLATES, render
from thresher.search.query import MAX_DEPTH, NoIndexError

router = APIRouter(dependencies=USES_OPENSEARCH)
_FEED_ENTRIES = 50
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@router.get("/")
@router.get("/search")
@for_searchers
def search_page(request: Request, console: Console, asked: Annotated[Search, Query()]) -> Response:
    order = asked.order if asked.q.strip() else "newest"  # with no words, nothing matches best
    asked = asked.model_copy(update={"facets": True, "explain": True, "order": order, "limit": max(asked.limit, 1)})
    try:
        results = asked.run(console, counted=True)
    except NoIndexError:
        results = None
    reviews = console.reviews.at(hit.url for hit in results.hits) if results and request.state.visitor.is_editor else {}
    return render(
        request, "search.html", own_path="/search", asked=asked, results=results, reviews=reviews, deepest=MAX_DEPTH
    )


@router.get("/feed")
@for_searchers
def feed(request: Request, console: Console, asked: Annotated[Search, Query()]) -> Response:
    defaults = {"order": "newest", "limit": _FEED_ENTRIES}
    asked = asked.model_copy(update={name: it for name, it in defaults.items() if name not in request.query_params})
    hits = asked.model_copy(update={"strict": True}).run(console, counted=False).hits
    updated = max((hit.fetched_at for hit in hits), default=datetime.now(UTC).isoformat(timespec="seconds"))
    text = TEMPLATES.get_template("feed.xml").render(url=request.url, asked=asked, hits=hits, updated=updated)
    return Response(_NOT_XML.sub("", text), media_type="application/atom+xml; charset=utf-8")
