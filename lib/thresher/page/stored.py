"""The rich body of a page whose text is already known."""

from contextlib import suppress
from functools import partial
from itertools import accumulate

from thresher.page.html.charset import decode
from thresher.page.html.fragments import html_of_text, text_of
from thresher.page.html.layout import Line, lay_out
from thresher.page.html.parser import parse
from thresher.page.html.rich import rich_html
from thresher.page.html.tables import cell_around
from thresher.page.html.words import has_same_words, without_number, words_of
from thresher.page.links import outlinks
from thresher.page.maintext.pictures import find_pictures
from thresher.page.reader import Reader


def html_with_text(text: str, reader: Reader, content: bytes, url: str, content_type: str) -> str:
    """It has the words of `text`, which earlier rules may have found, or left without what its site repeats."""
    with suppress(Exception):  # one page must never fail an export
        page = reader.read_body(content, url, content_type)
        if page.text == text or has_same_words(text, page.text):
            return page.html
        if page.file_type == "html":
            html = _html_of_lines(text, decode(content, content_type)[0], url, page.title)
            if has_same_words(text, text_of(html)):
                return html
    return html_of_text(text)


def _html_of_lines(text: str, content: str, url: str, title: str | None) -> str:
    root = parse(content).root
    assert root
    layout = lay_out(root, True)
    kept = _lines_that_spell(text, layout.lines)
    headline = next((at for at in reversed(range(min(kept, default=0))) if layout.lines[at].text == title), None)
    pictures = {it.number: it.caption if it.caption in kept else None for it in find_pictures(layout, kept, headline)}
    return rich_html(layout, kept, pictures, partial(outlinks.resolve, outlinks.base_of(layout, url)))


def _lines_that_spell(text: str, lines: list[Line]) -> list[int]:
    """The first, in order, that make up the text between them, with or without list numbers."""
    words = words_of(text)
    letters, ends = "".join(words), list(accumulate(map(len, words)))
    numbers = {end - len(word): len(word) - len(without_number(word)) for word, end in zip(words, ends, strict=True)}
    numbers[len(letters)] = 0
    line_ends = set(accumulate(len("".join(words_of(line))) for line in text.splitlines()))
    kept, at = [], 0
    for number, line in enumerate(lines):
        own = "".join(words_of(line.text))
        for start in (at, at + numbers[at]):
            end = start + len(own)
            # Only a cell ends within a line. A menu's item may be a paragraph's first word.
            if own and letters.startswith(own, start) and end in (numbers if cell_around(line.box) else line_ends):
                kept.append(number)
                at = end
                break
    return kept
