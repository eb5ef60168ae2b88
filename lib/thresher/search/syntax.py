"""The operators of a query: quotes, exclusions, OR, parentheses and fields. No text is a syntax error.

OR binds more tightly than a blank does, so `a b OR c` asks for a, and for b or c.
"""

import re
from dataclasses import dataclass

from thresher.search.codes import Number, find_numbers
from thresher.search.query import QueryError
from thresher.search.words import UNSPACED, UNSPACED_RUN
from thresher.topic.segmenter import fold

MAX_OPERATORS = 32  # phrases, exclusions, fields and ORs
_DEEPEST = 8  # deeper parentheses are plain punctuation
_NUMBER = "\ue000"  # stands for each character of a number, which is then one piece whatever it holds
_OR_AMID_CHINESE = rf"(?<=[{UNSPACED}\"”」])or(?=[{UNSPACED}\"“「])"
_QUOTED = r""" "(?P<plain>.+?)" | [“”](?P<curly>.+?)[“”] | [「『](?P<corner>.+?)[」』] """
_TOKEN = re.compile(
    rf"""
    (?P<minus> (?<![^\s(]) (?!(?<=\d\s)-\d) - (?=[^\s-]) )    # but not the year in GB 1589 -2016
    | (?<![a-z0-9]) (?P<field>site|title|source|filetype) : \s* (?=[^\s)])
    | (?<=site:) (?P<site>[^\s()"]+)
    | {_QUOTED}
    | (?P<number>{_NUMBER}+)
    | (?P<either>{_OR_AMID_CHINESE})
    | (?P<text> (?: (?<![-:])\([^\s()"“「{_NUMBER}]*\) | (?!{_OR_AMID_CHINESE})[^\s()"“”「『{_NUMBER}] )+ | [^\s()] )
    | (?P<open>\() | (?P<close>\))
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Text:
    """Words with no operator among them."""

    text: str
    start: int  # in the query


@dataclass(frozen=True)
class Phrase:
    text: str
    is_punctuation: bool  # in 什么是“双碳”目标, the quotes should not leave the question without an answer


@dataclass(frozen=True)
class Operator:
    name: str  # and, or, not, or a field
    parts: list["Node"]


Node = Text | Phrase | Number | Operator


def parse(query: str) -> list[Node]:
    """The parts that must all hold, folded."""
    return _Parser(query).conjunction()


class _Parser:
    def __init__(self, query: str) -> None:
        self._typed = query
        self._folded = masked = fold(query).replace(_NUMBER, " ")
        self._numbers = dict(find_numbers(masked))
        for start, end in self._numbers:
            masked = masked[:start] + _NUMBER * (end - start) + masked[end:]
        self._tokens = [(self._kind(token), token) for token in _TOKEN.finditer(masked)]
        count = sum(kind not in ("text", "site", "open", "close", "and") for kind, _ in self._tokens)
        if count > MAX_OPERATORS:
            raise QueryError(
                "the query has {count} quoted phrases, numbers and operators, and the most is {most}",
                count=count,
                most=MAX_OPERATORS,
            )
        if len(self._tokens) == 1 and self._tokens[0][0] in ("either", "and", "minus", "open", "close"):
            self._tokens = [("text", self._tokens[0][1])]
        self._tokens.reverse()

    def _kind(self, token: re.Match[str]) -> str:
        """Among English words, only capitals make an operator."""
        word, typed = token["text"], self._typed[token.start() : token.end()]
        if word in ("或", "或者") or (word == "or" and (typed.isupper() or UNSPACED_RUN.search(self._folded))):
            return "either"
        if word in ("and", "not") and typed.isupper():
            return "and" if word == "and" else "minus"
        return token.lastgroup or ""

    def conjunction(self, depth: int = 0) -> list[Node]:
        parts: list[Node] = []
        while self._tokens and not (self._take("close") and depth):
            choices = self._operand(depth)
            while self._take("either"):
                choices += self._operand(depth)
            parts += [Operator("or", choices)] if choices[1:] else choices
        return self._flattened(parts)

    def _operand(self, depth: int, prefixed: bool = False) -> list[Node]:
        """One node, or none where an operator has nothing after it."""
        if not self._tokens or self._tokens[-1][0] in ("close", "either"):
            return []
        kind, token = self._tokens.pop()
        start, end = token.span(token.lastgroup or 0)
        if kind in ("minus", "field"):
            parts = self._operand(depth, prefixed=True)
            return [Operator(token["field"] or "not", parts)] if parts else []
        if kind == "open":
            parts = self.conjunction(depth + 1) if depth < _DEEPEST else []
            return [Operator("and", parts)] if parts else []
        if kind == "number":
            numbers: list[Node] = [number for span, number in self._numbers.items() if start <= span[0] < end]
            return [Operator("and", numbers)] if numbers[1:] else numbers
        if kind in ("text", "site"):
            return [Text(self._folded[start:end], start)]
        if kind == "and" or not (phrase := " ".join(self._folded[start:end].split())):
            return []
        beside = token.string[: token.start()][-1:] + token.string[token.end() :][:1]
        return [Phrase(phrase, kind != "plain" and not prefixed and bool(beside.strip(" ()\t\n")))]

    def _take(self, kind: str) -> bool:
        if is_next := bool(self._tokens) and self._tokens[-1][0] == kind:
            self._tokens.pop()
        return is_next

    def _flattened(self, parts: list[Node]) -> list[Node]:
        """Without needless parentheses, and with neighbouring words as one text, in which a synonym may span them."""
        flat: list[Node] = []
        for group in parts:
            for part in group.parts if isinstance(group, Operator) and group.name == "and" else [group]:
                last = flat[-1] if flat else None
                if isinstance(part, Text) and isinstance(last, Text):
                    between = self._folded[last.start + len(last.text) : part.start]
                    if between.isspace():
                        flat[-1] = Text(last.text + between + part.text, last.start)
                        continue
                flat.append(part)
        return flat
