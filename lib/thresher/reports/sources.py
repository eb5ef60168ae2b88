"""The sources that are in trouble, or have gone quiet."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Literal

from thresher.messages import msg, ngettext, stored_reason
from thresher.reports.overview import failing_templates, list_hosts
from thresher.reports.silent_seeds import silent_seeds
from thresher.settings import DAY, Settings
from thresher.tables.store import Store
from thresher.web.urls import site_of
from thresher.when import local_time
from thresher.workspace import WorkspaceFolder

_FEWEST_ARTICLES = 3  # on topic, that make a source of a site which is no seed
_FEWEST_DAYS, _DAYS_COMPARED = 4, 20  # with an article, from which a site's pace is known
_LEAST_SILENCE = 4  # days: more than a long weekend


@dataclass(frozen=True)
class SourceProblem:
    kind: Literal["failing", "seed", "template", "quiet"]
    subject: str  # the site, the seed's address or the template's name
    site: str
    message: str

    @property
    def key(self) -> str:
        """The same for as long as the problem lasts."""
        return f"{self.kind}:{self.subject}"


def source_problems(workspace: WorkspaceFolder) -> list[SourceProblem]:
    """The gravest first. A site that fails is not also called quiet."""
    if not (store := Store(workspace.tables_path)).exists():
        return []
    seed_sites = {row["site"] for row in store.rows("SELECT DISTINCT site FROM entries WHERE role = 'seed'")}
    failing = list(_failing_sites(store, seed_sites))
    problems = [*failing, *_seeds(store, workspace.settings, {it.site for it in failing}), *_templates(store)]
    return [*problems, *_quiet_sites(store, seed_sites, {it.site for it in problems})]


def _failing_sites(store: Store, seed_sites: set[str]) -> Iterator[SourceProblem]:
    for host in list_hosts(store):
        if host.trouble and (host.site in seed_sites or host.on_topic >= _FEWEST_ARTICLES):
            message = msg("{site} is failing: {cause}", site=host.site, cause=stored_reason(host.trouble))
            yield SourceProblem("failing", host.site, host.site, message)


def _seeds(store: Store, settings: Settings, explained: set[str]) -> Iterator[SourceProblem]:
    for seed in silent_seeds(store, settings):
        if (site := site_of(seed.url)) not in explained:
            cause = stored_reason(f"{seed.cause} ({seed.detail})" if seed.detail else seed.cause)
            yield SourceProblem("seed", seed.url, site, msg("{url} yields nothing: {cause}", url=seed.url, cause=cause))


def _templates(store: Store) -> Iterator[SourceProblem]:
    for it in failing_templates(store):
        message = ngettext(
            "the template {name} finds nothing on {n} page",
            "the template {name} finds nothing on {n} pages",
            it.failed,
            name=it.template,
        )
        yield SourceProblem("template", it.template, site_of(it.example), message)


def _quiet_sites(store: Store, seed_sites: set[str], explained: set[str]) -> Iterator[SourceProblem]:
    """Silence counts only between visits, so a crawl that was stopped makes no site quiet."""
    published: dict[str, set[date]] = defaultdict(set)
    found: dict[str, set[date]] = defaultdict(set)
    query = f"""
        SELECT e.site, s.date, min(e.first_read) AS read_at FROM entries e
        JOIN segments s ON s.id = e.id AND s.round = e.round
        WHERE e.relevant AND e.first_read IS NOT NULL GROUP BY e.site, s.date, floor(e.first_read / {DAY})"""
    for row in store.rows(query):
        found[row["site"]].add(day := local_time(row["read_at"]).date())
        published[row["site"]].add(min(date.fromisoformat(row["date"]), day) if row["date"] else day)
    for host in store.rows("SELECT site, last_request FROM hosts ORDER BY site"):
        site, days = host["site"], sorted(published[host["site"]])[-_DAYS_COMPARED:]
        is_followed = site in seed_sites or len(found[site]) >= _FEWEST_DAYS  # and not just met in passing
        if not is_followed or site in explained or len(days) < _FEWEST_DAYS:
            continue
        # The longest pause is left out: it may have been a holiday.
        usual_pause = sorted((later - earlier).days for earlier, later in pairwise(days))[-2]
        silence = (local_time(host["last_request"]).date() - max(days[-1], min(found[site]))).days
        if silence > max(_LEAST_SILENCE, 2 * usual_pause):
            message = msg("{site} has had nothing new on the topic since {day}", site=site, day=days[-1].isoformat())
            yield SourceProblem("quiet", site, site, message)
