"""`destinations.toml`: where published articles and alerts go."""

import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta, tzinfo
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from xxhash import xxh3_64_hexdigest

from thresher.errors import ThresherError
from thresher.files import make_private, parse_toml, read_text
from thresher.library.destinations import Identity
from thresher.messages import msg
from thresher.translation import CHINESE, ENGLISH, Language
from thresher.workspace import WorkspaceFolder

FORMAT = 1
TABLE = "destination"
NOTIFY = "notify"
_COMMON = ("name", "kind", "url", "secret", "secret_env", "language")
# The keys that each built-in kind takes besides. A plugin's kind takes any.
KINDS = {
    "webhook": (),
    "wordpress": ("user",),
    NOTIFY: ("hours", "every", "briefing", "briefing_of", "troubles", "timezone"),
}
_LANGUAGES = {"zh": CHINESE, "en": ENGLISH}
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d)(?::00)?)?")
_LONGEST_NAME = 60
_MINUTES_IN_A_WEEK = 7 * 24 * 60


@dataclass(frozen=True)
class Schedule:
    """When a destination gets messages, and which."""

    hours: tuple[time, time] | None = None
    every: timedelta = timedelta(minutes=30)
    briefing: time | None = None
    briefs_published: bool = False
    troubles: bool = True
    zone: tzinfo | None = None  # by default the machine's

    def is_open(self, moment: datetime) -> bool:
        """Hours may pass midnight, and those that end where they start are the whole day."""
        start, end = self.hours or (time(), time())
        clock = moment.astimezone(self.zone).time()
        return start <= clock < end if start < end else clock >= start or clock < end

    def last_briefing_time(self, moment: datetime) -> datetime | None:
        if self.briefing is None:
            return None
        local = moment.astimezone(self.zone)
        todays = local.replace(hour=self.briefing.hour, minute=self.briefing.minute, second=0, microsecond=0)
        return todays if todays <= local else todays - timedelta(days=1)


@dataclass(frozen=True)
class Destination:
    name: str
    kind: str
    url: str = field(repr=False)
    table: Mapping[str, Any] = field(repr=False)  # as it was written
    language: Language = CHINESE
    schedule: Schedule = Schedule()

    @property
    def takes_articles(self) -> bool:
        return self.kind != NOTIFY

    @property
    def identity(self) -> Identity:
        address = f"{self.kind} {self.url or self.table.get('secret_env', '')}"
        return Identity(self.name, xxh3_64_hexdigest(address.encode()), self.takes_articles)

    @property
    def shown_address(self) -> str:
        """Any other part of an address may be a secret, and in Apprise's the host is often one."""
        scheme = re.match(r"[a-z][a-z\d+]*://", self.url, re.IGNORECASE)
        return "" if not scheme else origin(self.url) if self.kind in ("webhook", "wordpress") else f"{scheme[0]}…"

    def secret(self) -> str:
        if not (variable := self.table.get("secret_env")):
            return str(self.table.get("secret", "")).strip()
        if not (secret := os.environ.get(variable, "").strip()):
            # A name in any other form is likely the secret itself, typed in the wrong place.
            shown = variable if re.fullmatch(r"[A-Z][A-Z\d_]*", variable) else "secret_env"
            raise ThresherError("the environment variable {name} is not set", name=shown)
        return secret


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def read_destinations(workspace: WorkspaceFolder) -> list[Destination]:
    if not (path := workspace.destinations_file).exists():
        return []
    make_private(path)
    return parse_destinations(read_text(path), workspace)


def parse_destinations(text: str, workspace: WorkspaceFolder) -> list[Destination]:
    file = workspace.destinations_file.name
    document = parse_toml(text, file, FORMAT, msg("quotes, = and , must be half-width"))
    tables = document.pop(TABLE, [])
    if document or not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise ThresherError("{file}: each destination must start with the line [[destination]]", file=file)
    destinations: dict[str, Destination] = {}
    for number, table in enumerate(tables, 1):
        try:
            destination = _destination({key.strip().lower(): value for key, value in table.items()}, workspace)
            if destinations.setdefault(destination.name, destination) is not destination:
                raise ThresherError("another destination is named {name!r} too", name=destination.name)
        except ThresherError as error:
            raise ThresherError("{file}, destination {n}: {error}", file=file, n=number, error=error) from None
    return list(destinations.values())


def _destination(table: dict[str, Any], workspace: WorkspaceFolder) -> Destination:
    for key in table.keys() & {*_COMMON, "user"}:
        if not isinstance(table[key], str):
            raise ThresherError("{key} must be text, in quotes", key=key)
        table[key] = table[key].strip()
    name, kind, url = " ".join(table.get("name", "").split()), _word(table.get("kind", "")), table.get("url", "")
    if not 0 < len(name) <= _LONGEST_NAME:
        raise ThresherError("it needs a name of at most {most} characters", most=_LONGEST_NAME)
    if kind not in KINDS:
        _require_plugin(kind, workspace)
    elif unknown := table.keys() - {*_COMMON, *KINDS[kind]}:
        known = ", ".join((*_COMMON, *KINDS[kind]))
        raise ThresherError("it takes no key {key!r}, but these: {names}", key=min(unknown), names=known)
    elif kind != NOTIFY:
        _check_web_address(url)
    elif "://" not in url and (url or not table.get("secret_env")):
        raise ThresherError("url must be an Apprise address, such as mailtos://USER:PASSWORD@example.com")
    if table.get("secret") and table.get("secret_env"):
        raise ThresherError("give secret or secret_env, not both")
    language = _LANGUAGES[_choice(table, "language", _LANGUAGES) or _topic_language(workspace)]
    return Destination(name, kind, url, table, language, _schedule(table) if kind == NOTIFY else Schedule())


def _require_plugin(kind: str, workspace: WorkspaceFolder) -> None:
    from thresher.plugins.loading import Plugins

    if kind not in (added := Plugins.load(workspace).destination_kinds):
        raise ThresherError("{name} must be one of {names}", name="kind", names=", ".join((*KINDS, *added)))


def _check_web_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or any(map(str.isspace, url)):
        raise ThresherError("url must be a web address, such as https://portal.example/")


def _topic_language(workspace: WorkspaceFolder) -> str:
    """A service often runs with no locale, so that would be a poor guide to what its readers read."""
    keywords = re.sub("#.*", "", read_text(workspace.topic_file))
    return "zh" if re.search("[\u4e00-\u9fff]", keywords) else "en"


def _schedule(table: Mapping[str, Any]) -> Schedule:
    hours = [_clock(it, "hours") for it in re.split("[-~–—]", _word(table["hours"]))] if table.get("hours") else []
    if len(hours) not in (0, 2):
        raise ThresherError('hours must be written as "08:00-20:00"')
    minutes = _word(table.get("every", Schedule.every.seconds // 60))
    if not (re.fullmatch("[0-9]{1,5}", minutes) and int(minutes) <= _MINUTES_IN_A_WEEK):
        raise ThresherError("every must be a number of minutes, up to {most:,}", most=_MINUTES_IN_A_WEEK)
    try:
        zone = ZoneInfo(str(table["timezone"]).strip()) if table.get("timezone") else None
    except (KeyError, ValueError, OSError):
        raise ThresherError("timezone must be a name such as Asia/Shanghai") from None
    return Schedule(
        (hours[0], hours[1]) if hours else None,
        timedelta(minutes=int(minutes)),
        _clock(_word(table["briefing"]), "briefing") if table.get("briefing", "") != "" else None,
        _choice(table, "briefing_of", ("new", "published")) == "published",
        _choice(table, "troubles", ("true", "false")) != "false",
        zone,
    )


def _clock(text: str, key: str) -> time:
    match = _CLOCK.fullmatch(text.strip())
    hour, minute = (int(match[1]), int(match[2] or 0)) if match else (0, 60)
    if minute > 59 or (hour, minute) > (24, 0):
        raise ThresherError('{key} needs a time of day such as "08:30", not {text!r}', key=key, text=text[:20])
    return time(hour % 24, minute)


def _choice(table: Mapping[str, Any], key: str, choices: Any) -> str:
    if (word := _word(table.get(key, ""))) and word not in choices:
        raise ThresherError("{name} must be one of {names}", name=key, names=", ".join(choices))
    return word


def _word(value: object) -> str:
    return unicodedata.normalize("NFKC", str(value)).strip().lower()
