"""The console as one web application."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.staticfiles import StaticFiles

from thresher.console.api import articles as api_articles
from thresher.console.api import crawl as api_crawl
from thresher.console.api import delivery as api_delivery
from thresher.console.api import history as api_history
from thresher.console.api import new as api_new
from thresher.console.api import records as api_records
from thresher.console.api import search as api_search
from thresher.console.api.models import Failure
from thresher.console.guard import Guard, ask_to_log_in, is_portal, language_of, wants_json
from thresher.console.guesses import TooManyTriesError
from thresher.console.pages import (
    accounts,
    article_files,
    briefing,
    categories,
    copies,
    crawl,
    delivery,
    files,
    keywords,
    logo,
    records,
    review,
    search,
    searches,
    seeds,
    session,
    settings,
    site_templates,
    sites,
    synonyms,
    teach,
    today,
    versions,
)
from thresher.console.permissions import LoginNeededError, check_role
from thresher.console.portal.routers import PORTAL_ROUTERS
from thresher.console.portal.site import error_page
from thresher.console.searching import SearchUnavailableError
from thresher.console.services import Services
from thresher.console.views import render
from thresher.errors import ForbiddenError, NotFoundError, StaleError, ThresherError, explain
from thresher.library.database import LibraryUnavailableError
from thresher.messages import N_, joined, msg
from thresher.search.query import NoIndexError

_PAGES = (
    today,
    search,
    briefing,
    review,
    article_files,
    teach,
    copies,
    records,
    delivery,
    searches,
    crawl,
    keywords,
    synonyms,
    seeds,
    sites,
    categories,
    site_templates,
    settings,
    accounts,
    versions,
    logo,
    files,
    session,
)
ROUTERS = {
    "/api": [
        module.router
        for module in (api_search, api_articles, api_new, api_records, api_history, api_delivery, api_crawl)
    ],
    "": [module.router for module in _PAGES] + PORTAL_ROUTERS,
}
_STATUS: dict[type[Exception], int] = {
    ForbiddenError: 403,
    NotFoundError: 404,
    StaleError: 409,
    TooManyTriesError: 429,
    LibraryUnavailableError: 503,
    NoIndexError: 503,
    SearchUnavailableError: 503,
}
_PHRASES: dict[str, str] = {it: it for it in (msg("Not Found"), msg("Method Not Allowed"))}
# By the type of pydantic's error. These are all that a page's address can raise.
_FAULTS = {
    "missing": N_("is required"),
    "int_parsing": N_("must be a whole number"),
    "bool_parsing": N_("must be true or false"),
    "literal_error": N_("must be {expected}"),
    "greater_than_equal": N_("must be at least {ge}"),
    "less_than_equal": N_("must be at most {le}"),
    "string_too_long": N_("must have at most {max_length} characters"),
    "too_long": N_("must have at most {max_length} values"),
    "date_from_datetime_parsing": N_("must be a date such as 2025-03-31"),
}
_NOT_TYPED = ("token", "password", "secret", "version", "was", "former", "back", "next", "fetch.proxy", "fetch.headers")
_ABOUT = "Search a Thresher index, and review and publish its articles and records."


def create_app(services: Services) -> FastAPI:
    # FastAPI's own documentation pages load from another host.
    app = FastAPI(
        title="Thresher",
        summary=_ABOUT,
        version=version("thresher"),
        openapi_url=None,
        dependencies=[Depends(check_role)],
    )
    app.state.services = services
    password = HTTPBearer(
        auto_error=False, description="An API token, the console's password, or the text of console.token."
    )  # `Guard` checks it
    failures: dict[int | str, dict[str, Any]] = {"4XX": {"model": Failure}, 503: {"model": Failure}}
    for router in ROUTERS["/api"]:
        app.include_router(router, prefix="/api", dependencies=[Depends(password)], responses=failures)
    for router in ROUTERS[""]:
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for failure in (ThresherError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(failure, _explain)
    app.add_exception_handler(Exception, _apologise)
    app.add_exception_handler(LoginNeededError, ask_to_log_in)
    app.add_middleware(Guard, services)
    return app


def _apologise(request: Request, _: Exception) -> Response:
    """The server still logs the traceback."""
    return _explain(request, HTTPException(500, msg("something went wrong: the console's output has the details")))


def _invalid(error: dict[str, Any]) -> str:
    limits = {name: joined(msg(" or "), str(it).split(" or ")) for name, it in error.get("ctx", {}).items()}
    fault = msg(_FAULTS[error["type"]], **limits) if error["type"] in _FAULTS else error["msg"]
    return msg("{name}: {error}", name=".".join(map(str, error["loc"][1:] or error["loc"])), error=fault)


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, reason = error.status_code, _PHRASES.get(error.detail, error.detail)
    elif isinstance(error, RequestValidationError):
        status, reason = 400, _invalid(error.errors()[0])
    else:
        status, reason = 500 if isinstance(error, OSError) else _STATUS.get(type(error), 400), explain(error)
    if status >= 500 and not request.state.visitor.is_editor:
        reason = msg("search is not available just now")  # the cause names folders and servers
    reason = language_of(request).translate(reason).encode(errors="replace").decode()
    if wants_json(request):
        return JSONResponse({"error": reason}, status)
    if is_portal(request.scope["path"]):
        return error_page(request, status, reason)
    # Without the script, a refused form is gone from the screen, and Back does not bring its text again.
    posted = request.state.form.multi_items() if hasattr(request.state, "form") else ()
    typed = [(name, text) for name, text in posted if text and not name.startswith(_NOT_TYPED)]
    return render(request, "error.html", status, code=status, reason=reason, typed=typed)
