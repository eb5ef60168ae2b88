"""Reading synonyms.txt as people type it, or save it from a spreadsheet."""

import re
import unicodedata
from dataclasses import dataclass

from thresher.errors import ThresherError
from thresher.files import numbered_lines
from thresher.search.words import UNSPACED
from thresher.topic.segmenter import fold

LONGEST = 60  # characters of a word
_LARGEST_GROUP = 20
_HAN = f"[{UNSPACED}]"
# A slash, a colon and a dash also stand within words, such as GB/T.
_SEPARATOR = re.compile(
    rf"<?[-=]+>|——|[,，、;；=＝|｜\t→↔：]|\s[-–—/:]\s|(?<={_HAN})[/／:]|[/／:](?=\s*{_HAN})"
    rf"|[(（](?=[^()（）]+[)）]\W*$)|(?<={_HAN})\s+(?={_HAN})"
)
_BLANK_BY_CHINESE = re.compile(rf"(?<={_HAN})\s+|\s+(?={_HAN})|\s\s+")
_COMMENT = re.compile(r"(^|\s)([#＃]|//).*")
_ORDINAL = re.compile(r"\W*(\d+)(?:[\"”]?[,，、;\t)）]|[.．](?!\d)|\s)\s*")
_MARKS = re.compile(r"^[\s\"“”‘’'《\u200b\ufeff]+|[\s\"“”‘’'》。\u200b]+$")
_LONE_BRACKET = re.compile(r"^([^(（]*)[)）]$")
_CELL = re.compile(r'(?:"[^"]*"|[^,;\t])*+[,;\t]')
_REMARKS = re.compile(r"\W*(?:备注|说明|notes?|remarks?)\W*", re.IGNORECASE)  # the heading of a column with no synonyms
_HEADING = re.compile(r"序号|简称|全称|别名|缩写|[主原]?词语?|[同近]义词.?|words?|terms?|synonyms?")


@dataclass(frozen=True)
class SynonymFile:
    groups: list[list[str]]  # as they are written
    switched_off: list[str]  # these words have none of their shipped synonyms


def parse_synonyms(text: str, name: str) -> SynonymFile:
    """On each line a group, or `-word`. A sheet's title, header, row numbers and remarks are passed over."""
    file, is_numbered, columns = SynonymFile([], []), False, None
    text = unicodedata.normalize("NFC", text).replace("\0", "")
    rows = [(number, line) for number, typed in numbered_lines(text) if (line := _COMMENT.sub("", typed))]
    for number, line in rows:
        cells = _CELL.findall(line + ",")
        if not file.groups and (remarks := [at for at, cell in enumerate(cells) if _REMARKS.fullmatch(cell)]):
            columns = remarks[0] or None
        line = "".join(cells[:columns])[:-1]
        if ordinal := _ORDINAL.match(line):
            is_numbered |= int(ordinal[1][:9]) == 1 and not file.groups
            line = line[ordinal.end() :] if is_numbered else line
        words = _words(line)
        is_title = len(words) == 1 and number == rows[0][0] != rows[-1][0]
        if words and fold(words[0][0]) == "-":
            file.switched_off.extend(word.lstrip("-－ ") for word in words)
        elif words and not is_title and (file.groups or not all(_HEADING.fullmatch(fold(it)) for it in words)):
            file.groups.append(_checked(words, name, number))
    return file


def _words(line: str) -> list[str]:
    """Blanks part English words only where nothing else does, as a synonym may be a phrase."""
    for separator in (_SEPARATOR, _BLANK_BY_CHINESE, re.compile(r"(?<!^[-－])\s")):
        parts = (" ".join(_LONE_BRACKET.sub(r"\1", _MARKS.sub("", part)).split()) for part in separator.split(line))
        if len(words := list(dict.fromkeys(filter(None, parts)))) > 1 or re.search("[,，;\t]", line):
            break
    return words


def _checked(words: list[str], name: str, number: int) -> list[str]:
    if len(words) == 1:
        raise ThresherError(
            "{name}, line {number}: {word!r} stands alone: give its synonyms on the same line, parted by commas",
            name=name,
            number=number,
            word=words[0][:LONGEST],
        )
    if len(words) > _LARGEST_GROUP or any(len(it) > LONGEST or not re.search(r"[^\W_]", it) for it in words):
        raise ThresherError(
            "{name}, line {number}: a group has at most {most} words, each with 1 to {longest} letters or figures",
            name=name,
            number=number,
            most=_LARGEST_GROUP,
            longest=LONGEST,
        )
    return words
