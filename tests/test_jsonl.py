from io import BytesIO, TextIOWrapper

import pytest

from thresher.errors import ThresherError
from thresher.jsonl import read_rows, write_row


def test_rows_are_numbered_and_bad_lines_reported(tmp_path):
    path, complaints = tmp_path / "rows.jsonl", []
    lines = [
        '\ufeff{"a": "港"}'.encode(),
        b"",
        b"[]",
        '{"a": "港"}'.encode("gbk"),
        b"[" * 100_000,
        rb'{"a": "\ud800", "b": NaN}',
    ]
    path.write_bytes(b"\r\n".join(lines))
    assert list(read_rows(path, complaints.append)) == [(1, {"a": "港"}), (6, {"a": "\ufffd", "b": None})]
    assert [complaint.removeprefix(f"{path} ")[:17] for complaint in complaints] == [
        "line 3: not a JSO",
        "line 4: not UTF-8",
        "line 5: not JSON ",
    ]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ThresherError, match=r"absent\.jsonl"):
        list(read_rows(tmp_path / "absent.jsonl", print))


def test_rows_are_written_as_utf8_whatever_the_stream():
    binary, text = BytesIO(), TextIOWrapper(BytesIO(), "ascii")
    for stream in (binary, text):
        write_row(stream, {"a": "港\ud800"})
    assert binary.getvalue() == text.buffer.getvalue() == '{"a": "港\ufffd"}\n'.encode()
