"""An article that the crawl read without what its site repeats is read whole for whoever asks for it."""

import csv
import io

import pytest

from tests.library.stored import stored_workspace
from tests.support.sites import article, text_of
from thresher import Workspace
from thresher.console.crawl_cache import CrawlCache

URL, OTHER = "http://port.example/news/1.html", "http://port.example/news/2.html"
RAW = article("一", on_topic=False).replace("</body>", '<footer><a rel="author" href="/">王五</a></footer>').encode()
TEXT = text_of("一", on_topic=False)


@pytest.fixture
def folder(tmp_path):
    stored = {"text": TEXT.partition("\n")[2], "raw": RAW, "relevant": False}
    part = {"text": "第二页。", "part_of": URL, "part": 2, "relevant": False}
    return stored_workspace(tmp_path, {URL: stored | {"abridged": True}, f"{URL}?p=2": part, OTHER: stored})


def test_in_an_export(folder):
    Workspace(folder.root).export(sheet := io.BytesIO(), "csv", off_topic_too=True)
    rows = {
        it["url"]: (it["author"], it["text"])
        for it in csv.DictReader(io.StringIO(sheet.getvalue().decode("utf-8-sig")))
    }
    assert rows == {URL: ("王五", f"{TEXT}\n第二页。"), OTHER: ("", TEXT.partition("\n")[2])}


def test_in_the_console(folder):
    assert CrawlCache(folder).articles([URL])[URL].author == "王五"
