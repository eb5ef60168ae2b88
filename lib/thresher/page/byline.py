"""The wording of bylines: telling one from prose, and taking the names out of it."""

import re

from thresher.page.dates import find_date
from thresher.page.layout import squeeze

MAX_BYLINE = 160

_LABEL = (
    r"(?:文章|信息|稿件|新闻|资料|内容|本文|文字)?(?:来\s?源|來源|出处)|(?:本文|原文|文章)?作\s?者|责任编辑|責任編輯|责编|编辑|审核|校对"
    r"|(?:发布|发表|更新|发稿|添加|录入|成文|发文)?(?:时间|日期)|发布(?:人|者|机构|单位)|(?:浏览|点击|阅读|访问)(?:次数|量|数|率)?"
    r"|字号|字体|分享|人气|评论|记者|通讯员|供稿|撰稿人?|摄影|栏目|分类|标签"
)
_VALUE_END = re.compile(
    rf"(?:{_LABEL})\s*[:：]|\s(?!记者|通讯员)(?:{_LABEL})|(?:19|20)\d\d[-/.年]|\d\d?[-:]\d\d|[|｜【\[\]】<>。；;]|打印|我要"
)
_BYLINE = re.compile(rf"(?:{_LABEL})\s*[:：]|\d\d:\d\d|(?:发表|发布)于")
_WESTERN_BYLINE = re.compile(r"(?:By|Posted|Published|Updated)\b|.*\d:\d\d(?!.*\.$)")
_TITLES = re.compile(
    r"\S*(?:记者|記者|通讯员|评论员|实习生|撰稿人)|\S*(?:报道|报导|摄影?|整理|供稿)$|[文图]\s*/|/\s*[文图]"
)
_NO_OUTLET = re.compile(r"未知|不详|暂无|转载|null|\w+=.*|[\W\d]*")
_NOBODY = re.compile(
    r"佚名|未知|不详|匿名|暂无|无|本站|原创|转载|管理员|系统管理员|完|图|资料图|略|admin(?:istrator)?|null|none|unknown|https?:.*|[\W\d_]*",
    re.I,
)


def is_byline(text: str) -> bool:
    """A line of labels and values, or little more than a date."""
    if len(text) > MAX_BYLINE or text.endswith("。"):
        return False
    is_labelled = _WESTERN_BYLINE.match(text) if text.isascii() else _BYLINE.search(text)
    return is_labelled is not None or (len(text) < 24 and find_date(text) is not None)


def _value(text: str) -> str:
    """Up to the next label, and without the bracket that closes the byline."""
    value = _VALUE_END.split(text, maxsplit=1)[0]
    if value.count("）") + value.count(")") > value.count("（") + value.count("("):
        value = re.split("[)）]", value, maxsplit=1)[0]
    return value.strip(" :：,，、/(（-")


def outlet(text: str) -> str | None:
    """The outlet's name in what follows a label such as 来源."""
    name = _value(text)
    if not name.isascii():
        name = re.split(r"(?<=[^\x00-\x7f])\s|，", name, maxsplit=1)[0]
    return name if 1 < len(name) <= 50 and not _NO_OUTLET.fullmatch(name) else None


def people(text: str) -> str | None:
    """The names in what follows a label such as 作者, without their job titles."""
    names = _value(text)
    if not names.isascii():
        names = squeeze(_TITLES.sub(" ", re.split("[(（：]|出自", names, maxsplit=1)[0])).strip(" 、，,/:：")
    names = re.sub(r"^(?:.*\bposts )?[Bb]y\s+|\s+(?:and|&)$", "", names)
    return names if len(names) <= 80 and not _NOBODY.fullmatch(names) else None
