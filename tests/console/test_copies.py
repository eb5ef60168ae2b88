import json
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.console.client import MARKUP, ODD, PAGES, PORT, index_articles, serving, texts
from tests.library.stored import store_pages
from thresher.config import write_settings
from thresher.workspace import WorkspaceFolder


def test_an_article_s_copies_and_later_pages_are_listed_as_text(console):
    folded = {
        "http://odd.example/copy": {"copy_of": ODD, "title": MARKUP, "text": MARKUP},
        "http://odd.example/3_2": {"part_of": ODD, "part": 2, "title": "续"},
    }
    store_pages(console.workspace.tables_path, PAGES | folded)
    page = console.page("/copies", url=ODD)
    assert (texts(page, ".item h2"), texts(page, ".item .badge")) == ([MARKUP, "续"], ["Copy", "Page 2"])

    refusal = console.submit(console.page("/copies", url=PORT), "/copies", separate=f"{PORT}\nnonsense")
    assert "there is no article at" in refusal.json()["error"] and not console.workspace.separated_file.exists()


@pytest.mark.integration
def test_the_editor_separates_a_copy_and_search_and_the_export_follow(crawled_copy, search_url, sample, tab):
    def is_found():
        return reprint in [hit["url"] for hit in console.json("/api/search", q="吞吐量", limit=100)["hits"]]

    write_settings(crawled_copy / "thresher.toml", {"search.url": search_url, "search.index": "separating"})
    index_articles(workspace := WorkspaceFolder.open(crawled_copy))
    reprint, original = next(iter(sample.reprints.items()))
    with serving(workspace) as console:
        assert not is_found()
        tab.goto(f"{console.base}/article?url={quote(original)}")
        tab.get_by_role("link", name="Copies and later pages").click()
        tab.locator(".item", has_text=reprint).get_by_role("button", name="Separate").click()
        expect(tab.locator(".item", has_text=reprint)).to_contain_text("Being separated")

        tab.goto(f"{console.base}/crawl")
        expect(tab.locator("pre")).to_contain_text(re.compile("Stopped because|thresher:"), timeout=600_000)
        assert is_found()
        export = console.get("/export/articles?format=jsonl").text
        assert {reprint, original} <= {json.loads(line)["url"] for line in export.splitlines()}
        tab.goto(f"{console.base}/copies?url={quote(original)}")
        expect(tab.locator(".item", has_text=reprint)).to_have_count(0)

        tab.goto(f"{console.base}/copies?url={quote(reprint)}")
        tab.get_by_role("button", name="Let it be folded again").click()
        expect(tab.get_by_role("status")).to_contain_text("Saved.")
        assert reprint not in workspace.separated_file.read_text()
        tab.close()  # while its console still answers
