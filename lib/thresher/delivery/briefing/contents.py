"""What a briefing says, in its language. Each format only lays it out."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote

from thresher.library.content import Content
from thresher.web.urls import site_of

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class Item:
    title: str
    url: str
    source: str
    date: str
    summary: str

    @classmethod
    def of(cls, url: str, content: Content) -> Self:
        title, source = one_line(content.title or "")[:_LONGEST_TITLE], one_line(content.source or "")
        address = quote(url, safe="%/:?#[]@!$&'*+,;=()")
        return cls(title or address, address, source or site_of(url), content.date or "", one_line(content.summary))

    @property
    def credit(self) -> str:
        return " · ".join(filter(None, [self.source, self.date]))


@dataclass(frozen=True)
class Section:
    name: str  # empty where no article has a category
    stories: list[list[Item]]  # each is one report, then any others of the same event
    is_archive: bool = False

    @property
    def count(self) -> int:
        return sum(map(len, self.stories))


@dataclass(frozen=True)
class Briefing:
    title: str
    subtitle: str  # its period, and how many articles it has
    sections: list[Section]  # the news, then the archive
    count: int  # of all its articles, listed or not
    language: str  # as HTML's `lang`
    link_label: str
    also_label: str
    archive_heading: str
    archive_note: str
    closing: str  # that there is nothing, or how many are not listed

    @property
    def parts(self) -> list[tuple[bool, list[Section]]]:
        """The news and the archive, if they have sections, each with whether it is the archive."""
        parts = ((kind, [it for it in self.sections if it.is_archive == kind]) for kind in (False, True))
        return [part for part in parts if part[1]]


def one_line(text: str) -> str:
    """Without the characters that Word refuses, or that turn text round."""
    return " ".join(_UNPRINTABLE.sub(" ", text).split())
