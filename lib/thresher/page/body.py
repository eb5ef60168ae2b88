"""The main text: the box in which prose most outweighs links, less the furniture inside it."""

import re
from dataclasses import dataclass, field

from thresher.page.layout import Box, Layout

_SENTENCE = re.compile(r"[。，；！？]|[.,!?][\s\"”]|[.!?]$")


@dataclass(slots=True)
class Body:
    lines: list[int] = field(default_factory=list)
    text: str = ""


def find_body(layout: Layout, headline: int | None) -> Body:
    lines = layout.lines
    scores: dict[Box | None, float] = {}
    for at, line in enumerate(lines):
        if line.linked * 2 > line.size:
            value = -20.0
        else:
            value = (line.size - line.linked) * (1 if _SENTENCE.search(line.text) else 0.1)
            if headline is not None and at <= headline:
                value *= 0.2
        scores[line.box] = scores.get(line.box, 0) + value
    for box in layout.boxes:
        score = scores.setdefault(box, 0)
        scores[box.parent] = scores.get(box.parent, 0) + (score * 0.8 if box.end - box.start > 1 else score)
    best = max(layout.boxes, key=scores.__getitem__)
    kept = [at for at in range(best.start, best.end) if lines[at].linked * 2 <= lines[at].size and at != headline]
    return Body(kept, "\n".join(lines[at].text for at in kept))
