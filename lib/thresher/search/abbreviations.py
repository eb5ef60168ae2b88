"""Abbreviations that articles define, as in 国家发展和改革委员会（以下简称发改委）.

Where the full name starts is found as Schwartz and Hearst do: by matching the short form's characters backwards.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from thresher.search.clauses import any_of, has_substring
from thresher.search.questions import says_nothing
from thresher.search.words import is_unspaced, located_pieces
from thresher.topic.segmenter import Segmenter, fold

DEFINES_ONE = any_of(map(has_substring, ("简称", "下称")))
_LONGEST_NAME = 30
_DEFINITION = re.compile(
    r"""\s*\((?:[^()]{0,40}[,;]\s*)?(?:以?下文?简?|简)称[为作]?[:\s]*["“「《]*(?P<short>\w{2,12})["”」》\s]*[),;]"""
)
_NAME = re.compile(r"""[《“"「](?P<title>\w+)[》”"」]$|(?P<words>\w+)$""")
_LEADS_IN = re.compile("根据|按照|依据|会同|加入|采用|通过|利用|使用|称为|日电|日讯")


class Abbreviation(NamedTuple):
    name: str
    short: str
    articles: int


def count_abbreviations(texts: Iterable[str]) -> list[Abbreviation]:
    """The commonest first."""
    counts = Counter(pair for text in texts for pair in dict.fromkeys(find_abbreviations(text)))
    return [Abbreviation(*pair, count) for pair, count in counts.most_common()]


def find_abbreviations(text: str) -> Iterator[tuple[str, str]]:
    """Each full name with its short form. 公司 or 《办法》 is only a name's end, and differs from page to page."""
    folded = fold(text)
    for definition in _DEFINITION.finditer(folded):
        short, end = definition["short"], definition.start()
        if not (before := _NAME.search(folded, max(0, end - _LONGEST_NAME), end)):
            continue
        start, end = before.span("title" if before["title"] else "words")
        words = folded[start:end]
        offset = _start_of_letters(words) if short.isascii() else _start_of_characters(words, short)
        if offset is not None and not words.endswith(short):
            name = text[start if before["title"] else start + offset : end]
            if len(name) > 2 and (short.isascii() or len(name) > len(short)):
                yield name, text[slice(*definition.span("short"))]


def _start_of_characters(words: str, short: str) -> int | None:
    """Of the word that holds the short form's first character."""
    at = len(words)
    for character in reversed(short):
        if (at := words.rfind(character, 0, at)) < 0:
            return None
    return max((start for start, _ in located_pieces(words, Segmenter()) if start <= at), default=0)


def _start_of_letters(words: str) -> int | None:
    """Letters say nothing of a Chinese name, so it reaches back to the last word that only leads up to it."""
    leading = (
        start + len(piece)
        for start, piece in located_pieces(words, Segmenter())
        if _LEADS_IN.fullmatch(piece) or (says_nothing(piece) and piece not in "和与及") or not is_unspaced(piece)
    )
    return max(leading, default=0)
