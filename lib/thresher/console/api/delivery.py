"""The destinations, how far articles have come on their way to them, and saved searches."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from thresher.console.api.models import Changed, Strict
from thresher.console.searching import Search
from thresher.console.services import Console
from thresher.delivery.deliveries import DestinationReport
from thresher.delivery.watching import Watch
from thresher.library.delivery_status import ArticleDelivery

router = APIRouter(tags=["delivery"])


class Retry(Strict):
    destination: str = Field(description="Its name.")
    url: str | None = Field(None, description="One article, which is sent once more if nothing of it is owed.")


@router.get("/destinations", summary="List the destinations, with what each is owed and what has failed")
def destinations(console: Console) -> list[DestinationReport]:
    return console.deliveries.reports()


@router.get("/article/delivery", summary="See how far one article has come, by each destination's name")
def of_article(
    console: Console, url: Annotated[str, Query(description="The article's address.")]
) -> dict[str, ArticleDelivery]:
    return console.deliveries.of_article(console.articles.item(url).review.url)


@router.post("/destinations/retry", summary="Try what a destination is owed again now")
def retry(console: Console, asked: Retry) -> Changed:
    return Changed(changed=console.deliveries.retry(asked.destination, asked.url))


class SearchToSave(Strict):
    name: str = Field("", description="By default, the query.")
    search: Search = Field(description="As for `/api/search`.")
    destination: str | None = Field(None, description="The name of the one that gets its new matches.")


@router.get("/searches", summary="List the saved searches")
def searches(console: Console) -> list[Watch]:
    return console.watching.listed()


@router.post("/searches", summary="Save a search, and watch it")
def save_search(console: Console, asked: SearchToSave) -> Watch:
    return console.watching.save(asked.name, asked.search.query, asked.destination)


@router.delete("/searches/{number}", status_code=204, summary="Remove a saved search")
def remove_search(console: Console, number: int) -> None:
    console.watching.remove(number)
