"""Every setting, declared once. Validation, `--set`, the console's form and docs/settings.md all read this."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from thresher.messages import Message, msg

HOUR = 3600.0
DAY = 24 * HOUR
_PORTAL_URL = re.compile(r"(?:(?P<scheme>https?)://)?(?P<host>(?:[a-z\d.-]+|\[[a-f\d:]+\])(?::\d{1,5})?)(?:/portal)?/?")


@dataclass(frozen=True)
class About:
    """What a setting means, and the values that it takes."""

    description: Message
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None


def setting(default: Any, description: str, **limits: Any) -> Any:
    return field(default_factory=lambda: default, metadata={"about": About(msg(description), **limits)})


@dataclass(frozen=True)
class Fetch:
    delay: float = setting(1.0, "Seconds between requests to one host.", minimum=0)
    timeout: float = setting(30.0, "Seconds for a whole request.", minimum=0.1)
    scope: str = setting("web", "`seeds` stays on the seeds' sites and their subdomains.", choices=("web", "seeds"))
    networks: tuple[str, ...] = setting(
        ("public",),
        "Address ranges that may be reached: `public`, or ranges such as `10.0.0.0/8`. So may the address and port "
        "of a seed typed as a literal IP or `localhost`.",
    )
    depth: int | None = setting(
        None, "The most links from a seed, by the shortest path known. Unset, there is no limit.", minimum=0
    )
    max_megabytes: float = setting(
        20.0,
        "The largest page or document, after decompression. A larger one is recorded as too large. "
        "A sitemap or feed may always have 50.",
        minimum=0.001,
        maximum=100,
    )
    max_crawl_delay: float = setting(
        60.0,
        "The longest `Crawl-delay` that is served, in seconds. A host that asks for more is reported, not fetched.",
        minimum=0,
    )
    retries: int = setting(
        5, "Failures in a row after which a page of a healthy site is given up and leaves the index.", minimum=2
    )
    outage_days: float = setting(
        14.0,
        "Days for which the pages of a site or directory that fails as a whole keep their last good content.",
        minimum=0,
    )
    contact: str = setting("", "A URL or mail address added to the user agent, so that webmasters can reach you.")
    proxy: str = setting("", "An HTTP proxy for every page request, such as `http://proxy.example:3128`.")
    headers: Mapping[str, Mapping[str, str]] = setting(
        {},
        'Extra request headers for each host, as a table: `{"example.com" = {Cookie = "a=1"}}`. No other host '
        "gets them.",
    )
    insecure_hosts: tuple[str, ...] = setting(
        (), "Hosts whose certificates are not verified and whose old TLS versions are accepted."
    )
    connections: int = setting(256, "Hosts that one task talks to at once.", minimum=1, maximum=1000)
    round_pages: int = setting(50_000, "The most requests in a round. Rounds start small and grow to this.", minimum=1)
    round_seconds: float = setting(180.0, "The longest that a round fetches, in seconds.", minimum=1)


@dataclass(frozen=True)
class Revisit:
    shortest: float = setting(HOUR, "The fewest seconds between two visits to a page.", minimum=1)
    longest: float = setting(60 * DAY, "The most seconds between two visits to a page.", minimum=1)


@dataclass(frozen=True)
class Render:
    sites: tuple[str, ...] = setting((), "Sites whose every page is rendered in Chromium. Needs the `render` extra.")
    shells: bool = setting(True, "Render any page that is an empty shell, if the `render` extra is installed.")
    browser: str = setting("", "Chromium's executable. Unset, it is found on PATH.")


@dataclass(frozen=True)
class Extract:
    templates_only: bool = setting(False, "Keep only the articles that match a site template.")


@dataclass(frozen=True)
class Focus:
    strategy: str = setting(
        "learned",
        "How links are ordered: `learned` from the crawl's verdicts, by the `parent` page's relevance, or `breadth` "
        "first.",
        choices=("learned", "parent", "breadth"),
    )
    min_priority: float = setting(
        0.03,
        "Links below this priority wait. 0 follows everything in priority order, and blacklists nothing.",
        minimum=0,
        maximum=1,
    )


@dataclass(frozen=True)
class Topic:
    model: str = setting(
        "learned",
        "How pages are judged: `learned` from the keywords and the crawl, or by `cosine` or `keywords` alone.",
        choices=("learned", "cosine", "keywords"),
    )
    threshold: float | None = setting(
        None,
        "The score from which a page is on topic. Unset, each model has its own; 0 keeps every page.",
        minimum=0,
        maximum=1,
    )


@dataclass(frozen=True)
class Rank:
    relevance_weight: float = setting(
        0.7, "The share of relevance in a page's importance; PageRank has the rest.", minimum=0, maximum=1
    )


@dataclass(frozen=True)
class Search:
    url: str = setting(
        "",
        "An OpenSearch cluster. Unset, Thresher runs a local node. Credentials come from `OPENSEARCH_USERNAME` and "
        "`OPENSEARCH_PASSWORD`.",
    )
    ca_file: str = setting(
        "", "A PEM file with the authority that signed the cluster's certificate. Unset, the public ones are trusted."
    )
    index: str = setting("thresher", "The index's alias. Workspaces that share a cluster need one each.")


@dataclass(frozen=True)
class Library:
    url: str = setting("", "A SQLAlchemy URL for the library. Unset, it is SQLite in the workspace.")


@dataclass(frozen=True)
class Tables:
    path: str = setting("", "A folder or `s3://` address for the Delta tables. Unset, they are in the workspace.")


@dataclass(frozen=True)
class Spark:
    master: str = setting(
        "", "A Spark master. Unset, it is the one given to `spark-submit`, or else this machine's cores."
    )


@dataclass(frozen=True)
class Console:
    anonymous_search: bool = setting(
        False, "Let visitors search without logging in when the console has a password or accounts."
    )
    hosts: tuple[str, ...] = setting((), "Further host names under which the console may be reached.")
    proxies: tuple[str, ...] = setting(
        ("127.0.0.1", "::1"), "The addresses or ranges of proxies whose `X-Forwarded-For` and `-Proto` are believed."
    )


@dataclass(frozen=True)
class Portal:
    public: bool = setting(False, "Let visitors read the portal, which shows only what is published.")
    name: str = setting("", "The platform's name. Unset, it is that of the workspace's folder.")
    description: str = setting("", "A line about the platform, shown under its name and given to search engines.")
    footer: str = setting("", "A line at the foot of each page, such as the ICP licence number.")
    url: str = setting(
        "",
        "Where visitors reach the portal, such as `https://news.example`. The feed and the sitemap give addresses "
        "there. Unset, they repeat each request's own.",
    )

    @property
    def origin(self) -> str:
        """`url` as a scheme and a host. It is empty if `url` is unset, or is no such address."""
        found = _PORTAL_URL.fullmatch(normalize("NFKC", self.url).lower().replace("。", "."))
        return f"{found['scheme'] or 'https'}://{found['host']}" if found else ""


@dataclass(frozen=True)
class Settings:
    fetch: Fetch = field(default_factory=Fetch)
    revisit: Revisit = field(default_factory=Revisit)
    render: Render = field(default_factory=Render)
    extract: Extract = field(default_factory=Extract)
    focus: Focus = field(default_factory=Focus)
    topic: Topic = field(default_factory=Topic)
    rank: Rank = field(default_factory=Rank)
    search: Search = field(default_factory=Search)
    library: Library = field(default_factory=Library)
    tables: Tables = field(default_factory=Tables)
    spark: Spark = field(default_factory=Spark)
    console: Console = field(default_factory=Console)
    portal: Portal = field(default_factory=Portal)
