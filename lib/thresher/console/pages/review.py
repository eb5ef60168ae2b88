"""The queue, the articles that have been decided on, and one article to read and correct."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response

from thresher.console.articles import Derived, Taken
from thresher.console.crawl_cache import Candidate
from thresher.console.differences import differences
from thresher.console.downloads import download, sheet_language
from thresher.console.filters import Labels
from thresher.console.latest import Latest, Stories
from thresher.console.pages.article_files import as_shown
from thresher.console.pages.delivery import shown_delivery
from thresher.console.pages.teach import rescued
from thresher.console.paging import last_offset
from thresher.console.review_queue import QueueFilter, waiting_fields
from thresher.console.services import Console, Services
from thresher.console.views import Form, Offset, chosen, done, render
from thresher.exports.library import article_table
from thresher.exports.tables import RowFormat, write_table
from thresher.library.content import OWN_FIELD, is_correctable, lines_of
from thresher.library.labels import Label, choices_among
from thresher.library.reviews import ReviewFilter
from thresher.library.schema import Status
from thresher.messages import msg, ngettext
from thresher.topic.categories import read_facets

router = APIRouter()
Tab = Literal["queue", "near", "left", "published", "changed", "rejected", "skipped"]

PAGE_SIZE = 25
_SITES_OFFERED = 200
_LIBRARY_TABS = {
    "published": ReviewFilter("published"),
    "changed": ReviewFilter(original_changed=True),
    "rejected": ReviewFilter("rejected"),
    "skipped": ReviewFilter("skipped"),
}
NOTICES: dict[str, Callable[[int], str]] = {
    "published": lambda n: ngettext("Published {n} article.", "Published {n} articles.", n),
    "rejected": lambda n: ngettext(
        "Rejected {n} article. The next crawl learns from this.",
        "Rejected {n} articles. The next crawl learns from this.",
        n,
    ),
    "skipped": lambda n: ngettext("Skipped {n} article.", "Skipped {n} articles.", n),
    "pending": lambda n: ngettext("Returned {n} article to the queue.", "Returned {n} articles to the queue.", n),
}


@router.get("/review")
def review_page(
    request: Request,
    console: Console,
    queue: Annotated[QueueFilter, Depends()],
    tab: Tab = "queue",
    title: str = "",
    offset: Offset = 0,
) -> Response:
    waiting, latest = console.waiting(), console.latest.current() if tab == "queue" else Latest()
    dropped = {"near": console.teaching.near_misses(console.workspace), "left": console.queue_history.left()}
    counts = {name: console.reviews.count(selection) for name, selection in _LIBRARY_TABS.items()}
    counts |= {"queue": len(waiting)} | {name: len(urls) for name, urls in dropped.items()}
    if tab in _LIBRARY_TABS:
        selection = replace(_LIBRARY_TABS[tab], title=title.strip(), labels=queue.labels)
        offset = min(offset, last_offset(total := console.reviews.count(selection), PAGE_SIZE))
        listed, urls = [[review.url] for review in console.reviews.listed(selection, offset, PAGE_SIZE)], []
    else:
        kept = queue.apply(waiting, console.crawled, console.reviews) if tab == "queue" else []
        urls = dropped[tab] if tab in dropped else [it.url for it in kept]
        stories = Stories(latest, urls)
        offset = min(offset, last_offset(total := len(urls := stories.firsts(urls)), PAGE_SIZE))
        listed, urls = stories.led_by(urls[offset : offset + PAGE_SIZE]), urls[offset : offset + 4 * PAGE_SIZE]
    shown = list(chain(*listed))
    items = console.articles.items(shown, ahead=urls)
    console.articles.note_shown(items)
    sites = Counter(it.site for it in waiting)
    return render(
        request,
        "review.html",
        tab=tab,
        counts=counts,
        is_taught=bool(counts["published"] or counts["rejected"] or console.teaching.rulings.all()),
        queue=queue,
        items={it.review.url: it for it in items},
        listed=listed,
        choices=choices_among(_field_counts(console, tab, waiting)),
        published_stories=latest.with_a_published_report(shown, console.latest.statuses(latest)),
        paging=(offset, PAGE_SIZE, total),
        sites=dict(sites.most_common(_SITES_OFFERED)) | ({queue.site: sites[queue.site]} if queue.site else {}),
        facets=read_facets(console.workspace.categories_file).categories,
    )


def _field_counts(console: Services, tab: Tab, waiting: list[Candidate]) -> Mapping[Label, int]:
    if tab in _LIBRARY_TABS:
        return console.reviews.labels("field", _LIBRARY_TABS[tab].status or "published")
    fields = waiting_fields(console.crawled, console.reviews) if tab == "queue" else {}
    return Counter(label for it in waiting for label in fields.get(it.id, ()))


@router.post("/review")
def decide(request: Request, console: Console, form: Form) -> Response:
    status = chosen(form, "status", Status)
    count = console.articles.decide({url: form.get(f"version:{url}", "") for url in form.getlist("url")}, status)
    return done(request, form.get("back", "/review"), NOTICES[status](count))


@router.get("/article")
def article_page(
    request: Request, console: Console, url: str, queue: Annotated[QueueFilter, Depends()], queued: bool = False
) -> Response:
    """When it was opened from the queue, a decision leads on to the next article there."""
    waiting = [it.url for it in queue.apply(console.waiting(), console.crawled, console.reviews)] if queued else []
    place = waiting.index(url) if url in waiting else -1
    ahead = [it for it in waiting[place + 1 : place + 4 * PAGE_SIZE] or waiting[:1] if it != url]
    item = console.articles.item(url, ahead)
    console.articles.note_shown([item])
    facets = {name: list(it) for name, it in read_facets(console.workspace.categories_file).categories.items()}
    for facet, category in item.review.content.categories.items():  # it may since have been renamed
        facets[facet] = list(dict.fromkeys([*facets.get(facet, ()), category]))
    review, original = item.review, item.original
    changes = review.site_changes(original) if original and review.original_changed else {}
    mine = review.content.snapshot
    theirs = original.fields | {"fields": original.own_field_lines} if original else {}
    on_the_site = {name: lines_of(it) for name, it in theirs.items() if lines_of(it) != lines_of(mine[name])}
    if original and (original.body, original.attachments) != (review.content.body, review.content.attachments):
        on_the_site["text"] = lines_of(original.text)
    return render(
        request,
        "article.html",
        item=item,
        facets=facets,
        ruling=console.teaching.rulings.all().get(url),
        changes=console.history.of_article(url),
        queued=queued,
        following=ahead[0] if ahead else None,
        waiting=len(waiting),
        site_changes={name: differences(*versions) for name, versions in changes.items()},
        on_the_site=on_the_site,
        **shown_delivery(console, url),
        shown_body=as_shown(review.content.body, url),
        site_body=as_shown(original.body, url) if original and "text" in on_the_site else "",
    )


@router.post("/article")
def correct(request: Request, console: Console, form: Form) -> Response:
    url, status = form.get("url", ""), chosen(form, "status", Status) if form.get("status") else None
    typed = {name: value for name, value in form.items() if is_correctable(name)}
    if (added := form.get("new_field", "").strip()) or form.get("new_value", "").strip():
        typed[OWN_FIELD + added] = form.get("new_value", "")
    remade = chosen(form, "remake", Derived) if "remake" in form else None
    facets = read_facets(console.workspace.categories_file)
    console.articles.correct(url, form.get("version", ""), typed, facets, status, remade)
    if "rescue" in form:
        return done(request, form.get("back", "/review"), rescued(console, [url]))
    if status:
        return done(request, form.get("onward", "/review"), NOTICES[status](1))
    return done(request, form.get("back", "/review"), msg("Saved."))


@router.post("/article/original")
def resolve(request: Request, console: Console, form: Form) -> Response:
    taken = chosen(form, "take", Taken)
    console.articles.resolve(form.get("url", ""), form.get("version", ""), form.get("version:original", ""), taken)
    notice = msg("Your copy stays as it was.") if taken == "nothing" else msg("Updated from the original.")
    return done(request, form.get("back", "/review"), notice)


@router.get("/export/published")
def export_published(
    request: Request, console: Console, labels: Labels, format: RowFormat, title: str = ""
) -> Response:
    selection = ReviewFilter("published", title=title.strip(), labels=labels)
    table = article_table(console.reviews, selection, sheet_language(request, format))
    return download("published", format, lambda file: write_table(file, table, format))


@router.get("/export/articles")
def export_articles(request: Request, console: Console, format: Literal["jsonl", "csv", "xlsx", "warc"]) -> Response:
    suffix = "warc.gz" if format == "warc" else format
    code = language.code if (language := sheet_language(request, format)) else None
    return download("articles", suffix, lambda file: console.api.export(file, suffix, language=code))
