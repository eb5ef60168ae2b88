"""Company and table records: browsing, merging, publishing and exporting."""

from dataclasses import replace
from itertools import groupby
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Depends, Query, Request, Response

from thresher.console.articles import MAX_BATCH
from thresher.console.downloads import download, sheet_language
from thresher.console.paging import last_offset
from thresher.console.services import Console
from thresher.console.views import Form, Offset, chosen, done, render
from thresher.errors import ThresherError
from thresher.exports.library import record_table
from thresher.exports.tables import RowFormat, write_table
from thresher.library.records import RecordFilter
from thresher.library.schema import Status
from thresher.messages import N_, msg, ngettext

router = APIRouter()
Action = Literal["published", "rejected", "pending", "merge", "separate", "update", "keep"]

_PAGE_SIZE = 50
_TABS = {
    "companies": RecordFilter("company"),
    "namesakes": RecordFilter("company", namesakes=True),
    "tables": RecordFilter("table"),
}
_MERGED = {
    "pending": N_("Merged {n} records into one."),
    "published": N_("Merged {n} records into one, which is published."),
    "rejected": N_("Merged {n} records into one, which is rejected."),
}


def filter_of(
    tab: Literal["companies", "namesakes", "tables"] = "companies",
    status: Literal["", "pending", "published", "rejected", "changed"] = "",
    q: Annotated[str, Query(max_length=200)] = "",
) -> RecordFilter:
    whole = replace(_TABS[tab], words=q)
    return replace(whole, original_changed=True) if status == "changed" else replace(whole, status=status or None)


@router.get("/records")
def records_page(
    request: Request, console: Console, selection: Annotated[RecordFilter, Depends(filter_of)], offset: Offset = 0
) -> Response:
    records = console.records()
    offset = min(offset, last_offset(total := records.count(selection), _PAGE_SIZE))
    listed = list(records.listed(selection, offset, _PAGE_SIZE))
    # Rows of one table on one page are shown as that table again.
    tables = [list(rows) for _, rows in groupby(listed, lambda record: (record.urls[0], list(record.fields)))]
    return render(
        request,
        "records.html",
        tab=request.query_params.get("tab", "companies"),
        counts={name: records.count(whole) for name, whole in _TABS.items()},
        selection=selection,
        records=listed,
        decisions=console.history.of_records(record.id for record in listed),
        tables=tables,
        paging=(offset, _PAGE_SIZE, total),
    )


@router.post("/records")
def act(request: Request, console: Console, form: Form) -> Response:
    ids = {int(it): form.get(f"version:{it}", "") for it in form.getlist("id") if it.isdecimal() and len(it) < 10}
    action, back, records = chosen(form, "action", Action), form.get("back", "/records"), console.records()
    if not 0 < len(ids) <= MAX_BATCH:
        raise ThresherError("choose from 1 to {most:,} records", most=MAX_BATCH)
    if action == "merge":
        return done(request, back, msg(_MERGED.get(records.merge(ids).status, _MERGED["pending"]), n=len(ids)))
    if action == "separate":
        counts = dict.fromkeys(get_args(Status), 0) | records.separate(ids)
        notice = msg("Separated: {published} published, {pending} waiting, {rejected} rejected.", **counts)
        return done(request, back, notice)
    if action == "keep":
        return done(
            request,
            back,
            ngettext(
                "Kept {n} record unchanged.", "Kept {n} records unchanged.", records.resolve(ids, take_changes=False)
            ),
        )
    if action == "update":
        return done(
            request,
            back,
            ngettext("Updated {n} record.", "Updated {n} records.", records.resolve(ids, take_changes=True)),
        )
    return done(request, back, ngettext("Updated {n} record.", "Updated {n} records.", records.decide(ids, action)))


@router.get("/export/records")
def export_records(
    request: Request, console: Console, selection: Annotated[RecordFilter, Depends(filter_of)], format: RowFormat
) -> Response:
    table = record_table(console.records(), selection, sheet_language(request, format))
    return download("records", format, lambda file: write_table(file, table, format))
