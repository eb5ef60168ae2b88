"""Keywords from documents: TF-IDF, weighted by how far a term keeps to one class and how widely it is spread there."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import rjieba

from thresher.topic.segmenter import fold
from thresher.topic.terms import Analyzer, term_id
from thresher.topic.vectors import MAX_IDF, general_idf

MAX_CHARACTERS = 1_000_000  # read of each class; a larger one is thinned evenly
_MAX_DOCUMENT = 6_000
_MAX_PIECES = 3
_SHORTLIST = 1_500
_MIN_WEIGHT = 0.3
_LATIN = re.compile(r"[a-z][a-z-]+")
_HAN = re.compile(r"[\u3400-\u9fff]+")
# jieba's parts of speech. Trade terms are made of nouns, verbs, adjectives, abbreviations and words that it lacks.
_TERM_TAGS = frozenset({"n", "nz", "ng", "vn", "v", "a", "an", "b", "j", "l", "s", "x", "eng"})
_TAG_WORTH = {"n": 1.0, "nz": 1.0, "j": 1.0, "x": 1.0, "eng": 1.0, "vn": 0.9, "l": 0.8, "b": 0.6, "v": 0.6, "s": 0.6}
_OTHER_TAG_WORTH = 0.3  # names, places, times and adverbs; not 0, as the dictionary takes some nouns for names
_LOOSE_CHARACTERS = frozenset("是有在为将要会能可让使用说称做来去到达成占大小多少新好高应需无等人")
P = dict(a=1.0, b=1.5, c=1.0, d=0.5, e=0.5, f=0.5, g=2.0, h=10.0)


def suggest_keywords(
    on_topic: Sequence[str], others: Sequence[str] = (), known: Iterable[str] = (), limit: int = 30
) -> dict[str, float]:
    """The terms that best tell `on_topic` texts from `others` and from general language, with weights up to 1.

    For a category's terms, give its documents, and those of the facet's other categories.
    """
    analyzer = Analyzer()
    documents = [Counter(_candidates(analyzer, text)) for text in _readable(on_topic)]
    mentions: Counter[str] = Counter()
    spread: Counter[str] = Counter()
    for counts in documents:
        mentions.update(counts)
        spread.update(counts.keys())
    least_spread = 2 if len(documents) > 3 else 1
    usable = [t for t in mentions if spread[t] >= least_spread and _is_term(t, mentions)]
    frequency = dict.fromkeys(usable, 0.0)
    for counts in documents:
        scale = math.sqrt(counts.total())
        for term in counts.keys() & frequency.keys():
            frequency[term] += counts[term] ** P["f"] / scale

    scores = {}
    spellings = [_spelling(term) for term in usable]
    for term, spelling, idf in zip(usable, spellings, general_idf(np.array([*map(term_id, spellings)], np.uint32))):
        share = spread[term] / len(documents)
        rarity = max(min(float(idf), MAX_IDF) - P["g"], 0.1)
        scores[spelling] = frequency[term] ** P["a"] * rarity ** P["b"] * share ** P["d"] * _worth(term), share
    shortlist = sorted(scores, key=lambda spelling: (-scores[spelling][0], spelling))[: 10 * limit]

    elsewhere = _readable(others)
    ranked = {}
    for spelling in shortlist:
        score, share = scores[spelling]
        share_elsewhere = sum(spelling in text for text in elsewhere) / (len(elsewhere) + 1)
        ranked[spelling] = score * max((share - share_elsewhere) / (share + P["c"] * share_elsewhere), 0) ** 2
    skipped = {fold(keyword) for keyword in known}
    best = sorted((s for s in ranked if ranked[s] > 0 and s not in skipped), key=lambda s: -ranked[s])[:limit]
    return {s: round(max((ranked[s] / ranked[best[0]]) ** P["e"], _MIN_WEIGHT), 2) for s in best}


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


def _candidates(analyzer: Analyzer, text: str) -> Iterator[str]:
    """Each word, and each run of up to three that could be one term, with a blank between its words."""
    run: list[str] = []
    pieces = analyzer.segmenter.cut_folded(text)
    for before, piece in zip(["", *pieces], pieces, strict=False):
        if piece == " " and before.isascii():
            continue
        words = analyzer.terms_of[piece]
        yield from words
        joins = (words or (len(piece) == 1 and piece not in _LOOSE_CHARACTERS)) and _tag(piece) in _TERM_TAGS
        run = [*run[1 - _MAX_PIECES :], piece] if joins and (_HAN.fullmatch(piece) or _LATIN.fullmatch(piece)) else []
        yield from (" ".join(run[start:]) for start in range(len(run) - 1))


def _is_term(term: str, mentions: Counter[str]) -> bool:
    if " " not in term:
        return True
    words = term.split()
    rarest = min((mentions[word] for word in words if len(word) > 1), default=mentions[term])
    return mentions[term] >= max(3, 0.4 * rarest)


def _spelling(term: str) -> str:
    return term if term.isascii() else term.replace(" ", "")


def _worth(term: str) -> float:
    return _TAG_WORTH.get(_tag(term.split()[-1]), _OTHER_TAG_WORTH)


@lru_cache(maxsize=50_000)
def _tag(word: str) -> str:
    tagged = rjieba.tag(word, False)
    return tagged[0][1] if len(tagged) == 1 else "x"
