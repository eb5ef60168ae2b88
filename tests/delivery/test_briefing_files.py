import subprocess
from datetime import UTC, datetime, timedelta
from io import BytesIO

import docx
import pypdfium2
import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from tests.library.stored import stored_workspace
from tests.reports.test_stories import ROUTE
from tests.support.commands import thresher
from thresher import Workspace
from thresher.delivery.briefing import make_briefing
from thresher.library.content import Content
from thresher.library.database import Database
from thresher.library.reviews import Review, Reviews

NOW = datetime.now(UTC)
ODD = "<b>*粗*</b> [链接](x) `a` &amp; #"


def page(title, text="这是一篇关于港口的文章，它只有一句话。", seen=1, age=0, kind="新闻", **others):
    first_seen = NOW - timedelta(hours=seen)
    date, categories = (first_seen - timedelta(age)).date().isoformat(), {"kind": kind} if kind else {}
    own = {"title": title, "text": text, "date": date, "categories": categories, "first_seen": first_seen.timestamp()}
    return own | others


PAGES = {
    "http://a.example/route": page(*ROUTE[0], score=0.95, source="港口报"),
    "http://b.example/route": page(*ROUTE[2]),
    "http://a.example/rule": page("危险货物新规", kind="政策"),
    "http://a.example/odd(1)": page(ODD + "\x0b", "1. 这是 <i>一句</i> 足够长的 _正文_，它不是列表。", kind=None),
    "http://a.example/old": page("多年前的规划", age=900),
    "http://a.example/last-week": page("上周的消息", seen=100),
    "http://a.example/sport": page("足球", relevant=False),
    "http://c.example/rule": page("危险货物新规", copy_of="http://a.example/rule"),
}


@pytest.fixture
def workspace(tmp_path):
    made = stored_workspace(tmp_path, PAGES)
    made.categories_file.write_text('[kind."政策"]\n[kind."新闻"]\n', encoding="utf-8")
    return made


def decide(workspace, url, status, like=None, **typed):
    [article] = [it for it in Workspace(workspace.root).articles(html=False) if it.url == (like or url)]
    with Database(workspace.library_url) as database:
        Reviews(database).save([Review.untouched(url, Content.of(article)).correct(typed).decide(status)])


def outline(workspace, **options):
    sections = make_briefing(workspace, NOW - timedelta(1), **options).sections
    return [(it.is_archive, it.name, [[item.title for item in story] for story in it.stories]) for it in sections]


def test_the_news_comes_by_category_and_story_and_then_the_archive(workspace):
    assert outline(workspace) == [
        (False, "政策", [["危险货物新规"]]),
        (False, "新闻", [[ROUTE[0][0], ROUTE[2][0]]]),
        (False, "其他", [[ODD]]),
        (True, "新闻", [["多年前的规划"]]),
    ]
    assert outline(workspace, until=NOW - timedelta(hours=2)) == []
    short = make_briefing(workspace, NOW - timedelta(1), most=4)
    assert (short.count, [it.is_archive for it in short.sections], "1" in short.closing) == (5, [False] * 3, True)


def test_it_has_the_editors_corrections_and_nothing_that_was_rejected(workspace):
    decide(workspace, "http://a.example/old", "published", title="港口规划", **{"category:kind": "政策"})
    decide(workspace, "http://a.example/last-week", "published")
    decide(workspace, "http://a.example/odd(1)", "rejected")
    decide(workspace, "http://c.example/rule", "rejected", like="http://a.example/rule")
    decide(workspace, "http://gone.example/", "published", like="http://a.example/old", title="原文已删", date=None)
    assert outline(workspace) == [
        (False, "新闻", [[ROUTE[0][0], ROUTE[2][0]], ["原文已删"]]),
        (True, "政策", [["港口规划"]]),
    ]
    assert outline(workspace, published=True) == [
        (False, "政策", [["港口规划"]]),
        (False, "新闻", [["上周的消息"], ["原文已删"]]),
    ]


@pytest.mark.parametrize("suffix", ["html", "md", "docx"])
def test_each_format_has_every_link_and_keeps_text_as_text(workspace, suffix):
    stream = BytesIO()
    assert Workspace(workspace.root).briefing(stream, suffix) == 5
    if suffix == "docx":
        paragraphs = docx.Document(stream).paragraphs
        links = {link.text: link.url for it in paragraphs for link in it.hyperlinks}
        text = "\n".join(it.text for it in paragraphs)
    else:
        markup = stream.getvalue().decode()
        tree = LexborHTMLParser(markup if suffix == "html" else MarkdownIt().render(markup))
        links, text = {it.text(): it.attrs["href"] for it in tree.css("a")}, tree.body.text()
    assert (links[ROUTE[2][0]], links["多年前的规划"]) == ("http://b.example/route", "http://a.example/old")
    assert links[ODD] in ("http://a.example/odd(1)", "http://a.example/odd%281%29")
    assert f"港口报 · {PAGES['http://a.example/route']['date']}" in text
    assert "1. 这是 <i>一句</i> 足够长的 _正文_，它不是列表。" in text


def test_the_command_takes_a_period_and_names_what_it_cannot_read(workspace):
    output = workspace.root / "简报.MD"
    assert "6 articles" in thresher("briefing", workspace.root, "--since", "7d", "-o", output).stderr
    assert "上周的消息" in output.read_text(encoding="utf-8")
    assert ".docx" in thresher("briefing", workspace.root, "-o", "a.pdf", check=False).stderr
    assert "'soon'" in thresher("briefing", workspace.root, "--since", "soon", "-o", output, check=False).stderr


@pytest.mark.integration
def test_libreoffice_opens_the_word_file(workspace, tmp_path):
    Workspace(workspace.root).briefing(tmp_path / "briefing.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", "briefing.docx"], cwd=tmp_path, check=True)
    text = "".join(it.get_textpage().get_text_range() for it in pypdfium2.PdfDocument(tmp_path / "briefing.pdf"))
    assert ROUTE[0][0] in text and "多年前的规划" in text
