"""OpenSearch's replies as hits and facets."""

from typing import Any

from thresher.search.highlight import Highlighter
from thresher.search.mapping import CATEGORY_SEPARATOR
from thresher.search.request import AS_STORED, IMPORTANCE_BOOST
from thresher.search.results import Count, Explanation, Facets, Hit


def hit_of(found: dict[str, Any], highlighter: Highlighter | None = None, relevance_weight: float | None = None) -> Hit:
    """It has a snippet if there is a highlighter, and an explanation if there is a weight."""
    page, score = found["_source"], found["_score"] or 0.0
    title, texts = page["title"] or "", [page.get("text", ""), *page.get("attached", ())]
    place, snippet, snippet_highlights = highlighter.snippet(texts) if highlighter else (0, "", [])
    return Hit(
        title=title,
        snippet=snippet,
        score=score,
        title_highlights=highlighter.marks(title) if highlighter else [],
        snippet_highlights=snippet_highlights,
        in_attachment=place > 0,
        categories=dict(key.split(CATEGORY_SEPARATOR, 1) for key in page["categories"]),
        first_seen=page.get("first_seen") or page["fetched_at"],
        explanation=None if relevance_weight is None else _explanation(score, page, relevance_weight),
        **{name: page[name] for name in AS_STORED},
    )


def _explanation(score: float, page: dict[str, Any], relevance_weight: float) -> Explanation:
    importance = page["importance"]
    from_relevance = min(importance, relevance_weight * page["relevance"])
    bm25 = score / (1 + IMPORTANCE_BOOST * importance)
    boost = bm25 * IMPORTANCE_BOOST
    return Explanation(bm25, boost * from_relevance, boost * (importance - from_relevance))


def facets_of(aggregations: dict[str, Any]) -> Facets:
    def counts(name: str) -> list[Count]:
        buckets = aggregations[name]["buckets"]
        return [Count(bucket.get("key_as_string", bucket["key"]), bucket["doc_count"]) for bucket in buckets]

    categories: dict[str, list[Count]] = {}
    for key, pages in counts("categories"):
        facet, category = key.split(CATEGORY_SEPARATOR, 1)
        categories.setdefault(facet, []).append(Count(category, pages))
    has_more_sites = aggregations["site"]["sum_other_doc_count"] > 0
    return Facets(counts("site"), counts("file_type"), counts("year"), dict(sorted(categories.items())), has_more_sites)
