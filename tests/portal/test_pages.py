from base64 import b64encode

from tests.console.client import MARKUP, texts
from tests.portal.conftest import NEW, NEWS, OLD, PICTURE, WAITING, correct

TITLES = ["集装箱吞吐量创新高", "GB/T 1413-2023 系列1集装箱", "GB/T 1413-2008 系列1集装箱"]


def titles(client, path="/portal/", **filters):
    return texts(client.page(path, **filters), ".teaser h2")


def test_lists_are_in_order_of_date_and_can_be_narrowed(visitor, monkeypatch):
    assert titles(visitor)[:3] == TITLES
    assert titles(visitor, tag="集装箱") == TITLES
    assert titles(visitor, number="gb/t1413—2008") == TITLES[2:]
    standards = visitor.page("/portal/", category="kind:标准")
    assert texts(standards, ".choices > *") == ["状态", "All", "废止", "现行"]
    assert titles(visitor, standards.css(".choices a")[-1].attrs["href"]) == TITLES[1:2]
    assert texts(visitor.page("/portal/categories"), ".chips a")[:2] == ["标准 2", "新闻 1"]
    monkeypatch.setattr("thresher.console.portal.articles.PAGE_SIZE", 2)
    assert titles(visitor, visitor.page("/portal/", tag="集装箱").css_first("[rel=next]").attrs["href"]) == TITLES[2:]
    assert visitor.get("/portal/?field=现行").status_code == 400


def test_an_article_is_shown_as_corrected_with_its_stored_files_and_its_source(editor, visitor):
    correct(editor, NEWS, title="改过的标题", summary="改过的摘要", fields={"港区": "北港"})
    assert texts(visitor.page("/portal/"), ".lead :is(h2, p)") == ["改过的标题", "改过的摘要"]
    page = visitor.page("/portal/articles/1")
    assert texts(page, "h1, .facts > *, .credit span") == ["改过的标题", "港区", "北港", "Source: 港口网"]
    assert page.css_first(".credit a").attrs["href"] == NEWS
    assert texts(page, ".related a") == TITLES[1:]
    (picture,) = page.css(".body img")  # the other is not stored
    shown = visitor.get(picture.attrs["src"])
    assert (shown.content, "sandbox" in shown.headers["Content-Security-Policy"]) == (PICTURE, True)
    assert visitor.get(picture.attrs["src"], headers={"If-None-Match": shown.headers["ETag"]}).status_code == 304
    attachment = visitor.get(page.css_first(".attachments a").attrs["href"])
    assert (attachment.content, attachment.headers["Content-Disposition"][-7:]) == (b"%PDF", "%A5.pdf")


def test_a_standards_own_number_is_told_from_those_that_it_names(editor, visitor):
    correct(editor, NEW, fields={"标准号": "GB/T 1413-2023"}, standard_numbers=["GB/T 1413-2023", "GB/T 1413-2008"])
    visitor.headers["Accept-Language"] = "zh"
    assert texts(visitor.page("/portal/articles/3"), "dt") == ["状态", "实施日期", "标准号", "文中编号"]


def test_without_the_index_titles_tags_and_companies_are_still_found(visitor):
    assert titles(visitor, "/portal/search", q="集装箱 1413-20") == TITLES[1:]
    assert titles(visitor, "/portal/search", q="%") == []
    (link,) = visitor.page("/portal/companies", q="滨海").css(".cards a")
    assert texts(visitor.page(link.attrs["href"]), "h1, .facts > *") == ["远澜航运", "Postal address", "滨海大道"]


def test_an_admin_sets_the_logo(editor, visitor):
    def upload(content):
        picture = f"data:image/png;base64,{b64encode(content).decode()}"
        return editor.submit(editor.page("/settings/portal"), "/settings/portal/logo", picture=picture)

    assert "must be a PNG" in upload(MARKUP.encode()).json()["error"]
    assert upload(PICTURE).ok
    home = visitor.page("/portal/")
    assert (texts(home, "title"), visitor.get(home.css_first(".brand img").attrs["src"]).content) == (
        ["东海港航网"],
        PICTURE,
    )
    assert editor.submit(editor.page("/settings/portal"), "/settings/portal/logo", remove="yes").ok
    assert visitor.get("/portal/logo").status_code == 404


def test_the_console_and_the_api_filter_by_a_field(editor):
    def listed(path, **filters):
        return [it["url"] for it in editor.json(path, **filters)["items"]]

    assert listed("/api/articles", field="状态:现行", category="kind:标准") == [NEW]
    review = editor.page("/review", tab="published", field="状态:废止")
    assert (texts(review, ".item h2"), texts(review, "[name=field] [selected]")) == (TITLES[2:], ["状态: 废止"])
    sheet = editor.get(review.css_first("[href^='/export/published'][href$=csv]").attrs["href"]).text
    assert [title for title in TITLES if title in sheet] == TITLES[2:]
    article = editor.page(review.css_first(".item h2 a").attrs["href"])
    assert texts(editor.page(article.css_first("[data-key=b]").attrs["href"]), ".item h2") == TITLES[2:]
    correct(editor, OLD, status="pending")
    form = editor.page("/article", url=WAITING)
    assert editor.submit(form, "/article", new_field="状态", new_value="现行").ok
    assert editor.json("/api/article", url=WAITING)["corrected"] == ["field:状态", "tags"]
    assert (listed("/api/queue", field="状态:废止"), listed("/api/queue", field="状态:现行")) == ([OLD], [WAITING])
    assert texts(editor.page("/review", field="状态:废止"), ".item h2") == TITLES[2:]
