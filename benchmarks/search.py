"""Ranking quality on the shared questions, and on queries made from them by rule, through the index and `Searcher`."""

import gzip
import json
import math
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from jieba.analyse import extract_tags
from pypinyin import Style, lazy_pinyin

from thresher.search.connection import Connection, connect
from thresher.search.document import Document
from thresher.search.index import Index
from thresher.search.local.node import stop_node
from thresher.search.query import MAX_LIMIT, Query
from thresher.search.searcher import Searcher
from thresher.search.words import is_unspaced
from thresher.settings import Settings
from thresher.topic.segmenter import Segmenter
from thresher.workspace import WorkspaceFolder

Row = dict[str, Any]
_KEYWORDS = 3
_LEFT_OUT = 4  # one paragraph in so many


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def forms_of(question: str, keywords: int = _KEYWORDS) -> dict[str, str]:
    """The keywords are those that jieba weighs highest, in the question's order."""
    words = sorted(extract_tags(question, keywords), key=question.index)
    return {
        "questions": question,
        "keywords": " ".join(words),
        "pinyin": " ".join("".join(lazy_pinyin(word)) for word in words),
        "typos": with_typo(" ".join(words), random.Random(question)),
        "initials": " ".join("".join(lazy_pinyin(word, Style.FIRST_LETTER)) for word in words),
    }


def with_typo(text: str, chance: random.Random) -> str:
    """One character becomes another of the same sound."""
    sounds = lazy_pinyin(text, errors=list)
    others = {at: sorted(_common_characters()[sounds[at]] - {it}) for at, it in enumerate(text) if is_unspaced(it)}
    if not (places := [at for at, characters in others.items() if characters]):
        return text
    at = chance.choice(places)
    return text[:at] + chance.choice(others[at]) + text[at + 1 :]


@cache
def _common_characters() -> dict[str, set[str]]:
    """The first level of GB 2312, by sound."""
    codes = (bytes((row, cell)) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF))
    by_sound = defaultdict(set)
    for character in filter(is_unspaced, (code.decode("gb2312", "replace")[0] for code in codes)):
        by_sound[lazy_pinyin(character)[0]].add(character)
    return by_sound


def ranking(searcher: Searcher, form: str, questions: Sequence[Row], keywords: int) -> str:
    gains, partial, corrected, seconds = [], 0, 0, 0.0
    for question in questions:
        query = Query(forms_of(question["query"], keywords)[form])
        started = time.process_time()
        results = searcher.search(query)
        seconds += time.process_time() - started
        # Each question has one relevant paragraph, so the ideal gain is 1.
        ranks = [rank for rank, hit in enumerate(results.hits) if hit.url in question["relevant"]]
        gains.append(sum(1 / math.log2(rank + 2) for rank in ranks))
        partial += results.partial or not results.total
        corrected += results.corrected is not None
    shares = f"first {gains.count(1) / len(gains):6.1%}  no good match {partial / len(gains):6.1%}"
    cost = f"{1000 * seconds / len(gains):.1f} CPU ms"
    return f"nDCG@10 {statistics.fmean(gains):.4f}  {shares}  corrected {corrected / len(gains):6.1%}  {cost}"


def exact_matches(searcher: Searcher, corpus: Sequence[Row], count: int) -> Iterator[str]:
    def found(text: str, limit: int) -> list[str]:
        return [hit.url for hit in searcher.search(Query(text, limit)).hits]

    chance, quoted = random.Random(1), 0
    for row in chance.choices(corpus, k=count):
        start = chance.randrange(len(row["text"]))
        phrase = f'"{row["text"][start : start + chance.randint(2, 30)]}"'
        quoted += row["id"] in found(phrase, 10) or row["id"] in found(phrase, MAX_LIMIT)
    yield f"quoted substrings found: {quoted:,} of {count:,}"
    titles = {row["id"]: row["title"] for row in corpus if row["title"]}
    asked = list(titles.values())[:count]
    first = sum([titles.get(it) for it in found(title, 1)] == [title] for title in asked)
    yield f"titles first: {first:,} of {len(asked):,}"


def unanswerable(searcher: Searcher, questions: Sequence[Row]) -> str:
    answers = [searcher.search(Query(question["query"], 0)) for question in questions]
    none, partial = sum(not it.total for it in answers), sum(it.partial for it in answers)
    return f"{len(answers):,} left out: no result {none / len(answers):.1%}, no good match {partial / len(answers):.1%}"


def indexed(connection: Connection, folder: Path, alias: str, rows: Sequence[Row]) -> Searcher:
    chance = random.Random(0)  # an importance that has nothing to do with the question is the hard case
    with Index(connection.address, alias, Segmenter()).updating() as target:
        target.put(Document(row["id"], row["title"], row["text"], importance=chance.random()) for row in rows)
    return Searcher(connection, WorkspaceFolder.open(folder, {"search.index": alias}))


@click.command(help=__doc__)
@click.option("--shared", type=click.Path(exists=True, path_type=Path), default="../shared")
@click.option("--every", default=1, help="Ask only every Nth question.")
@click.option("--form", "forms", multiple=True, default=list(forms_of("港口")), help="Ask only in these forms.")
@click.option("--keywords", default=_KEYWORDS, help="How many to take from each question.")
@click.option("--substrings", default=1000, help="How many quoted substrings and titles to try.")
@click.option("--among-others", is_flag=True, help="Index the news and journal articles of data/topics too.")
def main(shared: Path, every: int, forms: list[str], keywords: int, substrings: int, among_others: bool) -> None:
    corpus = read_rows(shared / "data/search/corpus.jsonl.gz")
    questions = read_rows(shared / "data/search/queries.jsonl.gz")[::every]
    others = [row for file in sorted(shared.glob("data/topics/*.jsonl.gz")) if among_others for row in read_rows(file)]
    left_out = {row["id"] for row in corpus[::_LEFT_OUT]}
    with TemporaryDirectory() as name, ExitStack() as stack:
        (workspace := WorkspaceFolder(folder := Path(name), Settings())).settings_file.touch()
        stack.callback(stop_node, workspace)
        connection = stack.enter_context(connect(workspace))
        searcher = indexed(connection, folder, "whole", corpus + others)
        for form in forms:
            click.echo(f"{form:<10}{ranking(searcher, form, questions, keywords)}")
        click.echo("\n".join(exact_matches(searcher, corpus, substrings)))
        searcher = indexed(connection, folder, "part", [row for row in corpus + others if row["id"] not in left_out])
        click.echo(unanswerable(searcher, [it for it in questions if left_out.issuperset(it["relevant"])]))


if __name__ == "__main__":
    main()
