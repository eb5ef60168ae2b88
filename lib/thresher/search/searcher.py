"""Answering searches, suggesting what to type, and finding related articles."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from thresher.search import pinyin, request, typos
from thresher.search.abbreviations import DEFINES_ONE, Abbreviation, count_abbreviations
from thresher.search.clauses import TEXT, Clause, all_of
from thresher.search.connection import Connection
from thresher.search.highlight import Highlighter
from thresher.search.query import MAX_LENGTH, MAX_LIMIT, Query
from thresher.search.replies import facets_of, hit_of
from thresher.search.request import Closeness
from thresher.search.results import Hit, MissingNumber, Results
from thresher.search.spelling import correct
from thresher.search.synonyms import LiveSynonyms
from thresher.search.terms import Terms, read_terms
from thresher.search.view import View, Views
from thresher.search.words import fold_without_blanks
from thresher.topic.keywords import read_keywords
from thresher.web.urls import url_id
from thresher.workspace import WorkspaceFolder

_SUGGESTED_WORDS = 3
_LONGEST_PREFIX = 100
_COMPARED_CHARACTERS = 6000  # of an article, to find those related to it
_RELATED_SHARE = 0.2  # of the article's own score; below it come long pages that have some of any words


class Searcher:
    """Made to live long and to be shared between threads. It shows the articles as the library has them now."""

    def __init__(self, connection: Connection, workspace: WorkspaceFolder) -> None:
        self._workspace = workspace
        self._views = Views(connection, workspace)
        self._synonyms = LiveSynonyms(workspace.synonyms_file)

    def search(self, query: Query) -> Results:
        return self._views.ask(lambda view: self._search(view, query), query.published, bool(query.tags))

    def matches(self, query: Query) -> Iterator[Hit]:
        """Every true match, however many, in no order and without snippets."""

        def next_ones(view: View) -> Any:
            conditions = [request.matching(self._terms(view, query.text), "true"), *request.filters(query)]
            body = {"query": all_of(conditions), "size": MAX_LIMIT, "sort": ["id"], "_source": request.LISTED}
            return view.send(body | after)["hits"]["hits"]

        after: Clause = {}
        while found := self._views.ask(next_ones, query.published, bool(query.tags)):
            yield from map(hit_of, found)
            after = {"search_after": found[-1]["sort"]}

    def suggest(self, prefix: str, limit: int = 8, published: bool = False) -> list[str]:
        """The topic's keywords that start so, in characters or in pinyin, and occur in some page; then titles."""
        if len(prefix) > _LONGEST_PREFIX or not (typed := fold_without_blanks(prefix)):
            return []
        words = self._keywords_starting(typed)
        body = request.suggestion_request(typed, words, 2 * limit)  # some titles will be the same
        reply = self._views.ask(lambda view: view.send(body), published)
        occurring = [word for place, word in enumerate(words) if reply["aggregations"][str(place)]["doc_count"]]
        titles = [hit["_source"]["title"] for hit in reply["hits"]["hits"]]
        return list(dict.fromkeys(filter(None, occurring + titles)))[:limit]

    def related(self, url: str, limit: int = 5, published: bool = False) -> list[Hit]:
        """The articles most like this one; none, if a search could not find it."""

        def find(view: View) -> list[Hit]:
            key = url_id(url)
            if not (found := view.send({"query": {"term": {"id": key}}, "_source": [TEXT]})["hits"]["hits"]):
                return []
            words = found[0]["_source"][TEXT][:_COMPARED_CHARACTERS]
            alike = view.send(request.related_request(words, limit + 1))["hits"]["hits"]  # itself among them
            close = [hit for hit in alike if hit["_score"] >= _RELATED_SHARE * alike[0]["_score"]]
            highlighter = Highlighter(Terms(""), view.segmenter)
            return [hit_of(hit, highlighter) for hit in close if url_id(hit["_source"]["url"]) != key][:limit]

        return self._views.ask(find, published)

    def abbreviations(self) -> list[Abbreviation]:
        """Those that the most important articles define, the commonest first."""
        body = {"query": DEFINES_ONE, "size": MAX_LIMIT, "sort": [{"importance": "desc"}, "id"], "_source": ["text"]}
        hits = self._views.ask(lambda view: view.send(body))["hits"]["hits"]
        return count_abbreviations(hit["_source"]["text"] for hit in hits)

    def _terms(self, view: View, text: str) -> Terms:
        return read_terms(text, view.segmenter, self._synonyms.current())

    def _search(self, view: View, query: Query) -> Results:
        """Whether to correct the query, or to settle for partial matches, is decided without the filters."""
        terms = self._terms(view, query.text)
        results = self._closest(view, query, terms)
        if not (query.strict or self._is_true(view, query, terms, results, typos.joins_of(terms))):
            is_true = self._is_true(view, query, terms, results, [])
            if corrected := self._corrected(view, terms, only_whole=is_true):
                terms = self._terms(view, corrected)
                results = replace(self._closest(view, query, terms), corrected=corrected)
                is_true = self._is_true(view, query, terms, results, [])
            if not (is_true or terms.is_question) and len(terms.words) + bool(terms.required) > 1:
                results = replace(self._results(view, query, terms, "partial"), corrected=corrected)
        numbers = [number for number in dict.fromkeys(terms.numbers) if number.is_certain]
        if numbers and (numbers[1:] or not results.total):
            counts = view.send(request.numbers_request(numbers))["aggregations"]
            missing = [
                MissingNumber(number.spelled, [bucket["key"] for bucket in counts[f"editions {place}"]["buckets"]])
                for place, number in enumerate(numbers)
                if not counts[f"pages {place}"]["doc_count"]
            ]
            results = replace(results, missing_numbers=missing)
        return results

    def _closest(self, view: View, query: Query, terms: Terms) -> Results:
        """A question's best answer is at times a page with few of its words, so those are ranked with the rest."""
        return self._results(view, query, terms, "partial" if terms.is_question and not query.strict else "true")

    def _is_true(self, view: View, query: Query, terms: Terms, results: Results, joins: list[Clause]) -> bool:
        """Whether any page is a true match, and has the `joins` too."""
        if not terms.words or (results.total and not results.partial and (terms.is_question or not joins)):
            return True
        if not (results.total and not results.partial) and not (terms.narrowing or request.filters(query)):
            return False
        return view.has(all_of([request.matching(terms, "true", narrowed=False), *joins * (not terms.is_question)]))

    def _corrected(self, view: View, terms: Terms, only_whole: bool) -> str | None:
        if not (runs := typos.runs_of(terms)):
            return None
        correction = correct(terms, runs, view.send(typos.sample_request(terms, runs, view.segmenter)))
        is_usable = correction and (correction.is_whole or not only_whole) and len(correction.text) <= MAX_LENGTH
        return correction.text if correction and is_usable else None

    def _results(self, view: View, query: Query, terms: Terms, closeness: Closeness) -> Results:
        reply = view.send(request.search_request(query, terms, closeness, view.segmenter))
        total, counts = reply["hits"]["total"]["value"], reply.get("aggregations", {})
        highlighter = Highlighter(terms, view.segmenter) if total else None
        weight = self._workspace.settings.rank.relevance_weight if query.explain else None
        return Results(
            total,
            [hit_of(hit, highlighter, weight) for hit in reply["hits"]["hits"]],
            facets_of(counts) if query.facets else None,
            partial=total > 0 and closeness == "partial" and not counts.get("true", {}).get("doc_count"),
        )

    def _keywords_starting(self, typed: str) -> list[str]:
        weights = {word: weight for word, weight in read_keywords(self._workspace.topic_file).items() if weight > 0}
        letters = typed.replace("'", "")
        is_pinyin = letters.isascii() and letters.isalpha()
        ways = [*pinyin.as_syllables(letters), *pinyin.as_initials(letters)] if is_pinyin else []

        def starts_so(word: str) -> bool:
            return (word.startswith(typed) and word != typed) or any(pinyin.starts_with_sounds(word, it) for it in ways)

        words = [word for word in weights if starts_so(fold_without_blanks(word))]
        return sorted(words, key=weights.__getitem__, reverse=True)[:_SUGGESTED_WORDS]
