"""A briefing as HTML and as Markdown."""

import re
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from thresher.delivery.briefing.contents import Briefing, Item

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)|^[-+=#]|#$")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def as_html(briefing: Briefing) -> str:
    return _TEMPLATES.get_template("briefing.html").render(briefing=briefing)


def as_markdown(briefing: Briefing) -> str:
    return "\n\n".join(filter(None, _blocks(briefing))) + "\n"


def _blocks(briefing: Briefing) -> Iterator[str]:
    yield from (f"# {_escaped(briefing.title)}", briefing.subtitle)
    for is_archive, sections in briefing.parts:
        if is_archive:
            yield from (f"## {briefing.archive_heading}", briefing.archive_note)
        for section in sections:
            if section.name:
                yield f"{'###' if is_archive else '##'} {_escaped(section.name)}"
            for lead, *others in section.stories:
                yield from (f"**{_link(lead)}**  \n{_escaped(lead.credit)}", _escaped(lead.summary))
                if others:
                    yield f"*{briefing.also_label}*"
                    yield "\n".join(f"- {_link(it)} · {_escaped(it.credit)}" for it in others)
    yield briefing.closing


def _link(item: Item) -> str:
    return f"[{_escaped(item.title)}]({item.url.replace('(', '%28').replace(')', '%29')})"


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN_SIGNS.sub(r"\\\g<0>", text))
