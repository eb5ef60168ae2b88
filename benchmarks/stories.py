"""Score the grouping of stories on a month of real wire news.

story_pairs.csv holds each pair of dispatches within three days whose words are at all alike (cosine 0.25). A language
model labelled them from their titles, without seeing how they were grouped. Two are `same` if they tell of one visit
to one country, or of one contest, meeting or incident. Only the part `tuning` was used to choose the rules.
"""

import csv
import gzip
import json
import re
import time
from itertools import combinations
from pathlib import Path
from unicodedata import normalize

import click

from thresher.reports.stories import Report, find_stories

_DATELINE = re.compile(r"新华社.{1,14}?5月(\d+)日电")


@click.command(help=__doc__)
@click.argument("documents", type=Path, default="../shared/data/topics/zh.jsonl.gz")
def main(documents: Path) -> None:
    reports = {}
    with gzip.open(documents) as lines:
        for row in map(json.loads, lines):
            if dateline := _DATELINE.match(normalize("NFKC", row["text"])):
                reports[row["id"]] = Report(row["title"], row["text"], f"1990-05-{int(dateline[1]):02}")
    ids, started = list(reports), time.process_time()
    stories = find_stories(list(reports.values()))
    click.echo(f"{len(ids)} dispatches, {len(stories)} stories, {time.process_time() - started:.1f} s of CPU")
    joined = {(ids[a], ids[b]) for story in stories for a, b in combinations(story, 2)}
    with Path(__file__).with_name("story_pairs.csv").open() as file:
        pairs = list(csv.DictReader(file))
    for part in ("tuning", "test"):
        labels = {(it["one"], it["other"]): it["same"] == "1" for it in pairs if it["part"] == part}
        found = [same for pair, same in labels.items() if pair in joined]
        click.echo(
            f"{part}: {len(labels)} pairs, {sum(labels.values())} the same; {len(found)} joined, "
            f"precision {sum(found) / len(found):.2f}, recall {sum(found) / sum(labels.values()):.2f}"
        )
    click.echo(f"joined, and not labelled: {len(joined - {(it['one'], it['other']) for it in pairs})}")


if __name__ == "__main__":
    main()
