import random
from dataclasses import replace

import pytest

from tests.support.sites import text_of
from thresher.page.abridging import RepeatedMarkup
from thresher.page.html.elements import elements_of, emptied, outermost
from thresher.page.maintext.repeated import RepeatedText
from thresher.page.reader import Reader

READER = Reader.load()
MENU = "".join(f'<li><a href="/section/{number}/">第{number}栏目</a></li>' for number in range(80))
SCRIPT = "<script>function show(id) { location.href = '/show/' + id }" + "var a = '</div>';" * 50 + "</script>"
FOOTER = f"<footer><p>主办单位：某市交通运输局 地址：某市人民路一号 {'备案信息 ' * 20}</p></footer>"


def page(number, menu=MENU, own="", charset="utf-8", footer=FOOTER):
    return f"""<html><head><meta charset="{charset}"><title>第{number}号新闻的标题</title>{SCRIPT}</head><body>
        <nav><ul>{menu}</ul></nav><div class="main"><h1>第{number}号新闻的标题</h1>
        <p>发布时间：2025-03-04 10:20 来源：某日报 作者：李四</p><div><p>{text_of(str(number), False)}</p>{own}</div>
        <a href="/section/{number}/">同一栏目的其他新闻</a><a href="/{number + 1}.html">下一篇新闻的标题</a></div>
        {footer}</body></html>""".encode(charset)


class Site:
    def __init__(self, pages=()):
        self.markup, self.repeated = RepeatedMarkup(), RepeatedText()
        for content in pages:
            self.read(content)

    def read(self, content):
        return self.markup.read(content, self._read)

    def _read(self, content, left_out):
        return READER.read(content, "http://a.example/1.html", "", self.repeated, left_out=left_out)


def comparable(read):
    return replace(read, is_abridged=False, zones={}, lines_above=[], links=sorted({it.href for it in read.links}))


@pytest.mark.parametrize("charset", ["utf-8", "gbk"])
def test_later_articles_are_abridged_and_give_what_they_give_whole(charset):
    site = Site(page(number, charset=charset) for number in (1, 2))
    for number in range(3, 9):
        abridged = site.read(content := page(number, charset=charset))
        whole = READER.read(content, "http://a.example/1.html")
        assert abridged.is_abridged
        assert comparable(abridged) == comparable(whole)
        assert "/section/2/" in [link.href for link in abridged.links]  # the page learned from had it twice
        assert abridged.zones["anchor"][:100] == whole.zones["anchor"][:100]


@pytest.mark.parametrize(
    "content",
    [
        page(3, menu=MENU.replace("/section/7/", "/section/x/")),
        page(3, own='<a href="javascript:show(7)">下载</a>'),
        page(3, own='<p><a href="/a.pdf">附件：名单.pdf</a></p>'),
        page(3, own='<a href="/1_2.html">2</a>'),
        page(3).replace(b"2025-03-04 10:20", b""),
        page(3).replace(b"<title>", b'<meta name="robots" content="nofollow"><title>'),
    ],
    ids=["another menu", "a call of a script", "an attachment", "a further page", "no date", "nofollow"],
)
def test_a_page_that_may_need_what_is_left_out_is_read_whole(content):
    assert Site([page(1), page(2)]).read(content) == READER.read(content, "http://a.example/1.html")


def test_the_records_of_a_table_that_a_site_repeats_are_put_back():
    rows = "".join(f"<tr><td>第{number}码头</td><td>{number}万吨</td><td>甲级</td></tr>" for number in range(9))
    table = f"<div><table><tr><th>名称</th><th>能力</th><th>等级</th></tr>{rows}</table></div>"
    site = Site()
    pages = [site.read(page(number, footer=table)) for number in range(6)]
    assert [(len(it.records), it.is_abridged) for it in pages] == [(9, False)] * 2 + [(9, True)] * 4
    assert len(site.read(page(7, footer=table, own=table.replace("码头", "泊位"))).records) == 18


def test_a_site_is_not_abridged_if_its_results_come_from_what_it_repeats():
    site, footer = Site(), FOOTER.replace("<p>", '<p><a rel="author" href="/about">王五</a>')
    pages = [site.read(page(number, footer=footer).replace("作者：李四".encode(), b"")) for number in range(6)]
    assert all(it.author == "王五" and not it.is_abridged for it in pages)


def test_a_new_design_is_learned_and_checks_go_on():
    site = Site([page(1), page(2)])
    redesigned = [site.read(page(number, menu=MENU.replace("栏目", "频道"))) for number in range(3, 30)]
    assert [at for at, it in enumerate(redesigned) if not it.is_abridged] == [*range(6), 21]


def test_elements_are_emptied_only_where_they_are_the_same_to_the_byte():
    rng, long = random.Random(1), "x" * 200
    tags = ["<div>", "</div>", "<ul>", "</UL>", "<!--", "-->", "<script>", "</script>", "<", ">", long]
    for _ in range(300):
        markup = "".join(rng.choices(tags, k=30)).encode()
        elements = elements_of(markup)
        outer = outermost(elements, {it.key for it in elements.values()}).values()
        assert len(emptied(markup, outer)) == len(markup) - sum(it.size - it.tag_size for it in outer)
    markup = f"<p>a</p><div id=m><ul>{long}</ul></div><!--{long}--><div>{long}</ul></div>".encode()
    elements = elements_of(markup)
    outer = outermost(elements, {it.key for it in elements.values()}).values()
    assert emptied(markup, outer) == f"<p>a</p><div id=m></div><!----><div>{long}</ul></div>".encode()
    assert emptied(markup.replace(b"x</ul>", b"y</ul>"), outer) is None
