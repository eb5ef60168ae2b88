"""A console whose OpenSearch is down, with articles and companies of every status in its library."""

import pytest

from tests.console.client import MARKUP, no_cluster, serving
from tests.library.stored import company, stored_workspace
from thresher.config import write_settings
from thresher.library.database import Database
from thresher.library.files import Files

PASSWORD = "open sesame"
NEWS, OLD, NEW, ODD, WAITING, REJECTED = (f"http://port.example/{name}" for name in range(6))
PICTURE = b"\x89PNG" + bytes(5000)
SECRET = "不该看见"


def standard(number, status):
    details = {"standard_numbers": [number], "fields": {"状态": status, "实施日期": "2021-06-01"}}
    return {"title": f"{number} 系列1集装箱", "text": "本标准规定了集装箱的分类。", "details": details}


PAGES = {
    NEWS: {
        "title": "集装箱吞吐量创新高",
        "text": f"本报讯 上半年，远澜港的集装箱吞吐量同比增长一成，{SECRET}。",
        "source": "港口网",
        "date": "2025-03-01",
        "categories": {"kind": "新闻"},
        "details": {"attachments": [{"url": "http://port.example/a.pdf", "name": "月报"}]},
    },
    OLD: standard("GB/T 1413-2008", "废止") | {"date": "2008-08-04", "categories": {"kind": "标准"}},
    NEW: standard("GB/T 1413-2023", "现行") | {"date": "2023-03-17", "categories": {"kind": "标准"}},
    ODD: {
        **dict.fromkeys(("title", "author", "source", "text"), f"{MARKUP}\x0b\ufffe"),
        "date": "2001-01-01",
        "categories": {MARKUP: MARKUP},
        "details": {"attachments": [{"url": "javascript:alert(1)", "name": MARKUP}], "fields": {MARKUP: "<i>"}},
        "records": [company(MARKUP, profile=MARKUP)],
    },
    WAITING: {"title": f"集装箱{SECRET}", "text": SECRET, "categories": {"kind": SECRET}},
    REJECTED: {"title": f"集装箱{SECRET}", "text": SECRET, "details": {"fields": {"状态": SECRET}}},
    "http://port.example/members": {
        "kind": "list",
        "records": [
            company("远澜航运", address="滨海大道"),
            company(f"{SECRET}公司"),
            {"kind": "table", "fields": {"货名": SECRET}},
        ],
    },
}


def correct(console, url, **correction):
    answer = console.patch("/api/article", params={"url": url}, json=correction)
    assert answer.ok, answer.text
    return answer.json()


def configure(console, values):
    shown = console.page("/settings/portal")
    answer = console.submit(shown, "/settings", **values)
    assert answer.ok, answer.text


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr("thresher.console.services._UPKEEP_SECONDS", 3600)  # so that no site is asked for a file
    with no_cluster() as url:
        made = stored_workspace(tmp_path, PAGES, {"search.url": url})
        write_settings(made.settings_file, {"portal.public": True, "portal.name": "东海港航网"})
        yield made.reopened()


@pytest.fixture
def editor(workspace):
    with serving(workspace, PASSWORD) as console, Database(workspace.library_url) as database:
        console.headers["Authorization"] = f"Bearer {PASSWORD}"
        body = "<p>本报讯 上半年，远澜港的集装箱吞吐量同比增长一成。</p><p><img src=/a.png><img src=/lost.png></p>"
        correct(console, NEWS, html=body, status="published")
        for url, status in ((OLD, "published"), (NEW, "published"), (ODD, "published"), (REJECTED, "rejected")):
            correct(console, url, status=status)
        correct(console, WAITING, tags=[SECRET, "集装箱"])
        records = console.json("/api/records")["items"]
        ids = [it["id"] for it in records if SECRET not in it["fields"].get("name", "")]
        assert console.post("/api/records/decisions", json={"ids": ids, "status": "published"}).ok
        for file in (files := Files(database)).due():
            if file.url.endswith("/a.png"):
                files.store(file, PICTURE, "image/png", ".png")
            elif file.url.endswith("/a.pdf"):
                files.store(file, b"%PDF", "application/octet-stream", ".pdf")
        yield console


@pytest.fixture
def visitor(editor):
    with editor.visitor() as client:
        yield client
