"""What the portal's routes share: who may see them, their addresses, and the frame around each page."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response

from thresher.console.permissions import Endpoint, needs
from thresher.console.services import Console, Services
from thresher.console.views import render
from thresher.errors import NotFoundError
from thresher.library.files import STORED
from thresher.library.labels import Label
from thresher.library.records import RecordFilter

COMPANIES = RecordFilter("company", "published")
PAGE_SIZE = 20
_LARGEST_ID = 2**31 - 1

_for_readers = needs("reader", open_if=lambda console: console.workspace.settings.portal.public)


def route(router: APIRouter, path: str, **options: Any) -> Callable[[Endpoint], Endpoint]:
    """Declares a page that readers may see, and visitors too while `portal.public` is set."""
    return lambda endpoint: router.api_route(path, methods=["GET", "HEAD"], **options)(_for_readers(endpoint))


def name_of(console: Services) -> str:
    return console.workspace.settings.portal.name or console.workspace.root.name


def origin_of(request: Request, console: Services) -> str:
    """The start of every absolute address."""
    return console.workspace.settings.portal.origin or f"{request.url.scheme}://{request.url.netloc}"


def file_address(article_id: int, path: str) -> str:
    return f"/portal/articles/{article_id}/files/{path.removeprefix(STORED)}"


def id_in(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) <= 10 and int(text) <= _LARGEST_ID):
        raise NotFoundError("there is no such page")
    return int(text)


def by_facet(categories: dict[Label, int]) -> dict[str, dict[Label, int]]:
    """The kinds of document first."""
    facets = sorted({label.name for label in categories}, key=lambda facet: (facet != "kind", facet))
    return {facet: {label: n for label, n in categories.items() if label.name == facet} for facet in facets}


def page(request: Request, console: Console, template: str, /, **values: Any) -> Response:
    facets = by_facet(console.reviews.labels("category", "published"))
    has_companies = any(console.stored_records.listed(COMPANIES, limit=1))
    return _framed(request, console, template, 200, facets=facets, has_companies=has_companies, **values)


def error_page(request: Request, status: int, reason: str) -> Response:
    """It asks the library nothing, as that may be what has failed."""
    console = request.app.state.services
    return _framed(request, console, "error.html", status, facets={}, has_companies=False, code=status, reason=reason)


def _framed(request: Request, console: Services, template: str, status: int, /, **values: Any) -> Response:
    portal, origin = console.workspace.settings.portal, origin_of(request, console)
    site = {"portal": portal, "name": name_of(console), "origin": origin}
    site |= {"file_address": file_address}
    site["has_logo"] = console.workspace.logo_file.exists()
    response = render(request, f"portal/{template}", status, **site, **values)
    if portal.public:  # a browser may keep it for its Back button, and must ask again for anything else
        response.headers.update({"Cache-Control": "no-cache", "Vary": "Accept-Language, Cookie"})
    return response
