"""HTML to a tree, in time that is linear in its size."""

import re
from collections import Counter

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 400
_MAX_OPEN_INLINE = 24
_MAX_ATTRIBUTES = 500
# Below these counts a page costs the parser little, so most pages are parsed as they are.
_SMALL_BYTES = 50_000
_FEW_BYTES = 1_000_000
_FEW_TAGS = 30_000
_FEW_UNCLOSED_TAGS = 2_500
_FEW_COPIES = 400_000
_FEW_ROOTS = 8  # `html` and `body` tags
_LONG_TAG = 8_192

# These follow the parser's own reading of a tag, and never give up on one, so a pass over a page is linear.
_ATTRIBUTE = rb"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
_CROWDED_TAG = re.compile(rb"</?[a-zA-Z][^\s/>]*+(?:%b){%d}" % (_ATTRIBUTE, _MAX_ATTRIBUTES))
_TAG = re.compile(
    rb"<(?:!(?=--)(?:[^-]++|-(?!->))*+"
    rb"|(?:(?P<raw>script|style|textarea)(?![^\s/>])|(?P<end>/?)(?P<name>[a-z][^\s/>]*+))"
    rb"(?:%b)*+[\s/]*+(?P<rest>>?(?(raw)(?:[^<]++|<(?!/(?P=raw)))*+)))" % _ATTRIBUTE,
    re.I,
)
_NEVER_NESTED = frozenset(
    b"a area base br col dd dt embed frame head hr img input li link meta option p param source tbody td th"
    b" tr track wbr path use".split()
)
_INLINE = frozenset(b"b big code em font i nobr s small strike strong tt u".split())
_ROOTS = (b"html", b"body")
# One pass finds all the tags that need care: a list's store, the roots, and inline elements with attributes.
# A search passes quickly over alternatives that start with a plain letter, and the commonest tags are not even tried.
_NAMES = [b"%b(?i:%b)" % (it[:1], it[1:]) for name in (*sorted(_INLINE), *_ROOTS) for it in (name, name.upper())]
_NOTABLE = re.compile(rb"<(?![/alp])(?:datastore>|(?:%b)[\s/][^<>]*)" % b"|".join(_NAMES))
_CLOSES_WHAT_IT_HOLDS = frozenset(
    b"article aside blockquote center div dl figure footer h1 h2 h3 h4 h5 h6 header main nav ol pre section select svg"
    b" table ul".split()
)
_STORE = b"<datastore>"
_DATASTORE = re.compile(rb"<(?:script[^<>]*>\s*<)?datastore>(.*?)(?:</datastore>(?:\s*</script>)?|\Z)", re.S)
_NEXT_GROUP, _AS_NEXT = re.compile(rb"(<nextgroup>\s*<!\[CDATA\[\s*<a\s[^<>]*>)(?=</a>)"), rb"\1next"  # it has no words
_CDATA_MARK = re.compile(rb"<!\[CDATA\[|\]\]>|</?(?:recordset|record|nextgroup)>")


def parse(html: str) -> LexborHTMLParser:
    markup = html.encode("utf-8", "replace")[:MAX_BYTES]
    is_small = len(markup) < _SMALL_BYTES and (markup.count(b"<") // 2) ** 2 < _FEW_COPIES  # half open, half copy them
    notable = [] if is_small else _NOTABLE.findall(markup)
    if _STORE in (markup if is_small else notable) and b"<![CDATA[" in markup:  # the site's script would unpack it
        markup = _DATASTORE.sub(lambda store: _CDATA_MARK.sub(b"", _NEXT_GROUP.sub(_AS_NEXT, store[1])), markup)
    if not is_small and _may_be_costly(markup, notable):
        markup = _TAG.sub(_Simplifier().rewrite, markup)
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def _may_be_costly(markup: bytes, notable: list[bytes]) -> bool:
    tags = int(np.count_nonzero(np.frombuffer(markup, np.uint8) == ord("<")))  # on a large page, faster than `count`
    if len(markup) > _FEW_BYTES or tags > _FEW_TAGS or _has_a_crowded_tag(markup) or _repeats_its_root(notable):
        return True
    if tags > _FEW_UNCLOSED_TAGS and tags - 2 * markup.count(b"</") > _FEW_UNCLOSED_TAGS:
        return True
    return tags * len(set(notable)) > _FEW_COPIES  # each inline element left open may be copied at every later tag


def _has_a_crowded_tag(markup: bytes) -> bool:
    """The parser compares each attribute of a tag with every earlier one. Only long gaps between tags are looked at."""
    probes = range(_LONG_TAG, len(markup), _LONG_TAG)
    starts = {start for at in probes if 0 <= (start := markup.rfind(b"<", 0, at)) < at - _LONG_TAG}
    return any(_CROWDED_TAG.match(markup, start) for start in starts)


def _repeats_its_root(notable: list[bytes]) -> bool:
    """The parser merges the attributes of every `body` tag into the first, as if they were one long tag's."""
    return len(notable) > _FEW_ROOTS and len([tag for tag in notable if tag[1:5].lower() in _ROOTS]) > _FEW_ROOTS


class _Simplifier:
    """Drops surplus attributes and tags, and keeps their text: the parser searches its open elements at every tag."""

    def __init__(self) -> None:
        self.blocks: list[bytes] = []
        self.open: Counter[bytes] = Counter()
        self.dropped: Counter[bytes] = Counter()
        self.open_inline = 0
        self.roots = 0

    def rewrite(self, tag: re.Match[bytes]) -> bytes:
        name = (tag["name"] or b"").lower()
        if name and not self._keeps(name, is_end=bool(tag["end"])):
            return b"<br>" if name in _CLOSES_WHAT_IT_HOLDS else b""
        if len(whole := tag[0]) > 2 * _MAX_ATTRIBUTES and _CROWDED_TAG.match(whole):
            return b"<%b%b%b" % (tag["end"] or b"", name or tag["raw"], tag["rest"])
        return whole

    def _keeps(self, name: bytes, is_end: bool) -> bool:
        if name in _ROOTS:
            self.roots += 1
            return self.roots <= _FEW_ROOTS
        return name in _NEVER_NESTED or (self._close(name) if is_end else self._start(name))

    def _start(self, name: bytes) -> bool:
        # An unclosed inline element is copied into every later paragraph, so few of them may be open.
        if name in _INLINE and self.open_inline < _MAX_OPEN_INLINE:
            self.open_inline += 1
        elif name not in _INLINE and len(self.blocks) < MAX_DEPTH:
            self.blocks.append(name)
        else:
            self.dropped[name] += 1
            return False
        self.open[name] += 1
        return True

    def _close(self, name: bytes) -> bool:
        if self.dropped[name]:
            self.dropped[name] -= 1
            return False
        if self.open[name] and name in _INLINE:
            self.open[name] -= 1
            self.open_inline -= 1
        elif self.open[name] and (name in _CLOSES_WHAT_IT_HOLDS or self.blocks[-1] == name):
            while (closed := self.blocks.pop()) != name:
                self.open[closed] -= 1
            self.open[name] -= 1
        return True
