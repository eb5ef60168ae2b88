"""Spreadsheets for people."""

import csv
import subprocess

import openpyxl
import pytest

from tests.console.client import no_cluster, serving
from tests.exports.test_command import run
from tests.library.stored import company, stored_workspace
from thresher import Workspace
from thresher.errors import ThresherError

URL = "http://port.example/1"
CODES = ["913302001440695412", "007", "0574.10", "91330200144069E123", "3-1", "1/2", "１２３４５６７８９０１２３４５６"]
FORMULAS = ["=1+1", "+1+1", "-2+3", "@SUM(1)", "a;=1+1", "a\t=1+1", '",=1+1', "＝1+1"]
FIELDS = {f"栏{number}": text for number, text in enumerate(CODES + FORMULAS)} | {"=2+2": "-5", "标题": "另一个"}
PAGES = {
    URL: {
        "title": "集装箱的分类",
        "text": "本标准规定了集装箱的分类、尺寸和额定质量。",
        "categories": {"kind": "标准规范", "地区": "华东"},
        "details": {"standard_numbers": ["GB/T 1413-2023"], "fields": FIELDS},
        "records": [company("远澜航运", address="滨海大道", status="存续", **FIELDS)],
    }
}


@pytest.fixture
def workspace(tmp_path):
    with no_cluster() as url:
        yield stored_workspace(tmp_path, PAGES, {"search.url": url})


def first_row(path):
    if path.suffix == ".xlsx":
        return dict(zip(*openpyxl.load_workbook(path).active.values, strict=True))
    with path.open(encoding="utf-8-sig", newline="") as file:
        return next(csv.DictReader(file))


def test_headings_and_statuses_are_in_the_language_and_each_facet_and_field_has_a_column(workspace):
    row = first_row(run(workspace, "out.xlsx", "--language", "zh"))
    assert list(row)[:8] == ["标题", "日期", "来源", "作者", "文档类型", "地区", "摘要", "标签"]
    expected = {
        "标题": "集装箱的分类",
        "标题 (2)": "另一个",
        "地区": "华东",
        "标准号": "GB/T 1413-2023",
        "栏0": CODES[0],
    }
    assert row.items() >= (expected | {"摘要": PAGES[URL]["text"]}).items()
    assert row["标签"].startswith("集装箱")
    row = first_row(run(workspace, "out.csv", "--records", "--language", "EN"))
    expected = {"Name": "远澜航运", "status": "存续", "Decision": "Waiting", "栏1": "007\t", "'=2+2": "-5"}
    assert row.items() >= expected.items()
    with pytest.raises(ThresherError, match="goes with CSV and XLSX"):
        Workspace(workspace.root).export(workspace.root / "out.jsonl", language="zh")


def test_programs_keep_their_headings_and_values(workspace):
    released = ["url", "title", "text", "author", "source", "date", "score", "relevant", "pagerank", "categories"]
    assert list(first_row(run(workspace, "out.csv")))[:10] == released
    row = first_row(run(workspace, "records.csv", "--records"))
    assert (row["name"], row["status"], row["栏0"]) == ("远澜航运", "pending", CODES[0])


def test_the_consoles_downloads_are_in_its_language(workspace, tmp_path):
    with serving(workspace) as console:
        assert console.post("/api/decisions", json={"urls": [URL], "status": "published"}).ok
        for name, heading, value in (
            ("published", "文档类型", "标准规范"),
            ("articles", "地区", "华东"),
            ("records", "名称", "远澜航运"),
        ):
            answer = console.get(f"/export/{name}?format=csv", headers={"Accept-Language": "zh-CN"})
            (tmp_path / "got.csv").write_bytes(answer.content)
            assert first_row(tmp_path / "got.csv")[heading] == value


@pytest.mark.integration
@pytest.mark.parametrize(
    ("suffix", "reading"),
    # Cells are parted at commas, semicolons and tabs. Quoted cells are not taken as text, and formulas are run.
    [("xlsx", []), ("csv", ["--infilter=CSV:44/59/9,34,76,1,,0,false,true,false,false,false,0,true"])],
)
def test_libreoffice_keeps_codes_and_runs_no_formula(workspace, tmp_path, suffix, reading):
    files = [run(workspace, f"{n}.{suffix}", "--language", "zh", *it) for n, it in enumerate(([], ["--records"]))]
    office = ["soffice", f"-env:UserInstallation={(tmp_path / 'office').as_uri()}", "--headless", *reading]
    subprocess.run([*office, "--convert-to", "xlsx", "--outdir", tmp_path / "opened", *files], check=True)
    for file in files:
        headings, cells = openpyxl.load_workbook(tmp_path / "opened" / f"{file.stem}.xlsx").active.rows
        assert "f" not in {cell.data_type for cell in (*headings, *cells)}
        row = {heading.value: cell.value for heading, cell in zip(headings, cells, strict=True)}
        read = [row[f"栏{number}"].rstrip("\t").removeprefix("'") for number in range(len(CODES + FORMULAS))]
        assert read == CODES + FORMULAS
