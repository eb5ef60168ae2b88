"""The sample web's sites and articles, as read from the files in sites/."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

SITE_FILES = sorted((Path(__file__).parent / "sites").glob("*.toml"))


@dataclass(frozen=True)
class Article:
    url: str
    title: str
    date: str
    on_topic: bool
    text: str = ""
    source: str | None = None
    author: str | None = None
    paragraphs_per_page: int | None = None  # set where the article is split over pages
    attached: bool = False  # a Word file, linked from the article before it
    reprint: bool = False  # takes its text from the earlier article of the same title
    standard: dict[str, str] | None = None  # its number, status and so on


@dataclass(frozen=True)
class Section:
    path: str
    name: str
    articles: list[Article]

    @property
    def listed(self) -> list[Article]:
        return _newest_first([article for article in self.articles if not article.attached])


@dataclass(frozen=True)
class Site:
    origin: str
    name: str
    layout: str
    charset: str
    sections: list[Section]
    companies: list[dict[str, str]] = field(default_factory=list)

    @property
    def latest(self) -> list[Article]:
        return _newest_first([section.listed[0] for section in self.sections])


def read_sites(origins: Sequence[str], today: date | None) -> list[Site]:
    """The sites, each placed at one of the origins. Without `today`, they lack the news that is dated back from it."""
    texts: dict[str, str] = {}

    def article(folder: str, number: int, entry: dict[str, Any]) -> Article:
        if today and "days_ago" in entry:
            entry["date"] = (today - timedelta(entry.pop("days_ago"))).isoformat()
        name = f"t{entry['date'].replace('-', '')}_{number}.{'docx' if entry.get('attached') else 'html'}"
        read = Article(f"{folder}/{name}", **entry)
        return replace(read, text=texts.setdefault(read.title, read.text))

    def section(origin: str, path: str, name: str, articles: list[dict[str, Any]]) -> Section:
        read = [article(f"{origin}/{path}", *entry) for entry in enumerate(articles, 1001)]
        for at, file in enumerate(read):
            if file.attached:
                read[at - 1] = replace(read[at - 1], text=f"{read[at - 1].text}\n附件：{file.title}.docx")
        return Section(path, name, read)

    sites = []
    for origin, file in zip(origins, SITE_FILES, strict=True):
        entry = tomllib.loads(file.read_text(encoding="utf-8"))
        dated = (it for it in entry.pop("sections") if today or "date" in it["articles"][0])
        sections = [section(origin, **found) for found in dated]
        sites.append(Site(origin, sections=sections, **entry))
    return sites


def _newest_first(articles: list[Article]) -> list[Article]:
    return sorted(articles, key=lambda article: article.date, reverse=True)
