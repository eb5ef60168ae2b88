"""Searching what is published."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from thresher.console.paging import last_offset
from thresher.console.portal.site import PAGE_SIZE, page, route
from thresher.console.services import Console
from thresher.console.views import Offset
from thresher.search import query

router = APIRouter()

_MOST_WORDS = 10


@route(router, "/portal/search")
def search(
    request: Request, console: Console, q: Annotated[str, Query(max_length=query.MAX_LENGTH)] = "", offset: Offset = 0
) -> Response:
    """In the titles and the tags."""
    offset = min(offset, query.MAX_DEPTH - PAGE_SIZE)
    if not q.strip():
        total, teasers = 0, []
    else:
        words = [word.strip('"“”') for word in q.split()[:_MOST_WORDS]]
        ids = console.published.ids(words=words)
        offset = min(offset, last_offset(total := len(ids), PAGE_SIZE))
        teasers = console.published.teasers(ids[offset : offset + PAGE_SIZE])
    paging = offset, PAGE_SIZE, min(total, query.MAX_DEPTH)
    return page(request, console, "search.html", q=q.strip(), results=None, total=total, teasers=teasers, paging=paging)
