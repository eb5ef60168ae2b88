"""An article's tags: the names and noun phrases that it repeats, above all those of its title."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import rjieba

from thresher.files import numbered_lines, read_text
from thresher.shipped import CONF
from thresher.topic.keywords import read_keywords, shipped_topics
from thresher.topic.segmenter import fold
from thresher.topic.terms import term_id
from thresher.topic.vectors import general_idf

MOST_TAGS = 5
_READ_CHARACTERS = 2_500  # of Chinese; twice as many of English
_MOST_WORDS, _LONGEST_CHINESE, _LONGEST_ENGLISH = 4, 8, 30
_LEAST_SHARE = 0.2  # of the best tag's merit
_EVERYDAY_IDF, _RARE_IDF = 4.5, 9.0
_TITLE_WORTH, _TRADE_WORTH, _PHRASE_WORTH = 2.5, 2.0, 1.3
# What a word is worth as a tag of its own, by jieba's part of speech. Those at 0 may only be a part of one.
_WORTH = {"n": 1, "nz": 1, "nt": 1, "ns": 0.7, "nr": 0.6, "nrt": 0.6, "nrfg": 0.6, "j": 0.8, "x": 0.8, "vn": 0.6}
_WORTH |= {"l": 0.5, "eng": 0.8, "v": 0, "a": 0, "an": 0, "b": 0, "s": 0, "ng": 0}
_HAN = re.compile(r"[\u3400-\u9fff]")
_ENGLISH_WORD = re.compile(r"\b[a-z][a-z0-9]*(?:[-&][a-z0-9]+)*(?:['’][a-z]+)?")
_NO_NOUN = re.compile(r".{3,}(?:[^e]ed|[^pbi]ly|est|ous|ful|able)")
_IN_NO_TAG = re.compile(r"我.|[全本][省市区县]|广大|pdf|docx?|xlsx?|.*(?:书记|[厅局市省院校部处事]长|教授|经理|主任)")


class _Word(NamedTuple):
    start: int
    end: int
    worth: float


def find_tags(title: str | None, text: str) -> list[str]:
    """The best first, spelt as in the text. None is a part of another."""
    is_chinese = len(_HAN.findall(text[:500] or title or "")) > len(text[:500]) / 10
    heading = (title or "")[:200]
    given = f"{heading}\n{text[: _READ_CHARACTERS * (1 if is_chinese else 2)]}"
    folded = fold(given)
    places: defaultdict[str, list[_Word]] = defaultdict(list)
    for phrase in _phrases(folded, _chinese_words(folded) if is_chinese else _english_words(given, folded)):
        places[folded[phrase.start : phrase.end]].append(phrase)
    repeated = {term: found for term, found in places.items() if len(found) > 1 or term in _trade_terms()}
    rarity = general_idf(np.array([term_id(term) for term in repeated], np.uint32)).clip(_EVERYDAY_IDF, _RARE_IDF)
    merits = {}
    for (term, found), idf in zip(repeated.items(), rarity.tolist(), strict=True):
        worth = _TRADE_WORTH if term in _trade_terms() else found[-1].worth
        in_title = found[0].start < len(heading)
        if len(found) > 2 or worth > 1 or (in_title and worth >= _WORTH["vn"]):
            merits[term] = len(found) ** 0.7 * (idf - _EVERYDAY_IDF) * worth * (_TITLE_WORTH if in_title else 1)
    return [given[places[term][-1].start : places[term][-1].end] for term in _distinct(merits, places)]


def _distinct(merits: dict[str, float], places: dict[str, list[_Word]]) -> list[str]:
    """The best terms. One that mostly stands within a longer term gives way to that."""
    ranked = sorted(filter(merits.get, merits), key=lambda term: -merits[term])[: 8 * MOST_TAGS]
    chosen: list[str] = []
    for term in ranked:
        if len(chosen) == MOST_TAGS or (len(chosen) > 2 and merits[term] < _LEAST_SHARE * merits[ranked[0]]):
            break
        wholes = [it for it in ranked if term in it and len(places[it]) >= 0.6 * len(places[term])]
        whole = term if term in _trade_terms() else max(wholes, key=len, default=term)
        if not any(_overlap(whole, other, places) for other in chosen):
            chosen.append(whole)
    return chosen


def _overlap(term: str, other: str, places: dict[str, list[_Word]]) -> bool:
    shared = sum(any(a.start < b.end and b.start < a.end for b in places[other][:50]) for a in places[term][:50])
    return term in other or other in term or 2 * shared > len(places[term][:50])


def _phrases(folded: str, words: Iterator[_Word]) -> Iterator[_Word]:
    """Each word, and each run of neighbours."""
    run: list[_Word] = []
    for word in words:
        is_next = run and folded[run[-1].end : word.start] == (" " if folded[word.start - 1] == " " else "")
        run = [*run[1 - _MOST_WORDS :], word] if is_next else [word]
        for first in run:
            term = folded[first.start : word.end]
            if term in _trade_terms():
                yield _Word(first.start, word.end, _TRADE_WORTH)
            elif first is word:
                if len(term) > 1 and term not in _word_list("vague-words.txt"):
                    yield word
            elif len(term) <= (_LONGEST_ENGLISH if term.isascii() else 0 if " " in term else _LONGEST_CHINESE):
                # 智能制造 ends in a verb, and 提供能量 starts with one.
                yield _Word(
                    first.start, word.end, _PHRASE_WORTH * (0.25 if not first.worth else 1 if word.worth else 0.4)
                )


def _chinese_words(folded: str) -> Iterator[_Word]:
    end = 0
    for word, part in rjieba.tag(folded):
        start, end = end, end + len(word)
        is_word = word.isalnum() and not word[0].isdigit() and word not in _word_list("stopwords.txt")
        if part in _WORTH and is_word and (len(word) > 1 or _WORTH[part]) and not _IN_NO_TAG.fullmatch(word):
            yield _Word(start, end, _WORTH[part])


def _english_words(given: str, folded: str) -> Iterator[_Word]:
    """There are no parts of speech to go by, so a name, which has a capital within a sentence, is worth most."""
    for found in _ENGLISH_WORD.finditer(folded):
        word, start = found[0].removesuffix("'s").removesuffix("’s"), found.start()
        is_name = given[start].isupper() and (given[max(start - 2, 0) : start].rstrip()[-1:].isalnum())
        is_noun = is_name or not (word in _word_list("vague-words.txt") or _NO_NOUN.fullmatch(word))
        if is_noun and len(word) > 1 and word not in _word_list("stopwords.txt") and not {*word} & {*"'’"}:
            yield _Word(start, start + len(word), 1 if is_name else 0.3 if word.endswith("ing") else 0.6)


@cache
def _word_list(name: str) -> frozenset[str]:
    return frozenset(word for _, line in numbered_lines(read_text(CONF / name)) for word in line.split())


@cache
def _trade_terms() -> frozenset[str]:
    """The keywords of the shipped topics."""
    topics = (read_keywords(folder / "topic.txt") for folder in shipped_topics().values())
    return frozenset(fold(word) for topic in topics for word, weight in topic.items() if weight > 0 and len(word) > 1)
