"""What a plugin implements. docs/plugins.md has an example of each protocol."""

from typing import Any, Protocol

from thresher.page.protocols import DocumentReader, FieldExtractor, Fields

__all__ = ["DestinationKind", "DocumentReader", "FieldExtractor", "Fields", "UrlFilter"]


class UrlFilter(Protocol):
    def rejection(self, url: str) -> str | None:
        """Why a normalised URL is not to be crawled, or None if this filter lets it pass."""


class DestinationKind(Protocol):
    def deliver(self, body: dict[str, Any], destination: dict[str, Any]) -> str | None:
        """Send what a webhook would get, and return the article's address there, if any. Raise for a retry."""
