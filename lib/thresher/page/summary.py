"""A few of an article's own sentences that say what it is about."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from math import sqrt
from unicodedata import normalize

from thresher.page.credits import is_credit

# Lengths are in bytes of UTF-8, in which Chinese and English say about as much.
_ENOUGH, _LONGEST = 170, 450
_SHORTEST_PARAGRAPH = 36
_READ_CHARACTERS = 8_000
_OPENING_PARAGRAPHS = 5
_LEAD_BONUS = 0.25  # a later paragraph must repeat this much more of the title than the one before it

_REPORTER = (
    r"[记記]者|通[讯訊][员員]|特派[员員]|[编編][辑輯]|作者[\s：:]|[文图圖][/／]|[来來]源[\s：:]"
    r"|(?:[摄攝]影?|[报報网網][讯訊]|[日专專][电電]|[报報][道導])(?=\s*[)）】\]])"
)
_BRACKETED_CREDIT = rf"[(（【\[](?=[^()（）【】]{{0,40}}?(?:{_REPORTER}))[^()（）【】]{{1,60}}[)）】\]]"
_OUTLET = r"[^\s，,。：:（(]{0,20}?"
_DATELINE = re.compile(
    rf"""(?:\s*(?:
        {_BRACKETED_CREDIT}
    |   [本我][报報网網站台刊](?:[讯訊]|消息)
    |   {_OUTLET}(?:(?<![通资資腾騰快简簡视視音喜])[讯訊]|[日专專][电電]|[网網报報社]消息)(?=[\s：:（(【\d，,])
    |   {_OUTLET}[记記]者[^，,。：:]{{0,24}}[报報][道導](?=[\s：:])
    |   [^\s，,。：:（(]{{2,20}}\s*(?={_BRACKETED_CREDIT}\s*(?![，,。、]))(?<=[网網报報社\s])
    |   [【\[]?(?:[内內]容)?(?:摘\s*要|提要|[导導][读讀语語]|核心提示)[】\]：:]
    |   第一[条條]\s
    |   (?:[A-Z][\w.'’]*,?[ ]){{0,5}}(?:\d\d?,?[ ](?:\d{{4}}[ ])?)?
        (?:\([A-Z][\w .]{{1,24}}\)[ ]?|/\w+/[ ])?(?:[—–]|--?[ ])(?<![a-z][—–])
    |   \([A-Z][\w .]{{1,24}}\)
    )[\s：:，,—–-]*)+""",
    re.VERBOSE,
)
_ASIDE = re.compile(rf"{_BRACKETED_CREDIT}|[(（](?:以下|下文?)[简簡]?[称稱][^()（）]{{1,40}}[)）]")
_NOT_THE_STORY = re.compile(
    r"^\W*(?:[图圖](?:[为為注说說]|片|\s?\d*\s?[：:])|[资資]料[图圖照]|[上下左右][图圖]|[编編]者按|原[标標][题題]|[题題][：:]|[点點][击擊]|附件"
    r"|(?:photo|image|picture|figure|caption|credit|editor.s note|disclosure|updated?|related|read more)s?\s?\d*[:.]"
    r"|file\s?[-–—:]|(?:sign up|subscribe|click|follow us)\b)"
    r"|^[▲△▼↑■]|(?:[\s/／][摄攝]|供[图圖]|[摄攝]影|[图圖]片|截[图圖]|[资資]料[图圖])[\s)）。]*$|[(（][图圖][/／片]"
    r"|\b(?:getty images|ap photo|photo(?:graph)? (?:by|courtesy)|affiliate links?|uses? cookies|sponsored by)\b",
    re.IGNORECASE,
)
_GREETING = re.compile(
    r"^(?:(?:尊敬的|[亲親][爱愛]的|各位|Dear )[^。：:！!]{1,40}[：:！!]\s*|(?:大家|[你您][们們]?)好[！!。，]\s*)+"
)
_CLOSERS = "\"'”’」』)）"
_FULL_STOP = re.compile(rf"[。！？!?.…；;][{_CLOSERS}]*$")
# A point ends a sentence unless it follows an initial or a short title such as Dr. or Corp.
_SENTENCE_END = re.compile(
    rf"[。！？]+[{_CLOSERS}]*|[!?]+[{_CLOSERS}]*(?= |[^\0-\x7f])"
    rf"|(?<![A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{{2}})(?<!\.[a-z])(?<!Corp|Prof|Sept)\.[{_CLOSERS}]*(?= [\"“]?[A-Z])"
)
_WORD = re.compile(r"[a-z0-9]{4,}|[\u3400-\u9fff](?=([\u3400-\u9fff]))")


def summarize(title: str | None, text: str) -> str:
    """From the opening paragraph that best matches the title. A text without sentences gives its first lines."""
    lines = list(own_lines(title or "", text))
    if not (paragraphs := list(islice(filter(_is_prose, lines), 2 * _OPENING_PARAGRAPHS))):
        return _clipped(" ".join(" ".join(lines[:20]).split()))
    wanted = _words(title or "")

    def merit(at: int) -> float:
        return len(wanted & _words(paragraphs[at][:300])) / (len(wanted) + 2) - _LEAD_BONUS * sqrt(at)

    summary = ""
    for sentence in _sentences(paragraphs[max(range(len(paragraphs[:_OPENING_PARAGRAPHS])), key=merit) :]):
        longer = f"{summary} {sentence}" if summary and sentence[:3].strip("“‘").isascii() else summary + sentence
        if _size(summary) >= (_ENOUGH if _size(longer) <= _LONGEST else _ENOUGH / 2):
            break
        summary = longer
    return _clipped(summary)


def own_lines(title: str, text: str) -> Iterator[str]:
    """Without the headline, credits, captions, salutations and datelines."""
    for given in text[:_READ_CHARACTERS].splitlines():
        line = _GREETING.sub("", given.strip())
        if dateline := _DATELINE.match(line):
            line = line[dateline.end() :]
        is_salutation = line.endswith(("：", ":")) and line.startswith("各")
        if is_salutation or _NOT_THE_STORY.search(line) or is_credit(normalize("NFKC", line[:200]).lower()):
            continue
        if (line := _ASIDE.sub("", line).strip()) and line not in title:
            yield line


def _is_prose(line: str) -> bool:
    """Headings and captions seldom end as a sentence does. A long sentence may lead on to a list."""
    if "\t" in line or _size(line) < _SHORTEST_PARAGRAPH:
        return False
    return bool(_FULL_STOP.search(line)) or "。" in line or (_size(line) > _ENOUGH / 2 and line[-1] in "：:")


def _sentences(paragraphs: list[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        ends = (end.end() for end in _SENTENCE_END.finditer(paragraph))
        pieces = (paragraph[start:end].strip() for start, end in pairwise([0, *ends, len(paragraph)]))
        yield from filter(None, pieces)


def _clipped(text: str) -> str:
    """At a clause's or a word's end, where there is one."""
    if _size(text) <= _LONGEST:
        return re.sub("[：:；;]$", "…", text)
    kept = text.encode(errors="replace")[:_LONGEST].decode(errors="ignore")
    end = max(map(kept.rfind, "，；、 "))
    return kept[: end if end > len(kept) // 2 else None].rstrip(",;") + "…"


def _words(text: str) -> set[str]:
    return {found[0] + (found[1] or "") for found in _WORD.finditer(text.lower())}


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
