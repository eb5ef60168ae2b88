"""A link's priority: the chance that following it pays, by a logistic model that learns after every fetch."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import exp, log
from typing import Self

from thresher.errors import ThresherError

FORMAT = 1
Features = dict[str, float]

# Where learning starts. These five are measured quantities; every other feature is a word that is there or not.
_FIRST_WEIGHTS = {"any link": -1.4, "anchor": 1.0, "parent page": 0.8, "directory": 0.8, "site": 0.4}
_MEASURE_STEP, _WORD_STEP = 0.01, 0.1
_MOST_WEIGHTS = 20_000
HEADLINE = 9  # characters from which an anchor is a headline, which only the topic model can read
_URL_WORDS = re.compile(r"[a-z]{2,20}")

_TUNNEL_PRIORITY, _TUNNEL_DECAY = 0.4, 0.7
TUNNEL_LENGTH = 3  # off-topic pages in a row after an on-topic one that the blacklist does not stop


def link_features(url: str, anchor: str, words: Sequence[str], topicality: float, promise: float) -> Features:
    """What is known of a link itself. `topicality` is its words' relevance, and `promise` its page's."""
    bounded = min(max(topicality, 0.02), 0.98)
    features = {"any link": 1.0, "anchor": log(bounded / (1 - bounded)), "parent page": 2 * promise - 1}
    if len(anchor) < HEADLINE:
        features |= {f"anchor has {word}": 1.0 for word in words[:4]}
        features["short anchor"] = 1.0
    path = url[url.index("/", 8) :].lower()
    features |= {f"URL has {word}": 0.5 for word in _URL_WORDS.findall(path)[:6]}
    if path.endswith("/"):
        features["home page" if path == "/" else "directory page"] = 1.0
    return features


def place_features(evidence: tuple[float, float]) -> Features:
    return {"directory": evidence[0], "site": evidence[1]}


def tunnel_priority(misses: int) -> float:
    """The least priority of a link into an unexplored place, after this many off-topic pages in a row."""
    return _TUNNEL_PRIORITY * _TUNNEL_DECAY**misses


def probability(log_odds: float) -> float:
    return 1 / (1 + exp(-max(log_odds, -30.0)))


@dataclass
class LinkModel:
    weights: dict[str, float] = field(default_factory=_FIRST_WEIGHTS.copy)
    lessons: int = 0  # fetches learned from since it was handed out

    def log_odds(self, features: Features) -> float:
        weights = self.weights
        return sum([weights.get(name, 0.0) * value for name, value in features.items()])

    def learn(self, features: Features, reward: float) -> None:
        error = reward - probability(self.log_odds(features))
        for name, value in features.items():
            step = _MEASURE_STEP if name in _FIRST_WEIGHTS else _WORD_STEP
            self.weights[name] = self.weights.get(name, 0.0) + step * error * value
        self.lessons += 1

    def explain(self, features: Features) -> list[tuple[str, float]]:
        """Each feature's part of the log-odds, the weightiest first."""
        parts = [(name, round(self.weights.get(name, 0.0) * value, 2)) for name, value in features.items()]
        return sorted((part for part in parts if part[1]), key=lambda part: -abs(part[1]))

    @classmethod
    def merged(cls, models: Sequence[Self]) -> Self:
        """The mean of what several tasks learned from one starting point, by how much each saw."""
        total = sum(model.lessons + 1 for model in models)
        weights: Counter[str] = Counter()
        for model in models:
            weights.update({name: it * (model.lessons + 1) / total for name, it in model.weights.items()})
        return cls(dict(weights))

    def to_bytes(self) -> bytes:
        weightiest = sorted(self.weights.items(), key=lambda item: -abs(item[1]))[:_MOST_WEIGHTS]
        return json.dumps({"format": FORMAT, "lessons": self.lessons, "weights": dict(weightiest)}).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        data = json.loads(content)
        if data["format"] != FORMAT:
            raise ThresherError(f"the link model has format {data['format']}, and this Thresher reads {FORMAT}")
        return cls(data["weights"], data["lessons"])
