"""The queue, the library's articles, and publication."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from thresher.console.api.models import Article, Changed, Correction, Decision, Limit, Listing, with_versions
from thresher.console.filters import Labels
from thresher.console.permissions import needs
from thresher.console.review_queue import QueueFilter
from thresher.console.services import Console
from thresher.console.views import Offset
from thresher.library.content import CATEGORY, OWN_FIELD, is_correctable
from thresher.library.reviews import ReviewFilter
from thresher.library.schema import Status
from thresher.reports.arrivals import arrivals
from thresher.topic.categories import read_facets
from thresher.when import parse_when

router = APIRouter(tags=["articles"])
Url = Annotated[str, Query(description="The article's address, as search or the queue gave it.")]
FirstSeenSince = Annotated[
    str | None, Query(description="Those first seen since a date, an ISO time, or 24h or 7d ago.")
]
ChangedSince = Annotated[
    datetime | str | None,
    Field(union_mode="left_to_right"),
    Query(description="Those changed from this ISO time on, or since 24h or 7d ago; the earliest first."),
]


@router.get("/queue", summary="List the on-topic articles that await a decision")
def queue(
    console: Console,
    since: FirstSeenSince = None,
    category: Annotated[str, Query(description="FACET:CATEGORY.")] = "",
    field: Annotated[str, Query(description="NAME:VALUE, such as 状态:现行.")] = "",
    offset: Offset = 0,
    limit: Limit = 20,
) -> Listing[Article]:
    waiting = QueueFilter(category=category, field=field).apply(console.waiting(), console.crawled, console.reviews)
    if since is not None and (start := parse_when(since)) and waiting:
        new = {it.id for it in arrivals(console.crawled.store(), start)}
        waiting = [it for it in waiting if it.id in new]
    items = console.articles.items([it.url for it in waiting[offset : offset + limit]], html=True)
    console.articles.note_shown(items)
    return Listing(total=len(waiting), items=[Article.of(item.review) for item in items])


@router.get("/articles", summary="List the library's articles")
@needs("reader")
def articles(
    console: Console,
    labels: Labels,
    status: Annotated[Status | None, Query(description="By default published; with `since`, any.")] = None,
    since: ChangedSince = None,
    first_seen_since: FirstSeenSince = None,
    offset: Offset = 0,
    limit: Limit = 20,
) -> Listing[Article]:
    console.sync_articles()
    start = None if first_seen_since is None else parse_when(first_seen_since)
    since = parse_when(since) if isinstance(since, str) else since
    selection = ReviewFilter(
        status or (None if since else "published"), since=since, first_seen_since=start, labels=labels
    )
    items = console.articles.items([it.url for it in console.reviews.listed(selection, offset, limit)], html=True)
    return Listing(total=console.reviews.count(selection), items=[Article.of(item.review) for item in items])


@router.get("/article", summary="Read one article, with its corrections")
def article(console: Console, url: Url) -> Article:
    return Article.of(console.articles.item(url).review)


@router.patch("/article", summary="Correct one article")
def correct(console: Console, url: Url, correction: Correction) -> Article:
    given = correction.model_dump(exclude_unset=True)
    typed = {name: "\n".join(it) if isinstance(it, list) else it for name, it in given.items() if is_correctable(name)}
    typed |= {OWN_FIELD + name: value for name, value in correction.fields.items()}
    typed |= {CATEGORY + facet: category for facet, category in correction.categories.items()}
    facets = read_facets(console.workspace.categories_file)
    console.articles.correct(url, correction.version, typed, facets, correction.status)
    return article(console, url)


@router.post("/article/files/retry", summary="Try an article's missing pictures and attachments again")
def retry_files(console: Console, url: Url) -> Changed:
    return Changed(changed=console.file_storing.retry(console.articles.item(url).review.url))


@router.post("/decisions", summary="Publish, reject, skip or withdraw articles: all of them, or none")
def decide(console: Console, decision: Decision) -> Changed:
    return Changed(changed=console.articles.decide(with_versions(decision.urls, decision.versions), decision.status))
