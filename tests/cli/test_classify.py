import json

import pytest
from click.testing import CliRunner

from tests.topic.articles import texts
from thresher.cli.classify import classify


@pytest.fixture
def run(tmp_path):
    def run(examples, documents):
        rows = [{"id": n, "title": "", "text": text} for n, text in enumerate(documents)]
        arguments = []
        for option, content in (("examples", examples), ("jsonl", rows)):
            (tmp_path / option).write_text("\n".join(map(json.dumps, content)))
            arguments += [f"--{option}", str(tmp_path / option)]
        return CliRunner().invoke(classify, arguments)

    return run


def examples(**counts):
    return [{"text": text, "label": label} for label, count in counts.items() for text in texts(label, count, seed=1)]


def labels(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_labels_each_row_and_gives_a_blank_one_the_commonest_label(run):
    result = run([*examples(ports=3, sports=9), {"text": "没有类别"}], [*texts("ports", 1), *texts("sports", 1), ""])
    assert labels(result) == [{"id": 0, "label": "ports"}, {"id": 1, "label": "sports"}, {"id": 2, "label": "sports"}]


def test_one_label_is_given_to_every_row(run):
    assert [row["label"] for row in labels(run(examples(ports=2), texts("sports", 2)))] == ["ports", "ports"]


def test_examples_without_labels_are_refused(run):
    assert "has a `label`" in str(run([{"text": "港口"}], ["港口"]).exception)
