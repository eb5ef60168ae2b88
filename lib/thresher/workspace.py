"""A workspace's folder: its settings, and where each of its files lies. What can be done with it is in `api`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, unquote

from thresher.config import read_settings, with_values
from thresher.errors import ThresherError
from thresher.settings import Settings

SETTINGS_FILE = "thresher.toml"


@dataclass(frozen=True)
class WorkspaceFolder:
    root: Path
    settings: Settings
    overrides: Mapping[str, Any] = field(default_factory=dict)  # for this run only

    @classmethod
    def open(cls, folder: Path, overrides: Mapping[str, Any] | None = None) -> Self:
        root = folder.resolve()
        if not (root / SETTINGS_FILE).is_file():
            raise ThresherError(
                "{folder} is not a workspace, as it has no {file}: run `thresher init`",
                folder=folder,
                file=SETTINGS_FILE,
            )
        return cls(root, with_values(read_settings(root / SETTINGS_FILE), overrides or {}), overrides or {})

    def reopened(self) -> Self:
        """With the settings as the file has them now."""
        return self.open(self.root, self.overrides)

    def edit_times(self) -> dict[str, int]:
        """When each file that the editor writes was last changed."""
        files = (path for path in self.root.iterdir() if path.suffix in (".toml", ".txt", ".xml", ".jsonl", ".py"))
        return {path.name: path.stat().st_ctime_ns for path in files if path.exists()}

    @property
    def settings_file(self) -> Path:
        return self.root / SETTINGS_FILE

    @property
    def topic_file(self) -> Path:
        return self.root / "topic.txt"

    @property
    def seeds_file(self) -> Path:
        return self.root / "seeds.txt"

    @property
    def sites_file(self) -> Path:
        return self.root / "sites.txt"

    @property
    def separated_file(self) -> Path:
        return self.root / "separated.txt"

    @property
    def dictionary_file(self) -> Path:
        return self.root / "dictionary.txt"

    @property
    def synonyms_file(self) -> Path:
        return self.root / "synonyms.txt"

    @property
    def examples_file(self) -> Path:
        return self.root / "examples.jsonl"

    @property
    def categories_file(self) -> Path:
        return self.root / "categories.toml"

    @property
    def templates_file(self) -> Path:
        return self.root / "templates.toml"

    @property
    def fields_file(self) -> Path:
        return self.root / "fields.txt"

    @property
    def url_filter_file(self) -> Path:
        return self.root / "regex-urlfilter.txt"

    @property
    def url_normalize_file(self) -> Path:
        return self.root / "regex-normalize.xml"

    @property
    def destinations_file(self) -> Path:
        return self.root / "destinations.toml"

    @property
    def logo_file(self) -> Path:
        return self.root / "portal.logo"

    @property
    def token_file(self) -> Path:
        return self.root / "console.token"

    @property
    def models_folder(self) -> Path:
        return self.root / "models"

    @property
    def index_folder(self) -> Path:
        return self.root / "index"

    @property
    def logs_folder(self) -> Path:
        return self.root / "logs"

    @property
    def tables_path(self) -> str:
        path = self.settings.tables.path or "tables"
        return path.rstrip("/") if "://" in path else str(self.root / Path(path).expanduser())

    @property
    def library_file(self) -> Path | None:
        """None where the library is on a server."""
        kind, _, file = self.library_url.partition("?")[0].partition(":///")
        return Path(unquote(file)) if kind.startswith("sqlite") else None

    @property
    def library_url(self) -> str:
        return self.settings.library.url or sqlite_url(self.root / "library.sqlite")


def sqlite_url(path: Path) -> str:
    return f"sqlite:///{quote(str(path))}"
