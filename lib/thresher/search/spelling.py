"""Correcting a query: pinyin, initials and typos become the words of the pages that are most like it in sound.

There is no word list to keep, and no correction can come from a page that the search may not show.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from thresher.search.clauses import TEXT, TITLE
from thresher.search.pinyin import code_points
from thresher.search.terms import Terms
from thresher.search.typos import Run, Slot
from thresher.search.words import is_known

_READ_CHARACTERS = 60_000  # of each page
_NEAR, _ALIKE, _RIGHT = 1, 2, 3
_SPAN_COST, _TYPO_COST = 0.4, 0.5  # against 1 for each character that a page accounts for
_SHARPNESS = 3  # how much more a page counts for each further character
_BREAK = "\n"
# An answer seldom has its question's word, so no page can spell these.
_ASKING = {
    "shenme": "什么", "weishenme": "为什么", "zenme": "怎么", "zenyang": "怎样", "ruhe": "如何", "duoshao": "多少",
    "nali": "哪里", "naxie": "哪些", "nage": "哪个", "nawei": "哪位", "nayinian": "哪一年",
}  # fmt: skip


class _Span(NamedTuple):
    """Slots in a row, as a page spells them."""

    first: int
    last: int  # excluded
    text: str
    value: float
    is_doubtful: bool = False  # it replaces a real word


class _Spelling(NamedTuple):
    """A run, as a page spells it."""

    text: str
    value: float
    is_whole: bool


class _Sample:
    """The pages in one text, with where their words end."""

    def __init__(self, sources: list[dict[str, str]]) -> None:
        pages = [source[TEXT][:_READ_CHARACTERS].split() for source in sources]
        self.words = [set(words) for words in pages]
        self.titles = ["".join(source[TITLE].split()) for source in sources]
        self.text = "".join("".join(words) + _BREAK for words in pages)
        lengths = [len(word) for words in pages for word in (*words, _BREAK)]
        self.is_edge = np.zeros(len(self.text) + 1, bool)
        self.is_edge[np.cumsum([0, *lengths])] = True
        self.codes = np.minimum(code_points(self.text), 0xFFFF)
        self.ends = np.flatnonzero(self.codes == ord(_BREAK))

    def grades(self, slot: Slot) -> Any:
        """How well each character of the text fits the slot."""
        table = np.zeros(0x10000, np.uint8)
        for characters, grade in ((slot.near, _NEAR), (slot.alike, _ALIKE), (slot.right, _RIGHT)):
            table[np.minimum(code_points(characters), 0xFFFE)] = grade
        return table[self.codes]

    def stretches(self, slots: list[Slot]) -> Iterator[tuple[int, int, int, int]]:
        """Wherever two slots or more fit in a row with few typos: the page, the first slot, the start and the end."""
        grades = list(map(self.grades, slots))
        for first in range(len(slots) - 1):
            starts = np.flatnonzero(grades[first])
            typos = (grades[first][starts] < _RIGHT).astype(int)
            for length in range(2, len(slots) - first + 1):
                fits = grades[first + length - 1][starts + length - 1]  # a page's end fits nothing, so none passes it
                starts, typos = starts[fits > 0], (typos + (fits < _RIGHT))[fits > 0]
                found = starts[typos <= 1 + length // 5]
                for page, start in zip(self.ends.searchsorted(found).tolist(), found.tolist(), strict=True):
                    yield page, first, start, start + length

    def is_word(self, start: int, end: int) -> bool:
        """Or several whole words, or a part of one."""
        return bool((self.is_edge[start] and self.is_edge[end]) or not self.is_edge[start + 1 : end].any())


@dataclass(frozen=True)
class Correction:
    text: str
    is_whole: bool  # one page accounts for all of it


def correct(terms: Terms, runs: list[Run], reply: Any) -> Correction | None:
    """`reply` answers the `sample_request`."""
    if not (sources := [hit["_source"] for hit in reply["hits"]["hits"]]):
        return None
    held = [reply["aggregations"][str(place)]["doc_count"] > 0 for place in range(len(terms.words))]
    return _Corrector(terms, _Sample(sources), held).correct(runs, [hit["_score"] for hit in reply["hits"]["hits"]])


class _Corrector:
    def __init__(self, terms: Terms, sample: _Sample, held: list[bool]) -> None:
        self._terms, self._sample = terms, sample
        located = [(word.start, word.text, it) for word, it in zip(terms.words, held, strict=True)]
        # By offset in the query: the word there, and whether the index has it.
        self._words = {
            at: (text, is_held or self._is_in_sample(text))
            for start, text, is_held in located
            if start is not None
            for at in range(start, start + len(text))
        }

    def correct(self, runs: list[Run], scores: list[float]) -> Correction | None:
        spans = [[self._spans(slots) for slots in run.readings] for run in runs]
        votes = [defaultdict[str, float](float) for _ in runs]
        is_whole = False
        for page, score in enumerate(scores):
            # A real word is replaced only where that makes the whole query true of a page.
            for doubtful_too in (False,) if self._terms.is_question else (True, False):
                spellings = [self._spelling(*pair, page, doubtful_too) for pair in zip(runs, spans, strict=True)]
                if whole := all(spelling.is_whole for spelling in spellings):
                    break
            is_whole |= whole
            weight = math.exp(_SHARPNESS * (sum(spelling.value for spelling in spellings) + score / scores[0]))
            for run, counter, spelling in zip(runs, votes, spellings, strict=True):
                if spelling.value or not run.text.isascii():  # pinyin is read by whichever page can
                    counter[spelling.text] += weight * self._prominence(spelling.text, page)
        text = self._terms.typed
        for run, counter in reversed(list(zip(runs, votes, strict=True))):
            best = _ASKING.get(run.text) or max(counter, key=counter.__getitem__, default=run.text)
            if best != run.text:
                text = text[: run.start] + best + text[run.end :]
        return Correction(text, is_whole) if text != self._terms.typed else None

    def _is_in_sample(self, word: str) -> bool:
        sample, start = self._sample, -1
        while not word.isascii() and (start := sample.text.find(word, start + 1)) >= 0:
            if sample.is_word(start, start + len(word)):
                return True
        return False

    def _prominence(self, text: str, page: int) -> float:
        start, end = self._sample.ends[page - 1] if page else 0, self._sample.ends[page]
        return 1 + math.log1p(self._sample.text.count(text, start, end)) + 2 * (text in self._sample.titles[page])

    def _spans(self, slots: list[Slot]) -> dict[int, list[_Span]]:
        """By page, the commonest first."""
        found: dict[int, Counter[_Span]] = {}
        for page, first, start, end in self._sample.stretches(slots):
            if span := self._span(slots, first, start, end, page):
                found.setdefault(page, Counter())[span] += 1
        return {page: [span for span, _ in spans.most_common()] for page, spans in found.items()}

    def _span(self, all_slots: list[Slot], first: int, start: int, end: int, page: int) -> _Span | None:
        sample, length = self._sample, end - start
        slots, text = all_slots[first : first + length], sample.text[start:end]
        changed = [(slot, it) for slot, it in zip(slots, text, strict=True) if slot.sound or it != slot.right]
        if not changed:
            return _Span(first, first + length, text, length - _SPAN_COST)
        typos = [(slot, it) for slot, it in changed if it not in slot.right]
        if not sample.is_word(start, end) or (length < 3 and any(it not in slot.alike for slot, it in typos)):
            return None
        words = [self._words.get(slot.start, ("", False)) for slot, _ in changed]
        typed_length = slots[-1].end - slots[0].start
        if any(is_held and len(word) > 1 and typed_length < len(word) + 2 for word, is_held in words):
            return None
        is_one_word = text in sample.words[page]
        if slots[0].is_initial:  # they fit too much, unless they spell a whole word or a name that the pages dwell on
            is_name = length > 2 and (text in sample.titles[page] or sample.text.count(text) > 2)
            if length < len(all_slots) or not (is_one_word or is_name):
                return None
        is_doubtful = length < 3 and any(is_known(word) or len(word) < 2 for word, _ in words)
        value = length - _SPAN_COST - _TYPO_COST * len(typos) + 0.1 * is_one_word
        return _Span(first, first + length, text, value / (2 if slots[0].is_initial else 1), is_doubtful)

    def _spelling(self, run: Run, spans: list[dict[int, list[_Span]]], page: int, doubtful_too: bool) -> _Spelling:
        """The best of its readings."""
        if run.text.isascii() and run.text in self._sample.words[page]:
            return _Spelling(run.text, max(2, len(run.text) / 2), True)
        spellings = [_Spelling(run.text, 0, len(run.text) == 1), *self._by_shape(run, page)]
        for slots, by_page in zip(run.readings, spans, strict=True):
            usable = [span for span in by_page.get(page, ()) if doubtful_too or not span.is_doubtful]
            spellings += self._written(run, slots, _best_cover(usable, len(slots)))
        return max(spellings, key=lambda spelling: spelling.value)

    def _by_shape(self, run: Run, page: int) -> Iterator[_Spelling]:
        """A word of the page that is one edit away, for English and for a long Chinese word that was cut to bits."""
        words = {self._words.get(at, ("", False)) for at in range(run.start, run.end)}
        is_broken = len(run.text) > 2 and not all(is_known(word) for word, _ in words) and not run.text.isascii()
        if (not run.is_english and not is_broken) or words == {(run.text, True)}:
            return
        for word, _, _ in process.extract(
            run.text, sorted(self._sample.words[page]), scorer=OSA.distance, score_cutoff=1
        ):
            if run.is_english and word.isalpha():
                yield _Spelling(word, len(word) / 3, True)
            elif sorted(word) == sorted(run.text) or (len(word) == len(run.text) > 3 and is_known(word)):
                yield _Spelling(word, len(word) - _SPAN_COST - 1.5 * _TYPO_COST, True)

    def _written(self, run: Run, slots: list[Slot], cover: list[_Span]) -> Iterator[_Spelling]:
        covered = {place for span in cover for place in range(span.first, span.last)}
        left = [slot for place, slot in enumerate(slots) if place not in covered]
        if 3 * sum(bool(slot.sound) for slot in left) >= len(slots):
            return
        text, done = "", run.start
        for span in cover:
            for place, character in enumerate(span.text, span.first):
                slot = slots[place]
                between = run.text[done - run.start : slot.start - run.start].strip(" '")
                # Pinyin that spells two things in two places is two words.
                is_apart = place == span.first and slot.sound and text
                text += between + " " * bool(is_apart) + character
                done = slot.end
        yield _Spelling(
            text + run.text[done - run.start :], sum(span.value for span in cover), len(left) <= len(slots) // 4
        )


def _best_cover(spans: list[_Span], slots: int) -> list[_Span]:
    """The spans of the highest value in all that do not overlap."""
    best: list[tuple[float, list[_Span]]] = [(0, [])]
    for end in range(1, slots + 1):
        ending = ((best[it.first][0] + it.value, [*best[it.first][1], it]) for it in spans if it.last == end)
        best.append(max([best[-1], *ending], key=lambda choice: choice[0]))
    return best[-1][1]
