"""Whether real pages read without what their site repeats give the results of reading them whole."""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from urllib.parse import urlsplit

import click

from thresher.page.abridging import RepeatedMarkup
from thresher.page.model import Page
from thresher.page.reader import Reader

_TEXT_NODE = re.compile(r">([^<>]+)<")
_COMPARED = [it.name for it in fields(Page) if it.compare and it.name not in ("zones", "lines_above", "is_abridged")]
Sequel = tuple[str, list[tuple[str, str]]]  # a kind of trial, and the addresses and markup of pages to read in turn


@click.command(help=__doc__)
@click.argument("sets", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(sets: tuple[Path, ...]) -> None:
    reader, counts = Reader.load(), defaultdict(Counter)
    rows = [json.loads(line) for path in sets for line in gzip.decompress(path.read_bytes()).splitlines()]
    pages = {row["html"]: row["url"] or f"http://{row['id']}.example/1.html" for row in rows}
    for trial, sequel in (*_by_site(pages), *(it for html, url in pages.items() for it in _edited(reader, url, html))):
        markup = RepeatedMarkup()
        for url, html in sequel:
            page = markup.read(html.encode(), lambda content, _, url=url: reader.read(content, url))
            counts[trial].update(read=1, abridged=int(page.is_abridged))
            if page.is_abridged:
                wrong = _differences(page, reader.read(html.encode(), url))
                counts[trial].update(["differ", *wrong] if wrong else [])
                click.echo(f"{trial}: {url}: {', '.join(wrong)}\n" if wrong else "", nl=False, err=True)
    for trial, count in counts.items():
        click.echo(f"{trial}: {', '.join(f'{number} {name}' for name, number in count.items())}")


def _differences(abridged: Page, whole: Page) -> list[str]:
    for page in (abridged, whole):
        page.links = sorted({(link.href, link.role) for link in page.links})
    return [name for name in _COMPARED if getattr(abridged, name) != getattr(whole, name)]


def _by_site(pages: dict[str, str]) -> Iterator[Sequel]:
    sites = defaultdict(list)
    for html, url in pages.items():
        sites[urlsplit(url).hostname].append((url, html))
    for site in (it for it in sites.values() if len(it) > 2):
        yield from (("pages of one site", order) for order in (site, site[::-1]))


def _edited(reader: Reader, url: str, html: str) -> Iterator[Sequel]:
    """Few sites have several saved pages, so others are made from one: with other words, a shorter text, no byline."""
    page = reader.read(html.encode(), url)
    own, byline = f"{page.title}\n{page.text}", [it for it in (page.author, page.source, (page.date or "")[:4]) if it]

    def edit(change):
        return url, _TEXT_NODE.sub(lambda node: f">{change(node[1], node[1].strip())}<", html)

    def reworded(mark, share=1.0):
        return edit(lambda text, words: mark + text[-int(len(text) * share) :] if words[3:] and words in own else text)

    bare = edit(lambda text, words: "" if len(words) < 80 and any(it in words for it in byline[:1]) else text)
    yield "edited pages", [reworded("A"), reworded("B"), (url, html), reworded("C", 0.75), reworded("D", 0.2), bare]


if __name__ == "__main__":
    main()
