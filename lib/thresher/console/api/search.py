"""Search, suggestions, and the results that people choose."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.responses import JSONResponse

from thresher.console.api.models import Choice, Related, SearchResults, Suggestions
from thresher.console.permissions import for_searchers
from thresher.console.searching import USES_OPENSEARCH, Search, search_failures
from thresher.console.services import Console
from thresher.errors import ThresherError
from thresher.web.urls import normalize

router = APIRouter(tags=["search"])
_PARAMETERS = [
    {"name": name, "in": "query", "required": False, "description": schema["description"], "schema": schema}
    for name, schema in Search.model_json_schema()["properties"].items()
]
_LISTS = {it["name"] for it in _PARAMETERS if it["schema"].get("type") == "array"}


@router.get(
    "/search",
    response_model=SearchResults,
    summary="Search the articles",
    dependencies=USES_OPENSEARCH,
    openapi_extra={"parameters": _PARAMETERS},
)
@for_searchers
def search(request: Request, console: Console) -> JSONResponse:
    # FastAPI would inspect the type of every parameter anew, which costs as much as making the snippets.
    given = request.query_params
    try:
        asked = Search.model_validate({name: given.getlist(name) if name in _LISTS else given[name] for name in given})
    except ValidationError as error:
        raise RequestValidationError([{**it, "loc": ("query", *it["loc"])} for it in error.errors()]) from None
    return JSONResponse(asked.run(console, counted=True).to_json())


@router.get("/suggest", summary="Complete what is being typed", dependencies=USES_OPENSEARCH)
@for_searchers
def suggest(
    console: Console,
    q: Annotated[str, Query(description="What has been typed so far.")] = "",
    limit: Annotated[int, Query(ge=1, le=50, description="How many to give.")] = 8,
) -> Suggestions:
    with search_failures():
        return Suggestions(suggestions=console.searcher.suggest(q, limit))


@router.get("/related", response_model=Related, summary="The articles most like one", dependencies=USES_OPENSEARCH)
@for_searchers
def related(
    console: Console,
    url: Annotated[str, Query(description="The article's address, as a search gives it.")],
    limit: Annotated[int, Query(ge=1, le=50, description="How many to give.")] = 5,
) -> JSONResponse:
    with search_failures():
        return JSONResponse({"hits": [hit.to_json() for hit in console.searcher.related(url, limit)]})


@router.post("/choices", status_code=204, summary="Report a chosen result, as a weak sign that it is on topic")
def choose(console: Console, choice: Choice) -> None:
    if not (url := normalize(choice.url)):
        raise ThresherError("url must be an http(s) URL")
    console.usage.chose(url, choice.query)
