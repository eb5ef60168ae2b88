"""Whole requests, in OpenSearch's JSON."""

from collections.abc import Iterable, Iterator
from typing import Literal

from thresher.search.clauses import TEXT, TITLE, Clause, all_of, any_of, bonus, exists, has_substring, has_word, none_of
from thresher.search.codes import Number, has_longer_code, is_code
from thresher.search.mapping import category_key, field_key, label_key, title_key
from thresher.search.query import Query
from thresher.search.questions import ANSWERED, RELATED, covers, names_title, says_nothing
from thresher.search.terms import MAX_WORDS, Terms
from thresher.search.words import UNSPACED_RUN, cut
from thresher.topic.segmenter import Segmenter
from thresher.topic.terms import stop_words

# A true match has every word, or most of a question. A partial one has some.
Closeness = Literal["true", "partial"]

IMPORTANCE_BOOST = 0.3  # a score is BM25·(1 + 0.3·P): P breaks near ties, and cannot bury a good match
_FRESHNESS = [
    {"weight": 1},
    {"filter": exists("date"), "weight": 0.1, "exp": {"date": {"origin": "now/d", "scale": "1825d", "decay": 0.5}}},
]
_SYNONYM_WEIGHT = 0.6  # so that the word as it was typed comes first
_EXACT_BONUS = 20  # for a number, and for a code that is not only the start of another
_EXACT_TITLE_WEIGHT = 100  # for each character: more than any other page can gather from it
_MAX_PAIRS = 128  # with MAX_WORDS, it keeps a query within OpenSearch's limit of 1,024 clauses
_EDITIONS_OFFERED = 10
# The fields that a hit has just as they are stored.
AS_STORED = (
    *("url", "author", "source", "date", "site", "file_type", "language", "copies"),
    *("relevance", "pagerank", "fetched_at"),
)
LISTED = [*AS_STORED, "title", "categories", "importance", "first_seen"]
_SHOWN = [*LISTED, "text", "attached"]
_YEARS = {"field": "date", "calendar_interval": "year", "format": "yyyy", "min_doc_count": 1, "order": {"_key": "desc"}}
_LATEST = {"date": {"order": "desc", "missing": "_last"}}
_ORDERS = {"best": ["_score", _LATEST, "id"], "newest": [_LATEST, "_score", "id"]}


def search_request(query: Query, terms: Terms, closeness: Closeness, segmenter: Segmenter) -> Clause:
    """For a question's partial matches, the aggregation `true` counts those among them that are true ones."""
    conditions = [matching(terms, closeness), *filters(query)]
    scored: Clause = {"bool": {"filter": conditions, "should": list(_ranking(terms, segmenter))}}
    if terms.words or terms.required:
        scored = {"function_score": {"query": scored, "functions": _FRESHNESS, "score_mode": "sum"}}
    importance = {"field_value_factor": {"field": "importance", "factor": IMPORTANCE_BOOST}}
    counts = _facets(query) if query.facets else {}
    if terms.is_question and closeness == "partial":
        counts["true"] = {"filter": matching(terms, "true")}
    return {
        "query": {"function_score": {"query": scored, "functions": [{"weight": 1}, importance], "score_mode": "sum"}},
        "from": query.offset,
        "size": query.limit,
        "sort": _ORDERS[query.order],
        "track_scores": query.order != "best",
        "track_total_hits": True,
        "_source": _SHOWN,
        "aggs": counts,
    }


def matching(terms: Terms, closeness: Closeness, narrowed: bool = True) -> Clause:
    """Phrases, numbers and choices hold however close the match."""
    words = [word.condition for word in terms.words]
    if words and closeness == "partial" and terms.required:
        words = []
    elif words and terms.is_question and closeness == "true":
        words = [covers(terms.words, ANSWERED)]
    elif words and terms.is_question:
        words = [any_of([covers(terms.words, RELATED), names_title(terms.typed)])]
    elif words and closeness == "partial":
        telling = [word.condition for word in terms.words if len(word.text) > 1 and not says_nothing(word.text)]
        words = [any_of(telling or words)]
    # A title or a quoted passage finds its page even when its own quotes and dashes read as operators.
    readings = [all_of([*words, *terms.required, *(terms.narrowing if narrowed else ())])]
    if terms.passage:
        readings.append(has_substring(terms.passage))
    if key := title_key(terms.typed):
        readings.append({"term": {"title_key": key}})
    return any_of(readings)


def filters(query: Query) -> list[Clause]:
    values = [("site", query.site), ("file_type", query.file_type)]
    values += [("categories", category_key(facet, category)) for facet, category in query.categories.items()]
    values += [("tags", label_key(tag)) for tag in query.tags]
    values += [("fields", field_key(name, value)) for name, value in query.fields.items()]
    clauses: list[Clause] = [{"term": {field: value}} for field, value in values if value]
    if days := {bound: str(day) for bound, day in (("gte", query.date_from), ("lte", query.date_to)) if day}:
        clauses.append({"range": {"date": days}})
    if query.since:
        after = {"gte": query.since.isoformat()}
        in_format_1 = all_of([none_of([exists("first_seen")]), {"range": {"fetched_at": after}}])
        clauses.append(any_of([{"range": {"first_seen": after}}, in_format_1]))
    return clauses


def numbers_request(numbers: list[Number]) -> Clause:
    """For each number by its place: how many pages have it, and which of its editions the pages have."""
    editions = [{"regexp": {"numbers": number.editions}} for number in numbers]
    counts: Clause = {}
    for place, number in enumerate(numbers):
        counts[f"pages {place}"] = {"filter": number.condition()}
        listed = {"field": "numbers", "include": number.editions, "size": _EDITIONS_OFFERED, "order": {"_key": "desc"}}
        counts[f"editions {place}"] = {"terms": listed}
    return {"query": any_of([*editions, *(number.condition() for number in numbers)]), "size": 0, "aggs": counts}


def suggestion_request(prefix: str, words: list[str], limit: int) -> Clause:
    """Titles that hold the prefix, those that start with it first; and how many pages hold each of the words."""
    in_title = has_substring(prefix, TITLE)
    return {
        "query": {
            "bool": {
                "filter": any_of([in_title, *map(has_substring, words)]),
                "should": {"prefix": {"title_key": title_key(prefix)}},
            }
        },
        "post_filter": in_title,
        "aggs": {str(place): {"filter": has_substring(word)} for place, word in enumerate(words)},
        "sort": ["_score", {"importance": "desc"}, "id"],
        "size": limit,
        "_source": ["title"],
    }


def related_request(words: str, limit: int) -> Clause:
    """The pages with a good part of the most telling of these words."""
    telling = " ".join(word for word in words.split() if len(word) > 1 and word not in stop_words() and word.isalpha())
    alike = {"fields": [TEXT], "like": telling, "min_term_freq": 1, "min_doc_freq": 2, "minimum_should_match": "25%"}
    return {
        "query": {"more_like_this": alike},
        "size": limit,
        "track_total_hits": False,
        "_source": _SHOWN,
    }


def _facets(query: Query) -> Clause:
    return {
        "site": {"terms": {"field": "site", "size": query.sites}},
        "file_type": {"terms": {"field": "file_type", "size": 20}},
        "categories": {"terms": {"field": "categories", "size": 200}},
        "year": {"date_histogram": _YEARS},
    }


def _ranking(terms: Terms, segmenter: Segmenter) -> Iterator[Clause]:
    wanted = " ".join((*terms.quoted, *terms.passages, *(number.typed for number in terms.numbers)))
    words = _first(filter(str.isalnum, cut(wanted, segmenter)), MAX_WORDS)
    if terms.is_question:
        words = [word for word in words if not says_nothing(word)]
    pairs = _first((run[at : at + 2] for run in UNSPACED_RUN.findall(wanted) for at in range(len(run) - 1)), _MAX_PAIRS)
    for field in (TEXT, TITLE):  # the title so counts twice
        for name, tokens in ((field, words), (f"{field}.pairs", pairs)):
            if tokens:
                yield {"match": {name: {"query": " ".join(tokens), "analyzer": "words"}}}
        for synonym, typed in terms.synonyms.items():
            yield has_substring(synonym, field, _SYNONYM_WEIGHT * min(1, len(typed) / len(synonym)))
    # A part of a Latin word is no word of the index, and would otherwise score nothing.
    yield from (has_substring(text) for text in _first((*terms.quoted, *terms.compounds), MAX_WORDS // 2))
    for code in _first(filter(is_code, words), 8):
        yield bonus(has_word(code), _EXACT_BONUS)
        yield bonus(has_longer_code(code, TITLE), 1)
    if terms.numbers:
        yield bonus({"terms": {"numbers": [number.spelled for number in terms.numbers]}}, _EXACT_BONUS)
    if key := title_key(terms.typed):
        yield bonus({"term": {"title_key": key}}, _EXACT_TITLE_WEIGHT * len(key))
    # The floor lets importance order the pages that nothing else tells apart, as when the query is empty.
    yield bonus({"match_all": {}}, 0.01 if wanted else 1)


def _first(values: Iterable[str], limit: int) -> list[str]:
    return list(dict.fromkeys(values))[:limit]
