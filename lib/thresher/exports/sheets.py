"""CSV and XLSX. Text from the web stays text: no cell becomes a formula or a link."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from tempfile import TemporaryDirectory
from typing import IO, Any
from unicodedata import normalize

Row = Mapping[str, Any]
Cell = str | int | float | bool | None

# A spreadsheet skips leading blanks, and takes the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|[\s\0]*[=+\-@＝＋－＠]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # a spreadsheet may also part cells at a semicolon or a tab
# It rounds a long code, drops leading zeros, and takes 12E3 for 12,000 and 3-1 for a date.
_LIKE_A_NUMBER = re.compile(r"\s*[\d(.][\d\s.,:/()Ee+-]*")
_READ_RIGHTLY = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d{1,4})?|\d{4}-\d\d-\d\d(?: \d\d:\d\d)?", re.ASCII)
_CELL_BYTES = 2 * 32_000  # within Excel's longest cell, in UTF-16
_SHEET_ROWS = 1_048_576
_SAMPLED_ROWS, _WIDTHS = 50, range(10, 61)


def write_csv(stream: IO[bytes], columns: Sequence[str], rows: Iterable[Row], for_people: bool = False) -> None:
    """Programs get each text whole and as it is. For people, it is made to survive being opened in Excel."""
    stream.write("\ufeff".encode())  # Excel needs the byte order mark
    for cells in chain([columns], (_cells(columns, row) for row in rows)):
        texts = map(_kept_as_text, _within_limits(cells)) if for_people else map(_inert, cells)
        stream.write(f"{','.join(map(_quoted, texts))}\r\n".encode(errors="replace"))


def write_xlsx(stream: IO[bytes], columns: Sequence[str], rows: Iterable[Row], for_people: bool = False) -> None:
    """Too many rows go on in a further sheet. People get a filter on each heading."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    lines = (_cells(columns, row) for row in rows)
    sample = list(islice(lines, _SAMPLED_ROWS))
    widths = [_width(cells) for cells in zip(columns, *sample, strict=True)]
    with TemporaryDirectory() as scratch:
        book = Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        sheet, number = _new_sheet(book, columns, widths, bold), 0
        for cells in chain(sample, lines):
            if (number := number + 1) == _SHEET_ROWS:
                sheet, number = _new_sheet(book, columns, widths, bold), 1
            for place, value in enumerate(_within_limits(cells)):
                if not isinstance(value, str):
                    sheet.write(number, place, value)
                elif value:  # a code's format keeps it text when it is edited, too
                    _write_text(sheet, number, place, value, as_text if _is_code(value) else None)
            if for_people:
                sheet.autofilter(0, 0, number, len(columns) - 1)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError inside, such as a full disk


def _new_sheet(book: Any, columns: Sequence[str], widths: Sequence[int], bold: Any) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    for place, (name, width) in enumerate(zip(columns, widths, strict=True)):
        sheet.set_column(place, place, width)
        _write_text(sheet, 0, place, name, bold)
    return sheet


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)


def _width(cells: Iterable[Cell]) -> int:
    """A Chinese character is as wide as two letters, and has two bytes in GB 18030."""
    longest = max(len(str(cell)[: _WIDTHS[-1]].encode("gb18030", "replace")) for cell in cells)
    return min(max(longest + 4, _WIDTHS[0]), _WIDTHS[-1])


def _cells(columns: Sequence[str], row: Row) -> list[Cell]:
    return [_cell(row.get(name)) for name in columns]


def _cell(value: Any) -> Cell:
    if not isinstance(value, list | dict):
        return value  # type: ignore[no-any-return]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return json.dumps(value, ensure_ascii=False) if value else None


def _within_limits(cells: Sequence[Cell]) -> list[Cell]:
    """What is too long for a cell goes on in the cells after the last column."""
    pieces: list[Sequence[Cell]] = [list(_pieces(it)) if it and isinstance(it, str) else [it] for it in cells]
    return [own[0] for own in pieces] + [piece for own in pieces for piece in own[1:]]


def _pieces(text: str) -> Iterator[str]:
    while text:
        piece = text[: _CELL_BYTES // 2].encode("utf-16-le", "replace")[:_CELL_BYTES].decode("utf-16-le", "ignore")
        yield piece
        text = text[len(piece) :]


def _is_code(text: str) -> bool:
    return bool(_LIKE_A_NUMBER.fullmatch(normalize("NFKC", text[:100]))) and not _READ_RIGHTLY.fullmatch(text)


def _kept_as_text(cell: Cell) -> Cell:
    """CSV has no types. A tab, which a spreadsheet does not show, keeps it from taking a code for a number."""
    if not isinstance(cell, str) or _READ_RIGHTLY.fullmatch(cell):
        return cell
    return f"{cell}\t" if _is_code(cell) and not _FORMULA.match(cell) else _inert(cell)


def _inert(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _quoted(cell: Cell) -> str:
    text = "" if cell is None else str(cell)
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text
