"""Articles as the editor has them, and the decisions and corrections made on them."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from xxhash import xxh3_64_hexdigest

from thresher.console.crawl_cache import CrawlCache
from thresher.errors import NotFoundError, ThresherError
from thresher.library.content import CATEGORY, Content
from thresher.library.history import Version
from thresher.library.queue_history import QueueHistory
from thresher.library.reviews import Review, Reviews
from thresher.library.schema import Status
from thresher.tables.articles import Article
from thresher.topic.categories import Facets

MAX_BATCH = 1000
# What to take from the page: nothing, all but the corrected fields, or one field even if it is corrected.
Taken = Literal["nothing", "uncorrected", "title", "author", "source", "date", "text", "fields"]
Derived = Literal["summary", "tags"]


@dataclass(frozen=True)
class Item:
    """An article as the editor has it, beside the crawl's present version, if the page is still there."""

    review: Review
    crawled: Article | None

    @property
    def original(self) -> Content | None:
        return Content.of(self.crawled) if self.crawled else None

    @property
    def original_version(self) -> str:
        return xxh3_64_hexdigest((it.digest + it.html + it.own_field_lines).encode()) if (it := self.original) else ""


class Articles:
    """A change may name the `version` that it was made on, and is refused if that is no longer the current one."""

    def __init__(self, crawled: CrawlCache, reviews: Reviews, history: QueueHistory) -> None:
        self._crawled = crawled
        self._reviews = reviews
        self._history = history
        self._lock = threading.Lock()

    def items(
        self,
        urls: Sequence[str],
        ahead: Sequence[str] = (),
        html: bool = False,
        held: Mapping[str, Article] | None = None,
    ) -> list[Item]:
        """Those that the crawl or the library holds, in the order given. A list has no need of their `html`.

        Those that are `held` already are not looked up in the crawl.
        """
        crawled, reviews = {url: held[url] for url in urls if held and url in held}, self._reviews.at(urls)
        if missing := [url for url in urls if url not in crawled]:
            crawled |= self._crawled.articles(missing, ahead)
        if html:
            self._crawled.add_html(it for url, it in crawled.items() if not (url in reviews and reviews[url].original))
        originals = {url: Content.of(article) for url, article in crawled.items()}
        gone = self._history.shown(url for url in urls if url not in crawled)
        reviews = {url: Review.untouched(url, content) for url, content in (gone | originals).items()} | reviews
        found = (url for url in dict.fromkeys(urls) if url in reviews)
        return [Item(reviews[url].compared_with(originals.get(url)), crawled.get(url)) for url in found]

    def item(self, url: str, ahead: Sequence[str] = ()) -> Item:
        self._crawled.add_html(self._crawled.articles([url], ahead).values())
        if not (items := self.items([url], html=True)):
            raise NotFoundError("there is no article at {url}", url=url[:200])
        return items[0]

    def note_shown(self, items: Iterable[Item]) -> None:
        """So that they can still be read and published if their pages go before the editor decides."""
        self._history.note_shown({it.review.url: it.review.content for it in items if not it.review.updated_at})

    def decide(self, versions: Mapping[str, str | None], status: Status) -> int:
        """On all of these URLs, or on none. Returns how many."""
        if not 0 < len(versions) <= MAX_BATCH:
            raise ThresherError("choose from 1 to {most:,} articles", most=MAX_BATCH)
        with self._lock:
            reviews = [item.review for item in self.items(list(versions), html=status == "published")]
            if unknown := versions.keys() - {review.url for review in reviews}:
                raise NotFoundError("there is no article at {url}", url=min(unknown)[:200])
            for review in reviews:
                review.require_version(versions[review.url])
            self._reviews.save(review.decide(status) for review in reviews)
        return len(reviews)

    def correct(
        self,
        url: str,
        version: str | None,
        typed: Mapping[str, str | None],
        facets: Facets,
        status: Status | None,
        remade: Derived | None = None,
    ) -> None:
        """`remade` is to follow the text again."""
        with self._lock:
            review = self.item(url).review
            review.require_version(version)
            _check_categories(typed, review.content, facets)
            review = review.correct(typed)
            review = review.make_again(remade) if remade else review
            self._reviews.save([review.decide(status) if status else review])

    def restore(self, url: str, version: str | None, earlier: Version) -> None:
        with self._lock:
            review = self.item(url).review
            review.require_version(version)
            self._reviews.save([review.restore(earlier)], "restored")

    def resolve(self, url: str, version: str, original_version: str, taken: Taken) -> None:
        """Answer the differences between the editor's copy and the page, both as they were shown."""
        with self._lock:
            item = self.item(url)
            review, original = item.review, item.original
            if (version, original_version) != (review.version, item.original_version):
                raise review.stale()
            if original is None or taken == "nothing":
                review = review.keep_copy(original)
            else:
                review = review.update_copy(original) if taken == "uncorrected" else review.take_field(original, taken)
            self._reviews.save([review], "kept" if taken == "nothing" else "updated")


def _check_categories(typed: Mapping[str, str | None], held: Content, facets: Facets) -> None:
    """One that the article has already may stay, or be removed, though it has since been renamed."""
    for name, value in typed.items():
        if not name.startswith(CATEGORY):
            continue
        facet, category = name.removeprefix(CATEGORY), (value or "").strip()
        if facet not in facets.categories and facet not in held.categories:
            raise ThresherError(
                "there is no facet {facet!r}; there are: {names}",
                facet=facet[:100],
                names=", ".join(facets.categories) or "-",
            )
        known = facets.categories.get(facet, {})
        if category not in ("", held.categories.get(facet), *known):
            raise ThresherError(
                "{facet} has no category {category!r}; it has: {names}",
                facet=facet,
                category=category[:100],
                names=", ".join(known) or "-",
            )
