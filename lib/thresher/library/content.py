"""The part of an article that the editor may correct."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any, Self

from xxhash import xxh3_64_hexdigest

from thresher.errors import ThresherError
from thresher.library.body import with_text
from thresher.page.html.fragments import html_of_text, sanitize, text_of
from thresher.page.summary import summarize
from thresher.tables.articles import Article
from thresher.topic.tags import find_tags

FIELDS = ("title", "author", "source", "date", "text")
DERIVED = ("summary", "tags")  # made from the title and the text, until they are corrected
NUMBERS = ("standard_numbers", "document_numbers")
CATEGORY = "category:"  # followed by a facet, it names that category as a field
OWN_FIELD = "field:"  # followed by the name of one of a template's own fields
FOLLOWERS = {"text": "html", "date": "time"}  # each is corrected and taken with its field
DETAILS = (*NUMBERS, "fields")
COLUMNS = (*FIELDS, *FOLLOWERS.values(), "categories", "attachments", *DERIVED, *DETAILS)
_LISTS = ("tags", *NUMBERS)
_ATTRIBUTES = {"summary": "given_summary", "tags": "given_tags", "fields": "own_fields"}  # where not the column's name
_BETWEEN_ITEMS = re.compile(r"[,，、;；\n\t]")
_MOST_ITEMS, _LONGEST_ITEM = 200, 100


@dataclass(frozen=True)
class Content:
    title: str | None = None
    author: str | None = None
    source: str | None = None
    date: str | None = None
    text: str = ""
    categories: dict[str, str] = field(default_factory=dict)
    time: str | None = None
    attachments: list[dict[str, str]] = field(default_factory=list)
    standard_numbers: list[str] = field(default_factory=list)
    document_numbers: list[str] = field(default_factory=list)
    own_fields: dict[str, str] = field(default_factory=dict)  # a template's or a plugin's, such as a standard's status
    given_summary: str | None = field(default=None, compare=False)  # as stored or corrected; None until it is made
    given_tags: list[str] | None = field(default=None, compare=False)
    html: str = field(default="", compare=False)  # with the sites' own addresses; empty until it is made
    crawled: Article | None = field(default=None, compare=False, repr=False)  # if it comes straight from the crawl

    @classmethod
    def of(cls, article: Article) -> Self:
        return cls.from_columns({name: getattr(article, name) for name in COLUMNS if name not in DERIVED}, article)

    @classmethod
    def from_columns(cls, columns: Mapping[str, Any], crawled: Article | None = None) -> Self:
        given = {_ATTRIBUTES.get(name, name): columns[name] for name in COLUMNS if columns.get(name) is not None}
        return cls(**given, crawled=crawled)

    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in COLUMNS} | {"html": self.body, "fields": self.own_fields}

    @cached_property
    def summary(self) -> str:
        return summarize(self.title, self.text) if self.given_summary is None else self.given_summary

    @cached_property
    def tags(self) -> list[str]:
        return find_tags(self.title, self.text) if self.given_tags is None else self.given_tags

    @property
    def digest(self) -> str:
        """Of what the page says. Categories are Thresher's own opinion, which changes as it learns."""
        return xxh3_64_hexdigest(json.dumps(list(map(_plain, self.fields.values()))).encode())

    @property
    def first_seen(self) -> datetime | None:
        return self.crawled.first_seen if self.crawled else None

    @property
    def fields(self) -> dict[str, str | None]:
        return {name: getattr(self, name) for name in FIELDS}

    @property
    def body(self) -> str:
        return self.html or html_of_text(self.text)

    @property
    def file_names(self) -> str | None:
        """Those of a page's pictures and attachments. Hosts and queries are left out: they change by themselves."""
        if self.crawled is None:
            return None
        urls = (it["url"] for it in (*self.crawled.images, *self.attachments))
        return "\n".join(url.partition("?")[0].rpartition("/")[2] for url in urls)

    @property
    def own_field_lines(self) -> str:
        return "\n".join(f"{name}: {' '.join(value.split())}" for name, value in sorted(self.own_fields.items()))

    @property
    def snapshot(self) -> dict[str, str | None]:
        """What later versions of the page are compared with."""
        return self.fields | {"files": self.file_names, "fields": self.own_field_lines}

    def only(self, names: Collection[str]) -> dict[str, str | None]:
        """These fields as text, and those that go with them."""
        return {name: self._text_of(name) for name in (*names, *(FOLLOWERS[it] for it in names if it in FOLLOWERS))}

    def differences(self, typed: Mapping[str, str | None], url: str) -> dict[str, str | None]:
        """The typed fields that say something new. A browser's line ends and stray blanks are nothing new."""
        said = {name: _normal(name, value) for name, value in typed.items() if name != "html"}
        changes = {name: value for name, value in said.items() if value != _normal(name, self._text_of(name))}
        for name, value in changes.items():
            _check(name, value or "")
        if day := changes.get("date"):
            try:
                changes["date"] = date.fromisoformat(day).isoformat()
            except ValueError:
                raise ThresherError("the date must be written as 2025-03-31, not {day!r}", day=day[:40]) from None
        if "html" in typed and (html := sanitize(typed["html"] or "", url)) != sanitize(self.body, url):
            return changes | {"html": html, "text": text_of(html)}
        if "text" in changes:
            lines = filter(str.strip, (typed["text"] or "").replace("\0", "").splitlines())
            own = set(self.text.splitlines())  # tabs at the ends of a table's row stand for empty cells
            text = "\n".join(line if line in own or "\t" in line.strip() else line.strip() for line in lines)
            return changes | {"html": with_text(self.body, text) if text else "", "text": text}
        return changes

    def changed(self, changes: Mapping[str, str | None]) -> Self:
        """With another title or text, the summary and the tags are made again, unless they are among the changes."""
        is_reworded = any(changes[name] != getattr(self, name) for name in ("title", "text") if name in changes)
        values: dict[str, Any] = {_ATTRIBUTES[name]: None for name in DERIVED if is_reworded}
        for name, value in changes.items():
            if name in _LISTS:
                values[_ATTRIBUTES.get(name, name)] = lines_of(value)
            elif name in COLUMNS:
                values[_ATTRIBUTES.get(name, name)] = (value or "") if name in ("text", "html", "summary") else value
        categories = _changed_entries(self.categories, changes, CATEGORY)
        own_fields = _changed_entries(self.own_fields, changes, OWN_FIELD)
        content = replace(self, **values, categories=categories, own_fields=own_fields)
        return content if (content.time or "")[:10] == content.date else replace(content, time=None)

    def made_again(self, name: str) -> Self:
        """With the summary, or the tags, as the text gives them."""
        return replace(self, given_summary=None) if name == "summary" else replace(self, given_tags=None)

    def with_details_of(self, other: "Content") -> Self:
        """With its numbers and its template's fields."""
        return replace(self, own_fields=other.own_fields, **{name: getattr(other, name) for name in NUMBERS})

    def _text_of(self, name: str) -> str | None:
        for prefix, entries in ((CATEGORY, self.categories), (OWN_FIELD, self.own_fields)):
            if name.startswith(prefix):
                return entries.get(name.removeprefix(prefix))
        value: str | list[str] | None = getattr(self, name)
        return "\n".join(value) if isinstance(value, list) else value


def is_correctable(name: str) -> bool:
    return name in (*FIELDS, "html", *DERIVED) or name.startswith(CATEGORY) or is_detail(name)


def is_detail(name: str) -> bool:
    return name in NUMBERS or name.startswith(OWN_FIELD)


def lines_of(text: str | None) -> list[str]:
    """Without blank lines, and blanks at their ends."""
    return list(filter(None, map(str.strip, (text or "").replace("\0", "").splitlines())))


def _plain(text: str | None) -> str | None:
    return "\n".join(lines_of(text)) or None


def _normal(name: str, text: str | None) -> str | None:
    """A list has an item on each line, however they were parted."""
    if name in _LISTS:
        text = "\n".join(dict.fromkeys(lines_of(_BETWEEN_ITEMS.sub("\n", text or ""))))
    return _plain(text)


def _check(name: str, value: str) -> None:
    items = lines_of(value) if name in _LISTS else []
    if len(items) > _MOST_ITEMS or any(len(item) > _LONGEST_ITEM for item in items):
        raise ThresherError(
            "give at most {most} tags or numbers of up to {longest} characters, with commas between them",
            most=_MOST_ITEMS,
            longest=_LONGEST_ITEM,
        )
    if name.startswith(OWN_FIELD) and not 0 < len(name.removeprefix(OWN_FIELD).strip()) <= _LONGEST_ITEM:
        raise ThresherError("a field needs a name of up to {longest} characters", longest=_LONGEST_ITEM)


def _changed_entries(entries: Mapping[str, str], changes: Mapping[str, str | None], prefix: str) -> dict[str, str]:
    given = {name.removeprefix(prefix): value for name, value in changes.items() if name.startswith(prefix)}
    return {name: value for name, value in {**entries, **given}.items() if value}
