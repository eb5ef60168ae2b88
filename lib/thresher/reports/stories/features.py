"""What is compared of two reports: their words, and the names and periods among them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import rjieba

from thresher.page.summary import own_lines
from thresher.topic.segmenter import fold
from thresher.topic.terms import Analyzer, Terms

_LONGEST_TITLE, _OPENING, _READ = 200, 1500, 4000  # the opening is in bytes, in which all languages say as much
_NUMERAL = "[0-9一二三四五六七八九十]"
_MONTHS = "january|february|march|april|june|july|august|september|october|november|december|(?<=in )may|may(?= 20)"
_PERIOD = re.compile(
    rf"(?P<year>(?:19|20)\d\d)(?:年|\b)|(?P<month>{_NUMERAL}+(?=月)|\b(?:{_MONTHS})\b)|(?<=月)(?P<day>\d+)日"
    rf"|(?P<quarter>{_NUMERAL}(?=季度)|(?<=\bq)[1-4]\b|\b(?:first|second|third|fourth)(?=[ -]quarter))"
    rf"|(?P<half>[上下])半年|(?P<issue>{_NUMERAL}+(?=[期批届次号周轮])|(?<=\bweek )\d+|(?<=\bno\. )\d+)"
    rf"|(?:\(|之|\bpart )(?P<part>{_NUMERAL}{{1,2}}|[上中下])(?=\)|$|:)"
)
_DIGITS = str.maketrans("一二三四五六七八九", "123456789")
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\b[A-Z]{2,}\b")
_NAME_TAGS = ("nr", "ns", "nt", "nz")  # jieba's, for people, places, bodies and other proper nouns


class Report(NamedTuple):
    title: str | None
    text: str
    date: str | None  # YYYY-MM-DD


class Word(NamedTuple):
    text: str
    is_name: bool
    is_noun: bool  # or may be one

    @property
    def is_figure(self) -> bool:
        return self.text[0].isdigit()


@dataclass(frozen=True)
class Features:
    """Each is worked out when it is first needed: most reports are like no other, and need only their terms."""

    title: str
    text: str

    @cached_property
    def terms(self) -> Terms:
        return _analyzer().terms({"title": self.title, "headline": self.title, "text": self._opening})

    @cached_property
    def title_words(self) -> list[Word]:
        return self._words(self.title)

    @cached_property
    def opening_words(self) -> list[Word]:
        return self._words(self._opening)

    @cached_property
    def periods(self) -> dict[str | None, set[str]]:
        """The years, months, issue numbers, parts of a series and so on that the title names."""
        found = defaultdict(set)
        for period in _PERIOD.finditer(fold(self.title)):
            found[period.lastgroup].add(period[period.lastgroup or 0].translate(_DIGITS).lstrip("0"))
        return dict(found)

    def mentions(self, word: Word) -> bool:
        if word.is_figure:
            return re.search(rf"(?<![\d.]){re.escape(word.text)}(?!\d)", self._folded) is not None
        return word.text in self._folded

    @cached_property
    def _opening(self) -> str:
        """Without the dateline and credits, which differ between reports of one event."""
        lines = "\n".join(own_lines(self.title, self.text[:_OPENING]))
        return lines.encode(errors="replace")[:_OPENING].decode(errors="ignore")

    @cached_property
    def _folded(self) -> str:
        return fold(f"{self.title}\n{self.text}")

    def _words(self, text: str) -> list[Word]:
        capitalised = {fold(word) for word in _CAPITALISED.findall(self.text)}
        return [
            Word(word, tag.startswith(_NAME_TAGS) or word in capitalised, tag[0] in "nxje" or tag == "vn")
            for word, tag in rjieba.tag(fold(text))
            if word[0].isalnum()
        ]


def features_of(report: Report) -> Features:
    return _kept((report.title or "")[:_LONGEST_TITLE], report.text[:_READ])


_kept = lru_cache(maxsize=5000)(Features)  # the console groups much the same articles after each round


@cache
def _analyzer() -> Analyzer:
    return Analyzer()
