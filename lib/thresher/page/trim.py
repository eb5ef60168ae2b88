"""Cutting from the chosen lines what is not the article: its byline, lists of links, and what follows its end."""

import re
from itertools import groupby

from thresher.page.byline import is_byline
from thresher.page.furniture import is_boilerplate, opens_afterword
from thresher.page.layout import HEADINGS, Box, Line
from thresher.page.weights import Weights, is_link_line, is_sentence

FILE_NAME = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|wps|et|ofd|rtf|csv|zip|rar|7z)(?:$|[?#&\s])", re.I)
_PARAGRAPH_TAGS = HEADINGS | {"p", "li", "ul", "ol", "blockquote", "pre", "dl", "dt", "dd", "center"}
_TABLE_TAGS = frozenset({"tr", "tbody", "table"})
_CREDIT = re.compile(
    r"\W{0,3}(?:本文|文章|信息|稿件)?(?:责任编辑|責任編輯|责编|编辑|审核|校对|来源|作者|浏览|阅读|点击|发布)\w{0,2}\s*[:：|｜丨]"
)
_PROSE = 60  # bytes


def row_of(line: Line) -> Box | None:
    """The table row of a line that is a whole cell."""
    box = line.box
    while box.end - box.start == 1 and box.parent is not None:
        if box.node.tag in ("td", "th"):
            return box.parent
        box = box.parent
    return None


def holder_of(line: Line) -> Box:
    """The box of which this line is a paragraph, an item or a cell."""
    box = line.box
    while box.parent is not None:
        node = box.node
        is_lone = box.end - box.start == 1 and "class" not in node.attrs and "id" not in node.attrs
        if not is_lone and node.tag not in _PARAGRAPH_TAGS:
            break
        box = box.parent
    return box


def trimmed(weights: Weights, kept: list[int], is_thread: bool) -> list[int]:
    lines = weights.lines
    if is_thread:
        return [at for at in kept if at != weights.headline]
    kept = _between_headline_and_afterword(weights, kept)
    kept = _without_links(weights, kept)
    prose = [at for at in kept if lines[at].size >= _PROSE and is_sentence(lines[at]) and not is_byline(lines[at].text)]
    if not prose:
        return [at for at in kept if not is_byline(lines[at].text) or row_of(lines[at])]
    holders = {holder_of(lines[at]) for at in prose}

    def belongs(at: int) -> bool:
        """Before the first prose and after the last, only what is set among the prose, or is a table's."""
        line = lines[at]
        if prose[0] <= at <= prose[-1]:
            return True
        if _CREDIT.match(line.text) or (at < prose[0] and is_byline(line.text) and not _is_data(line)):
            return False
        return holder_of(line) in holders or _is_data(line) or is_sentence(line) or line.box.node.tag in HEADINGS

    kept = list(filter(belongs, kept))
    while lines[kept[-1]].box.node.tag in HEADINGS and kept[-1] > prose[-1]:
        kept.pop()
    return kept


def _is_data(line: Line) -> bool:
    row = row_of(line)
    return row is not None and row.parent is not None and row.parent.end - row.parent.start > row.end - row.start > 1


def _between_headline_and_afterword(weights: Weights, kept: list[int]) -> list[int]:
    lines = weights.lines
    total = sum(max(weights.values[at], 0) for at in kept)
    start, seen = 0, 0.0
    for index, at in enumerate(kept):
        if at == weights.headline and seen < 0.3 * total:
            start = index + 1
        elif lines[at].size < 40 and seen > 0.5 * total and opens_afterword(lines[at].text):
            return kept[start:index]
        seen += max(weights.values[at], 0)
    return [at for at in kept[start:] if at != weights.headline]


def _without_links(weights: Weights, kept: list[int]) -> list[int]:
    """Links stay where they are a table's cells, files, addresses, or a few words inside the text."""
    lines = weights.lines
    result: list[int] = []
    for is_links, group in groupby(kept, lambda at: is_link_line(lines[at])):
        run = list(group)
        if not is_links:
            result += [
                at
                for at in run
                if weights.values[at] >= 0 and not (lines[at].size < 16 and is_boilerplate(lines[at].text))
            ]
            continue
        is_inside = bool(result) and run[-1] != kept[-1]
        for at in run:
            line = lines[at]
            if is_boilerplate(line.text):
                continue
            if (
                FILE_NAME.search(line.text)
                or line.text.startswith(("http", "www.", "附件"))
                or (_is_data(line) and _has_plain_cell(weights, line))
                or (is_inside and len(run) == 1 and _is_cited(line))
            ):
                result.append(at)
    return result


def _has_plain_cell(weights: Weights, line: Line) -> bool:
    row = row_of(line)
    return row is not None and any(not cell.linked for cell in weights.lines[row.start : row.end][:20])


def _is_cited(line: Line) -> bool:
    return line.box.node.tag in HEADINGS or line.size - line.linked > 12
