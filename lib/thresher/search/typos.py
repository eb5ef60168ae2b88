"""The stretches of a query that may be mistyped or in pinyin, and how to find pages that sound like them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

from thresher.search import pinyin
from thresher.search.clauses import TEXT, TITLE, Clause, all_of, bonus, has_substring
from thresher.search.questions import Word
from thresher.search.terms import Terms
from thresher.search.words import UNSPACED
from thresher.topic.segmenter import Segmenter, fold

SAMPLED_PAGES = 20
_MOST_SLOTS = 40  # a longer query was pasted, and is not corrected
_MOST_CANDIDATES = 300
_LONGEST_PATTERN = 1000  # OpenSearch's `index.max_regex_length`
_SHORTEST_ENGLISH = 5
_CHINESE = re.compile(f"[{UNSPACED}]")
_RUN = re.compile(rf"(?:[{UNSPACED}]|(?<![a-z0-9])[a-z]+(?:'[a-z]+)*(?![a-z0-9]))+")
_PAIR_SCORE = 5  # about what BM25 gives a pair of characters that was typed right


class Slot(NamedTuple):
    """One character as it was typed: itself, its pinyin or its initial."""

    start: int  # in the query
    end: int
    sound: str  # empty for a character
    right: str  # the characters that it may stand for,
    alike: str = ""  # those that it would be a typo for,
    near: str = ""  # and those that it would be a worse typo for

    @property
    def is_initial(self) -> bool:
        return self.sound.endswith(".")


@dataclass(frozen=True)
class Run:
    """Characters and letters in a row, and the ways to read them."""

    start: int
    text: str
    readings: list[list[Slot]]

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_english(self) -> bool:
        return self.text.isascii() and self.text.isalpha() and len(self.text) >= _SHORTEST_ENGLISH


def runs_of(terms: Terms) -> list[Run]:
    """Syllables with blanks between them are one run."""
    typed, spans = fold(terms.typed), list[tuple[int, int]]()
    if sum(len(word.text) for word in terms.words) > 4 * _MOST_SLOTS:
        return []
    for match in _RUN.finditer(_only_words(typed, terms)):
        start, end = match.span()
        if spans and typed[spans[-1][1] : start] == " " and pinyin.is_syllable(match[0]):
            before = typed[slice(*spans[-1])].split()[-1]
            start = spans.pop()[0] if pinyin.is_syllable(before) else start
        spans.append((start, end))
    runs = [Run(start, typed[start:end], _readings(terms.typed[start:end], start)) for start, end in spans]
    return runs if sum(max(map(len, run.readings), default=1) for run in runs) <= _MOST_SLOTS else []


def joins_of(terms: Terms) -> list[Clause]:
    """集装相 is cut into 集装 and 相, which many pages have. It is no typo only if a page has the two together."""
    words = {word.start: word.text for word in terms.words if word.start is not None and _CHINESE.match(word.text)}
    joined = ((text, words[end]) for start, text in words.items() if (end := start + len(text)) in words)
    return [has_substring(left[-2:] + right[:2]) for left, right in joined if 1 in (len(left), len(right))]


def sample_request(terms: Terms, runs: list[Run], segmenter: Segmenter) -> Clause:
    """The pages most like the query in sound; and, by its place, how many pages have each word just as typed."""
    clauses = [clause for run in runs for clause in _sounding_like(run, segmenter)]
    clauses += [bonus(word.condition, _PAIR_SCORE * min(len(word.text), 3)) for word in terms.words]
    counts = {str(place): {"filter": _stands_alone(word)} for place, word in enumerate(terms.words)}
    return {
        "query": {"bool": {"filter": terms.required, "should": clauses, "minimum_should_match": 1}},
        "size": SAMPLED_PAGES,
        "track_total_hits": False,
        "_source": [TEXT, TITLE],
        "aggs": counts,
    }


def _stands_alone(word: Word) -> Clause:
    """Any two characters may meet by chance, where one word ends and the next begins."""
    return {"term": {TEXT: word.text}} if word.condition == has_substring(word.text[:2]) else word.condition


def _only_words(typed: str, terms: Terms) -> str:
    """With blanks for the operators, and for what a question is not about."""
    kept = [" "] * len(typed)
    for part in terms.words if terms.is_question else terms.loose:
        if part.start is not None:
            kept[part.start : part.start + len(part.text)] = part.text
    return "".join(kept)


def _readings(typed: str, start: int) -> list[list[Slot]]:
    """Capitals, such as PDF, are an acronym and no initials."""
    text, parts = fold(typed), []
    for match in re.finditer(r"[a-z]+|[^a-z' ]", text):
        at, part = start + match.start(), match[0]
        if part.isascii():
            ways = pinyin.as_syllables(part) + (
                pinyin.as_initials(part) if part == text and not typed.isupper() else []
            )
            parts.append([list(_spoken(way, at)) for way in ways])
        else:
            parts.append([[Slot(at, at + 1, "", part, pinyin.homophones(part), pinyin.near_homophones(part))]])
    if not all(parts):  # as in LNG加注站: the letters are no pinyin, and the characters are read without them
        parts = [ways for ways in parts if ways and not ways[0][0].sound]
    choices = [ways if len(parts) <= 2 else ways[:1] for ways in parts]
    return [slots for way in product(*choices) if len(slots := [slot for part in way for slot in part]) > 1][:4]


def _spoken(way: list[str], at: int) -> Iterator[Slot]:
    for sound in way:
        end = at + len(sound.rstrip("."))
        yield Slot(at, end, sound, pinyin.characters_of(sound), "", pinyin.near_characters(sound))
        at = end


def _sounding_like(run: Run, segmenter: Segmenter) -> Iterator[Clause]:
    if run.is_english:
        yield bonus({"fuzzy": {TEXT: {"value": run.text, "prefix_length": 1}}}, 3 * _PAIR_SCORE)
    for slots in run.readings:
        if all(slot.is_initial for slot in slots):
            yield from _with_initials([slot.sound for slot in slots], segmenter)
            continue
        for pair in pairwise(slot for slot in slots if not slot.is_initial):
            pattern = _pattern(pair)
            yield from _matching(f"{TEXT}.pairs", pattern, _PAIR_SCORE)
            yield from _matching(f"{TITLE}.pairs", pattern, _PAIR_SCORE / 2)
        if len(slots) <= 4:
            yield from _matching(TEXT, _pattern(tuple(slots)), _PAIR_SCORE)


def _with_initials(initials: list[str], segmenter: Segmenter) -> Iterator[Clause]:
    """Too many characters share an initial for a pattern, so the dictionary's words are asked for: one, or two."""

    def words(part: list[str], field: str) -> Clause:
        return {"terms": {field: pinyin.words_sounding(part, segmenter.words)[:_MOST_CANDIDATES]}}

    for field, score in ((TEXT, 2 * _PAIR_SCORE), (TITLE, _PAIR_SCORE)):
        yield bonus(words(initials, field), score)
        for cut in range(2, len(initials) - 1):
            yield bonus(all_of([words(initials[:cut], field), words(initials[cut:], field)]), _PAIR_SCORE / 2)


def _pattern(slots: tuple[Slot, ...]) -> str:
    """With a typo in one of the characters at most. It costs by its length, so rare characters are left out."""
    exact = [f"[{pinyin.common_among(slot.right)}]" for slot in slots]
    alike = {at: f"[{pinyin.common_among(slot.alike)}]" for at, slot in enumerate(slots) if slot.alike}
    mistyped = ([*exact[:at], others, *exact[at + 1 :]] for at, others in alike.items())
    return "|".join(map("".join, mistyped)) or "".join(exact)


def _matching(field: str, pattern: str, score: float) -> Iterator[Clause]:
    if len(pattern) <= _LONGEST_PATTERN:
        yield bonus({"regexp": {field: pattern}}, score)
