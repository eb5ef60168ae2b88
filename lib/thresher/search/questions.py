"""Questions. An answer seldom has every word of its question, so a page is judged by the share that it has.

A word counts by how rare it is in Chinese at large, so pages that share only common words are no answer.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from thresher.search.clauses import Clause, any_of, bonus, has_substring
from thresher.search.words import fold_without_blanks, is_known, is_unspaced
from thresher.topic.terms import stop_words, term_id
from thresher.topic.vectors import general_idf

ANSWERED, RELATED = 0.6, 0.501  # shares of a question's weight
_RARE_IDF, _TITLE_IDF = 8.0, 7.0
_RARE_FACTOR = 2.5  # towards being related at all, a rare word counts this many times
_MOST_PAIRS = 5  # a longer word counts only whole
_LONGEST_QUESTION, _LONGEST_TITLE = 40, 12  # characters in which a title is looked for, and of that title
_BEFORE_A_NAME, _AFTER_A_NAME = "此该这于在是的和与把被", "有是的在了为和与及被把所都又也"
_ASKING = re.compile(
    r".*(?:什么|怎[么样]|如何|为何|是否|多少).*|哪(?!吒).*|.?哪.?(?<!吒)|.?谁.?|吗|呢|啥|为啥|能否|有没有|是不是|请问"
)
_ALSO_ASKING = re.compile(r"第?几.?.?|何[时处地种人年]|多[大长久高远]|一共|总共|叫做|有着|意思|这[部本座首款位]")
_GRAMMAR = frozenset(
    "的了和与及或在是之对把被等有为于从由以其该这那他她它个些中上下里后前时都又也还就而所会能要可到向给让来去过着做叫么吧啊呀我你此"
)


class Word(NamedTuple):
    """A word of a query, and what a page needs to have it."""

    text: str
    condition: Clause
    start: int | None = None  # in the query, unless it was quoted


def is_question(pieces: Sequence[str]) -> bool:
    return pieces[-1:] == ["?"] or any(map(_ASKING.fullmatch, pieces))


def says_nothing(piece: str) -> bool:
    """Of what a question is about."""
    return piece in _GRAMMAR or piece in stop_words() or bool(_ASKING.fullmatch(piece) or _ALSO_ASKING.fullmatch(piece))


def without_grammar(start: int, piece: str) -> tuple[int, str]:
    """jieba guesses at a name that it lacks, and often takes in a neighbour, as in 钟惺有哪些."""
    if len(piece) < 2 or not is_unspaced(piece) or (is_known(piece) and piece[0] not in "此该"):
        return start, piece
    rest = piece.lstrip(_BEFORE_A_NAME)
    return start + len(piece) - len(rest), rest.rstrip(_AFTER_A_NAME) or rest[:1]


def names_title(question: str) -> Clause:
    """A page whose whole title stands in the question is about it, unless that title is a common word."""
    text = fold_without_blanks(question)[:_LONGEST_QUESTION]
    parts = sorted({text[at : at + length] for at in range(len(text)) for length in range(1, _LONGEST_TITLE + 1)})
    rare = (part for part, rarity in zip(parts, _rarities(parts), strict=True) if rarity >= _TITLE_IDF)
    return {"terms": {"title_key": list(rare)}}


def is_rare(word: str) -> bool:
    return _rarities([word])[0] >= _RARE_IDF


def covers(words: Sequence[Word], share: float) -> Clause:
    """The page has this share of the words, by weight. It may have a part of a long word."""
    rarities = _rarities([word.text for word in words])
    weights = [(rarity - 2) ** 2 for rarity in rarities]
    clauses = []
    for word, rarity, weight in zip(words, rarities, weights, strict=True):
        whole = weight * (_RARE_FACTOR if rarity >= _RARE_IDF and share < ANSWERED else 1)
        clause = bonus(word.condition, whole)
        if is_unspaced(word.text) and 2 <= (count := len(word.text) - 1) <= _MOST_PAIRS:
            # A part of a name is as rare as the name, and a part of a dictionary's word is not.
            each = (weight if is_known(word.text) else whole) / count
            pairs = [bonus(has_substring(word.text[at : at + 2]), each) for at in range(count)]
            clause = {"dis_max": {"queries": [clause, {"bool": {"should": pairs}}]}}
        elif share >= ANSWERED and (longer := _compounds(word, words)):
            clause = {"dis_max": {"queries": [bonus(word.condition, whole / 2), bonus(any_of(longer), whole)]}}
        clauses.append(clause)
    # Unlike other queries, one with a least score is scored even as a filter.
    return {"function_score": {"query": {"bool": {"should": clauses}}, "min_score": share * sum(weights)}}


def _compounds(word: Word, words: Sequence[Word]) -> list[Clause]:
    """jieba cuts a term that it lacks, such as 比特币, into a word and a character. 比特 alone is no answer."""
    if word.start is None or len(word.text) != 2 or not is_unspaced(word.text):
        return []
    lone = {it.start: it.text for it in words if len(it.text) == 1 and is_unspaced(it.text)}
    joined = (lone.get(word.start - 1, "") + word.text, word.text + lone.get(word.start + 2, ""))
    return [has_substring(text) for text in joined if text != word.text]


def _rarities(words: Sequence[str]) -> list[float]:
    """A common character says little, and a short figure not much more."""
    idf = general_idf(np.array([term_id(word) for word in words], np.uint32)).clip(3).tolist()
    return [
        4.0 if _is_common_character(word) else 7.0 if word.isdigit() else it
        for word, it in zip(words, idf, strict=True)
    ]


def _is_common_character(word: str) -> bool:
    """One of the first level of GB 2312, or no Chinese one."""
    return len(word) == 1 and (not is_unspaced(word) or b"" < word.encode("gb2312", "ignore") < b"\xd8")
