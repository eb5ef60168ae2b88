"""Writing for a terminal."""

import re
import time
from collections.abc import Iterable, Sequence

# Control characters, and those that reverse the direction of writing: a page must not steer the terminal.
STEERING = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def inert(value: object) -> str:
    return STEERING.sub(" ", str(value))


def when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def table(rows: Iterable[Sequence[object]]) -> str:
    """Indented columns, with numbers to the right. Put Chinese text last, as it is wider than its length."""
    listed = list(rows)
    cells = [[f"{it:,}" if isinstance(it, int) else inert(it or "") for it in row] for row in listed]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        (
            cell.rjust(width) if isinstance(it, int) else cell.ljust(width)
            for it, cell, width in zip(*both, widths, strict=True)
        )
        for both in zip(listed, cells, strict=True)
    )
    return "\n".join(f"  {'  '.join(line)}".rstrip() for line in lines)
