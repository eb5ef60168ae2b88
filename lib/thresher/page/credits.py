"""What a site adds to a text that it reprints: credits, disclaimers, datelines and captions."""

import re

# The patterns read text in narrow lower case. Each is anchored, so a line that also says something else is kept.
_ROLE = (
    r"(?:本文|文章|信息|稿件|资料|图片|责任|值班|本[报网站台])?"
    r"(?:来源|来自|出处|编辑|责编|作者|记者|通讯员|供稿|撰稿|摄影|校对|[初复终]审|审核人|发布(?:时间|日期)|原文(?:链接|地址))"
    r"|(?:source|editor|author|photo|credit)(?=:)"
)
_NAMES = r"\s?[:/|丨\s](?:[^,;。?!]{0,60}。?|\s?http\S+)"
_CREDIT = re.compile(
    rf"\W{{0,3}}(?:(?:{_ROLE}){_NAMES}$|原标题|(?:免责|版权|转载|法律)(?:声明|说明|申明)|版权(?:所有|归)|©"
    r"|(?:本文|文章|本稿|以上内容)?系?(?:转载?自|转载于|摘编?自|来源于|原载)[^\d]{0,80}$|(?:转载请|如需转载|未经\w{0,8}(?:许可|授权)\W?\w{0,6}转载)"
    r"|(?:(?:特别|郑重)?声明|凡?本[文网站]).{0,60}(?:版权|转载|侵权|不代表|仅代表)"
    r"|(?:扫码|扫一扫|欢迎关注|分享到|打印本|关闭窗口|返回顶部|更多\w{0,6}请)[^\d]{0,30}$"
    r"|disclaimer\W|copyright\W+(?:c\W+)?\d|all rights reserved|(?:reporting|editing) by"
    r"|(?:this \w+ (?:was |is )?)?(?:reprinted|republished|(?:originally|first) (?:published|appeared)) )"
)
_CAPTION = re.compile(r"\W?(?:图为|资料图|图片来源)[^\d]{0,30}$")
_ASIDE = re.compile(rf"(\((?:(?:{_ROLE})[:/\s][^()\n]{{0,40}}|完)\))")
_DATELINE = re.compile(r"\w{2,14}(?:讯|日电)(?=[\s:(])|本[报网站台]讯")
_OPENING, _ENDING = 3, 4  # the lines of the text among which credits may stand


def split_credits(text: str, title: str) -> tuple[list[str], list[str]]:
    """The lines that are the article's own, and the credits."""
    pieces = _ASIDE.split(text)
    lines, credits = [line for it in " ".join(pieces[::2]).split("\n") if (line := it.strip())], pieces[1::2]

    def sift(lines: list[str], reach: int) -> list[str]:
        kept: list[str] = []
        for line in lines:
            is_caption = "图" in line[:4] and _CAPTION.match(line)
            is_credit = is_caption or (len(kept) < reach and (line == title or _CREDIT.match(line)))
            (credits if is_credit else kept).append(line)
        return kept

    lines = sift(sift(lines[::-1], _ENDING)[::-1], _OPENING)
    for at, line in enumerate(lines[:_OPENING]):
        if dateline := _DATELINE.match(line):
            credits.append(dateline[0])
            lines[at] = line[dateline.end() :]
    return lines, credits


def is_credit(line: str) -> bool:
    return bool(_CREDIT.match(line) or _CAPTION.match(line))
