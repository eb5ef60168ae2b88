"""The company directory."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from thresher.console.paging import last_offset
from thresher.console.portal.site import COMPANIES, PAGE_SIZE, id_in, page, route
from thresher.console.services import Console
from thresher.console.views import Offset
from thresher.errors import NotFoundError

router = APIRouter()


@route(router, "/portal/companies")
def directory(
    request: Request, console: Console, q: Annotated[str, Query(max_length=200)] = "", offset: Offset = 0
) -> Response:
    records, selection = console.stored_records, replace(COMPANIES, words=q)
    offset = min(offset, last_offset(total := records.count(selection), PAGE_SIZE))
    companies = list(records.listed(selection, offset, PAGE_SIZE))
    return page(request, console, "companies.html", words=q, companies=companies, paging=(offset, PAGE_SIZE, total))


@route(router, "/portal/companies/{number}")
def company(request: Request, console: Console, number: str) -> Response:
    if not (record := next(console.stored_records.listed(replace(COMPANIES, id=id_in(number))), None)):
        raise NotFoundError("there is no such page")
    return page(request, console, "company.html", company=record)
