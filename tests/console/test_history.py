"""Who decided and corrected what, and restoring."""

import pytest

from tests.console.client import PAGES, PORT, RAIL, texts
from tests.console.test_team import member, workspace  # noqa: F401
from tests.library.stored import store_pages


def history(client, url=PORT):
    return [
        (it["changed_by"], it["action"], it["fields"]) for it in client.json("/api/article/history", url=url)["items"]
    ]


def test_each_way_of_deciding_is_noted_and_any_version_can_be_restored(console):
    editor, admin, crawled = member(console, "editor"), member(console, "admin"), console.json("/api/article", url=PORT)
    editor.submit(editor.page("/article", url=PORT), "/article", title="第一次改的", **{"category:kind": ""})
    editor.submit(editor.page("/article", url=PORT), "/article")  # nothing was changed
    admin.submit(admin.page("/review"), "/review", url=[PORT, RAIL], status="published")
    console.patch("/api/article", params={"url": PORT}, json={"text": "第二次改的。", "tags": ["港口"]})
    assert (
        editor.post("/api/decisions", json={"urls": [PORT], "status": "skipped", "versions": {PORT: "0"}}).status_code
        == 409
    )
    assert history(editor) == [
        ("", "corrected", ["text", "tags"]),
        ("root", "published", []),
        ("王芳", "corrected", ["title", "categories"]),
    ]
    assert history(editor, RAIL) == [("root", "published", [])]

    corrected = console.json("/api/article", url=PORT)
    first = editor.page(editor.page("/article", url=PORT).css("a[href^='/article/version']")[-1].attrs["href"])
    assert {"第一次改的", "第二次改的。"} <= set(texts(first, "del"))
    assert editor.submit(first, "/article/version").ok
    assert editor.submit(first, "/article/version").status_code == 409
    restored, content = (
        console.json("/api/article", url=PORT),
        ("title", "text", "html", "categories", "tags", "corrected"),
    )
    assert [restored[name] for name in (*content, "status")] == [*(crawled[name] for name in content), "published"]
    assert history(editor)[0][:2] == ("王芳", "restored")

    latest = {"before": console.json("/api/article/history", url=PORT)["items"][0]["id"]}
    assert admin.post("/api/article/restore", params={"url": RAIL}, json=latest).status_code == 404
    undone = admin.post("/api/article/restore", params={"url": PORT}, json=latest).json()
    assert [undone[name] for name in content] == [corrected[name] for name in content]


@pytest.mark.parametrize("is_gone", [False, True])
def test_a_sites_change_is_not_put_down_to_the_editor(console, is_gone):
    console.page("/review")
    if not is_gone:
        console.post("/api/decisions", json={"urls": [PORT], "status": "skipped"})
    store_pages(
        console.workspace.tables_path, {RAIL: PAGES[RAIL]} if is_gone else {PORT: PAGES[PORT] | {"text": "新的"}}
    )
    console.patch("/api/article", params={"url": PORT}, json={"author": "李明", "status": "published"})
    assert history(console)[0] == ("", "published", ["author"])


def test_decisions_on_records_are_noted(console):
    editor, ids = member(console, "editor"), [it["id"] for it in console.json("/api/records", q="远澜")["items"]]
    editor.submit(editor.page("/records"), "/records", id=ids, action="merge")
    member(console, "admin").post("/api/records/decisions", json={"ids": ids[:1], "status": "published"})
    changes = console.json("/api/record/history", id=ids[0])["items"]
    assert [(it["changed_by"], it["action"]) for it in changes] == [("root", "published"), ("王芳", "merged")]
    assert "Published root · 20" in " ".join(texts(editor.page("/records"), "h2"))
