"""Choosing a snippet and marking the query in it.

OpenSearch could only mark the folded text that it searched. Folding keeps every character in its place, so here
the matches are found in the folded text and the marks apply to the original.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

from thresher.search.codes import continuation, is_code
from thresher.search.results import Range
from thresher.search.terms import Terms
from thresher.search.words import UNSPACED_RUN, word_edges
from thresher.topic.segmenter import Segmenter, fold

SNIPPET_LENGTH = 160
_LEAD = 30  # characters before the first match, at most
_MATCHES_WEIGHED = 100
_NEIGHBOURHOOD = 8  # characters on each side of a match
_SEARCHED_BY_WORDS = 10_000  # characters
_YEAR = r"(?:[-—:]\d{4})?"
_NOTHING = "(?!)"
_SENTENCE_END = re.compile(r"[。！？；!?;\n]\s*|\.\s+")

_WORD = re.compile(r"(?:[\dA-Za-zÀ-ɏＡ-Ｚａ-ｚ]|(?<=\d)[.,．:/-](?=\d))+[%％]?")


class Highlighter:
    def __init__(self, terms: Terms, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        # The longest come first, so that none hides in another. A number is found however the page punctuates it.
        phrases = [r"\s*".join(map(re.escape, phrase.replace(" ", ""))) for phrase in _longest_first(terms.quoted)]
        numbers = [r"[\W_]{0,3}".join(filter(str.isalnum, it.spelled.lower())) + _YEAR for it in terms.numbers]
        words = list(map(_word_pattern, _longest_first([*terms.unquoted, *terms.compounds, *terms.synonyms])))
        self._phrases = re.compile("|".join(phrases) or _NOTHING)
        self._anything = re.compile("|".join((*phrases, *numbers, *words)) or _NOTHING)

    def marks(self, text: str) -> list[Range]:
        return _joined([match.span() for match in self._as_words(fold(text))])

    def snippet(self, texts: list[str]) -> tuple[int, str, list[Range]]:
        """The excerpt that has the most of the query: which text it is from, itself on one line, and its marks."""

        def coverage(found: tuple[int, str, list[Range]]) -> int:
            return sum(map(len, {found[1][start:end] for start, end in found[2]}))

        excerpts = [(place, *self._snippet(text)) for place, text in enumerate(texts)]
        return max(excerpts, key=coverage) if excerpts[1:] else excerpts[0]

    def _snippet(self, text: str) -> tuple[str, list[Range]]:
        folded = fold(text)
        found = _first_matches(self._phrases.finditer(folded)) if self._phrases.pattern != _NOTHING else []
        found = found or _first_matches(self._anything.finditer(folded))
        snippet = _excerpt(text, found)
        marks = self.marks(snippet)
        if found and not marks:  # weighing every match as a word is slow, and only now worth it
            snippet = _excerpt(text, _first_matches(self._as_words(folded[:_SEARCHED_BY_WORDS])) or found)
            marks = self.marks(snippet)
        return snippet, marks

    def _as_words(self, folded: str) -> Iterator[re.Match[str]]:
        """大学 counts in 清华大学, but not in 伟大学者, where it straddles two words; nor does cat in education."""
        return filter(self._is_word, self._anything.finditer(folded))

    def _is_word(self, match: re.Match[str]) -> bool:
        """Only its neighbourhood is cut into words, as cutting costs more than all the rest of a search."""
        if self._phrases.fullmatch(match[0]):
            return True
        opening = max(0, match.start() - _NEIGHBOURHOOD)
        near, start, end = (
            match.string[opening : match.end() + _NEIGHBOURHOOD],
            match.start() - opening,
            match.end() - opening,
        )
        if not UNSPACED_RUN.fullmatch(match[0]):
            return {start, end} <= word_edges(near, self._segmenter)
        edges = set(accumulate(map(len, self._segmenter.cut_folded(near)), initial=0))
        return {start, end} <= edges or (end - start > 1 and edges.isdisjoint(range(start + 1, end)))


def _word_pattern(word: str) -> str:
    """With the rest of a code that starts so. A code may be a number that was typed without its punctuation."""
    pattern = r"[\W_]{0,3}".join(word) if is_code(word) else re.escape(word)
    return pattern + ("(?:[{}-{}][a-z0-9]*)?".format(*rest) if (rest := continuation(word)) else "")


def _first_matches(matches: Iterable[re.Match[str]]) -> list[re.Match[str]]:
    return list(islice(matches, _MATCHES_WEIGHED))


def _excerpt(text: str, found: list[re.Match[str]]) -> str:
    start, end = _best_match(found).span() if found else (0, 0)
    opening = max(0, min(start - _LEAD, len(text) - SNIPPET_LENGTH))
    if opening and (sentence := _SENTENCE_END.search(text, opening, start)):
        opening = sentence.end()
    closing = max(opening + SNIPPET_LENGTH, end)
    # A split word is left out, unless the match lies in it.
    first, last = _word_at(text, opening), _word_at(text, closing)
    opening, closing = first[1] if first[1] <= start else first[0], last[0] if last[0] >= end else last[1]
    return "…" * (opening > 0) + " ".join(text[opening:closing].split()) + "…" * (closing < len(text))


def _word_at(text: str, cut: int) -> Range:
    """The number or Latin word that a cut here would split, else the cut itself."""
    near = _WORD.finditer(text, max(0, cut - _LEAD), cut + _LEAD)
    return next((word.span() for word in near if word.start() < cut < word.end()), (cut, cut))


def _best_match(found: list[re.Match[str]]) -> re.Match[str]:
    """The one that the most characters of different words of the query follow."""
    starts, words = [match.start() for match in found], [match[0] for match in found]

    def coverage(first: int) -> int:
        last = bisect_left(starts, starts[first] + SNIPPET_LENGTH - _LEAD, first)
        return sum(map(len, set(words[first:last])))

    return found[max(range(len(found)), key=coverage)]


def _longest_first(texts: list[str]) -> list[str]:
    return sorted(texts, key=len, reverse=True)


def _joined(ranges: list[Range]) -> list[Range]:
    joined: list[Range] = []
    for start, end in ranges:
        joined.append((joined.pop()[0] if joined and joined[-1][1] == start else start, end))
    return joined
