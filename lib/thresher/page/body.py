"""The main text: the box in which prose most outweighs links, less the furniture inside it."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass

from thresher.page.furniture import box_role, is_boilerplate
from thresher.page.layout import Box, Layout, Line

_SENTENCE = re.compile(r"[。，；！？]|[.,!?](?:[\s\"”\u4e00-\u9fff]|$)")
_LINK_COST = 25  # bytes of prose that one line of links cancels
_FRAGMENT_WEIGHT = 0.25  # of text that is no sentence
_FURNITURE_WEIGHT = 0.1
_ABOVE_HEADLINE_WEIGHT = 0.2
_DECAY = 0.8  # a wider box wins only if it adds a quarter more prose
_EDGE = 6  # lines at each end of the text in which boilerplate is looked for before a box is chosen
_MAX_CELL = 300


@dataclass(slots=True)
class Body:
    lines: list[int]
    text: str
    boxes: list[Box]


def is_link_line(line: Line) -> bool:
    """Mostly links, and not a sentence that happens to cite a lot."""
    own = line.size - line.linked
    return line.linked > own and (own < 40 or line.linked > 3 * own or not _SENTENCE.search(line.text))


def is_prose(line: Line) -> bool:
    return not is_link_line(line) and _SENTENCE.search(line.text) is not None


def find_body(layout: Layout, headline: int | None, repeated: Container[int] = ()) -> Body:
    """`repeated` holds the lines that the host shows on most of its pages."""
    finder = _Finder(layout, headline, repeated)
    boxes = finder.choose()
    kept = [at for box in boxes for at in finder.content(box)]
    kept = finder.trimmed(kept)
    return Body(kept, paragraphs(layout.lines[at] for at in kept), boxes)


def paragraphs(lines: Iterable[Line]) -> str:
    """A line for each paragraph, and for each row of a table whose cells are short."""
    texts: list[str] = []
    last_row = None
    for line in lines:
        row = _row(line) if line.size < _MAX_CELL else None
        if row is not None and row is last_row:
            texts[-1] += f" {line.text}"
        else:
            texts.append(line.text)
        last_row = row
    return "\n".join(texts)


def _row(line: Line) -> Box | None:
    box = line.box
    while box.end - box.start == 1 and box.parent is not None:
        if box.node.tag in ("td", "th"):
            return box.parent
        box = box.parent
    return None


class _Finder:
    def __init__(self, layout: Layout, headline: int | None, repeated: Container[int]) -> None:
        self.layout, self.lines, self.repeated = layout, layout.lines, repeated
        self.headline = -1 if headline is None else headline
        self.values = [0.0] * len(self.lines)
        self.scores: dict[Box | None, float] = defaultdict(float)
        self.furniture: dict[Box | None, Box | None] = {None: None}

    def choose(self) -> list[Box]:
        self._weigh_lines()
        scores = self.scores
        best, best_score = self.layout.root, 0.0
        for box in self.layout.boxes:
            score = scores[box]
            parent = box.parent
            if score > 0:
                if score > best_score:
                    best, best_score = box, score
                if box.end - box.start > 1 and parent and parent.end - parent.start > box.end - box.start:
                    score *= _DECAY
            scores[parent] += score
        return self._with_kin(self._widened(best)) if best_score else []

    def _weigh_lines(self) -> None:
        scores, values, headline = self.scores, self.values, self.headline
        for at, line in enumerate(self.lines):
            value: float = line.size - line.linked
            if line.linked > value and (value < 40 or is_link_line(line)):
                value = -_LINK_COST
            elif value < 16 or at == headline or at in self.repeated:
                continue
            else:
                if not _SENTENCE.search(line.text):
                    value *= _FRAGMENT_WEIGHT
                if self._furniture_around(line.box):
                    value *= _FURNITURE_WEIGHT
                elif is_boilerplate(line.text):
                    value = -_LINK_COST
                if at < headline and value > 0:
                    value *= _ABOVE_HEADLINE_WEIGHT
            values[at] = value
            scores[line.box] += value

    def _furniture_around(self, box: Box | None) -> Box | None:
        """The nearest box, from this one outwards, that is named as furniture and is not the page's frame."""
        known = self.furniture
        passed = []
        while box not in known:
            assert box
            passed.append(box)
            role = "" if box.start <= self.headline < box.end else box_role(box)
            if role == "comments" or (role and box.end - box.start <= 0.7 * len(self.lines)):
                known[box] = box
            else:
                box = box.parent
        found = known[box]
        for inner in passed:
            known[inner] = found
        return found

    def _widened(self, box: Box) -> Box:
        return box

    def _with_kin(self, box: Box) -> list[Box]:
        return [box]

    def content(self, box: Box) -> list[int]:
        frame = self._furniture_around(box)
        return [
            at
            for at in range(box.start, box.end)
            if self.values[at] >= 0 and at not in self.repeated and self._furniture_around(self.lines[at].box) is frame
        ]

    def trimmed(self, kept: list[int]) -> list[int]:
        return kept
