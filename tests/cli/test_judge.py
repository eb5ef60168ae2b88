import json

import pytest
from click.testing import CliRunner

from tests.topic.articles import KEYWORDS, texts
from thresher.cli.judge import judge
from thresher.errors import ThresherError
from thresher.topic.keywords import format_keywords

ARTICLES = texts("ports", 20, keywords=5) + texts("cruises", 10, keywords=5) + texts("sports", 30)
ROWS = "".join(json.dumps({"id": f"d{n}", "title": None, "text": text}) + "\n" for n, text in enumerate(ARTICLES))


@pytest.fixture
def run(tmp_path):
    topic, documents = tmp_path / "topic.txt", tmp_path / "rows.jsonl"
    topic.write_text(format_keywords(KEYWORDS), encoding="utf-8")

    def run(*options, rows=ROWS):
        documents.write_text(rows, encoding="utf-8")
        result = CliRunner().invoke(judge, ["--topic", str(topic), "--jsonl", str(documents), *options])
        return result, [json.loads(line) for line in result.stdout.splitlines()]

    return run


@pytest.mark.parametrize("model", ["learned", "cosine", "keywords"])
def test_writes_a_verdict_for_each_row(run, model):
    result, rows = run("--set", f"topic.model={model}")
    assert result.exit_code == 0
    assert list(rows[0]) == ["id", "score", "relevant"]
    assert [(row["id"], row["relevant"]) for row in rows] == [(f"d{n}", n < 30) for n in range(60)]


def test_a_threshold_of_zero_keeps_every_row(run):
    assert [row["relevant"] for row in run("--set", "topic.threshold=0")[1]] == [True] * 60


def test_learns_from_examples(run, tmp_path):
    examples = tmp_path / "examples.jsonl"
    rejected = texts("cruises", 3, keywords=5, seed=1)
    examples.write_text("\n".join(json.dumps({"text": text, "relevant": False}) for text in rejected))
    assert [row["relevant"] for row in run("--examples", str(examples))[1]] == [n < 20 for n in range(60)]
    refused, _ = run("--examples", str(examples), "--set", "topic.model=cosine")
    assert "needs topic.model=learned" in str(refused.exception)


def test_bad_lines_are_named_and_the_rest_are_judged(run):
    result, rows = run(rows='not json\n{"id": 7}\n{"text": "港口"}\n')
    assert [(row["id"], row["relevant"]) for row in rows] == [(3, True)]
    assert "line 1: not JSON" in result.stderr
    assert "line 2: the row has neither `title` nor `text`" in result.stderr
    assert isinstance(result.exception, ThresherError)


def test_no_rows_give_no_rows(run):
    result, rows = run(rows="")
    assert (result.exit_code, rows) == (0, [])
