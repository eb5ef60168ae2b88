"""Hosts and their troubles, the editor's marks, and the blacklist."""

import unicodedata
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from thresher.console.editing import EDITING
from thresher.console.pages.files import SAVED
from thresher.console.services import Console
from thresher.console.views import Form, Offset, chosen, done, render
from thresher.errors import ThresherError
from thresher.topic.marks import Mark, place_of, read_marks, write_mark

router = APIRouter()
_PAGE_SIZE = 50


@router.get("/sites")
def sites_page(
    request: Request,
    console: Console,
    tab: Literal["hosts", "marks", "blacklist"] = "hosts",
    q: str = "",
    offset: Offset = 0,
) -> Response:
    overview, marks, word = console.overview(), read_marks(console.workspace.sites_file).places, q.strip().lower()
    listings: dict[str, list[Any]] = {
        "hosts": [host for host in overview.hosts if word in host.site],
        "marks": [(place, mark) for place, mark in marks.items() if word in place.lower()],
        "blacklist": [listed for listed in overview.blacklist if word in listed.place.lower()],
    }
    return render(
        request,
        "sites.html",
        tab=tab,
        q=q,
        counts={"hosts": len(overview.hosts), "marks": len(marks), "blacklist": len(overview.blacklist)},
        rows=listings[tab][offset : offset + _PAGE_SIZE],
        paging=(offset, _PAGE_SIZE, len(listings[tab])),
        marks=marks,
    )


@router.post("/sites")
def mark_site(request: Request, console: Console, form: Form) -> Response:
    typed = unicodedata.normalize("NFKC", form.get("place", "")).strip()
    if set(place_of(typed)) & set(',;" '):  # sites.txt parts its columns with these
        raise ThresherError(f"{typed!r} is not a site or a directory, such as example.com/news/")
    with EDITING:
        write_mark(console.workspace.sites_file, typed, chosen(form, "mark", Mark) if form.get("mark") else None)
    return done(request, form.get("back", "/sites"), SAVED)
