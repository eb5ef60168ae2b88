import pytest

from thresher.errors import ThresherError
from thresher.topic.examples import Example, format_examples, import_examples, read_examples


def test_examples_survive_the_workspaces_file(tmp_path):
    path = tmp_path / "examples.jsonl"
    assert read_examples(path) == []
    examples = [Example("港口", "一\n二"), Example("", "足球", False, {"kind": "新闻"})]
    path.write_bytes(format_examples(examples))
    assert read_examples(path) == examples


def test_rows_are_read_as_users_write_them(tmp_path):
    path = tmp_path / "rows.jsonl"
    rows = [
        '{"Title": "甲", "TEXT": "乙", "relevant": "No"}',
        "",
        '{"标题": null, "正文": "丙", "label": 3}',
        '{"text": ""}',
    ]
    path.write_text("\r\n".join(rows), encoding="utf-8-sig")
    assert import_examples(path) == [Example("甲", "乙", False), Example("", "丙", True, {"label": "3"})]


def test_a_folder_gives_an_example_for_each_text_file(tmp_path):
    (tmp_path / "标准").mkdir()
    (tmp_path / "a.TXT").write_text("标题\r\n\r\n正文", encoding="utf-8-sig")
    (tmp_path / "标准" / "b.txt").write_text("只有一行", encoding="utf-8")
    (tmp_path / "._a.txt").write_bytes(b"\xff\0")
    (tmp_path / "empty.txt").touch()
    assert import_examples(tmp_path) == [Example("标题", "正文"), Example("", "只有一行", True, {"label": "标准"})]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "holds no examples"),
        ("港口", "line 1: not JSON"),
        ('{"url": "x"}', "line 1: the row has neither `title` nor `text`"),
        ('{"text": {}}', "line 1: `text` must be text"),
        ('{"text": "a", "relevant": "maybe"}', "line 1: `relevant` must be true or false, not 'maybe'"),
        ('{"text": "a", "categories": ["x"]}', "line 1: `categories` must name a category for each facet"),
    ],
)
def test_bad_examples_are_refused_with_their_line(tmp_path, line, message):
    path = tmp_path / "rows.jsonl"
    path.write_text(line, encoding="utf-8")
    with pytest.raises(ThresherError, match=message):
        import_examples(path)
