"""Text as the index sees it. Documents, queries and highlights all go through here, and so agree."""

import re
from collections.abc import Iterator
from itertools import accumulate

import rjieba

from thresher.topic.segmenter import Segmenter, fold

# Scripts that put no spaces between words: Han, kana and, for its particles, Hangul.
UNSPACED = "\u3007\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_RUN = re.compile(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+|\S)")


def cut(folded: str, segmenter: Segmenter) -> list[str]:
    """Words and single marks, without blanks. jieba alone would keep `apt-get` whole and spell out Cyrillic."""
    pieces: list[str] = []
    for unspaced, other in _RUN.findall(folded):
        if unspaced:
            pieces += segmenter.cut_folded(unspaced)
        else:
            pieces.append(other)
    return pieces


def located_pieces(folded: str, segmenter: Segmenter) -> Iterator[tuple[int, str]]:
    """The same pieces, each with the offset at which it starts."""
    for run in _RUN.finditer(folded):
        pieces = segmenter.cut_folded(run[1]) if run[1] else [run[2]]
        yield from zip(accumulate(map(len, pieces), initial=run.start()), pieces, strict=False)


def word_edges(folded: str, segmenter: Segmenter) -> set[int]:
    """Every offset at which a word starts or ends."""
    return {at + step for at, piece in located_pieces(folded, segmenter) for step in (0, len(piece))}


def is_known(word: str) -> bool:
    """Whether jieba's dictionary has it."""
    return len(word) > 1 and is_unspaced(word) and rjieba.cut(word, False) == [word]


def is_unspaced(word: str) -> bool:
    return UNSPACED_RUN.match(word) is not None


def fold_without_blanks(text: str) -> str:
    """Folded and without blanks, which never survive copying from a page."""
    return "".join(fold(text).split())
