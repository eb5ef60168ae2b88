"""What a site and its directories have yielded so far, and which of them are blacklisted for it."""

import re
from dataclasses import dataclass, field
from math import log
from typing import Any, Self

from thresher.topic.priority import LinkKind

_PRIOR, _PRIOR_WEIGHT = 0.2, 1.5  # the reward expected of an unknown place, and how many visits that is worth
_FADING = 0.95  # the last twenty or so count most, so that a directory which has run dry is noticed
_DIRECTORY_FAILURES, _SITE_FAILURES = 5, 12  # off-topic articles, with none on topic, that blacklist a place
_SEED_PATIENCE = 3  # times as many on a site that the editor chose
_MOST_DIRECTORIES = 300
_NEARLY_ALL = 0.8

# Dates, serial numbers and slugs: folders that hold one article or one day's, and say nothing of the section.
_PASSING_FOLDERS = re.compile(r"/(?:[a-z]?(?:19|20)\d\d[\d_-]*|\d{7,}|[\da-f-]{16,}|[^/-]+(?:-[^/-]+){3,})/.*")
_SECTION_PARAMETER = re.compile(r"[?&]((?:cat|class|col|chan|type|sort|board|forum|fid|lm|node)\w*=[^&]{1,20})", re.I)
_SECTION_IN_NAME = re.compile(r"(?:art|content|show|list)[_-]\d{1,5}[_-](?=\d)")


def directory_of(target: str) -> str:
    """The section of a path and query: its folder above any dated ones, with any section named in the file or query."""
    path, _, query = target.partition("?")
    if query and (section := _SECTION_PARAMETER.search(f"?{query}")):
        return f"{path}?{section[1]}"
    name_at = path.rindex("/") + 1
    section = _SECTION_IN_NAME.match(path, name_at)
    return _PASSING_FOLDERS.sub("/", path[:name_at]) + (section[0] if section else "")


@dataclass(slots=True)
class Fading:
    """A sum and a count in which older values count less."""

    total: float = 0.0
    count: float = 0.0

    def add(self, value: float) -> None:
        self.total, self.count = self.total * _FADING + value, self.count * _FADING + 1

    def evidence(self) -> float:
        """Of rewards: the log-odds of one, over those of an unknown place."""
        rate = (self.total + _PRIOR * _PRIOR_WEIGHT) / (self.count + _PRIOR_WEIGHT)
        return log(rate / (1 - rate) * (1 - _PRIOR) / _PRIOR)


@dataclass(slots=True)
class Tally:
    articles: int = 0
    on_topic: int = 0
    by_articles: Fading = field(default_factory=Fading)  # rewards of articles, and of whatever a headline led to
    by_lists: Fading = field(default_factory=Fading)  # rewards of whatever a navigation link led to
    headlines: Fading = field(default_factory=Fading)  # log-odds of the headlines seen, followed or not
    short_anchors: Fading = field(default_factory=Fading)  # 1 for each navigation link that led to an article

    def add(self, reward: float, is_article: bool, kind: LinkKind) -> None:
        self.articles += is_article
        self.on_topic += is_article and reward >= 0.5
        if is_article or kind == "headline":
            self.by_articles.add(reward)
        if kind == "navigation":
            self.by_lists.add(reward)
            self.short_anchors.add(is_article)

    def keeps_failing(self, patience: int) -> bool:
        return self.articles >= patience * (self.on_topic + 1) * (3 if self.on_topic else 1)

    def to_data(self) -> list[float]:
        fading = (self.by_articles, self.by_lists, self.headlines, self.short_anchors)
        return [self.articles, self.on_topic, *(round(value, 2) for it in fading for value in (it.total, it.count))]

    @classmethod
    def from_data(cls, data: list[Any]) -> Self:
        return cls(data[0], data[1], *(Fading(*data[at : at + 2]) for at in range(2, len(data), 2)))


_UNKNOWN = Tally()


@dataclass
class SiteYield:
    whole: Tally = field(default_factory=Tally)
    directories: dict[str, Tally] = field(default_factory=dict)
    is_seeded: bool = False
    _evidence: dict[str, tuple[float, ...]] = field(default_factory=dict, compare=False, repr=False)

    def add(self, directory: str, reward: float, is_article: bool, kind: LinkKind) -> None:
        self.whole.add(reward, is_article, kind)
        self._opened(directory).add(reward, is_article, kind)
        self._evidence.clear()

    def add_headline(self, directory: str, odds: float) -> None:
        """Headlines tell what a directory is about before any request is spent on it."""
        self._opened(directory).headlines.add(odds)
        self._evidence.pop(directory, None)

    def failures(self, directory: str, kind: LinkKind) -> float:
        """How many links of this kind into the directory have lately brought nothing."""
        tally = self.directories.get(directory, _UNKNOWN)
        rewards = tally.by_lists if kind == "navigation" else tally.by_articles
        return rewards.count - rewards.total

    def has_short_headlines(self, directory: str) -> bool:
        """Whether even the links with short anchors lead to articles, as in an encyclopaedia or a catalogue."""
        led_to_articles = self.directories.get(directory, _UNKNOWN).short_anchors
        return led_to_articles.total > _NEARLY_ALL * (led_to_articles.count + 1)

    def is_mostly_on_topic(self, directory: str) -> bool:
        """By all its articles, since the latest are those with the poorest headlines."""
        tally = self.directories.get(directory, _UNKNOWN)
        return 2 * tally.on_topic > tally.articles + 1

    def evidence(self, directory: str) -> tuple[float, ...]:
        """By the directory's articles, lists and headlines; and by the site, while the directory has had few visits."""
        if (evidence := self._evidence.get(directory)) is None:
            tally = self.directories.get(directory, _UNKNOWN)
            evidence = self._evidence[directory] = (
                tally.by_articles.evidence(),
                tally.by_lists.evidence(),
                tally.headlines.total / (tally.headlines.count + _PRIOR_WEIGHT),
                self.whole.by_articles.evidence() / (1 + tally.by_articles.count),
            )
        return evidence

    def blacklists(self, directory: str) -> bool:
        tally = self.directories.get(directory, _UNKNOWN)
        return self._fails(tally, _DIRECTORY_FAILURES) or (
            not tally.on_topic and self._fails(self.whole, _SITE_FAILURES)
        )

    def blacklist(self) -> dict[str, Tally]:
        """The failing directories, or the whole site as the empty directory."""
        if self._fails(self.whole, _SITE_FAILURES):
            return {"": self.whole}
        return {name: tally for name, tally in self.directories.items() if self._fails(tally, _DIRECTORY_FAILURES)}

    def to_data(self) -> dict[str, Any]:
        busiest = sorted(self.directories.items(), key=lambda item: (-item[1].articles, -item[1].by_lists.count))
        tallies = {name: tally.to_data() for name, tally in [("", self.whole), *busiest[:_MOST_DIRECTORIES]]}
        return {"seeded": self.is_seeded, "tallies": tallies}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        tallies = {name: Tally.from_data(values) for name, values in data["tallies"].items()}
        return cls(tallies.pop(""), tallies, data["seeded"])

    def _opened(self, directory: str) -> Tally:
        return self.directories.get(directory) or self.directories.setdefault(directory, Tally())

    def _fails(self, tally: Tally, patience: int) -> bool:
        return tally.keeps_failing(patience * (_SEED_PATIENCE if self.is_seeded else 1))
