"""What a site lets crawlers do: robots.txt (RFC 9309) and the X-Robots-Tag header."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from thresher.web.urls import normalize, respell_escapes, target_of

AGENT = "thresher"
MAX_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB
MAX_SITEMAPS = 1000
FORMAT = 1

_BYTE_ORDER_MARK = re.compile(rb"\xef(?:\xbb\xbf?)?")
# The colon is often missing, or full-width in UTF-8 or GBK.
_RECORD = re.compile(
    r"\s*+(user[ _-]?agent|allow|diss?all?ow|crawl[ _-]?delay|site-?map)(?:\s*+(?::|\xef\xbc\x9a|\xa3\xba)|\s)([^#]*)",
    re.ASCII | re.IGNORECASE,
)
_PRODUCT = re.compile(r"\*(?!\S)|[a-z_-]*")
_SECONDS = re.compile(r"\d{1,9}(?:\.\d*)?|\.\d+")
_TAG_AGENT = re.compile(r"\s*+(?!max-|unavailable_after)([^\s:]++)\s*:")
_TAG_VALUE = re.compile(r":\s*\w*")  # max-image-preview: none


@dataclass
class _Group:
    agents: set[str] = field(default_factory=set)
    records: list[tuple[str, str]] = field(default_factory=list)
    closed: bool = False  # by a rule, after which a user-agent line opens the next group


class Robots:
    """The rules of one origin for one agent. `Robots()` allows everything."""

    def __init__(
        self,
        allow: Iterable[str] = (),
        disallow: Iterable[str] = (),
        crawl_delay: float | None = None,
        sitemaps: Iterable[str] = (),
    ) -> None:
        self.crawl_delay = crawl_delay
        self.sitemaps = list(sitemaps)
        self._allow, self._disallow = sorted(set(allow)), sorted(set(disallow))
        rules = [(pattern, True) for pattern in self._allow] + [(pattern, False) for pattern in self._disallow]
        rules.sort(key=lambda rule: (len(rule[0]), rule[1]), reverse=True)  # the longest decides; Allow wins a tie
        self._rules = [(_pieces(pattern), allowed) for pattern, allowed in rules]
        self._suspect_prefixes = tuple({pieces[0] for pieces, allowed in self._rules if not allowed})

    @classmethod
    def parse(cls, content: bytes, agent: str = AGENT) -> Self:
        records = list(_records(content))
        groups = _groups(records)
        ours = [group for group in groups if agent.lower() in group.agents]
        ours = ours or [group for group in groups if "*" in group.agents]
        values: dict[str, list[str]] = {"allow": [], "disallow": [], "crawldelay": []}
        for group in ours:
            for key, value in group.records:
                values[key].append(value)
        delays = [float(seconds[0]) for value in values["crawldelay"] if (seconds := _SECONDS.match(value))]
        sitemaps = [normalize(respell_escapes(value)) for key, value in records if key == "sitemap"]
        return cls(
            _patterns(values["allow"]),
            _patterns(values["disallow"]),
            max(delays, default=None),
            list(dict.fromkeys(filter(None, sitemaps)))[:MAX_SITEMAPS],
        )

    def allows(self, url: str) -> bool:
        """Whether a normalised URL may be fetched."""
        target = _comparable(target_of(url)) + "\n"
        if not target.startswith(self._suspect_prefixes) or target == "/robots.txt\n":
            return True
        for pieces, allowed in self._rules:
            if target.startswith(pieces[0]) and _holds_in_order(target, pieces):
                return allowed
        return True

    def to_data(self) -> dict[str, Any]:
        data = {"allow": self._allow, "disallow": self._disallow, "delay": self.crawl_delay, "sitemaps": self.sitemaps}
        return {"format": FORMAT} | {key: value for key, value in data.items() if value not in (None, [])}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls(data.get("allow", ()), data.get("disallow", ()), data.get("delay"), data.get("sitemaps", ()))


def robots_tag(header: str) -> set[str]:
    """Which of noindex and nofollow X-Robots-Tag asks of us. Each of several such headers is a line."""
    found: set[str] = set()
    for line in header.lower().splitlines():
        ours = True
        for entry in line.split(","):
            if (agent := _TAG_AGENT.match(entry)) is not None:
                ours, entry = agent[1] in (AGENT, "*", "robots"), entry[agent.end() :]
            if ours:
                found.update(_TAG_VALUE.sub("", entry).replace(";", " ").split())
    return {"noindex", "nofollow"} if "none" in found else found & {"noindex", "nofollow"}


def _records(content: bytes) -> Iterator[tuple[str, str]]:
    """Keys and values. Values are bytes read as Latin-1, since paths are compared as bytes."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):  # Notepad's "Unicode"
        content = content[: 2 * MAX_BYTES].decode("utf-16", "replace").encode()
    start = mark.end() if (mark := _BYTE_ORDER_MARK.match(content)) else 0
    lines = content[start:MAX_BYTES].splitlines()
    for line in lines[:-1] if len(content) > MAX_BYTES else lines:  # a rule that is cut short means something else
        if record := _RECORD.match(line.decode("latin-1")):
            key = re.sub("[ _-]", "", record[1].lower())
            yield "disallow" if key.startswith("dis") else key, record[2].strip(" \t")


def _groups(records: list[tuple[str, str]]) -> list[_Group]:
    groups = [_Group(closed=True)]  # for rules above the first user-agent line, which bind nobody
    delayed: list[_Group] = []
    latest: set[str] = set()  # the agents named since the last record of any other kind
    previous = ""
    for key, value in records:
        if key == "useragent":
            if groups[-1].closed:
                groups.append(_Group())
            latest = latest if previous == key else set()
            product = _PRODUCT.findall(value.lower())[0]
            latest.add(product)
            groups[-1].agents.add(product)
        elif key == "crawldelay":
            # It does not end a group (RFC 9309, 2.2.4), yet is meant only for the agents just above it.
            delayed.append(_Group(latest, [(key, value)]))
        elif key != "sitemap":
            groups[-1].records.append((key, value))
            groups[-1].closed = True
        previous = key
    return groups + delayed


def _patterns(values: list[str]) -> Iterator[str]:
    for value in filter(None, values):
        pattern = re.sub(r"\*+", "*", value)
        yield respell_escapes(pattern)
        if not pattern.isascii():
            # Links spell a Chinese path in UTF-8 or in GBK, whichever the file itself is saved in.
            for saved, linked in (("utf-8", "gb18030"), ("gb18030", "utf-8")):
                try:
                    yield respell_escapes(pattern.encode("latin-1").decode(saved).encode(linked).decode("latin-1"))
                    break
                except UnicodeError:
                    continue


def _comparable(text: str) -> str:
    """A pattern can name a literal * or $ only by its escape, and URL parsers disagree about the apostrophe."""
    return text.replace("*", "%2A").replace("$", "%24").replace("'", "%27")


def _pieces(pattern: str) -> list[str]:
    """The literal text between wildcards. A line break stands for the end of the URL."""
    pieces = [_comparable(piece) for piece in pattern.removesuffix("$").split("*")]
    if pattern.endswith("$"):
        pieces[-1] += "\n"
    return pieces


def _holds_in_order(target: str, pieces: list[str]) -> bool:
    """The earliest place for each piece is always the best, so nothing is tried twice."""
    position = 0
    for piece in pieces:
        if (position := target.find(piece, position)) < 0:
            return False
        position += len(piece)
    return True
