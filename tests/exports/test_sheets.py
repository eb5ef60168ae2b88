import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thresher.exports import sheets
from thresher.exports.sheets import write_csv, write_xlsx

FORMULAS = ["=1+1", "+86 555", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1+1"]


def as_csv(columns, rows):
    write_csv(stream := io.BytesIO(), columns, rows)
    assert stream.getvalue().startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(stream.getvalue().decode("utf-8-sig"), newline="")))


def as_xlsx(columns, rows):
    write_xlsx(stream := io.BytesIO(), columns, rows)
    return openpyxl.load_workbook(stream)


@pytest.mark.parametrize("text", FORMULAS)
def test_no_csv_cell_or_heading_is_a_formula(text):
    assert as_csv([text, "n"], [{text: text, "n": -1.5}]) == [[f"'{text}", "n"], [f"'{text}", "-1.5"]]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text(), min_size=2, max_size=2))
def test_csv_gives_back_any_text(cells):
    _, row = as_csv(["a", "b"], [dict(zip("ab", cells, strict=True))])
    assert all(read in (cell, f"'{cell}") for read, cell in zip(row, cells, strict=True))
    assert not any(read.lstrip().startswith(tuple("=+-@")) for read in row)


def test_xlsx_text_stays_text():
    texts = ["=1+1", "{=1+1}", "http://a.example/", "007", "港口\n𠮷", "<r><t>a</t></r>", "<r>&</r>"]
    sheet = as_xlsx(["=a"], [{"=a": text} for text in texts]).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ["=a", *texts]
    ]


def test_xlsx_keeps_types_and_survives_control_characters():
    row = {"a": 0.5, "b": True, "c": None, "d": ["x", "y"], "e": {"类": "港"}, "f": "a\x01\ufffeb"}
    *values, controlled = list(as_xlsx(list(row), [row]).active.values)[1]
    assert values == [0.5, True, None, "x\ny", '{"类": "港"}']
    assert controlled == "a_x0001__xFFFE_b"  # Excel's own escapes


def test_a_text_too_long_for_a_cell_goes_on_after_the_last_column():
    text = "港𠮷" * 30_000
    first, other, *rest = list(as_xlsx(["text", "n"], [{"text": text, "n": 1}]).active.values)[1]
    assert (first + "".join(rest), other) == (text, 1)
    assert max(len(piece.encode("utf-16-le")) for piece in (first, *rest)) <= 2 * 32_767


def test_rows_go_on_in_a_further_sheet(monkeypatch):
    monkeypatch.setattr(sheets, "_SHEET_ROWS", 3)
    book = as_xlsx(["n"], [{"n": n} for n in range(3)])
    assert [list(sheet.values) for sheet in book] == [[("n",), (0,), (1,)], [("n",), (2,)]]
