"""The numbers of standards and of official documents, found in text and put in their official spelling."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from thresher.page.model import Page
from thresher.page.protocols import Fields

# Codes that are nothing but standards, and so need no year.
_NATIONAL = "GB GBZ GBJ GJB JJG JJF JGJ CJJ JTG JTJ JTS CECS TSG"
_INTERNATIONAL = "ISO/IEC/IEEE ISO/IEC ISO/TS ISO/TR IEC/TS IEC/TR ISO IEC IEEE EN"
# China's industry codes. They need `/T` or a year, for MH370 is a flight and CB400 a motorcycle.
_INDUSTRY = (
    "AQ BB CB CH CJ CY DA DB DL DY DZ EJ FZ GA GC GH GM GY HB HG HJ HS HY JB JC JG JR JT JY KA LB LD LS LY MH MT MZ "
    "NB NY QB QC QJ QX RB RF SB SC SF SH SJ SL SN SW SY TB TD TY WB WH WJ WM WS WW XB XF YB YC YD YJ YS YY YZ ZY"
)


class Numbers:
    def fields(self, page: Page, url: str) -> Fields:
        words = "\n".join([page.title or "", *page.lines_above, page.text])
        return {"standard_numbers": standard_numbers(words), "document_numbers": document_numbers(words)}


def _any_of(codes: str) -> str:
    return "|".join(sorted(codes.split(), key=len, reverse=True)).replace("/", "[ ]?/?[ ]?")


_LATIN_RUN = re.compile(r"[A-Za-zＡ-Ｚａ-ｚ][ -~！-～\xa0\u3000‐-―−∕﹣]{3,}+年?")
_LONGEST_CODE = 24
_FIGURES = re.compile(r"[0-9０-９](?:[^0-9０-９\n]{0,14}+[0-9０-９])*+")
_ASCII_MARKS = str.maketrans("‐‒–—―−∕", "------/")
_YEAR = r"(?:19|20)\d\d"
_STANDARD = re.compile(
    rf"""(?<![A-Z0-9])(?:
        (?P<international>{_any_of(_INTERNATIONAL)})[ ]?
        (?P<serial>\d{{3,5}}(?:-\d{{1,3}}(?!\d))*)(?:[ ]?[-:][ ]?(?P<edition>{_YEAR}))?
    |   (?:
            (?P<local>DB[ ]?\d\d(?:\d\d)?)(?=[ ]?[/TZ]|[ ]\d)
        |   (?<!/)(?P<body>[TQ][ ]?/[ ]?(?:[A-Z]{{2,10}}|\d{{2,6}}[ ]?[A-Z]{{2,6}}))
        |   (?P<national>{_any_of(_NATIONAL)})
        |   (?P<industry>{_any_of(_INDUSTRY)})
        )
        [ ]?[/_-]?[ ]?(?P<force>[TZ])?[ /_]{{0,2}}
        (?P<number>(?:(?<=[ ])[A-H])?\d{{1,6}}(?:\.\d{{1,3}})*(?:-\d\d?(?=-{_YEAR}))?)
        (?:(?:[ ]?(?:-{{1,2}}|[:_])[ ]?|[ ](?={_YEAR}(?!年)))(?P<year>{_YEAR}|[5-9]\d))?
    )(?!\d)""",
    re.VERBOSE,
)
# Without a year or `/T`, these are more often a size, a model year or a camera's sensitivity: 8GB 256GB, ISO 400.
_NOT_A_NUMBER = re.compile(rf"\d\d?|{_YEAR}|128|256|512|1024|[1248]00|1600|3200|6400|12800|25600")

_SERIAL = re.compile(
    r"[〔\[［【(（﹝〖<]\s*([12１２]\d{3})\s*[〕\]］】)）﹞〗>]\s*第?\s*(\d{1,5})\s*(?:[号號]|\Z)"
    r"|([12１２]\d{3})[ -](\d{1,5})\s*[号號]"
)
_ORDER = re.compile(r"(令|公告|通告)\s*[(（]?\s*(?:(\d{4})\s*年\s*)?第\s*(\d{1,5})\s*[号號]")
_NUMBERED = re.compile(r"\d\s*(?:[号號]|\Z)")
_ISSUER = re.compile(r"[一-鿿]+(?= ?\Z)")
# Chinese has no spaces: the issuer's code starts after the last word that belongs to the sentence.
_SENTENCE_WORDS = re.compile(
    ".*(?:[的了和及与或据照按见即在于为是将把被对由从以该如系等]|[印转下签]发(?=..)|发布|落实|贯彻|执行|实施|废止|"
    "[文字编]号|文件|依|符合|违反|出台|修订|通知|详|关于|学习|解读|参考|遵循|下达|取得|通过|要求)(?=..)"
)
_LONGEST_ISSUER = 16


def standard_numbers(text: str) -> list[str]:
    """Such as `GB/T 23331-2020`, `DB31/T 1234-2020`, `T/CFLP 0016-2019` and `ISO 9001:2015`: in order, each once."""
    if not (runs := "\n".join(_LATIN_RUN.findall(text))):
        return []
    # The search is slow, so it is given only the figures, and the few letters before them where a code may stand.
    runs = "\n".join(runs[max(found.start() - _LONGEST_CODE, 0) : found.end() + 1] for found in _FIGURES.finditer(runs))
    if not runs.isascii():
        runs = normalize("NFKC", runs).translate(_ASCII_MARKS)
    return list(dict.fromkeys(filter(None, map(_spell_standard, _STANDARD.finditer(runs.upper())))))


def locate_standards(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Where each number stands in a short text that has no full-width forms, and its official spelling."""
    plain = re.sub("[a-z]+", lambda letters: letters[0].upper(), text.translate(_ASCII_MARKS))
    return ((match.span(), spelled) for match in _STANDARD.finditer(plain) if (spelled := _spell_standard(match)))


def _spell_standard(match: re.Match[str]) -> str | None:
    if match["international"]:
        if not match["edition"] and _NOT_A_NUMBER.fullmatch(match["serial"]):
            return None
        code = "/".join(re.findall("ISO|IEC|IEEE|EN|T[SR]", match["international"]))
        return f"{code} {match['serial']}" + (f":{match['edition']}" if match["edition"] else "")
    force, number, year = match.group("force", "number", "year")
    is_marked = year or match["local"] or (force and "/" in match[0])
    if not is_marked and (not (force or match["national"]) or _NOT_A_NUMBER.fullmatch(number)):
        return None
    code = (match["local"] or match["body"] or match["national"] or match["industry"]).replace(" ", "")
    mark = f"/{force}" if force else "/" if match["local"] else ""
    return f"{code}{mark} {number}" + (f"-{year}" if year else "")


def document_numbers(text: str) -> list[str]:
    """Such as `发改环资〔2021〕1310号` and `交通运输部令2019年第2号`: in order, each once."""
    return list(dict.fromkeys(spelled for _, spelled in locate_documents(text)))


def locate_documents(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Where each number stands, and its official spelling."""
    # A search for digits is slow, and most texts have no 号: then only a number at the very end can count.
    for end in _NUMBERED.finditer(text, 0 if "号" in text or "號" in text else max(len(text.rstrip()) - 1, 0)):
        start = max(0, end.start() - 24)
        if match := _last(_SERIAL, text, start, end.end()):
            serial = f"〔{int(match[1] or match[3])}〕{int(match[2] or match[4])}号"
        elif match := _last(_ORDER, text, start, end.end()):
            serial = match[1] + (f"{int(match[2])}年" if match[2] else "") + f"第{int(match[3])}号"
        else:
            continue
        if issuer := _issuer(text[max(0, match.start() - _LONGEST_ISSUER) : match.start()]):
            yield (text.rindex(issuer, 0, match.start()), match.end()), issuer + serial


def _last(pattern: re.Pattern[str], text: str, start: int, end: int) -> re.Match[str] | None:
    return next((match for match in pattern.finditer(text, start, end) if match.end() == end), None)


def _issuer(before: str) -> str:
    if not (run := _ISSUER.search(before)):
        return ""
    sentence = _SENTENCE_WORDS.match(_keep_names(run[0]))
    return run[0][sentence.end() if sentence else 0 :]


def _keep_names(run: str) -> str:
    """Hide the 和 inside names such as 工业和信息化部, which would otherwise end the sentence there."""
    return re.sub("(?<=工业|住房|发展|资源|文化)和(?=信息|城乡|改革|社会|旅游|规划)|(?<=共)和", "·", run)


def number_key(number: str) -> str:
    """The number as lower-case letters and digits alone: the same however it was typed."""
    spelled = standard_numbers(number) or document_numbers(number) or [number]
    return "".join(filter(str.isalnum, normalize("NFKC", spelled[0]))).lower()
