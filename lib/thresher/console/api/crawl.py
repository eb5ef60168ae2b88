"""Starting, watching and stopping a crawl."""

from fastapi import APIRouter

from thresher.console.api.models import CrawlOrder
from thresher.console.services import Console
from thresher.tables.control import Progress

router = APIRouter(tags=["crawl"])


@router.get("/crawl", summary="See how far the crawl has come; null if none is running")
def progress(console: Console) -> Progress | None:
    return console.runner.progress()


@router.post("/crawl", status_code=204, summary="Start a crawl")
def start(console: Console, order: CrawlOrder) -> None:
    console.runner.start(order.refresh, order.max_pages)


@router.post("/crawl/stop", status_code=204, summary="Stop the crawl, keeping what it has fetched")
def stop(console: Console) -> None:
    console.runner.stop()
