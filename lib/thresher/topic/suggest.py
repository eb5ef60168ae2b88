"""Keywords from documents: TF-IDF, weighted by how far a term keeps to one class and how widely it is spread there."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise

import numpy as np
import rjieba

from thresher.topic.segmenter import fold
from thresher.topic.terms import Analyzer, term_id
from thresher.topic.vectors import MAX_IDF, general_idf

Words = tuple[str, ...]

MAX_CHARACTERS = 500_000  # read of each class; a larger one is thinned evenly
_MAX_DOCUMENT = 6_000
_MAX_PIECES = 3
_MIN_WEIGHT = 0.3
_JOINABLE = re.compile(r"[\u3400-\u9fff]+|[a-z][a-z-]+")
# jieba's parts of speech. Trade terms are made of nouns, verbs, adjectives, abbreviations and words that it lacks.
_TERM_TAGS = frozenset({"n", "nz", "ng", "vn", "v", "a", "an", "b", "j", "l", "s", "x", "eng"})
_TAG_WORTH = {"n": 1.0, "nz": 1.0, "j": 1.0, "x": 1.0, "eng": 1.0, "vn": 0.8, "l": 0.6, "b": 0.4, "v": 0.4, "s": 0.4}
_OTHER_TAG_WORTH = 0.1  # names, places, times and adverbs; not 0, as the dictionary takes some nouns for names
_LOOSE_CHARACTERS = frozenset("是有在为将要会能可让使用说称做来去到成占大小多少好应需等人")  # next to any word


def suggest_keywords(
    on_topic: Sequence[str], others: Sequence[str] = (), known: Iterable[str] = (), limit: int = 30
) -> dict[str, float]:
    """The terms that best tell `on_topic` texts from `others` and from general language, with weights up to 1.

    For a category's terms, give its documents, and those of the facet's other categories.
    """
    analyzer = Analyzer()
    documents = [Counter(_candidates(analyzer, text)) for text in _readable(on_topic)]
    elsewhere = _readable(others)
    frequency, spread = _statistics(documents)
    # Everyday words are told by their IDF, and that bar is the higher the fewer other texts there are to show them up.
    everyday = 3 + 15 / (len(elsewhere) + 10)
    idf = general_idf(np.array([term_id(_spelling(term)) for term in frequency], np.uint32))
    rarity = dict(zip(frequency, (idf.clip(everyday + 0.1, MAX_IDF) - everyday).tolist(), strict=True))
    merit = {term: frequency[term] * rarity[term] * spread[term] ** 0.25 * _worth(term) for term in frequency}

    skipped = {fold(keyword) for keyword in known}
    ranked = (term for term in sorted(merit, key=lambda term: (-merit[term], term)) if _spelling(term) not in skipped)
    scores: Counter[str] = Counter()
    for term in islice(ranked, 10 * limit):
        spelling = _spelling(term)
        spread_elsewhere = sum(spelling in text for text in elsewhere) / (len(elsewhere) + 1)
        if (concentration := (spread[term] - spread_elsewhere) / (spread[term] + spread_elsewhere)) > 0:
            scores[spelling] += merit[term] * concentration**2
    best = scores.most_common(limit)
    return {spelling: round(max(math.sqrt(score / best[0][1]), _MIN_WEIGHT), 2) for spelling, score in best}


def _readable(texts: Sequence[str]) -> list[str]:
    """The texts folded, few enough, and each line only once: reprints and a site's notices would pass for spread."""
    every = 1 + sum(min(len(text), _MAX_DOCUMENT) for text in texts) // MAX_CHARACTERS
    seen: set[str] = set()
    readable = []
    for text in texts[::every]:
        lines = [line for line in dict.fromkeys(fold(text[:_MAX_DOCUMENT]).splitlines()) if line not in seen]
        seen.update(lines)
        if any(lines):
            readable.append("\n".join(lines))
    return readable


def _candidates(analyzer: Analyzer, text: str) -> Iterator[Words]:
    """Each content word, and each run of up to three words that could be one term."""
    run: Words = ()
    for before, piece in pairwise(["", *analyzer.segmenter.cut_folded(text)]):
        if piece == " " and before.isascii():
            continue
        if is_content := analyzer.is_content(piece):
            yield (piece,)
        is_morpheme = len(piece) == 1 and piece not in _LOOSE_CHARACTERS
        joins = (is_content or is_morpheme) and _JOINABLE.fullmatch(piece) and _tag(piece) in _TERM_TAGS
        run = (*run[1 - _MAX_PIECES :], piece) if joins else ()
        yield from (run[start:] for start in range(len(run) - 1))


def _statistics(documents: list[Counter[Words]]) -> tuple[dict[Words, float], dict[Words, float]]:
    """For each candidate that is a term: its frequency, in which no long document prevails, and its share of them."""
    mentions: Counter[Words] = Counter()
    holders: Counter[Words] = Counter()
    for counts in documents:
        mentions.update(counts)
        holders.update(counts.keys())
    least = 2 if len(documents) > 3 else 1
    terms = {term for term in mentions if holders[term] >= least and _holds_together(term, mentions)}
    # A run that nearly always stands within a longer term is a fragment of it, as is such a word.
    fragments = {part for term in terms for part in (term[1:], term[:-1]) if mentions[term] > 0.8 * mentions[part]}
    frequency = dict.fromkeys(sorted(terms - fragments), 0.0)
    for counts in documents:
        length = math.sqrt(counts.total())
        for term in counts.keys() & frequency.keys():
            frequency[term] += counts[term] ** 0.85 / length
    return frequency, {term: holders[term] / len(documents) for term in frequency}


def _holds_together(term: Words, mentions: Counter[Words]) -> bool:
    """Whether a run is a term rather than chance neighbours: it recurs, and its rarest word is often found in it."""
    if len(term) == 1:
        return True
    rarest = min((mentions[word,] for word in term if len(word) > 1), default=0)
    return mentions[term] >= max(3, 0.4 * rarest)


def _spelling(term: Words) -> str:
    return (" " if all(map(str.isascii, term)) else "").join(term)


def _worth(term: Words) -> float:
    return 1.0 if len(term) > 1 else _TAG_WORTH.get(_tag(term[0]), _OTHER_TAG_WORTH)


@lru_cache(maxsize=50_000)
def _tag(word: str) -> str:
    tagged = rjieba.tag(word, False)
    return tagged[0][1] if len(tagged) == 1 else "x"
