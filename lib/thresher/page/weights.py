"""How much each line, and each box of lines, looks like the main text."""

import re
from collections import defaultdict
from collections.abc import Container

from thresher.page.furniture import box_role, is_boilerplate
from thresher.page.layout import Box, Layout, Line

_SENTENCE = re.compile(r"[。，；！？]|[.,!?](?:[\s\"”\u4e00-\u9fff]|$)")
_LINK_COST = 25  # bytes of prose that one line of links cancels
_MAX_BOX_COST = 150  # and that one box of them does, however many it holds
_FRAGMENT_WEIGHT = 0.25  # of text that is no sentence
_FURNITURE_WEIGHT = 0.1
_ABOVE_HEADLINE_WEIGHT = 0.2
_FADE = 0.985  # for each line of links since the headline
_MIN_FADE = 0.25
_DECAY = 0.8  # a wider box wins only if it adds a quarter more prose
_FRAME_SHARE = 0.7  # a box with more of the page's lines is its frame, whatever its name


def is_link_line(line: Line) -> bool:
    """Mostly links, and not a sentence that happens to cite a lot."""
    own = line.size - line.linked
    return line.linked > own and (own < 40 or line.linked > 3 * own or not is_sentence(line))


def is_sentence(line: Line) -> bool:
    return _SENTENCE.search(line.text) is not None


class Weights:
    """`values` are the lines' and `scores` the boxes', in bytes of prose; links count against."""

    def __init__(self, layout: Layout, headline: int | None, repeated: Container[int]) -> None:
        self.lines = layout.lines
        self.headline = -1 if headline is None else headline
        self.values = [0.0] * len(self.lines)
        self.scores: dict[Box | None, float] = defaultdict(float)
        self._furniture: dict[Box | None, Box | None] = {None: None}
        self._comments_are_content = False
        self._comments_are_content = self._opens_with_comments()
        self._furniture = {None: None}
        self._weigh_lines(repeated)
        self.best = self._score_boxes(layout.boxes)

    def furniture_around(self, box: Box | None) -> Box | None:
        """The nearest box, from this one outwards, that is named as furniture and is not the page's frame."""
        known = self._furniture
        passed = []
        while box not in known:
            assert box
            passed.append(box)
            role = "" if box.start <= self.headline < box.end else box_role(box)
            if role == "comments":
                is_furniture = not self._comments_are_content
            else:
                is_furniture = bool(role) and box.end - box.start <= _FRAME_SHARE * len(self.lines)
            if is_furniture:
                known[box] = box
            else:
                box = box.parent
        found = known[box]
        for inner in passed:
            known[inner] = found
        return found

    def _opens_with_comments(self) -> bool:
        """A forum may call every post a comment, even the one under the headline."""
        for line in self.lines[self.headline + 1 : self.headline + 25] if self.headline >= 0 else ():
            if line.size - line.linked > 50 and is_sentence(line):
                box = self.furniture_around(line.box)
                if box is None or (box_role(box) == "comments" and box.end - box.start > 1):
                    return box is not None
        return False

    def _weigh_lines(self, repeated: Container[int]) -> None:
        scores, values, headline = self.scores, self.values, self.headline
        nearness = _ABOVE_HEADLINE_WEIGHT
        fade = 1.0 if headline < 0 else _FADE
        for at, line in enumerate(self.lines):
            if at == headline + 1:
                nearness = 1.0
            value: float = line.size - line.linked
            if line.linked > value and (value < 40 or is_link_line(line)):
                value = -_LINK_COST
                if nearness > _MIN_FADE:
                    nearness *= fade
            elif at == headline or at in repeated:
                continue
            elif value < 16:
                value *= _FURNITURE_WEIGHT
            else:
                if not _SENTENCE.search(line.text):
                    value *= _FRAGMENT_WEIGHT
                if self.furniture_around(line.box):
                    value *= _FURNITURE_WEIGHT
                elif is_boilerplate(line.text):
                    value = -_LINK_COST
            values[at] = value = value * nearness
            scores[line.box] += value

    def _score_boxes(self, boxes: list[Box]) -> Box | None:
        scores = self.scores
        best, best_score = None, 0.0
        for box in boxes:
            score, parent = scores[box], box.parent
            if score > 0:
                if score > best_score:
                    best, best_score = box, score
                if parent and parent.end - parent.start > box.end - box.start > 1:
                    score *= _DECAY
            elif score < -_MAX_BOX_COST:
                score = -_MAX_BOX_COST
            scores[parent] += score
        return best
