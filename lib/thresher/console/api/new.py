"""What is new: the briefing, stories, and the sources in trouble."""

from typing import IO, Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from thresher.console.api.models import Listing
from thresher.console.downloads import download
from thresher.console.services import Console
from thresher.delivery.briefing import BriefingFormat

router = APIRouter(tags=["articles"])


class SourceProblem(BaseModel):
    kind: Literal["failing", "seed", "template", "quiet"]
    site: str
    message: str


@router.get("/briefing", summary="Download the briefing", response_class=Response)
def briefing(
    console: Console,
    format: BriefingFormat = "html",
    since: Annotated[str, Query(description="A date, an ISO time, or a span such as 24h or 7d.")] = "24h",
    published: Annotated[bool, Query(description="Only what was published in that time.")] = False,
    language: Literal["zh", "en"] | None = None,
) -> Response:
    def write(file: IO[bytes]) -> None:
        console.api.briefing(file, format, since=since, published=published, language=language)

    return download("briefing", format, write)


@router.get("/stories", summary="List the latest stories, each as the addresses of its reports")
def stories(console: Console) -> Listing[list[str]]:
    found = [urls for url, urls in console.latest.current().stories.items() if url == urls[0]]
    return Listing(total=len(found), items=found)


@router.get("/sources/problems", summary="List the sources that are in trouble or have gone quiet")
def problems(console: Console) -> Listing[SourceProblem]:
    found = [SourceProblem(kind=it.kind, site=it.site, message=it.message) for it in console.latest.current().problems]
    return Listing(total=len(found), items=found)
