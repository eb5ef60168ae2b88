"""The numbers of standards and documents, and codes such as CR400AF, as a query names them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from thresher.page.metadata.numbers import locate_documents, locate_standards, number_key, standard_numbers
from thresher.search.clauses import TEXT, Clause, all_of, any_of, exists, has_substring, has_word, literal, none_of
from thresher.search.results import Range
from thresher.topic.segmenter import fold

_CODE = re.compile(r"(?=.{3})[a-z]+\d[a-z0-9]*")
_WITHOUT_YEAR = re.compile(r"(?<![a-z0-9/])[a-z]{2} ?\d+(?:\.\d+)*(?![\w.-]*[a-z0-9])")
_EDITION = re.compile(r"[-:](\d\d|\d{4})$")
_SERIAL = re.compile(r"(?<= )[A-H]?\d[\d.]*")
_YEAR = re.compile(r"\d{4}(?=[〕年])")
_BRACKETS = ("〔〕", "[]", "【】", "()")


def spelling_key(number: str) -> str:
    """Of a number in its official spelling. Unlike `number_key`, it tells HJ 2.1 from HJ 21."""
    return fold(number).upper()


def without_edition(standard: str) -> str:
    return _EDITION.sub("", standard)


@dataclass(frozen=True)
class Number:
    spelled: str  # as `spelling_key` gives it
    typed: str
    is_certain: bool = True  # HJ 25 may be a standard, and MH370 is a flight

    @property
    def is_standard(self) -> bool:
        return self.spelled.isascii()

    def condition(self, field: str = TEXT) -> Clause:
        """The page is known to cite it; or has it to the letter, as an attachment's text may."""
        written = any_of(self._written(field))
        return any_of([*self._cited(), written]) if field == TEXT else written

    @property
    def editions(self) -> str:
        """A pattern for the same number with any year, or with another mark of force."""
        if not self.is_standard:
            return "[0-9]{4}".join(map(literal, _YEAR.split(self.spelled)))
        code, _, serial = without_edition(self.spelled).rpartition(" ")
        return f"{literal(re.sub('/[TZ]?$', '', code))}(/[TZ]?)? {literal(serial)}([-:][0-9]{{2,4}})?"

    def _cited(self) -> Iterator[Clause]:
        yield {"term": {"numbers": self.spelled}}
        if self.is_standard and without_edition(self.spelled) == self.spelled:
            yield from ({"prefix": {"numbers": self.spelled + mark}} for mark in "-:")
        # An index of format 1 has only the keys without punctuation.
        serial = map(has_substring, _SERIAL.findall(self.spelled))
        yield all_of([{"term": {"number_keys": number_key(self.spelled)}}, none_of([exists("numbers")]), *serial])

    def _written(self, field: str) -> Iterator[Clause]:
        spelled = self.spelled.lower()
        if not self.is_standard:
            forms = {self.typed, *(spelled.translate(str.maketrans("〔〕", pair)) for pair in _BRACKETS)}
            yield from (has_substring(form, field) for form in sorted(forms))
            return
        forms = {self.typed, spelled, spelled.replace("-", "—")}
        # Its last figures end a word, so that GB 1589 is not found in GB 15890.
        endings = {re.findall("[a-z0-9]+", it)[-1] for form in forms for it in (form, form.replace(" ", ""))}
        words = {"terms": {field: sorted(endings)}}
        yield all_of([any_of(has_substring(form, field) for form in sorted(forms)), words])
        if not self.is_certain and is_code(self.typed):
            yield has_longer_code(self.typed, field)


def find_numbers(folded: str) -> Iterator[tuple[Range, Number]]:
    if not re.search(r"\d", folded):
        return
    taken: set[int] = set()
    certain = [(*found, True) for found in (*locate_documents(folded), *locate_standards(folded))]
    # An industry's standard is recognised only by its year, which a reader leaves out.
    possible = [
        (match.span(), without_edition(spelled), False)
        for match in _WITHOUT_YEAR.finditer(folded)
        for spelled in standard_numbers(f"{match[0]}-2000")
    ]
    for (start, end), spelled, is_certain in (*certain, *possible):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            yield (start, end), Number(spelling_key(spelled), folded[start:end], is_certain)


def is_code(word: str) -> bool:
    return _CODE.fullmatch(word) is not None


def continuation(word: str) -> tuple[str, str] | None:
    """The range of the characters with which a code may go on: CR400AF, CR400AF from CR400A, and CRH2; not CR4000."""
    if is_code(word):
        return ("a", "z") if word[-1].isdigit() else ("0", "z")
    return ("0", "9") if len(word) > 1 and word.isascii() and word.isalpha() else None


def has_longer_code(word: str, field: str) -> Clause:
    first, last = continuation(word) or ("a", "z")
    return {"range": {field: {"gte": word + first, "lt": word + chr(ord(last) + 1)}}}


def has_latin_word(word: str, field: str) -> Clause:
    """Or a code that starts with it, or a number that it spells without any punctuation."""
    clauses = [has_word(word, field)]
    if continuation(word):
        clauses.append(has_longer_code(word, field))
    if is_code(word):
        letters, figures = re.split(r"(?=\d)", word, maxsplit=1)
        apart = any_of(has_substring(letters + mark + figures, field) for mark in ("", "-"))
        clauses.append(all_of([has_word(letters, field), has_word(figures, field), apart]))
        if field == TEXT:
            clauses.append({"term": {"number_keys": word}})
    return any_of(clauses)
