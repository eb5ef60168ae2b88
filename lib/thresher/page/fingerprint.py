"""Exact and near duplicates.

A sketch is a text's clauses in order, each as three sums over its letters: how many, which, and which of them
spell a number or a name. Sums add up, so a stretch compares equal however punctuation divides it. Aligning two
sketches tells what a reprint does (adds or drops lines at the ends, mends a word) from what a form letter does
(puts another name or number in the same place).
"""

import re
import struct
from bisect import bisect_left
from functools import cache, lru_cache
from itertools import accumulate
from math import log
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from xxhash import xxh3_64_intdigest

from thresher.errors import ThresherError

FORMAT = 1
_HEADER = struct.Struct("<B?H")  # format, whether it is a notice, the title's hash
_PIECE = struct.Struct("<3H")
_CLAUSE = np.dtype([("clause", "<u4"), ("facts", "<u2")])  # a piece, with its length and letters as one number
# A longer text keeps its first and last clauses apart, where reprints differ, and joins those between.
_MOST_PIECES, _HEAD, _TAIL = 98, 16, 32

# Texts with a Jaccard similarity J share one of 6 bands of 4 with chance 1 - (1 - J⁴)⁶: 1% at 0.2, 99% at 0.85.
_BANDS, _ROWS = 6, 4
_PERMUTATIONS = np.array([[xxh3_64_intdigest(bytes([n])) >> 32 | 1] for n in range(_BANDS * _ROWS)], "<u4")
_OPENING_STEP = 1.5  # two more keys hash the opening, so that dropping up to a third of the end keeps one

_SHORT_LINE = 30  # letters: a credit or a caption
_LEAD = 80  # letters: the most that a copy may add when it also drops something
_SHORT_TEXT = 150  # letters: too few to tell a copy without the title

# The characters that end a name or a number, by how many before them belong to it.
_FACT_REACH = {12: "司", 5: "厂团局", 2: "省市县区镇乡村港年月日号批届", 0: "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"}
_CREDIT = re.compile(
    r"\W{0,3}(?:本文|文章|本[网站]|责任|免责|版权|特别|郑重|信息|稿件)?"
    r"(?:(?:来源|来自|编辑|责编|作者|记者|审核|校对|声明|原标题|导读|导语|摘要|编者按|核心提示|原文链接)\W"
    r"|转载|转自|摘自|版权|扫码|扫一扫|打印本|(?i:source:|editor:|disclaimer|copyright|reprinted|originally published))"
)
_NOTICE = re.compile(
    r"关于|通[知告报]|公[告示]|批复|决定|[告证议请托]知?书|[请谢贺开问]信|函|声明|启事|任免|[招中]标|处罚|许可|预警|警告"
    r"|(?i:notice|announcement)"
)
_DATELINE = re.compile(r"\w{2,14}(?:讯|消息|日电)(?:\s*[(（][^)）]{1,20}[)）]|[\s:：])")
_TITLE_BREAK = re.compile(r"[_|｜【】\[\]]|[-–—]+(?!\d)")
_NOT_LETTERS = re.compile(r"\W+")


_Piece = tuple[int, ...]  # the three sums of one clause


class _Sketch(NamedTuple):
    is_notice: bool
    title: int
    pieces: list[_Piece]
    distinct: set[_Piece]
    clauses: list[int]
    length: int


class _Stretch(NamedTuple):
    length: int
    letters: int
    facts: int


def signature(text: str) -> int:
    """A signed 64-bit hash of the text without its spacing."""
    return _hash("".join(text.split()).encode("utf-16-le", "surrogatepass"))


def sketch(title: str | None, text: str) -> bytes:
    """At most 592 bytes, from which `bands` and `is_copy` work."""
    title = title or ""
    is_notice = bool(_NOTICE.search(title)) or "特此" in text
    return _HEADER.pack(FORMAT, is_notice, _title_hash(title)) + _pieces(_without_credits(text)).tobytes()


def bands(sketch: bytes) -> list[int]:
    """Up to 8 signed 64-bit keys. Only pages that share one need to be compared."""
    if not len(clauses := _clauses(sketch)):
        return []
    lowest = np.minimum.reduce(_PERMUTATIONS * clauses, axis=1).tobytes()
    keys = [_hash(lowest[at : at + 4 * _ROWS]) for at in range(0, len(lowest), 4 * _ROWS)]
    ends = list(accumulate((clauses & 0xFFFF).tolist()))
    step = int(log(max(ends[-1], 1), _OPENING_STEP))
    counts = (bisect_left(ends, _OPENING_STEP**step), bisect_left(ends, _OPENING_STEP ** (step - 1)))
    return list(dict.fromkeys(keys + [_hash(clauses[: count + 1].tobytes()) for count in counts]))


def is_copy(one: bytes, other: bytes) -> bool:
    """Whether two sketches are of one article. In doubt they are not: a copy shown twice costs less than a loss."""
    a, b = map(_unpack, sorted((one, other)))  # the alignment is not symmetric, and the answer must be
    if 3 * len(a.distinct & b.distinct) <= min(len(a.distinct), len(b.distinct)):
        return False
    longer, same_title, are_notices = max(a.length, b.length), a.title == b.title, a.is_notice and b.is_notice
    if not same_title and (longer < _SHORT_TEXT or are_notices):
        return False
    clause = longer / max(len(a.pieces), len(b.pieces))
    a_added = b_added = 0
    edits = []
    for ours, theirs, at_edge in _differences(a, b):
        least, most = sorted((ours.length, theirs.length))
        if at_edge and least == 0:
            a_added, b_added = a_added + ours.length, b_added + theirs.length
        elif are_notices:
            return False  # nobody edits a notice in reprinting it
        elif _is_small_edit(ours, theirs, clause):
            edits.append((ours.letters - theirs.letters) & 0xFFFF)
        elif at_edge and least <= _SHORT_LINE and most >= 2 * least + _SHORT_LINE / 2:  # a line for a paragraph
            a_added, b_added = a_added + ours.length, b_added + theirs.length
        else:
            return False
    if len(edits) > 1 + longer // 300 or len(set(edits)) < len(edits):  # the same change twice is another name
        return False
    least, most = sorted((a_added, b_added))
    if same_title:
        return least <= _LEAD and most <= 0.45 * longer
    return least <= _SHORT_LINE and most <= max(_LEAD, 0.15 * longer)


def _is_small_edit(ours: _Stretch, theirs: _Stretch, clause: float) -> bool:
    least, most = sorted((ours.length, theirs.length))
    if least == 0:
        return most <= _SHORT_LINE
    return ours.facts == theirs.facts and most <= 6 * clause and most - least <= _SHORT_LINE / 2


def _differences(a: _Sketch, b: _Sketch) -> list[tuple[_Stretch, _Stretch, bool]]:
    """Each stretch where the texts differ: the sums of both sides, and whether it opens or closes the text."""
    stretches, a_start, b_start = [], 0, 0
    for a_end, b_end, size in Indel.opcodes(a.clauses, b.clauses).as_matching_blocks():
        if (a_start, b_start) != (a_end, b_end):
            at_edge = not a_start + b_start or not size  # the last block is empty, and lies past both ends
            stretches.append((_total(a.pieces[a_start:a_end]), _total(b.pieces[b_start:b_end]), at_edge))
        a_start, b_start = a_end + size, b_end + size
    return [(ours, theirs, at_edge) for ours, theirs, at_edge in stretches if ours[:2] != theirs[:2]]


def _total(pieces: list[_Piece]) -> _Stretch:
    length, letters, facts = map(sum, zip((0, 0, 0), *pieces, strict=True))
    return _Stretch(length, letters & 0xFFFF, facts & 0xFFFF)


@lru_cache(maxsize=64)  # an article is compared with several in a row
def _unpack(sketch: bytes) -> _Sketch:
    version, is_notice, title = _HEADER.unpack_from(sketch)
    if version != FORMAT:
        raise ThresherError(f"a page's sketch has format {version}, and this version of Thresher reads {FORMAT}")
    pieces = list(_PIECE.iter_unpack(sketch[_HEADER.size :]))
    return _Sketch(is_notice, title, pieces, set(pieces), _clauses(sketch).tolist(), sum(map(itemgetter(0), pieces)))


def _clauses(sketch: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(sketch, _CLAUSE, offset=_HEADER.size)["clause"].copy()


def _hash(content: bytes) -> int:
    return xxh3_64_intdigest(content) - (1 << 63)


def _title_hash(title: str) -> int:
    """Of the title without a site's name or a tag around it."""
    parts = _TITLE_BREAK.split(title)
    core = next((part for part in parts if len(part) >= 8), None) or max(parts, key=len)
    return _hash(_NOT_LETTERS.sub("", core[max(core.find("关于"), 0) :]).lower().encode()) & 0xFFFF


def _without_credits(text: str) -> str:
    lines = text.strip().split("\n")
    while len(lines) > 1 and _CREDIT.match(lines[-1]):
        lines.pop()
    first = next((at for at, line in enumerate(lines) if not _CREDIT.match(line)), 0)
    body = "\n".join(lines[first:])
    return body[dateline.end() :] if (dateline := _DATELINE.match(body)) else body


def _pieces(text: str) -> NDArray[np.uint16]:
    values, digits, reaches = _alphabet()
    codes = np.frombuffer(f"\n{text.replace(' ', '')}\n".encode("utf-16-le", "surrogatepass"), "<u2").astype(np.intp)
    sums = np.empty((3, len(codes)), "<u2")
    is_letter, letters, facts = sums
    values.take(codes, out=letters, mode="clip")
    np.sign(letters, out=is_letter)
    letters[:-1] += digits.take(codes[:-1]) * letters[1:]  # 1月2日 is not 2月1日
    places = np.arange(len(codes))
    fact_starts = np.minimum.accumulate((places - reaches.take(codes))[::-1])[::-1]
    np.multiply(letters, fact_starts <= places, out=facts)
    starts = (is_letter[1:] > is_letter[:-1]).nonzero()[0] + 1
    pieces = np.add.reduceat(sums, starts, axis=1, dtype=np.uint16).T
    return pieces if len(pieces) <= _MOST_PIECES else _joined(pieces)


def _joined(pieces: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """Cut at the clauses with the lowest hashes, so that copies are cut in the same places."""
    order = pieces[:, 1].astype(np.int32)
    order[: _HEAD + 1] = order[-_TAIL:] = -1
    starts = np.sort(order.argsort(kind="stable")[:_MOST_PIECES])
    return np.add.reduceat(pieces, starts, dtype=np.uint16)


@cache
def _alphabet() -> tuple[NDArray[np.uint16], NDArray[np.uint16], NDArray[np.int8]]:
    """For each UTF-16 code: its value (0 for punctuation), its weight as a digit, and its reach as a fact."""
    narrow = np.arange(0x10000)
    narrow[0xFF01:0xFF5F] -= 0xFEE0
    values = np.array(
        [xxh3_64_intdigest(c.lower().encode()) % 0xFFFF + 1 if c.isalnum() else 0 for c in map(chr, narrow.tolist())],
        np.uint16,
    )
    digits = np.where((narrow >= ord("0")) & (narrow <= ord("9")), values | 1, 0).astype(np.uint16)
    reaches = np.full(0x10000, -1, np.int8)
    for reach, characters in _FACT_REACH.items():
        reaches[list(map(ord, characters))] = reach
    return values, digits, reaches[narrow]
