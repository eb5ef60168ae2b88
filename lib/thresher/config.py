"""Settings as users write them: in `thresher.toml`, after `--set`, or in a form."""

import math
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

from thresher.errors import ThresherError
from thresher.files import make_private, read_text, replace_file
from thresher.messages import msg
from thresher.settings import About, Fetch, Settings

FORMAT = 1
PLUGINS = "plugins"  # a table that names code to run, so it is no setting: neither a form nor `--set` reaches it
MASK = "••••"
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class Declaration(NamedTuple):
    key: str
    type: type  # of a value that is set: bool, int, float, str, tuple or Mapping
    default: Any
    about: About


def _declarations() -> Iterator[Declaration]:
    defaults = Settings()
    for section in fields(defaults):
        values = getattr(defaults, section.name)
        for item in fields(values):
            kind: Any = get_args(item.type)[0] if type(None) in get_args(item.type) else item.type
            key = f"{section.name}.{item.name}"
            yield Declaration(key, get_origin(kind) or kind, getattr(values, item.name), item.metadata["about"])


DECLARATIONS = {declaration.key: declaration for declaration in _declarations()}


def value_of(settings: Settings, key: str) -> Any:
    section, name = key.split(".")
    return getattr(getattr(settings, section), name)


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """The `KEY=VALUE` arguments of `--set`."""
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.replace("＝", "=", 1).partition("=")
        if not equals:
            raise ThresherError(
                "--set takes KEY=VALUE, such as fetch.delay=2, not {assignment!r}", assignment=assignment
            )
        values[key.strip().lower()] = value
    return values


def with_values(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """Settings changed by values that are typed, or text as a user typed it. One that no crawl could use is refused."""
    settings = _parsed(settings, values)
    if fetch := {key.removeprefix("fetch."): value_of(settings, key) for key in values if key.startswith("fetch.")}:
        _check_fetch(Fetch(**fetch))
    if "portal.url" in values and settings.portal.url and not settings.portal.origin:
        raise ThresherError("portal.url takes a host name in ASCII and no path, as in https://news.example")
    return settings


def masked(text: str) -> str:
    """A URL without its password, whether that stands before the host or in the query."""
    text = re.sub(r"(?i)(?<=[?&;])([^=&;]*(?:pass|pwd|secret|token|key|connect)[^=&;]*=)[^&]*", rf"\1{MASK}", text)
    return re.sub(r"^(?!mailto:)((?:[\w+]+://)?+[^:@]*:).*@", rf"\1{MASK}@", text)


def _holds_secret(settings: Settings) -> bool:
    texts = (value_of(settings, key) for key, declaration in DECLARATIONS.items() if declaration.type is str)
    return bool(settings.fetch.headers) or any(masked(text) != text for text in texts)


def _check_fetch(fetch: Fetch) -> None:
    """Not for stored values: a workspace that holds a bad one must still open, so that it can be mended."""
    from thresher.web.client import Client
    from thresher.web.guard import AddressGuard

    # `none` and `3128` are possible host names, and nobody means them so.
    if fetch.proxy and not re.search(r"://|[^/@:]:\d+/?$", fetch.proxy):
        raise ThresherError("fetch.proxy needs a host and a port, as in http://HOST:PORT; leave it empty for no proxy")
    Client.check(fetch)
    AddressGuard(fetch.networks, ())


def _parsed(settings: Settings, values: Mapping[str, Any]) -> Settings:
    for key, given in values.items():
        if key not in DECLARATIONS:
            near = get_close_matches(key, DECLARATIONS, n=1)
            hint = msg("; did you mean {near}?", near=near[0]) if near else ""
            raise ThresherError("there is no setting {key!r}{hint}", key=key, hint=hint)
        try:
            value = _checked(DECLARATIONS[key], given)
        except ValueError as error:
            may_be_secret = DECLARATIONS[key].type in (Mapping, str) and not DECLARATIONS[key].about.choices
            fault = msg("{key} {error}", key=key, error=error)
            raise ThresherError(
                fault if may_be_secret else msg("{fault}, not {given!r}", fault=fault, given=given)
            ) from None
        section, name = key.split(".")
        settings = replace(settings, **{section: replace(getattr(settings, section), **{name: value})})
    if settings.revisit.shortest > settings.revisit.longest:
        raise ThresherError("revisit.shortest must not be above revisit.longest")
    return settings


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ThresherError(
            "{path} is not valid TOML: {error}; quotes, = and , must be half-width", path=path, error=error
        ) from None


def read_settings(path: Path) -> Settings:
    document = read_toml(path)
    document.pop(PLUGINS, None)
    if (version := str(document.pop("format", FORMAT))) != str(FORMAT):
        raise ThresherError(
            "{path} has format {version}, and this Thresher reads format {format}: upgrade it",
            path=path,
            version=version,
            format=FORMAT,
        )
    values: dict[str, Any] = {}
    for section, table in document.items():
        entries = {f"{section}.{name}": v for name, v in table.items()} if isinstance(table, dict) else {section: table}
        values |= {key.lower(): value for key, value in entries.items()}
    try:
        settings = _parsed(Settings(), values)
    except ThresherError as error:
        raise ThresherError("{path}: {error}", path=path, error=error) from None
    if _holds_secret(settings):
        make_private(path)
    return settings


def write_settings(path: Path, values: Mapping[str, Any]) -> None:
    """Store the values, and keep the rest of the file and its comments as they are."""
    import tomlkit

    settings = with_values(read_settings(path) if path.exists() else Settings(), values)
    heading = f"# Thresher's settings. docs/settings.md lists them all.\nformat = {FORMAT}\n"
    document: Any = tomlkit.parse(read_text(path) if path.exists() else heading)
    for key in values:
        section, name = key.split(".")
        table = document.setdefault(_as_written(section, document), {})
        name = _as_written(name, table)
        if (value := value_of(settings, key)) is None:
            table.pop(name, None)
        else:
            table[name] = value
    replace_file(path, tomlkit.dumps(document).encode(), private=_holds_secret(settings))


def _as_written(key: str, table: Iterable[str]) -> str:
    """In the letter case that the file has it in. Of several spellings the last counts, as in reading."""
    return {written.lower(): written for written in table}.get(key, key)


def _checked(declaration: Declaration, given: Any) -> Any:
    about = declaration.about
    if declaration.type is Mapping:
        return _table(given)
    if declaration.type is tuple:
        text = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
        return tuple(unicodedata.normalize("NFKC", text).replace("、", ",").replace(";", ",").replace(",", " ").split())
    if declaration.type is str and not about.choices:
        if not isinstance(given, str):
            raise ValueError(msg("must be text"))
        return given.strip()
    word = unicodedata.normalize("NFKC", str(given)).strip().lower()
    if declaration.default is None and word in ("", "none"):
        return None
    if declaration.type is bool:
        if word not in _TRUTH:
            raise ValueError(msg("must be true or false"))
        return _TRUTH[word]
    if about.choices:
        if word not in about.choices:
            raise ValueError(msg("must be one of {names}", names=", ".join(about.choices)))
        return word
    return _number(declaration, word)


def _number(declaration: Declaration, word: str) -> float:
    low, high = declaration.about.minimum, declaration.about.maximum
    try:
        number: float = declaration.type(word)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(msg("must be a whole number") if declaration.type is int else msg("must be a number"))
    if (low is not None and number < low) or (high is not None and number > high):
        at_least = msg("must be at least {low:g}", low=low)
        raise ValueError(at_least if high is None else msg("must be from {low:g} to {high:g}", low=low, high=high))
    return number


def _table(given: Any) -> dict[str, dict[str, str]]:
    try:
        table = tomllib.loads(f"table = {given.strip() or '{}'}")["table"] if isinstance(given, str) else given
        return {host: {name: text.strip() for name, text in entries.items()} for host, entries in table.items()}
    except (tomllib.TOMLDecodeError, AttributeError):
        raise ValueError(msg('must be a table such as {"example.com" = {Cookie = "a=1"}}')) from None
