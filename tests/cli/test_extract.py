import gzip
import json
import os
import subprocess
import sys

from click.testing import CliRunner

from thresher.cli.extract import extract
from thresher.page import batch

TEXT = (
    "今年上半年，澜州港完成货物吞吐量1.62亿吨，同比增长5.4"
    "%。增量主要来自外贸航线，港口先后开通六条东南亚集装箱班轮航线。"
)
HTML = (
    "<title>吞吐量创新高_港口网</title><h1>吞吐量创新高</h1>"
    f"<div>2025-07-08 来源：澜州日报 作者：林晓帆</div><p>{TEXT}</p>"
)


def run(*arguments, **options):
    result = CliRunner().invoke(extract, list(map(str, arguments)), catch_exceptions=False, **options)
    return result, [json.loads(line) for line in result.stdout_bytes.splitlines()]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def test_files_give_a_row_each_and_bad_ones_are_named(tmp_path):
    (tmp_path / "a.html").write_bytes(HTML.encode("gbk"))
    (tmp_path / "b.html.gz").write_bytes(gzip.compress(HTML.encode()))
    (tmp_path / "c.png").write_bytes(b"\x89PNG\r\n")
    result, rows = run(*(tmp_path / name for name in ("a.html", "absent.html", "c.png", "b.html.gz")))
    article = {"title": "吞吐量创新高", "text": TEXT, "author": "林晓帆", "source": "澜州日报", "date": "2025-07-08"}
    assert [row["id"] for row in rows] == [str(tmp_path / name) for name in ("a.html", "c.png", "b.html.gz")]
    assert rows[0] == {"id": str(tmp_path / "a.html"), **article} and rows[2].items() >= article.items()
    assert result.exit_code == 1 and "absent.html: No such file" in result.stderr and "c.png: image" in result.stderr


def test_bad_rows_are_named_and_the_rest_go_on():
    given = lines({"id": "a", "html": HTML}, {"id": "b"}, [1]) + b"{oops\n\n" + lines({"HTML": HTML + "\ud800"})
    result, rows = run("--jsonl", "-", input=given)
    assert [row["id"] for row in rows] == ["a", 6] and result.exit_code == 1
    assert [line.split(": ")[1] for line in result.stderr.splitlines()] == ["- line 2", "- line 3", "- line 4"]


def test_a_pool_keeps_the_order_and_the_rows_before_a_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "_SECONDS_ALONE", 0)
    (tmp_path / "rows.gz").write_bytes(gzip.compress(lines(*({"id": n, "html": HTML} for n in range(300))))[:-4])
    result, rows = run("--jsonl", tmp_path / "rows.gz")
    assert [(row["id"], row["text"]) for row in rows] == [(n, TEXT) for n in range(300)]
    assert result.exit_code == 1 and "cannot read" in result.stderr


def test_a_workspace_lends_its_fields(tmp_path):
    (tmp_path / "thresher.toml").touch()
    (tmp_path / "fields.txt").write_text("name: 船东\n", encoding="utf-8")
    html = "<table><tr><th>船东<th>地址<tr><td>远澜航运<td>滨海大道</table>"
    result, rows = run("--all", "--workspace", tmp_path, "-", input=html.encode())
    assert rows[0]["records"] == [{"kind": "company", "fields": {"name": "远澜航运", "address": "滨海大道"}}]
    assert result.exit_code == 0


def test_output_is_utf8_in_any_locale():
    command = [sys.executable, "-m", "thresher", "extract", "--jsonl", "-"]
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        command, input=lines({"id": 1, "html": HTML}), env=environment, capture_output=True, check=True
    )
    assert TEXT.encode() in done.stdout
