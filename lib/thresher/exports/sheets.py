"""CSV and XLSX. Text from the web stays text: no cell becomes a formula or a link."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import TextIOWrapper
from itertools import count
from tempfile import TemporaryDirectory
from typing import IO, Any

Row = Mapping[str, Any]
Cell = str | int | float | bool | None

# A spreadsheet skips leading blanks, and takes the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|[\s\0]*[=+\-@＝＋－＠]")
_CELL_BYTES = 2 * 32_767  # Excel's longest cell, in UTF-16
_SHEET_ROWS = 1_048_576
_WIDE = {"url": 40, "urls": 40, "title": 48, "text": 60, "name": 36}


def write_csv(stream: IO[bytes], columns: Sequence[str], rows: Iterable[Row]) -> None:
    text = TextIOWrapper(stream, encoding="utf-8-sig", errors="replace", newline="")  # Excel needs the byte order mark
    writer = csv.writer(text)
    writer.writerow(map(_inert, columns))
    writer.writerows((_inert(_cell(row.get(name))) for name in columns) for row in rows)
    text.detach()


def write_xlsx(stream: IO[bytes], columns: Sequence[str], rows: Iterable[Row]) -> None:
    """What is too long for a cell goes on in the cells after the last column, and too many rows in a further sheet."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory() as scratch:
        book = Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        bold = book.add_format({"bold": True})
        sheet, number = _new_sheet(book, columns, bold), 0
        for row in rows:
            if (number := number + 1) == _SHEET_ROWS:
                sheet, number = _new_sheet(book, columns, bold), 1
            spare = count(len(columns))
            for place, name in enumerate(columns):
                value = _cell(row.get(name))
                if isinstance(value, str):
                    for index, piece in enumerate(_pieces(value)):
                        _write_text(sheet, number, next(spare) if index else place, piece)
                else:
                    sheet.write(number, place, value)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError inside, such as a full disk


def _new_sheet(book: Any, columns: Sequence[str], bold: Any) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, bold)
    for place, name in enumerate(columns):
        sheet.set_column(place, place, _WIDE.get(name, 16))
        _write_text(sheet, 0, place, name)
    return sheet


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


def _pieces(text: str) -> Iterator[str]:
    while text:
        piece = text[: _CELL_BYTES // 2].encode("utf-16-le", "replace")[:_CELL_BYTES].decode("utf-16-le", "ignore")
        yield piece
        text = text[len(piece) :]


def _cell(value: Any) -> Cell:
    if not isinstance(value, list | dict):
        return value  # type: ignore[no-any-return]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return json.dumps(value, ensure_ascii=False) if value else None


def _inert(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
