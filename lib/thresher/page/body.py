"""The main text: the box in which prose most outweighs links, with the boxes of its kind, less their furniture."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import pairwise

from thresher.page.layout import Box, Layout, Line
from thresher.page.trim import holder_of, row_of, trimmed
from thresher.page.weights import Weights, is_sentence

_MAX_CELL = 300
_POST_TIME = re.compile(
    r"\d:\d\d|\d[-/.年]\d\d?[-/.月]\d|(?:天|小时|分钟|月|年)前|\bago\b|\b20\d\d\b|[#楼]\s?\d|\d\s?[#楼]"
)


@dataclass(slots=True)
class Body:
    lines: list[int]
    text: str
    boxes: list[Box]
    is_thread: bool = False


def find_body(layout: Layout, headline: int | None, repeated: Container[int] = ()) -> Body:
    """`repeated` holds the lines that the host shows on most of its pages."""
    weights = Weights(layout, headline, repeated)
    if weights.best is None:
        return Body([], "", [])
    kin = _kin(layout, weights, _core(weights, weights.best))
    is_thread = _is_thread(weights, weights.best, kin)
    boxes = kin if is_thread else _joined(weights, weights.best, kin)
    kept = []
    for box in boxes:
        frame = weights.furniture_around(box)
        kept += [
            at
            for at in range(box.start, box.end)
            if at not in repeated and weights.furniture_around(layout.lines[at].box) is frame
        ]
    kept = trimmed(weights, kept, is_thread)
    return Body(kept, paragraphs(layout.lines[at] for at in kept), boxes, is_thread)


def paragraphs(lines: Iterable[Line]) -> str:
    """A line for each paragraph, and for each row of a table whose cells are short."""
    paragraphs: list[list[str]] = []
    last_row = None
    for line in lines:
        row = row_of(line) if line.size < _MAX_CELL else None
        if row is None or row is not last_row:
            paragraphs.append([])
        paragraphs[-1].append(line.text)
        last_row = row
    return "\n".join(map(" ".join, paragraphs))


def _core(weights: Weights, best: Box) -> Box:
    """The box, within the best, whose own paragraphs weigh most."""
    held: dict[Box, float] = defaultdict(float)
    for at in range(best.start, best.end):
        if weights.values[at] > 0:
            held[holder_of(weights.lines[at])] += weights.values[at]
    core = max(held, key=held.__getitem__, default=best)
    return core if core.end - core.start <= best.end - best.start else best


def _look(box: Box | None) -> tuple[str | None, str]:
    """A box's tag and first class, less any number: later classes tell the odd rows from the even."""
    if box is None:
        return None, ""
    names = (box.node.attrs.get("class") or box.node.id or "").split()
    return box.node.tag, names[0].rstrip("0123456789") if names else ""


def _kin(layout: Layout, weights: Weights, core: Box) -> list[Box]:
    """The boxes that the page's template drew as it drew this one: a thread's posts, or an article's sections."""
    box: Box | None = core
    for _ in range(3):
        if box is None or box.end - box.start > core.end - core.start + 2:
            break
        tag, name = look = _look(box)
        if name:
            parent_look, depth = _look(box.parent), _depth(box)
            kin = [
                other
                for other in layout.boxes
                if weights.scores[other] > -1
                and other.node.tag == tag
                and name in (other.node.attrs.get("class") or other.node.id or "")
                and _look(other) == look
                and _look(other.parent) == parent_look
                and _depth(other) == depth
                and other.end > weights.headline
            ]
            if len(kin) > 1:
                return kin
        box = box.parent
    return [core]


def _depth(box: Box) -> int:
    depth = 0
    while box.parent is not None:
        box, depth = box.parent, depth + 1
    return depth


def _is_thread(weights: Weights, best: Box, kin: list[Box]) -> bool:
    """Whether the kin hold most of the prose, and have a time of posting between each and the next."""
    lines, values = weights.lines, weights.values
    if len(kin) < 2:
        return False
    gaps = [lines[max(before.end, after.start - 30) : after.start] for before, after in pairwise(kin[:20])]
    timed = sum(any(line.size < 120 and _POST_TIME.search(line.text) for line in gap) for gap in gaps)
    held = sum(max(value, 0) for box in kin for value in values[box.start : box.end])
    return timed * 2 > len(gaps) and held > 0.5 * sum(max(value, 0) for value in values[best.start : best.end])


def _joined(weights: Weights, best: Box, kin: list[Box]) -> list[Box]:
    """The best box, and the blocks beside it that carry on its text."""
    frame = weights.furniture_around(best)
    boxes = [best]
    for box in kin:
        if box.start >= best.end or box.end <= best.start:
            gap = min(max(box.start - other.end, other.start - box.end) for other in boxes[-3:] + boxes[:1])
            if gap <= 12 and weights.scores[box] > 0 and weights.furniture_around(box) is frame:
                boxes.append(box)
    boxes.sort(key=lambda box: box.start)
    return [*_continuation(weights, boxes[0], -1), *boxes, *_continuation(weights, boxes[-1], 1)]


def _continuation(weights: Weights, box: Box, step: int) -> list[Box]:
    """The siblings on one side that are set like this box, or are bare paragraphs, and hold prose."""
    while box.parent and box.parent.end - box.parent.start == box.end - box.start:
        box = box.parent
    found: list[Box] = []
    at = box.end if step > 0 else box.start - 1
    while box.parent and box.parent.start <= at < box.parent.end and at != weights.headline:
        line = weights.lines[at]
        sibling = line.box
        while sibling is not box.parent and sibling.parent and sibling.parent is not box.parent:
            sibling = sibling.parent
        is_alike = sibling.node.tag == "p" or _look(sibling) == _look(box)
        has_prose = any(
            weights.values[inner] > 0.3 * weights.lines[inner].size > 12 and is_sentence(weights.lines[inner])
            for inner in range(sibling.start, sibling.end)
        )
        if (
            sibling is box.parent
            or not is_alike
            or not has_prose
            or min(weights.values[sibling.start : sibling.end]) < 0
        ):
            break
        found.append(sibling)
        at = sibling.end if step > 0 else sibling.start - 1
    return found[::step]
