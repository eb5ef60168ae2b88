"""Finding a workspace's plugins: those that `thresher.toml` names, then those that installed packages declare."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from typing import Any, Self

from thresher.config import PLUGINS, read_toml
from thresher.errors import ThresherError
from thresher.page.protocols import DocumentReader, FieldExtractor
from thresher.page.reader import Reader
from thresher.plugins import UrlFilter
from thresher.plugins.checked import CheckedExtractor, CheckedFilter, CheckedReader
from thresher.plugins.plugin import Plugin
from thresher.workspace import WorkspaceFolder

ENTRY_POINTS = "thresher.plugins"


@dataclass
class Plugins:
    """By protocol. A plugin's methods say which it follows, and it may follow several."""

    names: list[str] = field(default_factory=list)
    url_filters: list[UrlFilter] = field(default_factory=list)
    document_readers: list[DocumentReader] = field(default_factory=list)
    field_extractors: list[FieldExtractor] = field(default_factory=list)
    destination_kinds: dict[str, Plugin] = field(default_factory=dict)  # by the plugin's name, in lower case
    extensions: list[str] = field(default_factory=list)  # of the files that those readers take

    @classmethod
    def load(cls, workspace: WorkspaceFolder) -> Self:
        plugins = cls()
        protocols: dict[str, tuple[list[Any], type]] = {
            "rejection": (plugins.url_filters, CheckedFilter),
            "read": (plugins.document_readers, CheckedReader),
            "fields": (plugins.field_extractors, CheckedExtractor),
        }
        for plugin in _enabled(workspace):
            known = [*protocols, "deliver"]
            if not (methods := [name for name in known if callable(getattr(plugin.instance, name, None))]):
                raise ThresherError(
                    "plugin {name} has none of the methods {methods}", name=plugin.name, methods=", ".join(known)
                )
            plugins.names.append(plugin.name)
            for listed, checked in (protocols[name] for name in methods if name in protocols):
                listed.append(checked(plugin))
            if "deliver" in methods:
                plugins.destination_kinds[plugin.name.lower()] = plugin
        plugins.extensions = [extension for reader in plugins.document_readers for extension in reader.extensions]
        return plugins

    def reader(self, workspace: WorkspaceFolder) -> Reader:
        return Reader.load(
            workspace.templates_file, workspace.fields_file, self.document_readers, self.field_extractors
        )


def _enabled(workspace: WorkspaceFolder) -> Iterator[Plugin]:
    path = workspace.settings_file
    tables = read_toml(path).get(PLUGINS, {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise ThresherError('{path}: a plugin is a table, [plugins.NAME], that holds use = "module:Class"', path=path)
    installed = {it.name: f"{it.module}:{it.attr}" for it in entry_points(group=ENTRY_POINTS)}
    for name in [*tables, *sorted(installed.keys() - tables.keys())]:
        options = dict(tables.get(name, {}))
        named, is_enabled = options.pop("use", None), options.pop("enabled", True)
        if not isinstance(is_enabled, bool):
            raise ThresherError(
                "{path}: `enabled` of plugin {name} must be true or false, without quotes", path=path, name=name
            )
        if not is_enabled:
            continue
        module, _, attribute = (part.strip() for part in str(named or installed.get(name)).partition(":"))
        module = module.removesuffix(".py")
        if not all(part.isidentifier() for part in f"{module}.{attribute}".split(".")):
            raise ThresherError(
                '{path}: plugin {name} needs use = "module:Class", as in "my_plugins:MyFilter"', path=path, name=name
            )
        file = workspace.root / f"{module}.py"
        yield Plugin(name, f"{module}:{attribute}", options, file.read_bytes() if named and file.is_file() else None)
