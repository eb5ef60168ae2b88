"""Today: what is new, what has changed, and which sources need a look."""

import time
from itertools import chain
from typing import NamedTuple

from fastapi import APIRouter, BackgroundTasks, Request, Response
from fastapi.routing import APIRoute
from starlette.routing import Match
from starlette.types import Scope

from thresher.console.latest import Latest, Stories
from thresher.console.new_articles import Part, new_articles, usual_since
from thresher.console.paging import last_offset
from thresher.console.services import Console
from thresher.console.views import Offset, render
from thresher.library.reviews import ReviewFilter
from thresher.reports.arrivals import ARCHIVE_DAYS
from thresher.settings import DAY
from thresher.topic.categories import read_facets
from thresher.when import parse_when

_PAGE_SIZE = 40  # stories
_FEWEST_OF_A_CATEGORY, _MOST_CHANGED = 4, 5
_CHANGED = ReviewFilter(original_changed=True)


class _EditorsHome(APIRoute):
    """`/` with a query, or for someone who may only search, is the search page."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        is_search = scope["path"] == "/" and (scope["query_string"] or not scope["state"]["visitor"].is_editor)
        return (Match.NONE, {}) if is_search else super().matches(scope)


router = APIRouter(route_class=_EditorsHome)


class _Section(NamedTuple):
    category: str
    stories: list[list[str]]
    more: int  # that are not shown


@router.get("/")
@router.get("/today")
def today_page(
    request: Request,
    console: Console,
    afterwards: BackgroundTasks,
    since: str = "",
    tab: Part | None = None,
    category: str | None = None,
    offset: Offset = 0,
) -> Response:
    """Without a `category`, the first few of each. `-` stands for the articles that have none."""
    latest, usual = console.latest.current(), usual_since(console.standings)
    start = parse_when(since) if since.strip() else usual
    facet, known = read_facets(console.workspace.categories_file).first
    corrected = {it.id: it.categories for it in console.reviews.undecided()}
    statuses = console.latest.statuses(latest)
    new = new_articles(latest.arrivals, start, facet, statuses, corrected)
    tab = tab or ("archive" if new.count("archive") and not new.count("news") + new.count("decided") else "news")
    listed = new.parts[tab]
    names = sorted(listed, key=lambda name: (not name, known.index(name) if name in known else len(known), name))
    chosen = [name for name in names if (name or "-") == category] or names

    sections, paging = _sections(latest, {name: listed[name] for name in chosen}, offset)
    urls = [url for section in sections for story in section.stories for url in story]
    items = console.articles.items(urls, held=latest.articles)
    afterwards.add_task(console.articles.note_shown, items)
    return render(
        request,
        "today.html",
        own_path="/today",
        since=since,
        start=start,
        usual=usual,
        tab=tab,
        new=new,
        categories={name: len(listed[name]) for name in names},
        category=category if len(chosen) < len(names) else None,
        sections=sections,
        items={it.review.url: it for it in items},
        published_stories=latest.with_a_published_report(urls, statuses),
        paging=paging,
        archive_days=ARCHIVE_DAYS,
        changed=list(console.reviews.listed(_CHANGED, limit=_MOST_CHANGED)),
        changed_count=console.reviews.count(_CHANGED),
        left_count=console.queue_history.count_left(start),
        latest=latest,
        failing_destinations=console.deliveries.failing(),
        is_stale=bool(latest.crawled_at and latest.crawled_at < time.time() - 2 * DAY),
    )


def _sections(latest: Latest, listed: dict[str, list[str]], offset: int) -> tuple[list[_Section], tuple[int, int, int]]:
    """One category is paged, and several share a page. A story stands in the category of its first report."""
    stories = Stories(latest, chain(*listed.values()))
    firsts = {name: found for name, urls in listed.items() if (found := stories.firsts(urls))}
    total, size = sum(map(len, firsts.values())), _PAGE_SIZE
    if len(listed) > 1 and total > size:
        total, size = 0, max(size // len(firsts), _FEWEST_OF_A_CATEGORY)
    offset = min(offset, last_offset(total, size))
    sections = [
        _Section(name, stories.led_by(urls[offset : offset + size]), 0 if total else len(urls[size:]))
        for name, urls in firsts.items()
    ]
    return sections, (offset, size, total)
