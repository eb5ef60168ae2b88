"""The workspace's text files as the console edits them: checked by the crawl's own parsers before they are saved."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from xxhash import xxh3_64_hexdigest

from thresher.errors import ForbiddenError, StaleError, ThresherError
from thresher.files import read_text, replace_file
from thresher.page.templates.rules import parse_templates
from thresher.search.synonym_file import parse_synonyms
from thresher.topic.categories import parse_facets
from thresher.topic.keywords import parse_topic
from thresher.web.guard import literal_endpoints
from thresher.web.seeds import Seed, parse_seeds
from thresher.workspace import WorkspaceFolder

FileName = Literal["keywords", "seeds", "categories", "templates", "synonyms"]

# Held by whatever changes a file of the workspace, since each change reads the file first.
EDIT_LOCK = threading.RLock()
_FILES: dict[FileName, tuple[Callable[[WorkspaceFolder], Path], Callable[[str, str], Any]]] = {
    "keywords": (lambda workspace: workspace.topic_file, parse_topic),
    "seeds": (lambda workspace: workspace.seeds_file, parse_seeds),
    "categories": (lambda workspace: workspace.categories_file, parse_facets),
    "templates": (lambda workspace: workspace.templates_file, parse_templates),
    "synonyms": (lambda workspace: workspace.synonyms_file, parse_synonyms),
}


@dataclass(frozen=True)
class EditedFile:
    """A file as it stands. One that does not parse has a `problem` in place of a value, and can still be mended."""

    name: FileName
    path: Path
    text: str
    value: Any = None
    problem: str = ""

    @property
    def version(self) -> str:
        return version_of(self.text)


def version_of(shown: object) -> str:
    """What a form carries to say which state of a file, template or category it was filled in on."""
    return xxh3_64_hexdigest(ascii(shown).encode())


def require_unchanged(what: str, is_unchanged: bool) -> None:
    if not is_unchanged:
        raise StaleError("{what} changed while it was open: copy what you typed, then reload the page", what=what)


def open_file(workspace: WorkspaceFolder, name: FileName) -> EditedFile:
    locate, parse = _FILES[name]
    path = locate(workspace)
    text = read_text(path) if path.exists() else ""
    try:
        return EditedFile(name, path, text, parse(text, path.name))
    except ThresherError as error:
        return EditedFile(name, path, text, problem=str(error))


def save_file(workspace: WorkspaceFolder, name: FileName, text: str, version: str, by_admin: bool = False) -> None:
    """`version` is that of the file which the editor was shown."""
    locate, parse = _FILES[name]
    path, text = locate(workspace), text.replace("\r\n", "\n").rstrip("\n") + "\n"
    value = parse(text, path.name)
    with EDIT_LOCK:
        require_unchanged(path.name, (stored := open_file(workspace, name)).version == version)
        if name == "seeds" and not by_admin:
            _require_no_new_address(stored.value or (), value)
        replace_file(path, text.encode())


def _require_no_new_address(old: Iterable[Seed], new: Iterable[Seed]) -> None:
    """A seed that is an IP address or `localhost` opens that address to the crawler, whatever `fetch.networks` says."""
    opened = {endpoint for seed in old for endpoint in literal_endpoints(seed.url)}
    if seed := next((it for it in new if not opened.issuperset(literal_endpoints(it.url))), None):
        raise ForbiddenError(
            "only an admin may add a seed that is an IP address or localhost: {url}", url=seed.url[:200]
        )
