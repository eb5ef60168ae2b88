"""Company and table records."""

from typing import Annotated

from fastapi import APIRouter, Query

from thresher.console.api.models import Changed, Limit, Listing, RecordDecision, with_versions
from thresher.console.permissions import needs
from thresher.console.services import Console
from thresher.console.views import Offset
from thresher.library.records import Kind, Record, RecordFilter
from thresher.library.schema import Status

router = APIRouter(tags=["records"])


@router.get("/records", summary="List or search the records")
@needs("reader")
def records(
    console: Console,
    q: Annotated[str, Query(max_length=200, description="Words that must all be in the record.")] = "",
    kind: Annotated[Kind | None, Query(description="Only companies, or only the rows of other tables.")] = None,
    status: Annotated[Status | None, Query(description="Only those in this state.")] = None,
    offset: Offset = 0,
    limit: Limit = 20,
) -> Listing[Record]:
    held, selection = console.records(), RecordFilter(kind, status, q)
    return Listing(total=held.count(selection), items=list(held.listed(selection, offset, limit)))


@router.post("/records/decisions", summary="Publish, reject or withdraw records")
def decide_records(console: Console, decision: RecordDecision) -> Changed:
    return Changed(changed=console.records().decide(with_versions(decision.ids, decision.versions), decision.status))
