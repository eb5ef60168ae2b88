"""The form for those who do not type operators, and the query that it stands for."""

import re

from pydantic import BaseModel, ConfigDict

from thresher.search.codes import find_numbers
from thresher.search.query import MAX_LENGTH
from thresher.topic.segmenter import fold

_BETWEEN_WORDS = re.compile(r"[\s,，、;；]+")
_PLAIN = re.compile(r"(?!(?:or|and|not|或|或者)$)\w[\w./]*", re.IGNORECASE)
_QUOTES = ('""', "「」", "“”")


class QueryForm(BaseModel):
    model_config = ConfigDict(str_max_length=MAX_LENGTH)

    words: str = ""  # a query already, with any operators
    phrase: str = ""
    any_of: str = ""
    none_of: str = ""
    in_title: str = ""
    on_site: str = ""
    from_source: str = ""
    of_type: str = ""

    def as_query(self) -> str:
        phrase = self.phrase.strip()
        parts = [self.words.strip(), _quoted(phrase) if phrase else "", _either(_words(self.any_of))]
        parts += [f"-{word}" for word in _words(self.none_of)]
        parts += [f"title:{word}" for word in _words(self.in_title)]
        sites = re.findall(r"[^\s,，、;；()\"]+", self.on_site)
        choices = {"site": sites, "source": _words(self.from_source), "filetype": _words(self.of_type)}
        parts += [_either([f"{field}:{value}" for value in values]) for field, values in choices.items()]
        return " ".join(filter(None, parts))


def _words(typed: str) -> list[str]:
    """A standard's number stays whole, and a word that could be read as an operator is quoted."""
    for (start, end), _ in find_numbers(fold(typed)):
        return [*_words(typed[:start]), typed[start:end], *_words(typed[end:])]
    return [word if _PLAIN.fullmatch(word) else _quoted(word) for word in _BETWEEN_WORDS.split(typed) if word]


def _quoted(text: str) -> str:
    if any(re.fullmatch(f"{pair[0]}[^{pair}]+{pair[1]}", text) for pair in _QUOTES):
        return text
    quotes = next((pair for pair in _QUOTES if not set(pair) & set(text)), _QUOTES[-1])
    return quotes[0] + text + quotes[1]


def _either(choices: list[str]) -> str:
    return f"({' OR '.join(choices)})" if choices[1:] else "".join(choices)
