"""What the text of a query asks of a page, and which of its words rank the pages and are highlighted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from thresher.search import codes
from thresher.search.clauses import TEXT, TITLE, Clause, all_of, any_of, has_substring, has_word, none_of
from thresher.search.codes import Number
from thresher.search.field_filters import FIELD_FILTERS
from thresher.search.questions import Word, is_question, says_nothing, without_grammar
from thresher.search.synonyms import Synonyms
from thresher.search.syntax import Node, Operator, Phrase, Text, parse
from thresher.search.words import cut, is_known, is_unspaced, located_pieces, word_edges
from thresher.topic.segmenter import Segmenter, fold

MAX_WORDS = 64  # a longer query is matched by its start
_MOST_SYNONYMS = 24
_QUOTES_IN_QUOTES = re.compile(r'["“”「『](.*["“”「」『』].*)["“”」』]', re.DOTALL)
_COMPOUND = re.compile(r"[a-z0-9]+(?:[-._/'][a-z0-9]+)+|[a-z]+[+#]+")  # 3.5, apt-get, c++
_DECIMAL = re.compile(r"\d+(?:\.\d+)+")
_PARTICLES = frozenset("的了和与及或在是之对把被等")  # a page need not have them


@dataclass
class Terms:
    """All folded, but for `typed`."""

    typed: str
    is_question: bool = False
    passage: str | None = None  # the whole query read as one phrase, when its inner quotes may be the page's
    words: list[Word] = field(default_factory=list)  # a true match has them all, and a partial one some
    required: list[Clause] = field(default_factory=list)  # phrases, numbers and choices: every result has these
    narrowing: list[Clause] = field(default_factory=list)  # exclusions and fields, which act as filters do
    numbers: list[Number] = field(default_factory=list)
    # These rank, and are highlighted: the quoted wherever they stand, the others where they stand as words.
    quoted: list[str] = field(default_factory=list)
    unquoted: list[str] = field(default_factory=list)
    compounds: list[str] = field(default_factory=list)
    synonyms: dict[str, str] = field(default_factory=dict)  # each with the word that it stands for
    passages: list[str] = field(default_factory=list)  # the texts that the words come from
    loose: list[Text] = field(default_factory=list)  # those outside any operator, which may be corrected


def read_terms(text: str, segmenter: Segmenter, synonyms: Synonyms) -> Terms:
    return _Reader(Terms(text), segmenter, synonyms).read()


@dataclass
class _Reader:
    terms: Terms
    segmenter: Segmenter
    synonyms: Synonyms
    words_left: int = MAX_WORDS

    def read(self) -> Terms:
        terms, nodes = self.terms, parse(self.terms.typed)
        terms.loose = [node for node in nodes if isinstance(node, Text)]
        pieces = [piece for node in terms.loose for piece in cut(node.text, self.segmenter)]
        has_subject = len(terms.loose) < len(nodes) or any(it.isalnum() and not says_nothing(it) for it in pieces)
        terms.is_question = is_question(pieces) and has_subject
        for node in nodes:
            if isinstance(node, Text):
                terms.words += self._words(node, TEXT, terms.is_question)
            elif isinstance(node, Phrase) and node.is_punctuation:
                terms.words.append(Word(node.text, self._condition(node, TEXT)))
            else:
                (terms.narrowing if _only_narrows(node) else terms.required).append(self._condition(node, TEXT))
        terms.words = list({word.text: word for word in terms.words}.values())
        if not (terms.words or terms.required or terms.is_question) and (marks := "".join(pieces)):
            terms.required.append(self._condition(Phrase(marks, False), TEXT))  # such as ℃ or ©, which are no words
        if enclosed := _QUOTES_IN_QUOTES.fullmatch(fold(terms.typed).strip()):
            terms.passage = " ".join(enclosed[1].split())
            terms.quoted.append(terms.passage)
        return terms

    def _condition(self, node: Node, within: str) -> Clause:
        """`within` is a searched field, or the name of one of the field filters."""
        if isinstance(node, Operator):
            return self._operator(node, within)
        text = node.typed if isinstance(node, Number) else node.text
        if within in FIELD_FILTERS:
            values = text.split() if isinstance(node, Text) else [text]
            return all_of(any_of(map(FIELD_FILTERS[within], [it, *self._equals(it)])) for it in values)
        if isinstance(node, Number):
            self.terms.numbers.append(node)
            return node.condition(within)
        if isinstance(node, Text) and (words := self._words(node, within)):
            return all_of(word.condition for word in words)
        self.terms.quoted.append(text)
        whole = [number for span, number in codes.find_numbers(text) if span == (0, len(text)) and number.is_certain]
        self.terms.numbers += whole
        return any_of([has_substring(text, within), *(number.condition(within) for number in whole)])

    def _operator(self, node: Operator, within: str) -> Clause:
        if node.name == "not":
            return none_of([self._excluded(node.parts[0], within)])
        within = TITLE if node.name == "title" else node.name if node.name in FIELD_FILTERS else within
        return (any_of if node.name == "or" else all_of)(self._condition(part, within) for part in node.parts)

    def _excluded(self, node: Node, within: str) -> Clause:
        """A word is excluded just as it is typed, and -cat leaves `education` alone."""
        if isinstance(node, Text) and within not in FIELD_FILTERS:
            return _has_exactly(node.text, within)
        unranked = _Reader(Terms(self.terms.typed), self.segmenter, self.synonyms, self.words_left)
        condition = unranked._condition(node, within)
        self.words_left = unranked.words_left
        return condition

    def _words(self, node: Text, within: str, of_question: bool = False) -> list[Word]:
        words: list[Word] = []
        for start, text, equals in self._split_at_synonyms(node):
            # A listed word keeps all its characters, such as the last of 碳中和.
            own = list(self._plain_words(text, node.start + start, within, of_question and not equals, bool(equals)))
            if equals := equals[: max(0, _MOST_SYNONYMS - len(self.terms.synonyms))]:
                self.terms.synonyms |= dict.fromkeys(equals, text)
                as_typed = all_of(word.condition for word in own) if own else _has_exactly(text, within)
                others = (_has_synonym(text, other, within) for other in equals)
                words.append(Word(text, any_of([as_typed, *others]), node.start + start))
            else:
                words += own
        self.terms.passages.append(node.text)
        self.terms.compounds += _COMPOUND.findall(node.text)
        self.terms.quoted += filter(_is_lone, node.text.split()[:MAX_WORDS])
        return words

    def _split_at_synonyms(self, node: Text) -> Iterator[tuple[int, str, list[str]]]:
        """Each stretch of the text, with where it starts and its synonyms. A short word must be cut as one."""
        text, done = node.text, 0
        edges = word_edges(text, self.segmenter)
        for start in range(len(text)):
            for word in self.synonyms.starting_at(text, start) if start >= done else ():
                end = start + len(word)
                typed = self.terms.typed[node.start + start : node.start + end]
                is_word = {start, end} <= edges or (is_unspaced(word) and len(word) + (end in edges) > 3)
                if is_word and (equals := self.synonyms.of(word, typed.lower() != word)):
                    yield done, text[done:start], []
                    yield start, word, equals
                    done = end
                    break
        yield done, text[done:], []

    def _plain_words(self, text: str, offset: int, within: str, of_question: bool, is_whole: bool) -> Iterator[Word]:
        pieces = [(at, piece) for at, piece in located_pieces(text, self.segmenter) if piece.isalnum()]
        if of_question:
            pieces = [it for located in pieces if (it := without_grammar(*located))[1]]
        is_dropped = says_nothing if of_question else _PARTICLES.__contains__
        kept = [
            (at, piece)
            for at, piece in pieces
            if is_whole or not is_dropped(piece) or (not of_question and piece in text.split())
        ]
        # Lone characters in a row are mostly a name that the dictionary lacks.
        runs = groupby(enumerate(kept), lambda it: it[1][0] - it[0] if _is_lone(it[1][1]) else ~it[0] - len(text))
        for _, run in runs:
            if not self.words_left:
                return
            self.words_left -= 1
            starts, parts = zip(*(located for _, located in run), strict=True)
            self.terms.unquoted.append(word := "".join(parts))
            yield Word(word, self._has(word, starts[0], text, within), offset + starts[0])

    def _has(self, word: str, start: int, text: str, within: str) -> Clause:
        if is_unspaced(word):
            return has_substring(word, within)
        # 2.1 is not a 2 here and a 1 there.
        decimals = [it[0] for it in _DECIMAL.finditer(text) if it.start() == start]
        return all_of([codes.has_latin_word(word, within), *(has_substring(it, within) for it in decimals)])

    def _equals(self, word: str) -> list[str]:
        return self.synonyms.of(word)[:4]


def _is_lone(piece: str) -> bool:
    return len(piece) == 1 and is_unspaced(piece)


def _only_narrows(node: Node) -> bool:
    if not isinstance(node, Operator):
        return False
    return node.name == "not" or node.name in FIELD_FILTERS or all(map(_only_narrows, node.parts))


def _has_exactly(text: str, within: str) -> Clause:
    """With its Latin words whole."""
    words = re.findall(r"[^\W_]+", text)
    if any(map(is_unspaced, text)) or not words:
        return has_substring(text, within)
    whole = [has_word(word, within) for word in dict.fromkeys((words[0], words[-1]))]
    return all_of(whole if words == [text] else [*whole, has_substring(text, within)])


def _has_synonym(typed: str, synonym: str, within: str) -> Clause:
    """An abbreviation is short enough to turn up inside other words: 央行 in 中央行政, and 交通部 in 交通部门."""
    if len(synonym) == 2 and is_known(synonym):
        return has_word(synonym, within)
    others = [synonym + "门"] if synonym.endswith("部") else []
    if typed.startswith("国家") and not synonym.startswith("国家"):
        others += [level + synonym for level in "省市区县"]
    found = _has_exactly(synonym, within)
    return all_of([found, none_of(has_substring(it, within) for it in others)]) if others else found
