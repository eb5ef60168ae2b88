"""How a site and its directories have paid so far, and which of them are blacklisted for it."""

import re
from dataclasses import dataclass, field
from math import log
from typing import Any, Self

_PRIOR = 0.2  # what an unknown place is expected to pay
_PRIOR_WEIGHT = 1.5
_FADING = 0.95  # recent visits count most, so that a directory which has run dry is noticed
_DIRECTORY_FAILURES, _SITE_FAILURES = 5, 12  # off-topic articles, with none on topic, that blacklist a place
_MOST_DIRECTORIES = 300
_DATED_FOLDERS = re.compile(r"/(?:[a-z]?(?:19|20)\d\d[\d_-]*|\d{7,}|[\da-f-]{16,})/.*")
_SECTION_PARAMETER = re.compile(r"[?&]((?:cat|class|col|chan|type|sort|board|forum|f|c|lm)\w*=[^&]{1,20})", re.I)


def directory_of(url: str) -> str:
    """The section that a URL belongs to: its folder above any dated ones, or the section named in its query."""
    path, _, query = url[url.index("/", 8) :].partition("?")
    if query and (section := _SECTION_PARAMETER.search(f"?{query}")):
        return f"{path}?{section[1]}"
    return _DATED_FOLDERS.sub("/", path[: path.rindex("/") + 1])


@dataclass(slots=True)
class Tally:
    visits: float = 0.0  # these two fade
    reward: float = 0.0
    articles: int = 0
    on_topic: int = 0

    def add(self, reward: float, is_article: bool) -> None:
        self.visits = self.visits * _FADING + 1
        self.reward = self.reward * _FADING + reward
        self.articles += is_article
        self.on_topic += is_article and reward >= 0.5

    def evidence(self) -> float:
        """The log-odds of paying, over those of an unknown place."""
        rate = (self.reward + _PRIOR * _PRIOR_WEIGHT) / (self.visits + _PRIOR_WEIGHT)
        return log(rate / (1 - rate) * (1 - _PRIOR) / _PRIOR)

    def keeps_failing(self, patience: int) -> bool:
        return self.articles >= patience * (self.on_topic + 1) * (3 if self.on_topic else 1)


_UNKNOWN = Tally()


@dataclass
class SiteYield:
    whole: Tally = field(default_factory=Tally)
    directories: dict[str, Tally] = field(default_factory=dict)

    def add(self, directory: str, reward: float, is_article: bool) -> None:
        self.whole.add(reward, is_article)
        self.directories.setdefault(directory, Tally()).add(reward, is_article)

    def evidence(self, directory: str) -> tuple[float, float]:
        """The directory's own evidence, and the site's, which counts only while the directory has little."""
        tally = self.directories.get(directory, _UNKNOWN)
        return tally.evidence(), self.whole.evidence() / (1 + tally.visits)

    def blacklists(self, directory: str) -> bool:
        tally = self.directories.get(directory, _UNKNOWN)
        return tally.keeps_failing(_DIRECTORY_FAILURES) or (
            not tally.on_topic and self.whole.keeps_failing(_SITE_FAILURES)
        )

    def blacklist(self) -> dict[str, Tally]:
        """The failing directories, or the whole site as the empty directory."""
        if self.whole.keeps_failing(_SITE_FAILURES):
            return {"": self.whole}
        return {name: tally for name, tally in self.directories.items() if tally.keeps_failing(_DIRECTORY_FAILURES)}

    def to_data(self) -> dict[str, list[Any]]:
        busiest = sorted(self.directories.items(), key=lambda item: -item[1].articles)[:_MOST_DIRECTORIES]
        return {
            name: [round(tally.visits, 2), round(tally.reward, 2), tally.articles, tally.on_topic]
            for name, tally in [("", self.whole), *busiest]
        }

    @classmethod
    def from_data(cls, data: dict[str, list[Any]]) -> Self:
        tallies = {name: Tally(*values) for name, values in data.items()}
        return cls(tallies.pop("", Tally()), tallies)
