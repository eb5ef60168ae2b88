"""A link's priority under each strategy, with tunnelling, the blacklist and the editor's marks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from sys import intern

from thresher.settings import Focus
from thresher.tables.schemas import Entry, Reason, Status
from thresher.topic.caches import Cached, Memo
from thresher.topic.marks import Mark, Marks
from thresher.topic.priority import (
    LinkKind,
    LinkModel,
    is_print_button,
    link_words,
    log_odds,
    probability,
    reads_as_headline,
)
from thresher.topic.relevance import Judge
from thresher.topic.terms import Analyzer
from thresher.topic.tunnels import TUNNEL_LENGTH, doorway
from thresher.topic.yields import SiteYield, directory_of
from thresher.web.urls import site_of, target_of

PLAINLY_ON_TOPIC = 0.9  # an anchor's topicality

_GIVEN_PRIORITY = ("seed", "redirect", "part", "probe")  # roles whose priority is handed to them, not predicted
_LEAST_UNFOCUSED = 0.05
_PRINT_PRIORITY = 0.01  # a copy of an article from an earlier round would pass for a find, so it cannot be learned
# In log-odds, by whether it leaves its site: a signpost that pays brings several articles, and a new site many.
_SIGNPOST_BONUS = {False: 1.3, True: 2.2}

_LEAST_IN_TUNNEL = 0.035  # just above the default focus.min_priority
_SEED_SITE_PRIORITY, _SEED_SITE_FAILURES = 0.05, 15


@dataclass(slots=True)
class Lead:
    """A URL in a task's queue."""

    entry: Entry
    stored_priority: float | None = None  # what `crawldb` says, if the task was handed its row
    directory: str = ""
    mark: Mark | None = None
    kind: LinkKind = "signpost"
    topicality: float = 0.5  # of its anchor
    leaves_site: bool = False
    is_print_version: bool = False
    measures: tuple[float, ...] = ()  # of the link itself, whatever its place has paid
    words: Sequence[str] = ()
    closed: bool = False  # requested, ruled out, or found again by a better way


@dataclass
class Steering(Cached):
    focus: Focus
    marks: Marks
    analyzer: Analyzer
    judge: Judge
    model: LinkModel

    @cached_property
    def topicality(self) -> Memo[float]:
        """Of each anchor: 0 to 1, and 0.5 if it says nothing."""
        return Memo(lambda anchor: self.judge.score_words(self.analyzer.words(anchor)))

    def lead(self, entry: Entry, stored: bool = False) -> Lead:
        target = target_of(entry.url)
        lead = Lead(entry, entry.priority if stored else None, directory_of(target))
        if self.marks.places:  # the blacklist names directories, and their names need not begin their URLs
            by_url, by_directory = (f"http://{entry.site}{path}" for path in (target, lead.directory))
            lead.mark = self.marks.mark_of(entry.site, by_url) or self.marks.mark_of(entry.site, by_directory)
        if self._is_predicted(entry) and self.focus.strategy != "breadth":
            # An address with no words, as a sitemap gives it, is most often an article's.
            names_article = reads_as_headline(entry.anchor) or not entry.anchor
            if entry.role == "link" and names_article and not (target.endswith("/") and target == lead.directory):
                lead.kind = "headline"
            lead.leaves_site = not entry.parent or site_of(entry.parent) != entry.site
            lead.is_print_version = is_print_button(entry.anchor)
            lead.topicality = self.topicality[entry.anchor]
            steps = -min(entry.misses, 2 * TUNNEL_LENGTH)
            lead.measures = (1.0, log_odds(lead.topicality), log_odds(entry.promise), steps)
            lead.words = tuple(map(intern, self._words(lead, target)))
        return lead

    def notice(self, lead: Lead, paid: SiteYield) -> None:
        """Take in what a link says of its directory."""
        if lead.kind == "headline" and lead.entry.anchor:
            paid.add_headline(lead.directory, log_odds(lead.topicality))

    def prioritize(self, lead: Lead, paid: SiteYield) -> float:
        """Set and return the entry's priority, by how its site has paid so far."""
        entry = lead.entry
        if self._is_predicted(entry):
            entry.priority, entry.reason = self._priority(lead, paid)
        return entry.priority

    def learn(self, lead: Lead, paid: SiteYield, reward: float, is_article: bool) -> None:
        """Take in what following a link for the first time brought."""
        if is_article:  # a confidence never quite reaches 0, and a priority that copied it would never end a crawl
            reward = min(max(2 * reward - 0.5, 0.0), 1.0)
        if self.focus.strategy == "learned" and lead.measures:
            self.model.predictors[lead.kind].learn(lead.measures + paid.evidence(lead.directory), lead.words, reward)
            self.model.count(reward, to_other_site=lead.leaves_site and lead.kind == "signpost")
        paid.is_seeded |= lead.entry.depth == 0
        speaks_for_directory = is_article or not (lead.entry.role == "probe" or target_of(lead.entry.url) == "/")
        if speaks_for_directory:
            paid.add(lead.directory, reward, is_article, lead.kind)

    def explain(self, entry: Entry, paid: SiteYield) -> list[tuple[str, float]]:
        """What speaks for and against a link, in log-odds, after any rule that sets its priority outright."""
        if entry.role in _GIVEN_PRIORITY:
            return [(f"is a {entry.role}", entry.priority)]
        lead = self.lead(replace(entry, status=Status.WAITING))
        priority, reason = self._priority(lead, paid)
        rule, parts = f"the {self.focus.strategy} strategy", []
        if self.focus.strategy == "learned":
            parts = self.model.predictors[lead.kind].explain(lead.measures + paid.evidence(lead.directory), lead.words)
        if reason:
            rule = reason
        elif lead.mark in ("always", "never") or (lead.mark == "restored" and priority == self.focus.min_priority):
            rule = f"marked {lead.mark}"
        elif lead.is_print_version:
            rule = "a print version"
        elif priority == self._tunnelling(lead, paid):
            rule = f"tunnelling after {entry.misses} off-topic pages"
        elif priority == _SEED_SITE_PRIORITY:
            rule = "on a seed's site"
        elif parts:
            return parts
        return [(rule, round(priority, 2)), *parts]

    def _is_predicted(self, entry: Entry) -> bool:
        return entry.status == Status.WAITING and entry.role not in _GIVEN_PRIORITY

    def _words(self, lead: Lead, target: str) -> list[str]:
        """A headline's own words are left to the topic model, which has read whole articles."""
        entry = lead.entry
        words = link_words(target, self.analyzer.words(entry.anchor)[:4] if lead.kind == "signpost" else ())
        if entry.role != "link":
            words.append(f"is a {entry.role}")
        if lead.leaves_site:
            words.append("leaves its site")
        return words

    def _priority(self, lead: Lead, paid: SiteYield) -> tuple[float, str | None]:
        entry, focus = lead.entry, self.focus
        if lead.mark == "always":
            return 1.0, None
        if lead.mark == "never":  # by its directory's name; the gate has stopped those marked by their URL
            return 0.0, None
        if focus.strategy == "breadth":
            return _LEAST_UNFOCUSED + (1 - _LEAST_UNFOCUSED) / (2 + entry.depth), None
        if lead.is_print_version:
            return _PRINT_PRIORITY, None
        may_be_blocked = entry.misses > TUNNEL_LENGTH and lead.topicality < PLAINLY_ON_TOPIC and not lead.mark
        if may_be_blocked and focus.min_priority and paid.blacklists(lead.directory):
            return 0.0, Reason.BLACKLISTED
        expected = entry.promise if focus.strategy == "parent" else self._predicted(lead, paid)
        priority = max(expected, self._tunnelling(lead, paid), focus.min_priority if lead.mark == "restored" else 0.0)
        if priority < _SEED_SITE_PRIORITY and paid.is_seeded and not _is_given_up(lead, paid):
            return _SEED_SITE_PRIORITY, None
        return priority, None

    def _predicted(self, lead: Lead, paid: SiteYield) -> float:
        odds = self.model.predictors[lead.kind].odds(lead.measures + paid.evidence(lead.directory), lead.words)
        return probability(odds + (_SIGNPOST_BONUS[lead.leaves_site] if lead.kind == "signpost" else 0.0))

    def _tunnelling(self, lead: Lead, paid: SiteYield) -> float:
        entry, failures = lead.entry, paid.failures(lead.directory, lead.kind)
        least = doorway(lead.kind, lead.leaves_site, entry.misses, failures, self.model.other_sites)
        # A menu may lead anywhere, and so may a headline on an on-topic page, unless its words say otherwise.
        may_lead_anywhere = lead.kind == "signpost" or (not entry.misses and entry.anchor and lead.topicality >= 0.5)
        if may_lead_anywhere and entry.role == "link" and entry.misses <= TUNNEL_LENGTH:
            return max(least, _LEAST_IN_TUNNEL)
        return least


def _is_given_up(lead: Lead, paid: SiteYield) -> bool:
    return paid.failures(lead.directory, lead.kind) > _SEED_SITE_FAILURES or paid.blacklists(lead.directory)
