"""Who wrote an article, which outlet it credits and when it came out. What the page does not say stays None."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from selectolax.lexbor import LexborNode

from thresher.page.byline import MAX_BYLINE, is_byline, outlet, people
from thresher.page.dates import date_in_url, find_date
from thresher.page.head import Head
from thresher.page.layout import Layout, squeeze

_NEAR = 10  # lines around the headline and after the text
_MARKED = "time[datetime], [itemprop=author], [class*=author i], [class*=source i], [class*=media-name]"

# These start with plain characters and look behind afterwards, which lets a search skip quickly over other text.
_SOURCE = re.compile(
    r"来\s?源(?<![\u4e00-\u9fff]来源)(?:于?\s*[:：|｜丨/]|于|\s)|来源(?<=[章息件闻容文日次]来源)于?\s*[:：|｜丨/]"
    r"|來源\s*[:：]|出处\s*[:：]|稿源\s*[:：]|转载?自\s*[:：]|Source(?<!.Source)\s*:"
)
_AUTHOR = re.compile(
    r"作\s?者\s*[:：|｜丨/]|作者(?<![^\s(（]作者)\s|撰(?:稿人?|文)\s*[:：|｜丨/]|执笔人?\s*[:：]|发[帖布]人\s*[:：]|发布者\s*[:：]"
    r"|文(?<![^\s(（图/]文)\s*[:：|｜丨/／]"
)
_NAME = r"[\u4e00-\u9fff]{2,4}"
_NAMES = rf"{_NAME}(?:[\s、，,]+{_NAME}){{0,5}}"
_REPORTER = re.compile(
    rf"[(（【\[][^()（）]{{0,16}}?(?:记者|記者|通讯员)[\s:：]*([^()（）】\]]{{2,40}})[)）】\]]"
    rf"|[电讯]\s*[(（]({_NAMES})[)）]"
    rf"|^.{{0,14}}?(?:记者|記者|通讯员)[\s:：]+([^，。]{{2,30}})$"
    rf"|记者\s*([\u4e00-\u9fff]{{2,3}}?)\s*(?:报道|報導)"
)
_SIGNED = re.compile(r"[。！？”]\s*[(（]([\u4e00-\u9fff]{2,3}(?:[\s、]+[\u4e00-\u9fff]{2,3})*)[)）]$")
_POSTED_BY = re.compile(
    r"(?:本[贴帖文]由)?\s*((?:(?!文章|编辑|更新|修改|发[布表])[^:：|，。]){2,24}?)\s*(?:发表于|发布于|于)\s*20\d\d"
)
_BLOG_FOOT = re.compile(r"[Pp]osted (?:on|@) [\d :/-]{10,20} (?:by )?(\S{2,24}) 阅读")
_BY = re.compile(
    r"(?:^|[|·•]\s*|\d,? |(?:[Ww]ritten|[Pp]osted|Story|Words) )(?:[Bb]y|BY|[Vv]on|Author:):?\s+([A-Z].{2,80})"
)
_WESTERN_NAME = re.compile(r"(?:(?:[A-ZÀ-Þ][\w.'’-]*|and|&|van|von|der?|la)(?:,? |$)){1,10}")
_NOT_WESTERN_NAME = re.compile(
    r"\s+(?:Published|Updated|Posted|On|Staff|Senior|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w*\.? \d)\b.*"
)
_NOT_A_PERSON = re.compile(
    r"(?:网|報|报|社|局|厅|部|委|处|科|室|会|中心|公司|政府|\.com|\.cn)$|cms|team\b|[@_=!]", re.I
)
_OUTLET_NAME = (
    r"[\u4e00-\u9fff]{1,12}(?:[日晚时商早晨快周市年券济闻京业通工]报(?<!通报)"
    r"|(?<![官联电上外])网|通讯社|华社|杂志|周刊|网络版|电视台)"
)
_BARE_NAME = re.compile(r"(?=.{2,40}$)(?!.*(?:作者|来源|关注|编辑|下载|[Aa]uthor|[Ff]ollow))[^\d:：，。|]+")
_OUTLET = re.compile(_OUTLET_NAME)
_BESIDE_DATE = re.compile(rf"({_OUTLET_NAME})?\W*20\d\d[\d\s:/.年月日-]{{4,18}}\W*(?:({_OUTLET_NAME})(?:\s.*)?)?")
_PUBLISHED = re.compile(r"发布|发表|發佈|发稿")
_OTHER_DATE = re.compile(
    r"(?:成文|生效|实施|施行|废止|截止|注册|成立|有效|登录)(?:日期|时间|期)\W*[\d年月日/.-]+|(?:文章|编辑|修改)于.*|今天是.*|今日.*星期.*"
)
_DATE_METAS = (
    "pubdate", "article:published_time", "publishdate", "publish_date", "datepublished", "og:published_time",
    "og:release_date", "publishtime", "firstpublishedtime", "citation_publication_date", "citation_date",
    "dc.date.issued", "dcterms.issued", "parsely-pub-date", "sailthru.date", "bytedance:published_time",
)  # fmt: skip
_AUTHOR_METAS = ("author", "citation_author", "article:author", "og:article:author", "dc.creator", "parsely-author")


class Credits:
    """Reads the lines where a byline may stand: under the headline, just over it, and at the end of the text."""

    def __init__(self, layout: Layout, head: Head, headline: int | None, body: list[int]) -> None:
        self.layout, self.head, self.headline = layout, head, headline
        lines = layout.lines
        first = body[0] if body else headline or 0
        last = body[-1] if body else first
        top = max(first - _NEAR, 0) if headline is None else headline + 1
        opening = chain(range(top, min(top + _NEAR, first)), range(max(first - _NEAR, top + _NEAR), first))
        self.header = range(max(top - 3, 0), min(first, top + _NEAR) + 1)
        self.opening = self._short(opening if headline is not None else reversed(range(top, first)))
        self.inside = self._short(range(first, min(first + 3, last)))
        self.above = self._short(range(top - 2, max(top - 6, -1), -1)) if headline is not None else []
        self.closing = self._short(range(max(last - 4, first), last + _NEAR // 2))
        self.lead = [lines[at].text[:80] for at in body[:3]]
        self.ending = [lines[at].text[-60:] for at in body[-3:]]

    def _short(self, numbers: Iterable[int]) -> list[str]:
        """A label that has its value in the next box is joined to it."""
        lines = self.layout.lines
        texts = []
        for at in numbers:
            if at < len(lines) and len(text := lines[at].text) <= MAX_BYLINE:
                if (
                    len(text) < 8
                    and at + 1 < len(lines)
                    and (text[-1] in ":：" or text in ("来源", "作者", "By", "by"))
                ):
                    text = f"{text} {lines[at + 1].text[:60]}"
                texts.append(text)
        return texts

    @cached_property
    def _marked(self) -> list[tuple[str, LexborNode]]:
        """The elements in the byline's lines whose markup says what they are, each with those words."""
        lines = self.layout.lines[self.header.start : self.header.stop]
        boxes = dict.fromkeys(
            line.box for line in lines if line.size < 2 * MAX_BYLINE and line.box.end - line.box.start < 4
        )
        nodes = [node for box in boxes for node in box.node.css(_MARKED)[:6]]
        return [(f"{node.tag} {node.attrs.get('class')} {node.attrs.get('itemprop')}".lower(), node) for node in nodes]

    def _marked_as(self, *words: str) -> Iterator[str]:
        """Bare names only: a longer text, or one with digits, is a whole byline or a biography."""
        for marks, node in self._marked:
            if any(word in marks for word in words) and _BARE_NAME.fullmatch(name := squeeze(node.text())):
                yield name

    def source(self) -> str | None:
        shown = _labelled(_SOURCE, chain(self.opening, self.inside, self.above))
        declared = self.head.first("contentsource", "source", "article:source")
        found = chain(shown, [declared], _labelled(_SOURCE, chain(self.closing, self.ending)), self._publishers())
        return next((name for name in map(outlet, found) if name), None)

    def _publishers(self) -> Iterator[str]:
        """An outlet's name with no label: where the author would be declared, or as all that stands by the date."""
        yield from (name for name in map(self.head.first, _AUTHOR_METAS) if _OUTLET.fullmatch(name))
        for text in self.opening[:4]:
            if (name := _BESIDE_DATE.fullmatch(text)) and (name[1] or name[2]):
                yield name[1] or name[2]
            elif _OUTLET.fullmatch(text):
                yield text
        if not self.head.title.isascii():
            yield from self._marked_as("source", "media-name")

    def author(self) -> str | None:
        return next((name for name in map(people, self._authors()) if name), None)

    def _authors(self) -> Iterator[str]:
        near = [*self.opening, *self.inside, *self.above]
        yield from _labelled(_AUTHOR, chain(near, self.closing, self.ending))
        for text in chain(self.lead, near, self.ending, self.closing):
            if not text.isascii() and (match := _REPORTER.search(text)):
                yield match[match.lastindex or 0]
        yield ", ".join(name for name in self.head.article("author") if not _NOT_A_PERSON.search(name))
        yield from (
            match[1] for match in map(_POSTED_BY.match, near + self.closing) if match and match.string[-1] != "。"
        )
        yield from (match[1] for match in map(_BLOG_FOOT.match, self.closing) if match)
        yield from (match[1] for match in map(_SIGNED.search, self.ending) if match)
        site = self.head.first("og:site_name", "sitename")
        for name in map(self.head.first, _AUTHOR_METAS):
            if (
                name
                and name != site
                and not (_NOT_A_PERSON.search(name) or _OUTLET.fullmatch(name) or name in self.head.title)
            ):
                yield name
        for match in filter(None, map(_BY.search, near)):
            if name_only := _WESTERN_NAME.match(_NOT_WESTERN_NAME.sub("", match[1])):
                yield name_only[0]
        for given, text, _, _ in self.layout.anchors:
            if given.get("rel") == "author":
                yield squeeze(text)
        yield from (name for name in self._marked_as("author") if not _NOT_A_PERSON.search(name))

    def is_dated(self) -> bool:
        """Whether a byline stands by the headline, or the page declares when it was published."""
        if self.headline is None:
            return False
        for line in self.layout.lines[self.headline + 1 : self.headline + 6]:
            if line.linked * 2 > line.size > 20:  # in a list, the date after a link is that link's
                break
            if is_byline(line.text) and find_date(_OTHER_DATE.sub("", line.text)):
                return True
        return bool(self.head.first("articletitle", "article:published_time") or self.head.article("datePublished"))

    def date(self, url: str) -> str | None:
        return next(filter(None, self._dates(url)), None)

    def _dates(self, url: str) -> Iterator[str | None]:
        near = [_OTHER_DATE.sub("", text) for text in self.opening]
        yield from (find_date(text[label.start() :]) for text in near if (label := _PUBLISHED.search(text)))
        for value in filter(None, chain(map(self.head.meta.get, _DATE_METAS), self.head.article("datePublished"))):
            yield find_date(value) or date_in_url(value)
        yield from (find_date(text) for text in near if not text.endswith("。"))
        for text in chain(self.inside, self.above):
            if is_byline(text):
                yield find_date(_OTHER_DATE.sub("", text))
        yield from (find_date(node.attrs.get("datetime") or "") for _, node in self._marked)
        yield date_in_url(url)
        yield find_date(self.head.first("date", "dc.date", "dcterms.date", "dcterms.created", "datecreated"))
        yield from (find_date(_OTHER_DATE.sub("", text)) for text in self.closing if is_byline(text))


def _labelled(label: re.Pattern[str], texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        if match := label.search(text):
            yield text[match.end() :]
