"""What a standard's own page says of it: its status, its issuer, its dates and what it replaces."""

import re

from thresher.page.model import Page
from thresher.page.protocols import Fields

STATUSES = ("现行", "现行有效", "即将实施", "未实施", "废止", "已废止", "作废", "已作废", "被代替")
_LABELS = {
    "标准号": "标准编?号",
    "状态": "(?:标准|当前)?状态",
    "发布单位": "(?:批准)?发布(?:单位|部门|机构)",
    "归口单位": "归口(?:单位|部门)",
    "发布日期": "发布日期",
    "实施日期": "实施日期",
    "废止日期": "(?:废止|作废)日期",
    "被代替为": "被(?:以下标准)?(?:代替|替代)(?:标准)?号?",
    "代替标准": "(?:全部)?(?:代替|替代)(?:标准号?|情况)",
}
_LABEL = r"(?<![^\s|])(?:{})(?:[ ]*[:：]\s*|\s+)"
_NEXT_LABEL = r" +[\u4e00-\u9fff]{2,8}[:：]"
_ENTRIES = {
    name: re.compile(
        rf"{_LABEL.format(label)}(?![\u4e00-\u9fff]{{2,8}}[:：])([^\t\n|]{{1,100}}?)(?={_NEXT_LABEL}|[\t\n|]|\Z)"
    )
    for name, label in _LABELS.items()
}
_ANY_LABEL = re.compile("|".join(_LABELS.values()))
_READ_CHARACTERS = 3_000


class Standards:
    def fields(self, page: Page, url: str) -> Fields | None:
        """Only of a page that gives one status, as a list of standards gives many. A template's fields go first."""
        if not page.standard_numbers or page.fields:
            return None
        text = "\n".join([*page.lines_above, page.text[:_READ_CHARACTERS]])
        if len(statuses := _ENTRIES["状态"].findall(text)) != 1 or statuses[0].strip() not in STATUSES:
            return None
        found = {name: entry[1].strip() for name, pattern in _ENTRIES.items() if (entry := pattern.search(text))}
        return {
            name: value for name, value in found.items() if value.strip("-—/无") and not _ANY_LABEL.fullmatch(value)
        }
