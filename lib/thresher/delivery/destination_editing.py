"""Adding and removing a destination, so that the rest of `destinations.toml` and its comments stay."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from thresher.delivery.destinations import TABLE, Destination, parse_destinations, read_destinations
from thresher.errors import NotFoundError, ThresherError
from thresher.files import read_text, replace_file
from thresher.toml_editing import dumps_with_comments
from thresher.workspace import WorkspaceFolder


def checked_destination(workspace: WorkspaceFolder, table: Mapping[str, Any]) -> Destination:
    """One that is not stored yet."""
    return parse_destinations(tomlkit.dumps({TABLE: [table]}), workspace)[0]


def store_destination(workspace: WorkspaceFolder, table: Mapping[str, Any], former: str | None = None) -> None:
    """Add one, or put it in the place of the `former`."""
    place = None if former is None else _place(workspace, former)
    name = checked_destination(workspace, table).name
    if name != former and any(it.name == name for it in read_destinations(workspace)):
        raise ThresherError("another destination is named {name!r} too", name=name)
    text, document = _opened(workspace)
    if place is None:
        document.setdefault(TABLE, tomlkit.aot()).append(dict(table))
    else:
        held = document[TABLE][place]
        for key in [key for key in held if key not in table]:
            del held[key]
        held.update({key: value for key, value in table.items() if held.get(key) != value})
    _write(workspace, dumps_with_comments(document, text))


def remove_destination(workspace: WorkspaceFolder, name: str) -> None:
    place, (text, document) = _place(workspace, name), _opened(workspace)
    del document[TABLE][place]
    _write(workspace, dumps_with_comments(document, text))


def named(destinations: list[Destination], name: str) -> Destination:
    if not (found := next((it for it in destinations if it.name == name), None)):
        raise NotFoundError("there is no destination {name!r}", name=name[:100])
    return found


def _place(workspace: WorkspaceFolder, name: str) -> int:
    destinations = read_destinations(workspace)
    return destinations.index(named(destinations, name))


def _opened(workspace: WorkspaceFolder) -> tuple[str, Any]:
    text = read_text(path) if (path := workspace.destinations_file).exists() else ""
    return text, tomlkit.parse(text)


def _write(workspace: WorkspaceFolder, text: str) -> None:
    parse_destinations(text, workspace)
    replace_file(workspace.destinations_file, text.encode(), private=True)
