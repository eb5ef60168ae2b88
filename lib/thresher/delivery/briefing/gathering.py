"""Choosing a briefing's articles, as the editor has them, and sorting them into sections."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from thresher.delivery.briefing.contents import Briefing, Item, Section, one_line
from thresher.library.content import Content
from thresher.library.database import Database, chunks
from thresher.library.reviews import Review, ReviewFilter, Reviews
from thresher.messages import msg, ngettext
from thresher.reports.arrivals import ARCHIVE_DAYS, arrivals
from thresher.reports.stories import Report, grouped
from thresher.tables.articles import articles_at
from thresher.tables.store import Store
from thresher.topic.categories import read_facets
from thresher.translation import CHINESE, ENGLISH, Language
from thresher.when import local_time
from thresher.workspace import WorkspaceFolder

MOST_ARTICLES = 2000


class _Chosen(NamedTuple):
    url: str
    content: Content
    is_archive: bool = False


def make_briefing(
    workspace: WorkspaceFolder,
    since: datetime,
    until: datetime | None = None,
    published: bool = False,
    language: Language | None = None,
    most: int = MOST_ARTICLES,
) -> Briefing:
    """Of the articles first seen from `since` and before `until`; or of those `published` then, whenever first seen.

    Without a `language`, it is that of most titles.
    """
    with Database(workspace.library_url) as database:
        reviews = Reviews(database) if database.exists() else None
        if published:
            chosen = _published(reviews, since, until) if reviews else []
            chosen, count = chosen[:most], len(chosen)
        else:
            chosen, count = _new(Store(workspace.tables_path), reviews, since, until, most)
    is_english = 2 * sum(not any(map(_is_chinese, it.content.title or "")) for it in chosen) > len(chosen)
    say = (language := language or (ENGLISH if is_english else CHINESE)).translate
    name = one_line(workspace.settings.portal.name or workspace.root.name)
    start, end = (f"{local_time(it):%Y-%m-%d %H:%M}" for it in (since, until or datetime.now(UTC)))
    if published:
        amount = ngettext("{n} article published", "{n} articles published", count)
    else:
        amount = ngettext("{n} new article", "{n} new articles", count)
    closing = "" if count else msg("There is nothing new in this period.")
    if left_out := count - len(chosen):
        closing = ngettext("{n} more article is not listed here.", "{n} more articles are not listed here.", left_out)
    return Briefing(
        title=say(msg("{name} briefing", name=name)),
        subtitle=say(msg("{start} to {end} · {amount}", start=start, end=end, amount=amount)),
        sections=list(_sections(chosen, workspace, say(msg("Other")))),
        count=count,
        language=language.tag,
        link_label=say(msg("Read the original")),
        also_label=say(msg("Also reported")),
        archive_heading=say(msg("From the archives")),
        archive_note=say(msg("Newly found, but more than {days} days old.", days=ARCHIVE_DAYS)),
        closing=say(closing),
    )


def _published(reviews: Reviews, since: datetime, until: datetime | None) -> list[_Chosen]:
    changed = reviews.listed(ReviewFilter("published", since=since))
    chosen = (_Chosen(it.url, it.content) for it in changed if _is_within(it.published_at, since, until))
    return sorted(chosen, key=lambda it: it.content.date or "", reverse=True)


def _new(
    store: Store, reviews: Reviews | None, since: datetime, until: datetime | None, most: int
) -> tuple[list[_Chosen], int]:
    """The first of them, and how many there are."""
    found = arrivals(store, since, until) if store.exists() else []
    own = {it.url: it for it in reviews.listed(ReviewFilter(first_seen_since=since))} if reviews else {}
    wanted = [it for it in found if not (it.url in own and own[it.url].status == "rejected")]
    articles = {it.url: it for it in articles_at(store, [it.url for it in wanted[:most]])} if wanted else {}
    # A decision also holds for a copy that has since become the original.
    for urls in chunks(url for it in articles.values() for url in (it.url, *it.copies) if url not in own):
        own |= reviews.at(urls) if reviews else {}
    chosen, covered = [], {it.url for it in found}
    for arrival in wanted[:most]:
        if article := articles.get(arrival.url):  # a running crawl may just have dropped it
            covered.update(article.copies)
            review = next((own[url] for url in (article.url, *article.copies) if url in own), None)
            review = (review or Review.untouched(article.url, Content.of(article))).compared_with(Content.of(article))
            if review.status != "rejected":
                chosen.append(_Chosen(review.url, review.content, arrival.is_archive))
    # What the editor has published stays, though its page has gone or is now judged off topic.
    chosen += [
        _Chosen(it.url, it.content)
        for it in own.values()
        if it.status == "published" and it.url not in covered and _is_within(it.first_seen, since, until)
    ]
    return chosen, len(chosen) + len(wanted[most:])


def _sections(chosen: list[_Chosen], workspace: WorkspaceFolder, other: str) -> Iterator[Section]:
    """By the first facet, in its order. A story stands in the category of its first report."""
    facet, known = read_facets(workspace.categories_file).first
    for is_archive in (False, True):
        part = [it for it in chosen if it.is_archive == is_archive]
        stories: dict[str, list[list[Item]]] = defaultdict(list, {name: [] for name in known})
        for story in grouped(part, lambda it: Report(it.content.title, it.content.text, it.content.date)):
            stories[story[0].content.categories.get(facet, "")].append([Item.of(it.url, it.content) for it in story])
        names = sorted((name for name in stories if stories[name]), key=lambda name: not name)
        for name in names:
            yield Section(one_line(name) or (other if len(names) > 1 else ""), stories[name], is_archive)


def _is_within(moment: datetime | None, since: datetime, until: datetime | None) -> bool:
    return moment is not None and since <= moment and (until is None or moment < until)


def _is_chinese(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"
