"""Telling a page that has changed from one that a copy of format 1 was made of, and that is now read by newer rules.

Until its page has been read by those rules, such a copy's `original` holds the time of the migration.
"""

from collections.abc import Mapping
from datetime import datetime

from thresher.library.content import Content, lines_of
from thresher.page.html.words import has_same_words

MIGRATED_AT, _FETCHED_AT = "migrated_at", "fetched_at"  # in seconds since 1970


def is_only_reread(original: Mapping[str, str | None], seen_at: datetime | None, page: Content) -> bool:
    """Whether the page has not been fetched since it was known to be the same, or else has the same words.

    `original` lacks the fields that are unknown. `seen_at` is when the editor last saw it, unless it was found changed.
    """
    if MIGRATED_AT not in original or page.crawled is None:
        return False
    if seen_at and page.crawled.fetched_at <= max(seen_at.timestamp(), float(original.get(_FETCHED_AT) or 0)):
        return True
    if "text" not in original or original.get("title", page.title) != page.title:
        return False
    text, captions = original["text"] or "", {image["caption"] for image in page.crawled.images}
    added = captions - set(text.splitlines())
    without_captions = "\n".join(line for line in page.text.splitlines() if line not in added)
    return any(has_same_words(text, it) for it in (page.text, without_captions))


def has_other_fields(original: Mapping[str, str | None], page: Content) -> bool:
    """Of a template's, such as a standard's status. That newer rules find more of them is no change."""
    seen, now = set(lines_of(original.get("fields"))), set(lines_of(page.own_field_lines))
    return not seen <= now if MIGRATED_AT in original or "fields" not in original else seen != now


def snapshot_after(original: Mapping[str, str | None], page: Content) -> dict[str, str | None]:
    """The next `original`, when the page says just what it did."""
    migrated_at = original.get(MIGRATED_AT)
    if migrated_at and page.crawled and page.crawled.fetched_at < float(migrated_at):
        known = page.fields | {"fields": page.own_field_lines}
        return known | {MIGRATED_AT: migrated_at, _FETCHED_AT: str(page.crawled.fetched_at)}
    return page.snapshot
