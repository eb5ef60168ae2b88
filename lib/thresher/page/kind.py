"""What sort of page this is: an article, a list, or a wall, a shell or an error page."""

import re

from thresher.page.body import Body
from thresher.page.byline import is_byline
from thresher.page.furniture import opens_afterword
from thresher.page.head import Head
from thresher.page.kin import look_of
from thresher.page.layout import Layout
from thresher.page.model import Kind, Page, Record
from thresher.page.weights import is_link_line, is_sentence

# Sizes are in UTF-8 bytes: three to a Chinese character.
_BARE_PAGE = 300
_NOTICE = 20
_SHORT_TEXT = 600
_LONG_TEXT = 1500
_HEADLINE_LINK = 21
_MAX_SUMMARY = 900
_PROFILE_SHARE = 0.25  # of all the text on a page

_HOME = re.compile(r"https?://[^/?#]+/?(?:(?:index|default|home|main)\.\w+)?(?:#.*)?", re.I)
_FORUM = re.compile(
    r"[/.](?:bbs\w*|forums?|discuss|community|boards|tieba)[./]|/(?:threads?|questions|viewtopic|viewthread|showthread)\b"
    r"|discuz|phpbb|phpwind|vbulletin|discourse|xenforo|[-_|].{0,7}(?:论坛|論壇|forums?)$"
)
_MISSING = re.compile(
    r"^\W*(?:(?:http|error|错误)\W*)*404\W*(?:$|error|错误|页面)"
    r"|(?:页面|网页|頁面|網頁|文章|内容|信息|资源|文件|稿件|帖子|主题|栏目|地址)"
    r".{0,12}(?:不存在|未找到|没有?找到|找不到|[已被]删除|已失效|已下线|走丢|丢失|不见了)"
    r"|(?:找不到|未找到|没有找到|无法找到).{0,10}(?:页|頁|文章|内容|信息|资源|文件)"
    r"|\bnot (?:be )?found\b|(?:page|article) (?:does ?n.t|does not|no longer) exists?",
    re.I,
)
_REFUSAL = re.compile(
    r"暂无(?:相关|任何)?(?:内容|数据|信息|记录|文章|新闻|资料)|没有(?:相关|任何)(?:内容|数据|信息|记录)"
    r"|建设中|敬请期待|[请請](?:先|您)?登[录陆錄]"
    r"|(?:系统|服务器|参数)(?:内部)?(?:错误|繁忙|异常)|出错[了啦]|无权(?:限)?访问|没有权限|访问被拒绝|禁止访问|正在跳转"
    r"|\b(?:forbidden|access denied|server error|bad gateway|service (?:temporarily )?unavailable"
    r"|please (?:log|sign) ?in|no (?:results|posts))\b",
    re.I,
)
_LOGIN_TITLE = re.compile(r".{0,6}(?:登[录陆錄]|注册)|(?:log|sign) ?(?:in|up)", re.I)
_CHALLENGE_TEXT = re.compile(
    r"(?:安全|人机|滑动|访问|身份)验证|(?:输入|填写)(?:下方|图中|图片中)?的?验证码.{0,6}(?:继续|访问)|拖动.{0,4}滑块|访问(?:过于|太)频繁"
    r"|浏览器安全检查|异常(?:访问|流量)|just a moment|checking your browser|attention required"
    r"|(?:verify|confirm) (?:that )?you(?: a|.)re (?:a )?human|are you a robot|unusual traffic",
    re.I,
)
_CHALLENGE_CODE = re.compile(r"__jsl_clearance|acw_sc__v2|\$_ts\b|_cf_chl|cf-chl|yunsuo_|wzws|var arg1=")
_RELOAD = re.compile(r"location(?:\.href)?\s*=|location\.(?:reload|replace)")


def is_forum(head: Head, url: str) -> bool:
    """Whether the page's address, maker or markup says that replies are its content, not comments on it."""
    is_marked = any(thing.get("@type") in ("DiscussionForumPosting", "QAPage") for thing in head.things)
    return is_marked or _FORUM.search(f"{url} {head.first('generator')[:40]} {head.title[-8:]}".lower()) is not None


def is_bare(layout: Layout) -> bool:
    return len(layout.lines) < 12 and sum(line.size for line in layout.lines) < _BARE_PAGE


def is_challenge(layout: Layout, head: Head) -> bool:
    lines = layout.lines
    if len(lines) > 20 or sum(line.size for line in lines) > _SHORT_TEXT or _asks_for_password(layout):
        return False
    if _CHALLENGE_TEXT.search(" ".join([head.title, *(line.text for line in lines)])):
        return True
    sets_cookie = any("document.cookie" in code and _RELOAD.search(code) for code in head.scripts)
    return is_bare(layout) and (sets_cookie or any(map(_CHALLENGE_CODE.search, head.scripts)))


def is_shell(layout: Layout, page: Page) -> bool:
    """It has scripts, and neither text nor anywhere to go."""
    leads_on = any(link.role in ("redirect", "frame") for link in page.links) or len(page.links) > 3
    return "script" in layout.noted and is_bare(layout) and page.kind != "article" and not leads_on


def says_missing(layout: Layout, page: Page, is_dated: bool) -> bool:
    if len(page.text.encode()) > _SHORT_TEXT or is_dated:
        return False
    own_words = [line.text for line in layout.lines if not line.linked and line.size < 150]
    return any(map(_MISSING.search, [page.title or "", page.text[:100], *own_words[:40]]))


def companies_of(layout: Layout, page: Page, url: str) -> list[Record]:
    """The records of a directory or a profile. A firm's own card, beside each of its site's lists, makes neither."""
    companies = [record for record in page.records if record.kind == "company"]
    if len(companies) == 1:
        fields = companies[0].fields
        share = len("".join(fields.values()).encode()) / max(sum(line.size for line in layout.lines), 1)
        is_subject = fields["name"] in (page.title or "") and not _HOME.fullmatch(url)
        if not (is_subject or share > _PROFILE_SHARE or (fields["name"] in page.text and _headline_links(layout) < 3)):
            return []
    return companies


def _headline_links(layout: Layout) -> int:
    return len([line for line in layout.lines if line.linked >= _HEADLINE_LINK])


def page_kind(layout: Layout, page: Page, body: Body, url: str, has_headline: bool, is_dated: bool) -> Kind:
    """`is_dated` says that the page shows a date with its headline, as articles do and other pages seldom do."""
    headline_links = _headline_links(layout)
    otherwise: Kind = "list" if headline_links >= 3 or len(layout.anchors) >= 10 else "other"
    size = len(page.text.encode())
    if size < _SHORT_TEXT and not is_dated and _turns_away(layout, page):
        return "other"
    if _holds_summaries(layout, body, is_dated) or _runs_on_from_links(layout, body, is_dated):
        return "list"
    if _HOME.fullmatch(url) and not is_dated:
        linked = sum(line.linked for line in layout.lines)
        return "article" if size > max(_LONG_TEXT, 3 * linked) or (size > _NOTICE and not linked) else otherwise
    if is_dated:
        return "article" if size >= _NOTICE or page.attachments else otherwise
    prose = sum(line.size for at in body.lines if is_sentence(line := layout.lines[at]))
    if prose >= _SHORT_TEXT or (has_headline and size >= _LONG_TEXT):
        return "article"
    if _introduces_a_list(layout, body):
        return "list"
    return "article" if prose >= (2 * _NOTICE if has_headline or headline_links < 3 else _BARE_PAGE) else otherwise


def _turns_away(layout: Layout, page: Page) -> bool:
    """A login page, an error page, or a section with nothing in it."""
    is_login = _LOGIN_TITLE.fullmatch(page.title or "") is not None or _asks_for_password(layout)
    return is_login or _REFUSAL.search(page.text) is not None


def _asks_for_password(layout: Layout) -> bool:
    """On a page with little else: portals have a login box in their top bar."""
    inputs = layout.nodes("input") if len(layout.lines) < 60 else []
    return any(node.attrs.get("type") == "password" for node in inputs)


def _holds_summaries(layout: Layout, body: Body, is_dated: bool) -> bool:
    """Whether the text is one or more of a run of teasers: a linked headline each, with a few lines under it."""
    lines = layout.lines
    if not body.lines or sum(lines[at].size for at in body.lines if lines[at].size > _MAX_SUMMARY) > 2 * _MAX_SUMMARY:
        return False
    leading = lines[max(body.lines[0] - 3, 0) : body.lines[0] + 1]
    if is_dated and not any(line.linked >= _HEADLINE_LINK and is_link_line(line) for line in leading):
        return False  # an article that has links to others set between its paragraphs
    kept = set(body.lines)
    runs: dict[tuple[str | None, str], list[int]] = {}  # by the look of the headline: the text's bytes under each
    seen = set()  # a thread repeats its title and its members' names; a list repeats no headline
    for at in range(max(body.lines[0] - 30, 0), min(body.lines[-1] + 30, len(lines) - 1)):
        line = lines[at]
        if line.linked < 18 or not is_link_line(line) or line.text in seen or is_byline(line.text[:24]):
            continue
        seen.add(line.text)
        after = range(at + 1, min(at + 7, len(lines)))
        end = next((to for to in after if lines[to].linked >= 18 and is_link_line(lines[to])), at + 4)
        if 45 <= sum(under.size - under.linked for under in lines[at + 1 : end]) <= _MAX_SUMMARY:
            held = sum(lines[under].size for under in range(at + 1, end) if under in kept)
            runs.setdefault(look_of(line.box), []).append(held)
    size = sum(lines[at].size for at in kept if not is_link_line(lines[at]))
    counts = [sum(map(bool, run)) - 1 if is_dated else len(run) for run in runs.values() if sum(run) > 0.6 * size]
    return max(counts, default=0) >= 2


def _runs_on_from_links(layout: Layout, body: Body, is_dated: bool) -> bool:
    """Whether most of the text is teasers that have their headline and their summary on one line."""
    lines = layout.lines
    linked = {at for at in body.lines if lines[at].linked >= _HEADLINE_LINK and lines[at].size < _MAX_SUMMARY}
    if is_dated or len(linked) < 4:
        return False
    opened = {
        at for _, text, _, at in layout.anchors if at in linked and len(text) > 6 and text[:6] in lines[at].text[:20]
    }
    return sum(lines[at].size for at in opened) > 0.7 * sum(lines[at].size for at in body.lines)


def _introduces_a_list(layout: Layout, body: Body) -> bool:
    """A section's few words about itself, straight before its headlines."""
    after = layout.lines[body.lines[-1] + 1 : body.lines[-1] + 11] if body.lines else []
    if not after or opens_afterword(after[0].text):
        return False
    if after[0].text in ("目录", "目錄", "Contents", "Table of Contents"):
        return True
    listed = [line.linked >= _HEADLINE_LINK for line in after]
    return any(listed[:2]) and sum(listed) >= 5
