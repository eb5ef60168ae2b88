"""Telling what surrounds an article from the article: by the names of its boxes, and by its stock phrases."""

import re
from functools import lru_cache

from thresher.page.layout import Box, is_hidden

_TAGS = frozenset({"aside", "dialog", "footer", "nav", "menu", "figcaption"})
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAMES = re.compile(
    r"\b(?:nav\w*|menus?|(?:bread)?crumbs?|foot|\w*footer\w*|copyright|relat\w+|recomm\w+|recirc\w*|popular|trending"
    r"|hot|rank\w*|xgyd|tuijian|pag(?:er|ination)|toc|modal|pop(?:up|over)?|dialog|tooltip|cookies?|consent|gdpr"
    r"|qrcode|ewm|erweima|disclaimer|statement|shengming|banquan|byline|bio|signature|sig|\w*caption|credit"
    r"|sr only|screen reader|visually ?hidden|noprint)\b"
)
# Names that the wrapper of an article may have too, as in `content-sidebar` or `ad-free`.
_DOUBTFUL_NAMES = re.compile(
    r"\b(?:ads?|advert\w*|sponsor\w*|promo\w*|banner|side(?:bar)?|aside|rail|widget|shar(?:e\w*|ing)|bdshare\w*|social"
    r"|toolbar|tools?|actions?|tags|overlay|login|signup|subscri\w+|newsletter|author|meta|player|gallery)\b"
)
_COMMENTS = re.compile(r"\b(?:comments?|comment(?:list|box|s\w+)|cmts?|pinglun|disqus|respond|feedback)\b")
_CONTENT = re.compile(
    r"\b(?:(?:article|entry|post|news|story|detail|blog|rich|editor) ?(?:content|body|text|txt|con)|trs editor|zoom"
    r"|markdown|zhengwen)\b"
)
# Names that describe the page's state or subject, as `has-sidebar` and `tag-social-media` do.
_INCIDENTAL = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category|js-has)[-_]\S+|\S*[:\[]\S*")

# Every alternative starts with a plain character, which lets the search skip quickly over other text.
_LEGAL = re.compile(
    r"版[权權](?:所有|声明|均?[归属]原?作者)|免[责責][声聲]明|特别声明|法律声明|ICP[备证備]|公网安备|网站标识码|违法和不良信息"
    r"|未经.{0,20}(?:授权|许可|允许|同意).{0,12}(?:转载|复制|镜像)|不得转载|禁止转载|谢绝转载|严禁转载|转载请(?:注明|联系)"
    r"|不代表.{0,12}(?:观点|立场)|纯属作者个人|如(?:有|涉及?).{0,8}(?:侵权|版权)|凡本[网站]|本[网站](?:不承担|转载|不对|对此)"
    r"|All [Rr]ights [Rr]eserved|ALL RIGHTS RESERVED|Copyright ?(?:©|\(c\)|\d{4})|© ?\d{4}"
)
_CONTROLS = frozenset(
    [
        "分享",
        "收藏",
        "打印",
        "关闭",
        "点赞",
        "举报",
        "纠错",
        "广告",
        "返回",
        "分享到",
        "返回顶部",
        "返回列表",
        "打印本页",
        "关闭窗口",
        "正文",
        "展开全文",
        "阅读全文",
        "加载中",
        "advert",
        "advertisement",
        "ad",
        "sponsored",
        "subscribe",
        "share",
        "print",
    ]
)
_STOCK_OPENING = re.compile(
    r"[\W_]{0,3}(?:(?:上|下|前|后)一(?:篇|条|页|则)|(?:您|你)?(?:当前|现在|所在)的?(?:所在)?位置|分享(?:到|至|本文)|打印本页"
    r"|关闭(?:窗口|本页)|返回(?:顶部|首页|列表|搜狐)|字(?:号|体)(?:大小)?\s*[:：【\[]|扫一扫|扫描二维码|长按.{0,6}二维码"
    r"|点击(?:进入|查看|上方|下方|蓝字)|(?:本文)?(?:标签|关键[词字])\s*[:：]\s*$|(?:声明|风险提示)\s*[:：】]"
    r"|您的浏览器|(?:advertisement|share (?:this|on)|sign up for|subscribe to|follow us|read (?:more|also|next)\s*:"
    r"|related(?: \w+)?\s*:|see also:|click here|your browser|loading\W*$))",
    re.I,
)
_AFTERWORD = re.compile(
    r"[\W_]{0,3}(?:(?:相关|推荐|延伸|热门|精彩|更多|猜你|为您|往期|最新|热点|网友|全部|发表|我要|热|相關)"
    r"(?:阅读|新闻|文章|链接|推荐|报道|资讯|内容|喜欢|回顾|评论|排行|稿件|专题|閱讀|新聞)|评论|友情链接|郑 ?重 ?声 ?明|免责声明"
    r"|related(?: \w+)?|more (?:from|on|like|great|stories).{0,30}|don.t miss|you (?:may|might) also like|recommended.{0,10}|read (?:more|next)"
    r"|(?:\d+ )?(?:comments?|responses?)|leave a (?:reply|comment))[\W\d_]{0,8}$",
    re.I,
)
_ROLES = (("comments", _COMMENTS), ("furniture", _NAMES), ("doubtful", _DOUBTFUL_NAMES), ("content", _CONTENT))
_MAX_NOTICE = 600


def box_role(box: Box) -> str:
    """`comments`, `furniture`, `doubtful` (furniture, unless full of prose), `content`, or nothing."""
    node = box.node
    if node.tag in _TAGS:
        return "furniture"
    if not (given := node.attributes):
        return ""
    if "hidden" in given or ("style" in given and is_hidden(given["style"])):
        return "furniture"
    return _role_by_name(given.get("class")) or _role_by_name(given.get("id") or given.get("itemprop"))


@lru_cache(maxsize=4096)
def _role_by_name(name: str | None) -> str:
    if not name:
        return ""
    words = " ".join(_WORD.findall(_INCIDENTAL.sub("", name[:300]))).lower()
    return next((role for role, names in _ROLES if names.search(words)), "")


def is_control(text: str) -> bool:
    return len(text) < 16 and text.strip("[]【】:： .").lower() in _CONTROLS


def is_boilerplate(text: str) -> bool:
    """A legal notice, or one of the site's controls. A paragraph that discusses copyright is neither."""
    if _STOCK_OPENING.match(text):
        return len(text) < 200 or "声明" in text[:6]
    first = _LEGAL.search(text) if len(text) < _MAX_NOTICE else None
    if first is None:
        return False
    return first.start() < 4 or len(text) < 60 or _LEGAL.search(text, first.end()) is not None


def opens_afterword(text: str) -> bool:
    """A heading, such as 相关阅读, after which the article is over."""
    return _AFTERWORD.match(text) is not None
