"""An alert or a briefing as a message: one page of HTML for mail, or plain text in parts that a messenger takes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from thresher.messages import ngettext
from thresher.translation import Language

MOST_PARTS = 15  # WeCom and DingTalk take 20 messages a minute from one robot
_LONGEST_TITLE, _LONGEST_LINE = 150, 450  # bytes
# Even in plain text, messengers read <at user_id="all">, <a href>, <@name> and @all.
_TAG, _MENTION = re.compile(r"<(?=[/@!#a-zA-Z])"), re.compile(r"@(?=all|everyone|here|channel|所有人)", re.IGNORECASE)


class Item(NamedTuple):
    title: str
    url: str = ""
    about: str = ""


class Section(NamedTuple):
    heading: str
    items: Sequence[Item]


@dataclass(frozen=True)
class Notice:
    """All of it is plain text, already in its readers' language."""

    title: str
    sections: Sequence[Section]
    html: str = ""  # a finer page than `as_html` would make of it
    unlisted: int = 0  # items that the sections leave out


class Part(NamedTuple):
    title: str
    body: str
    format: str


def as_html(notice: Notice) -> Part:
    def entry(item: Item) -> str:
        is_link = item.url.lower().startswith(("http://", "https://"))
        title = f'<a href="{escape(item.url)}">{escape(item.title)}</a>' if is_link else escape(item.title)
        about = item.about and f'<br><small style="color:#666">{escape(item.about)}</small>'
        return f'<li style="margin-bottom:.6em">{title}{about}</li>'

    sections = (f"<h3>{escape(it.heading)}</h3><ul>{''.join(map(entry, it.items))}</ul>" for it in notice.sections)
    return Part(_line(notice.title, _LONGEST_TITLE), notice.html or "\n".join(sections), "html")


def as_text(notice: Notice, most_bytes: int, language: Language, has_markup: bool = True) -> list[Part]:
    """Parts end between items, and have at most `most_bytes` with their title. What `MOST_PARTS` lack is counted."""

    def plain(text: str, longest: int) -> str:
        return _line(_MENTION.sub("＠", _TAG.sub("＜", text)) if has_markup else text, longest)

    def rest(count: int) -> str:
        return language.translate(ngettext("…and {n} more, in the console", "…and {n} more, in the console", count))

    def entries() -> Iterator[tuple[str, str]]:
        for heading, items in notice.sections:
            for item in items:
                lines = plain(item.title, _LONGEST_LINE), plain(item.about, _LONGEST_LINE), item.url
                yield f"【{plain(heading, _LONGEST_TITLE)}】", "\n".join(filter(None, lines))

    title, listed = plain(notice.title, _LONGEST_TITLE), list(entries())
    room = most_bytes - len(f"{title} (15/15)\r\n\n\n{rest(len(listed) + notice.unlisted)}".encode())
    bodies, last_heading, unlisted = [""], "", notice.unlisted
    for done, (heading, entry) in enumerate(listed):
        headed = f"{heading}\n{entry}"
        longer = f"{bodies[-1]}\n\n{entry if heading == last_heading else headed}".lstrip()
        if len(longer.encode()) <= room or not bodies[-1]:
            bodies[-1] = _cut(longer, room)
        elif len(bodies) < MOST_PARTS:
            bodies.append(_cut(headed, room))
        else:
            unlisted += len(listed) - done
            break
        last_heading = heading
    bodies[-1] += f"\n\n{rest(unlisted)}" if unlisted else ""
    count = len(bodies)
    return [Part(f"{title} ({n}/{count})" if count > 1 else title, it, "text") for n, it in enumerate(bodies, 1)]


def _line(text: str, most_bytes: int) -> str:
    return _cut(" ".join("".join(it if it.isprintable() else " " for it in text).split()), most_bytes)


def _cut(text: str, most_bytes: int) -> str:
    encoded = text.encode()
    return text if len(encoded) <= most_bytes else encoded[: max(most_bytes - 3, 0)].decode(errors="ignore") + "…"
