"""The pieces of OpenSearch's JSON that queries are made of. A user's text is only ever a value, or is escaped."""

import re
from collections.abc import Iterable
from typing import Any

from thresher.search.words import fold_without_blanks

Clause = dict[str, Any]

TEXT, TITLE = "words", "title_words"  # the searched fields; the text begins with the title
NOTHING: Clause = {"match_none": {}}


def any_of(clauses: Iterable[Clause]) -> Clause:
    first, *others = list(clauses) or [NOTHING]
    return {"bool": {"should": [first, *others], "minimum_should_match": 1}} if others else first


def all_of(clauses: Iterable[Clause]) -> Clause:
    listed = list(clauses)
    return listed[0] if len(listed) == 1 else {"bool": {"filter": listed}}


def none_of(clauses: Iterable[Clause]) -> Clause:
    return {"bool": {"must_not": list(clauses)}}


def bonus(clause: Clause, score: float) -> Clause:
    return {"constant_score": {"filter": clause, "boost": score}}


def exists(field: str) -> Clause:
    return {"exists": {"field": field}}


def has_word(word: str, field: str = TEXT) -> Clause:
    return {"term": {field: word}}


def has_substring(text: str, field: str = TEXT, boost: float = 1) -> Clause:
    """These characters in a row, whatever blanks stand between them."""
    characters = fold_without_blanks(text)
    kind = {1: "prefix", 2: "term"}.get(len(characters), "match_phrase")
    return {kind: {f"{field}.pairs": {"query" if kind == "match_phrase" else "value": characters, "boost": boost}}}


def literal(text: str) -> str:
    """For a regular expression of Lucene's."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
