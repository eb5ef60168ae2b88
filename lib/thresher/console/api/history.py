"""Who changed an article or a record, and restoring an article's earlier version."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from thresher.console.api.articles import Url, article
from thresher.console.api.models import Article, Listing
from thresher.console.services import Console
from thresher.library.history import Change

router = APIRouter(tags=["history"])


class Restoration(BaseModel, extra="forbid"):
    before: int = Field(description="The `id` of a change that has `fields`.")
    version: str | None = Field(None, description="The article's `version`, if it must still be that.")


@router.get("/article/history", summary="List an article's decisions and corrections, the latest first")
def article_history(console: Console, url: Url) -> Listing[Change]:
    changes = console.history.of_article(console.articles.item(url).review.url)
    return Listing(total=len(changes), items=changes)


@router.post("/article/restore", summary="Restore an article as it was before a change")
def restore(console: Console, url: Url, restoration: Restoration) -> Article:
    console.articles.restore(url, restoration.version, console.history.version_before(url, restoration.before))
    return article(console, url)


@router.get("/record/history", summary="List the decisions on a record, the latest first")
def record_history(
    console: Console, id: Annotated[int, Query(ge=1, le=2**31 - 1, description="The record's `id`.")]
) -> Listing[Change]:
    changes = console.history.of_records([id])[id]
    return Listing(total=len(changes), items=changes)
