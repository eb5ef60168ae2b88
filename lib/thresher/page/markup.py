"""HTML to a tree, in time that is linear in its size."""

import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 400
_MAX_OPEN_INLINE = 24
# Below these counts no nesting costs the parser much, so most pages skip the check.
_FEW_TAGS = 30_000
_FEW_UNCLOSED_TAGS = 2_500
_FEW_COPIES = 200_000
_LONG_TAG = 8_192

_TAG = re.compile(rb"<(?:(script|style)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*+)[^<>]*+>)", re.I | re.S)
_NEVER_NESTED = frozenset(
    b"a area base body br col dd dt embed frame head hr html img input li link meta option p param source tbody td th"
    b" tr track wbr path use".split()
)
_INLINE = frozenset(b"b big code em font i nobr s small strike strong tt u".split())
_STYLED_INLINE = re.compile(rb"<(?=[bcefinstuBCEFINSTU])(?i:%b)\s[^<>]*" % b"|".join(sorted(_INLINE)))
_CROWDED_TAG = re.compile(rb"<([a-zA-Z][^\s<>]*+)(?:\s++[^\s<>]++){500}[^<>]*+>")
_CLOSES_WHAT_IT_HOLDS = frozenset(
    b"article aside blockquote center div dl figure footer h1 h2 h3 h4 h5 h6 header main nav ol pre section select svg"
    b" table ul".split()
)
_DATASTORE = re.compile(rb"<(?:script[^<>]*>\s*<)?datastore>(.*?)(?:</datastore>(?:\s*</script>)?|\Z)", re.S)
_CDATA_MARK = re.compile(rb"<!\[CDATA\[|\]\]>|</?(?:recordset|record|nextgroup)>")


def parse(html: str) -> LexborHTMLParser:
    markup = html.encode("utf-8", "replace")[:MAX_BYTES]
    if b"<![CDATA[" in markup and b"<datastore>" in markup:  # a list that the site's script would unpack
        markup = _DATASTORE.sub(lambda store: _CDATA_MARK.sub(b"", store[1]), markup)
    if _has_a_long_tag(markup):
        markup = _CROWDED_TAG.sub(rb"<\1>", markup)
    if _may_nest_deeply(markup):
        markup = _TAG.sub(_Flattener().rewrite, markup)
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def _has_a_long_tag(markup: bytes) -> bool:
    """The parser compares each attribute of a tag with every earlier one."""
    probes = range(2 * _LONG_TAG, len(markup), _LONG_TAG)
    in_tags = (at for at in probes if markup.rfind(b">", 0, at) < markup.rfind(b"<", 0, at) < at - _LONG_TAG)
    return any(len(markup[at - _LONG_TAG : at].split()) > 500 for at in in_tags)


def _may_nest_deeply(markup: bytes) -> bool:
    tags = len(markup) - len(markup.replace(b"<", b""))  # several times as fast as `count`
    if tags > _FEW_TAGS or (tags > _FEW_UNCLOSED_TAGS and tags - 2 * markup.count(b"</") > _FEW_UNCLOSED_TAGS):
        return True
    # Each different inline element that is left open may be copied at every later tag.
    return tags * tags > _FEW_COPIES and tags * len(set(_STYLED_INLINE.findall(markup))) > _FEW_COPIES


class _Flattener:
    """Drops the tags that nest too deep, and keeps their text: the parser searches its open elements at every tag."""

    def __init__(self) -> None:
        self.blocks: list[bytes] = []
        self.open: Counter[bytes] = Counter()
        self.dropped: Counter[bytes] = Counter()
        self.open_inline = 0

    def rewrite(self, tag: re.Match[bytes]) -> bytes:
        name = (tag[3] or b"").lower()
        if not name or name in _NEVER_NESTED:
            return tag[0]
        keep = self._close(name) if tag[2] else self._start(name)
        return tag[0] if keep else b"<br>" if name in _CLOSES_WHAT_IT_HOLDS else b""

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
