"""The settings form, made from the settings' declarations."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import tomlkit
from fastapi import APIRouter, Request, Response

from thresher.config import DECLARATIONS, MASK, Declaration, masked, value_of, write_settings
from thresher.console.editing import EDIT_LOCK, require_unchanged
from thresher.console.pages.files import SAVED
from thresher.console.permissions import needs
from thresher.console.services import Console, Services
from thresher.console.views import Form, done, render
from thresher.errors import ForbiddenError, ThresherError
from thresher.messages import msg
from thresher.settings import Settings

router = APIRouter()

# These name a program to run, a place for the data, or who is trusted. They are for whoever owns the machine.
LOCKED = (
    "render.browser",
    "search.url",
    "search.ca_file",
    "search.index",
    "library.url",
    "tables.path",
    "spark.master",
    "console.hosts",
    "console.proxies",
)
# An editor's. Any other may change what the crawler reaches, who gets in or where things are sent, and is an admin's.
_EDITORS_SECTIONS = ("revisit", "extract", "focus", "topic", "rank")
_EDITORS_KEYS = (
    "fetch.delay",
    "fetch.timeout",
    "fetch.depth",
    "fetch.max_megabytes",
    "fetch.max_crawl_delay",
    "fetch.retries",
    "fetch.outage_days",
    "fetch.connections",
    "fetch.round_pages",
    "fetch.round_seconds",
    "render.sites",
    "render.shells",
)


class SettingField(NamedTuple):
    declaration: Declaration
    text: str
    default: str
    is_locked: bool


@router.get("/settings")
def settings_page(request: Request, console: Console) -> Response:
    sections = _sections(request, console)
    sections.pop("portal", None)
    return render(request, "settings.html", sections=sections)


@router.get("/settings/portal")
@needs("admin")
def portal_settings_page(request: Request, console: Console) -> Response:
    return render(request, "settings.html", sections={"portal": _sections(request, console)["portal"]})


def _sections(request: Request, console: Services) -> dict[str, list[SettingField]]:
    console.reload_settings()
    sections: dict[str, list[SettingField]] = {}
    for key, declaration in DECLARATIONS.items():
        if not _is_shown(key, request):
            continue
        reveal = _sees_secrets(request, console) and key not in LOCKED
        text, default = (_as_typed(value_of(it, key), reveal) for it in (console.workspace.settings, Settings()))
        section = "locked" if key in LOCKED else key.partition(".")[0]
        sections.setdefault(section, []).append(SettingField(declaration, text, default, key in LOCKED))
    return dict(sorted(sections.items(), key=lambda it: it[0] == "locked"))


@router.post("/settings")
def save_settings(request: Request, console: Console, form: Form) -> Response:
    """Only what the editor changed is written, so a masked secret and a change to another setting both stay."""
    changes = {key: form[key] for key in DECLARATIONS if key in form and form[key] != form.get(f"was.{key}")}
    for key, typed in changes.items():
        if not _is_shown(key, request):
            raise ForbiddenError("only an admin may change {key}", key=key)
        if key in LOCKED:
            raise ThresherError("{key} can be changed only in thresher.toml", key=key)
        if MASK in typed:
            raise ThresherError("{key} holds a hidden secret: type the whole value again", key=key)
    with EDIT_LOCK:
        stored = console.workspace.reopened().settings
        for key, typed in changes.items():
            now = _as_typed(value_of(stored, key), _sees_secrets(request, console))
            require_unchanged(key, now in (typed, form.get(f"was.{key}")))
        write_settings(console.workspace.settings_file, changes)
    console.reload_settings()
    back = form.get("back", "/settings")
    return done(request, back, msg("Saved.") if back == "/settings/portal" else SAVED)


def _is_shown(key: str, request: Request) -> bool:
    return request.state.visitor.is_admin or key in _EDITORS_KEYS or key.partition(".")[0] in _EDITORS_SECTIONS


def _sees_secrets(request: Request, services: Services) -> bool:
    return services.access.has_password and not request.state.visitor.name


def _as_typed(value: Any, reveal: bool) -> str:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({host: dict(it) if reveal else dict.fromkeys(it, MASK) for host, it in value.items()})
        return table.as_string() if value else ""
    if isinstance(value, str):
        return value if reveal else masked(value)
    if isinstance(value, tuple):
        return ", ".join(value)
    return "" if value is None else str(value).lower().removesuffix(".0")
