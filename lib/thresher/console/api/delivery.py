"""The destinations, and how far articles have come on their way to them."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from thresher.console.api.models import Changed, Strict
from thresher.console.services import Console
from thresher.delivery.deliveries import DestinationReport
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
