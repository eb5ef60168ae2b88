"""The articles that await the editor's decision."""

import json
from dataclasses import dataclass
from typing import Literal

from thresher.console.crawl_cache import Candidate, CrawlCache
from thresher.library.labels import Label, labels_asked
from thresher.library.reviews import Reviews
from thresher.web.urls import site_of

_WITH_FIELDS = """SELECT id, details FROM pages WHERE relevant AND details LIKE '%"fields": {"%'"""


@dataclass(frozen=True)
class QueueFilter:
    site: str = ""
    category: str = ""  # FACET:CATEGORY
    order: Literal["latest", "surest", "doubtful"] = "latest"
    field: str = ""  # NAME:VALUE

    @property
    def labels(self) -> tuple[Label, ...]:
        return labels_asked(category=self.category, field=self.field)

    def apply(self, waiting: list[Candidate], crawled: CrawlCache, reviews: Reviews) -> list[Candidate]:
        for wanted in labels_asked(field=self.field):
            having = {key for key, own in waiting_fields(crawled, reviews).items() if any(map(wanted.matches, own))}
            waiting = [it for it in waiting if it.id in having]
        facet, _, category = self.category.partition(":")
        chosen = [
            it
            for it in waiting
            if (not self.site or it.site == self.site) and (not facet or it.categories.get(facet) == category)
        ]
        return (
            chosen
            if self.order == "latest"
            else sorted(chosen, key=lambda it: it.score, reverse=self.order == "surest")
        )


def waiting_fields(crawled: CrawlCache, reviews: Reviews) -> dict[int, list[Label]]:
    """By id, the template's fields of the articles that may be waiting, as corrected."""

    def find() -> dict[int, list[Label]]:
        rows = crawled.store().rows(_WITH_FIELDS)
        return {row["id"]: _labels(json.loads(row["details"]).get("fields", {})) for row in rows}

    return (crawled.kept("fields", find) or {}) | {it.id: _labels(it.fields) for it in reviews.undecided()}


def _labels(fields: dict[str, str]) -> list[Label]:
    return [Label("field", name, value) for name, value in fields.items()]


def waiting_articles(crawled: CrawlCache, reviews: Reviews) -> list[Candidate]:
    """The on-topic articles with no decision, and whatever the editor has left pending, be it off topic or gone."""
    in_library, pending = reviews.ids(), {it.id: it for it in reviews.undecided()}
    on_topic = []
    for candidate in crawled.on_topic():
        if own := pending.pop(candidate.id, None):
            on_topic.append(candidate._replace(categories=own.categories))
        elif candidate.id not in in_library:
            on_topic.append(candidate)
    return [Candidate(it.id, it.url, site_of(it.url), 0.0, it.categories) for it in pending.values()] + on_topic
