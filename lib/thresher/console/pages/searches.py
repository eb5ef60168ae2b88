"""Saved searches, and where the new matches of each are sent."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from thresher.console.searching import Search
from thresher.console.services import Console
from thresher.console.views import Form, done, render
from thresher.delivery.saved_queries import saved_form
from thresher.errors import ThresherError
from thresher.messages import msg

router = APIRouter()
_PAGE = "/searches"


@router.get(_PAGE)
def searches_page(request: Request, console: Console, asked: Annotated[Search, Query()]) -> Response:
    """With a search in its address, it offers to save that."""
    try:
        watches, destinations, problem = console.watching.listed(), console.watching.destinations(), ""
    except ThresherError as error:
        watches, destinations, problem = [], {}, str(error)
    return render(
        request,
        "searches.html",
        watches=[(it, parameters_of(it.query)) for it in watches],
        offered=parameters_of(saved_form(asked.query)) if "save" in request.query_params else None,
        destinations=list(destinations.values()),
        problem=problem,
    )


@router.post(_PAGE)
def save(request: Request, console: Console, form: Form, asked: Annotated[Search, Query()]) -> Response:
    console.watching.save(form.get("name", ""), asked.query, form.get("destination"))
    return done(request, _PAGE, msg("Saved."))


@router.post(_PAGE + "/{number}")
def change(request: Request, console: Console, form: Form, number: int) -> Response:
    if "remove" in form:
        console.watching.remove(number)
        return done(request, _PAGE, msg("Removed."))
    console.watching.watch(number, form.get("destination"))
    return done(request, _PAGE, msg("Saved."))


def parameters_of(saved: dict[str, Any]) -> list[tuple[str, str]]:
    """Those of the search page."""
    pairs = {"category": saved.get("categories", {}), "field": saved.get("fields", {})}
    return [
        ("q", saved.get("text", "")),
        *((name, saved[name]) for name in ("site", "file_type", "date_from", "date_to") if name in saved),
        *((name, f"{key}:{value}") for name, entries in pairs.items() for key, value in entries.items()),
        *(("tag", tag) for tag in saved.get("tags", ())),
        *[("published", "true")] * ("published" in saved),
    ]
