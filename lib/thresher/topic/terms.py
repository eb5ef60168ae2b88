"""A document as weighted terms: what is stored with every page, and all that the models see of it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from thresher.errors import ThresherError
from thresher.files import numbered_lines, read_text
from thresher.shipped import CONF
from thresher.topic.caches import Cached, Memo
from thresher.topic.keywords import read_keywords
from thresher.topic.segmenter import Segmenter, fold, read_dictionary

Ids = NDArray[np.uint32]
Floats = NDArray[np.floating[Any]]

FORMAT = 1  # of stored terms
_RULES = 2  # raise it when the same page would give other terms, and stored pages are read again
ZONE_WEIGHTS = {"title": 1.2, "headline": 1.0, "heading": 0.9, "emphasis": 0.8, "text": 0.6, "anchor": 0.4, "rest": 0.2}
MAX_TEXT = 20_000  # characters of main text; a longer document's subject is plain by then
_MAX_ZONE = 1_000  # characters of any other zone
_READ_SHARES = {"anchor": 0.08, "rest": 0.04}  # beside a main text, only this share of its length is read of these
_ARTICLE = ("title", "emphasis", "text")
_ZONES = {zone: number for number, zone in enumerate(dict.fromkeys([*_ARTICLE, *ZONE_WEIGHTS]))}
_MENTIONS = np.array([ZONE_WEIGHTS[zone] / ZONE_WEIGHTS["text"] for zone in _ZONES])
_FOREIGN_SHARE = 0.004  # the most that all terms found only outside the article weigh, against its own
_PART_WEIGHT = 0.25
_TITLE_GROWS_FROM = 160  # terms of main text; beyond, the title keeps its share, as it speaks for the whole text
_WORD = re.compile(r"[^\W\d_]{2,}|[a-z][a-z0-9+#&._-]{1,29}")
_JOINER = re.compile(r"[._&-]")
_PLURAL = re.compile(r"(?<=[a-z]{2})ies$|(?<=ss|sh|ch)es$|(?<=x)es$|(?<=[a-z]{2}[^siu])s$")


def term_id(term: str) -> int:
    return xxh32_intdigest(term.encode())


@cache
def stop_words() -> frozenset[str]:
    return frozenset(word for _, line in numbered_lines(read_text(CONF / "stopwords.txt")) for word in line.split())


class Terms(NamedTuple):
    """Hashed terms in ascending order. A weight is a count in which one mention in the main text is 1."""

    ids: Ids
    weights: Floats

    def to_bytes(self) -> bytes:
        return FORMAT.to_bytes(4, "little") + self.ids.astype("<u4").tobytes() + self.weights.astype("<f2").tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        if (version := int.from_bytes(stored[:4], "little")) != FORMAT:
            raise ThresherError(
                "a page's terms have format {version}, and this Thresher reads format {format}",
                version=version,
                format=FORMAT,
            )
        count = (len(stored) - 4) // 6
        return cls(np.frombuffer(stored, "<u4", count, 4), np.frombuffer(stored, "<f2", count, 4 + 4 * count))


class Analyzer(Cached):
    """Turns text into terms: folded words without stop words, and the shorter words within long ones."""

    def __init__(self, keywords: Iterable[str] = (), dictionary: Iterable[str] = ()) -> None:
        folded = sorted({fold(keyword) for keyword in keywords})
        self.segmenter = Segmenter([*folded, *dictionary])
        self._stop_words = stop_words()
        # Two kinds of keyword would be lost: those that are no content word (煤), and those cut in pieces (cold chain).
        self._phrases = tuple(word for word in folded if len(self.segmenter.cut_folded(word)) > 1)
        self._kept = frozenset(word for word in folded if word not in self._phrases and not self.is_content(word))
        basis = (_RULES, self.segmenter.digest, self._phrases, sorted(self._kept), sorted(self._stop_words))
        self.digest = xxh3_64_hexdigest(repr(basis).encode())

    @classmethod
    def load(cls, topic_file: Path, dictionary_file: Path) -> Self:
        return cls(read_keywords(topic_file), read_dictionary(dictionary_file))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Analyzer) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def terms(self, zones: Mapping[Any, str]) -> Terms:
        return self.terms_of_pages([zones])[0]

    def terms_of_pages(self, pages: Sequence[Mapping[Any, str]]) -> list[Terms]:
        """Beside a main text, a page's surroundings add to the article's own terms and little else.

        Menus, sidebar headings and meta keywords often speak of the whole site, and must not decide the verdict.
        """
        page, ids, zone = self._mentions(pages)
        in_text = np.bincount(page[zone == _ZONES["text"]], minlength=len(pages))
        growth = np.where(zone == _ZONES["title"], np.maximum(in_text / _TITLE_GROWS_FROM, 1)[page], 1)
        firsts = np.flatnonzero(np.diff(page << 32 | ids, prepend=-1))
        weights = np.add.reduceat(growth * _MENTIONS[zone], firsts)
        page, distinct, is_foreign = page[firsts], ids[firsts].astype(np.uint32), zone[firsts] >= len(_ARTICLE)
        foreign, own = (np.bincount(page, weights * it, len(pages)) for it in (is_foreign, ~is_foreign))
        share = np.where(in_text, np.minimum(_FOREIGN_SHARE * own / np.where(foreign, foreign, 1), 1), 1)
        weights = np.where(is_foreign, weights * share[page], weights).astype(np.float16)
        bounds = page.searchsorted(np.arange(len(pages) + 1)).tolist()
        return [Terms(distinct[start:end], weights[start:end]) for start, end in pairwise(bounds)]

    def _mentions(self, pages: Sequence[Mapping[Any, str]]) -> tuple[NDArray[np.int64], ...]:
        """Each mention's page, term and zone, sorted in that order. One sort of packed keys does it for all pages."""
        ids_of = _memos(self)[1].__getitem__
        portions = [(at << 35 | _ZONES[zone], text) for at, it in enumerate(pages) for zone, text in _portions(it)]
        folded, bounds = fold("".join([text for _, text in portions])), accumulate(len(it) for _, it in portions)
        packed = [b"".join(map(ids_of, self._cut(folded[start:end]))) for start, end in pairwise([0, *bounds])]
        keys = np.array([place for place, _ in portions], np.int64).repeat([len(it) // 4 for it in packed])
        keys |= np.frombuffer(b"".join(packed), "<u4").astype(np.int64) << 3
        keys.sort()
        return keys >> 35, keys >> 3 & 0xFFFFFFFF, keys & 7

    def words(self, text: str) -> list[str]:
        """The terms of a short text, in its order."""
        terms_of = _memos(self)[0]
        return [term for piece in self._cut(fold(text)) for term in terms_of[piece]]

    def names(self, zones: Mapping[Any, str]) -> dict[int, tuple[str, bool]]:
        """The term behind each id of `terms(zones)`, and whether it ever stands as a word of its own."""
        found = [self.terms_of(piece) for piece in {p for _, text in _portions(zones) for p in self._cut(fold(text))}]
        whole = {terms[0] for terms in found if terms}
        return {term_id(term): (term, term in whole) for terms in found for term in terms}

    def keyword_terms(self, keywords: Mapping[str, float]) -> Terms:
        """Weighted keywords as terms. A compound (港口物流) is often written apart, so its words count a little too.

        Those of a negative one do not, as they may be the topic's own.
        """
        weights: dict[int, float] = {}
        for keyword, weight in keywords.items():
            folded = fold(keyword)
            is_known = self.segmenter.cut_folded(folded) == [folded] and folded not in self.segmenter.words
            words = self.words(folded)
            parts = dict.fromkeys(() if is_known or weight < 0 else words, _PART_WEIGHT * weight)
            whole = {folded if folded in self._phrases else _singular(folded): weight}
            for term, share in (parts | whole).items():
                known = weights.get(term_id(term), 0)
                weights[term_id(term)] = min(known, share) if min(known, share) < 0 else max(known, share)
        ids = sorted(weights)
        return Terms(np.array(ids, np.uint32), np.array([weights[key] for key in ids]))

    def _cut(self, folded: str) -> list[str]:
        pieces = self.segmenter.cut_folded(folded)
        if self._phrases:
            pieces += [self._phrase_by_letters[_letters(found)] for found in self._phrase_pattern.findall(folded)]
        return pieces

    def is_content(self, word: str) -> bool:
        return word not in self._stop_words and _WORD.fullmatch(word) is not None

    def terms_of(self, piece: str) -> tuple[str, ...]:
        """The terms that one piece of folded text gives."""
        if piece in self._phrases:
            return (piece,)
        if piece in self._stop_words and piece not in self._kept:
            return ()
        words = [piece]
        if piece.isascii():
            words += _JOINER.split(piece)
        else:
            words += self.segmenter.parts(piece) if len(piece) > 2 else ()
            words += piece if self._kept else ()  # the keyword 煤 is meant to find 原煤 too
        return tuple([_singular(word) for word in dict.fromkeys(words) if word in self._kept or self.is_content(word)])

    @cached_property
    def _phrase_by_letters(self) -> dict[str, str]:
        return {_letters(phrase): phrase for phrase in self._phrases}

    @cached_property
    def _phrase_pattern(self) -> re.Pattern[str]:
        """The phrases, with blanks or a hyphen between their words, and in the plural too."""
        longest_first = sorted(self._phrases, key=len, reverse=True)
        return re.compile(rf"({'|'.join(map(_spellings, longest_first))})(?:e?s)?(?!(?<=[a-z])[a-z])")


@lru_cache(maxsize=2)
def _memos(analyzer: Analyzer) -> tuple[Memo[tuple[str, ...]], Memo[bytes]]:
    """Each piece's terms, and their packed ids. Equal analyzers share them, so a worker stays warm between rounds."""

    def packed_ids(piece: str) -> bytes:
        return b"".join([term_id(term).to_bytes(4, "little") for term in analyzer.terms_of(piece)])

    return Memo(analyzer.terms_of), Memo(packed_ids)


def _spellings(phrase: str) -> str:
    # The word boundary is checked after the first letter, so that `re` can skip to the possible first letters.
    rest = r"[\s-]{0,3}".join(map(re.escape, phrase[1:].split(" ")))
    return f"{re.escape(phrase[0])}(?<![a-z][a-z]){rest}"


def _letters(phrase: str) -> str:
    return re.sub(r"[\s-]", "", phrase)


def _singular(word: str) -> str:
    return _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word) if word.isascii() else word


def _portions(zones: Mapping[Any, str]) -> Iterator[tuple[str, str]]:
    """As much of each zone as is read."""
    length = min(len(zones.get("text", "")), MAX_TEXT)
    for zone, text in zones.items():
        limit = MAX_TEXT if zone == "text" else _MAX_ZONE
        if length and zone in _READ_SHARES:
            limit = min(limit, int(length * _READ_SHARES[zone]))
        if portion := text[:limit]:
            yield zone, portion
