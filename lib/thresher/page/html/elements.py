"""Finding a page's larger elements in its bytes, and emptying them, with no parse."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

_MARK = re.compile(
    rb"<(?:(?P<comment>!--).*?(?:(?P<comment_end>-->)|\Z)"
    rb"|(?P<raw>script|style|textarea)\b[^<>]*+>(?P<code>(?:[^<]++|<(?!/(?P=raw)))*+)"
    rb"|(?P<end>/?)(?P<name>aside|div|dl|footer|form|header|nav|ol|section|select|svg|table|ul)(?![^\s>])[^<>]*+>)",
    re.I | re.S,
)
_MOST_MARKS, _DEEPEST = 20_000, 60
_SMALLEST = 200  # bytes; looking for a smaller element costs more than reading it
_OPENING = 32  # bytes after its start tag, by which an element is looked for
_MOST_TRIES = 50  # in one page, at places that only open like an element


class Element(NamedTuple):
    """Enough to know it again in another page."""

    opening: bytes
    tag_size: int
    size: int  # from its start tag up to its end tag
    key: int


def elements_of(markup: bytes) -> dict[int, Element]:
    """By where they start, and in that order."""
    view = memoryview(markup)
    return {
        start: Element(markup[start : inner + _OPENING], inner - start, end - start, xxh3_64_intdigest(view[start:end]))
        for start, inner, end in sorted(_spans(markup))
        if end - inner >= _SMALLEST
    }


def outermost(elements: dict[int, Element], keys: Container[int]) -> dict[int, Element]:
    """Of those that have one of the keys."""
    found, end = {}, 0
    for start, element in elements.items():
        if start >= end and element.key in keys:
            found[start] = element
            end = start + element.size
    return found


def emptied(markup: bytes, elements: Iterable[Element]) -> bytes | None:
    """The markup with nothing in these elements; or None, unless it has them all, byte for byte and in this order."""
    view, pieces, end, tries = memoryview(markup), [], 0, _MOST_TRIES
    for opening, tag_size, size, key in elements:
        start = markup.find(opening, end)
        while start >= 0 and xxh3_64_intdigest(view[start : start + size]) != key:
            tries -= 1
            start = markup.find(opening, start + 1) if tries > 0 else -1
        if start < 0:
            return None
        pieces.append(view[end : start + tag_size])
        end = start + size
    return b"".join([*pieces, view[end:]])


def joined(markup: bytes, elements: dict[int, Element]) -> bytes:
    """These elements alone, each with its end tag."""
    return b"".join(markup[start : markup.find(b">", start + it.size) + 1] for start, it in elements.items())


def _spans(markup: bytes) -> Iterator[tuple[int, int, int]]:
    """Where each element starts, and where its content starts and ends. One with a stray tag inside is left out."""
    opened: list[tuple[bytes, int, int]] = []
    for mark in islice(_MARK.finditer(markup), _MOST_MARKS):
        if name := mark["name"]:
            if not mark["end"]:
                opened.append((name.lower(), *mark.span()))
            elif opened and opened[-1][0] == name.lower() and len(opened) <= _DEEPEST:
                yield *opened.pop()[1:], mark.start()
            else:
                opened.clear()
        elif mark["raw"]:
            yield mark.start(), *mark.span("code")
        elif mark["comment_end"]:
            yield mark.start(), mark.end("comment"), mark.start("comment_end")
