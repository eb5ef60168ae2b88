"""A link's priority under each strategy, with tunnelling, the blacklist and the editor's marks."""

from dataclasses import dataclass, replace

from thresher.settings import Focus
from thresher.tables.schemas import Entry, Reason, Status
from thresher.topic.marks import Mark, Marks
from thresher.topic.priority import (
    HEADLINE,
    TUNNEL_LENGTH,
    Features,
    LinkModel,
    link_features,
    place_features,
    probability,
    tunnel_priority,
)
from thresher.topic.relevance import Judge
from thresher.topic.terms import Analyzer
from thresher.topic.yields import SiteYield, directory_of
from thresher.web.urls import site_of

_GIVEN_PRIORITY = ("seed", "redirect", "part", "probe")  # roles whose priority is handed to them, not predicted
_LEAST_UNFOCUSED = 0.05
_INNER_DOORWAY = 0.25  # a menu entry is a less likely way into a tunnel than a link to another site


@dataclass(slots=True)
class Lead:
    """A URL in a task's queue."""

    entry: Entry
    stored_priority: float | None = None  # what `crawldb` says, if the task was handed its row
    directory: str = ""
    mark: Mark | None = None
    topicality: float = 0.5  # of its anchor
    appeal: float = 0.0  # the log-odds that the link itself gives, whatever its place has paid
    doorway: float = 0.0  # its least priority while its directory is unexplored
    closed: bool = False  # requested, ruled out, or found again by a better way


@dataclass
class Steering:
    focus: Focus
    marks: Marks
    analyzer: Analyzer
    judge: Judge
    model: LinkModel

    def lead(self, entry: Entry, stored: bool = False) -> Lead:
        lead = Lead(entry, entry.priority if stored else None, directory_of(entry.url))
        lead.mark = self.marks.mark_of(entry.site, entry.url)
        if self._is_predicted(entry):
            words = self.analyzer.words(entry.anchor)
            lead.topicality = self.judge.score_words(words)
            lead.appeal = self.model.log_odds(self._link_features(lead, words))
            if len(entry.anchor) < HEADLINE or entry.url.endswith("/"):
                leaves_site = not entry.parent or site_of(entry.parent) != entry.site
                lead.doorway = tunnel_priority(entry.misses) * (1 if leaves_site else _INNER_DOORWAY)
        return lead

    def prioritize(self, lead: Lead, paid: SiteYield) -> float:
        """Set and return the entry's priority, by how its site has paid so far."""
        entry = lead.entry
        if self._is_predicted(entry):
            entry.priority, entry.reason = self._priority(lead, paid)
        return entry.priority

    def learn(self, lead: Lead, paid: SiteYield, reward: float, is_article: bool) -> None:
        """Take in what following a link for the first time brought."""
        if self.focus.strategy == "learned" and lead.entry.role not in _GIVEN_PRIORITY:
            self.model.learn(self.features(lead, paid), reward)
        paid.add(lead.directory, reward, is_article)

    def features(self, lead: Lead, paid: SiteYield) -> Features:
        words = self.analyzer.words(lead.entry.anchor)
        return self._link_features(lead, words) | place_features(paid.evidence(lead.directory))

    def explain(self, entry: Entry, paid: SiteYield) -> list[tuple[str, float]]:
        """What speaks for and against a link, in log-odds; or the rule that sets its priority outright."""
        lead = self.lead(replace(entry, status=Status.WAITING))
        if entry.role in _GIVEN_PRIORITY or lead.mark == "always":
            return [("marked always" if lead.mark == "always" else f"is a {entry.role}", entry.priority)]
        parts = self.model.explain(self.features(lead, paid)) if self.focus.strategy == "learned" else []
        priority = self.prioritize(lead, paid)
        if priority == lead.doorway:
            return [(f"tunnelling after {entry.misses} off-topic pages", round(priority, 2)), *parts]
        return parts or [(f"the {self.focus.strategy} strategy", round(priority, 2))]

    def _is_predicted(self, entry: Entry) -> bool:
        return entry.status == Status.WAITING and entry.role not in _GIVEN_PRIORITY

    def _link_features(self, lead: Lead, words: list[str]) -> Features:
        entry = lead.entry
        features = link_features(entry.url, entry.anchor, words, lead.topicality, entry.promise)
        return features if entry.role == "link" else features | {f"is a {entry.role}": 1.0}

    def _priority(self, lead: Lead, paid: SiteYield) -> tuple[float, str | None]:
        entry, focus = lead.entry, self.focus
        if lead.mark == "always":
            return 1.0, None
        if focus.strategy == "breadth":
            return _LEAST_UNFOCUSED + (1 - _LEAST_UNFOCUSED) / (2 + entry.depth), None
        if focus.strategy == "parent":
            priority = max(entry.promise, tunnel_priority(entry.misses))
        else:
            priority = probability(lead.appeal + self.model.log_odds(place_features(paid.evidence(lead.directory))))
            if lead.directory not in paid.directories:
                priority = max(priority, lead.doorway)
        if lead.mark == "restored":
            return max(priority, focus.min_priority), None
        if focus.min_priority and entry.misses > TUNNEL_LENGTH and paid.blacklists(lead.directory):
            return 0.0, Reason.BLACKLISTED
        return priority, None
