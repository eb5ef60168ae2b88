"""The names of a workspace's indexes, and which of them its alias stands for."""

import re
import secrets
from dataclasses import dataclass
from typing import Any, NamedTuple

from opensearchpy import OpenSearch

from thresher.errors import ThresherError


class LiveIndex(NamedTuple):
    """The index that answers searches."""

    name: str
    meta: dict[str, Any]


@dataclass(frozen=True)
class Alias:
    """It holds no dot and its indexes' names do, so no pattern here can reach another workspace's index."""

    name: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,199}", self.name):
            raise ThresherError(
                "search.index must be lower-case letters, digits, - and _, not {name!r}", name=self.name
            )

    @property
    def rounds(self) -> str:
        return f"{self.name}.rounds"

    @property
    def library(self) -> str:
        return f"{self.name}.library"

    @property
    def _prefix(self) -> str:
        return f"{self.name}.pages-"

    def new_index(self) -> str:
        return self._prefix + secrets.token_hex(6)

    def indexes(self, client: OpenSearch) -> list[str]:
        return list(client.indices.get_alias(index=f"{self._prefix}*"))

    def live(self, client: OpenSearch) -> LiveIndex | None:
        found = client.indices.get_mapping(index=self.name, ignore_unavailable=True)
        if not found:
            return None
        if len(found) > 1 or not (name := next(iter(found))).startswith(self._prefix):
            raise ThresherError(
                "OpenSearch has an index {name!r} that is not Thresher's: change search.index", name=self.name
            )
        return LiveIndex(name, found[name]["mappings"].get("_meta", {}))
