"""Choosing a snippet and marking the query in it.

OpenSearch could only mark the folded text that it searched. Folding keeps every character in its place, so here
the matches are found in the folded text and the marks apply to the original.
"""

import re
from bisect import bisect_left
from collections import Counter
from itertools import islice

from thresher.search.results import Range
from thresher.search.terms import Terms
from thresher.search.words import is_unspaced, word_edges
from thresher.topic.segmenter import Segmenter, fold

SNIPPET_LENGTH = 160
_LEAD = 30  # characters before the first match, at most
_MATCHES_WEIGHED = 100
_CONTEXT = 8  # characters on each side that decide where a word ends
_SENTENCE_END = re.compile(r"[。！？；!?;\n]\s*|\.\s+")


class Highlighter:
    def __init__(self, terms: Terms, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        # Each number first, however the page punctuates it; then the longest first, so that none hides in another.
        numbers = [r"[\W_]{0,3}".join(key) for key in terms.number_keys if len(key) > 4]
        phrases = [r"\s*".join(map(re.escape, phrase.replace(" ", ""))) for phrase in _longest_first(terms.quoted)]
        words = map(re.escape, _longest_first(terms.unquoted + terms.compounds))
        self._anywhere = re.compile("|".join(phrases) or "(?!)")
        self._pattern = re.compile("|".join((*phrases, *numbers, *words)) or "(?!)")

    def marks(self, text: str) -> list[Range]:
        return _joined([match.span() for match in self._pattern.finditer(fold(text)) if self._counts(match)])

    def snippet(self, text: str) -> tuple[str, list[Range]]:
        """The stretch that has the most of the query, on one line, with its marks."""
        start, end = self._best_stretch(text)
        before, after = "…" * (start > 0), "…" * (end < len(text))
        snippet = before + " ".join(text[start:end].split()) + after
        return snippet, self.marks(snippet)

    def _best_stretch(self, text: str) -> Range:
        folded = fold(text)
        # Phrases are what the user most wants to see, and a common word must not use up the count before them.
        found = list(islice(self._anywhere.finditer(folded), _MATCHES_WEIGHED))
        found = found or list(islice(filter(self._counts, self._pattern.finditer(folded)), _MATCHES_WEIGHED))
        if not found:
            return 0, SNIPPET_LENGTH
        starts, words = [match.start() for match in found], [match[0] for match in found]
        weights = {word: len(word) / count**0.5 for word, count in Counter(words).items()}

        def worth(first: int) -> float:
            last = bisect_left(starts, starts[first] + SNIPPET_LENGTH - _LEAD, first)
            return sum(weights[word] for word in sorted(set(words[first:last])))

        best = found[max(range(len(found)), key=worth)]
        start = max(0, min(best.start() - _LEAD, len(text) - SNIPPET_LENGTH))
        if start and (sentence := _SENTENCE_END.search(text, start, best.start())):
            start = sentence.end()
        return start, max(start + SNIPPET_LENGTH, best.end())

    def _counts(self, match: re.Match[str]) -> bool:
        """大学 counts in 清华大学, but not in 伟大学者, where it only straddles two words; nor `cat` in `education`."""
        folded, (start, end) = match.string, match.span()
        if self._anywhere.fullmatch(match[0]):
            return True
        left = max(0, start - _CONTEXT)
        edges = word_edges(folded[left : end + _CONTEXT], self._segmenter)
        if start - left in edges and end - left in edges:
            return True
        return is_unspaced(match[0]) and not any(edge in edges for edge in range(start - left + 1, end - left))


def _longest_first(texts: list[str]) -> list[str]:
    return sorted(texts, key=len, reverse=True)


def _joined(ranges: list[Range]) -> list[Range]:
    joined: list[Range] = []
    for start, end in ranges:
        joined.append((joined.pop()[0] if joined and joined[-1][1] == start else start, end))
    return joined
