"""Summaries, tags, numbers and a template's fields, on their way through the library."""

import json

import pytest
from sqlalchemy import text

from tests.library.stored import follow, store_pages
from thresher.errors import ThresherError
from thresher.library.content import Content
from thresher.library.labels import labels_asked
from thresher.library.reviews import Review, ReviewFilter, Reviews
from thresher.tables.articles import current_articles

URL = "http://port.example/1"
PORT = "远澜港的集装箱吞吐量再创新高，集装箱航线增至四十条。"
COTTON = "今年的棉花收购已经开始，棉花价格与去年基本持平。"


def standard(status="现行", **page):
    details = {"standard_numbers": ["GB/T 23331-2020"], "fields": {"状态": status, "发布单位": "市场监管总局"}}
    return {"title": "新消息", "text": PORT, "details": details, "categories": {"kind": "标准"}} | page


@pytest.fixture
def crawled(tmp_path):
    def content_of(page):
        (article,) = current_articles(store_pages(tmp_path / "tables", {URL: page}))
        return Content.of(article)

    return content_of


def saved(database, review):
    Reviews(database).save([review])
    return Reviews(database).at([URL])[URL]


def test_a_summary_and_tags_follow_the_text_until_they_are_corrected(database):
    review = saved(database, Review.untouched(URL, Content("新消息", text=PORT)).decide("published"))
    assert (review.content.summary, review.content.tags[0]) == (PORT, "集装箱")
    as_a_form_sends_them = {"summary": PORT + "\r\n", "tags": ", ".join(review.content.tags)}
    review = saved(database, review.correct({"text": COTTON} | as_a_form_sends_them))
    assert (review.content.summary, review.content.tags, review.corrected) == (COTTON, ["棉花"], ["text"])
    review = saved(database, review.correct({"tags": "新棉，收购、 新棉;cold chain"}))
    review = saved(database, review.correct({"text": PORT}))
    with database.reading() as connection:
        summary, tags = connection.execute(text("SELECT summary, tags FROM thresher_published_articles")).one()
    assert (summary, json.loads(tags) if isinstance(tags, str) else tags) == (PORT, ["新棉", "收购", "cold chain"])
    review = saved(database, review.correct({"summary": ""}).make_again("tags"))
    assert (review.content.summary, review.content.tags[0], review.corrected) == ("", "集装箱", ["summary", "text"])


def test_taking_a_new_text_renews_only_what_is_not_corrected(crawled):
    review = Review.untouched(URL, crawled(standard())).correct({"summary": "我的摘要"})
    new = crawled(standard(text=COTTON))
    for taken in (review.update_copy(new), review.take_field(new, "text")):
        assert (taken.content.summary, taken.content.tags) == ("我的摘要", ["棉花"])


def test_a_standard_whose_status_changes_is_flagged_and_keeps_its_copy(database, crawled, tmp_path):
    review = Review.untouched(URL, crawled(standard())).correct({"field:发布单位": "总局"})
    saved(database, review.decide("published"))
    follow(database, tmp_path, {URL: standard()})
    assert Reviews(database).count(ReviewFilter(original_changed=True)) == 0
    follow(database, tmp_path, {URL: standard("废止")})
    (review,) = Reviews(database).listed(ReviewFilter(original_changed=True))
    assert review.content.own_fields == {"状态": "现行", "发布单位": "总局"}
    new = crawled(standard("废止"))
    assert [lines[-1] for lines in review.site_changes(new)["fields"]] == ["状态: 现行", "状态: 废止"]
    assert review.update_copy(new).content.own_fields == {"状态": "废止", "发布单位": "总局"}
    taken = review.take_field(new, "fields")
    assert (taken.content.own_fields, taken.corrected, taken.original_changed) == (new.own_fields, [], False)
    assert not review.keep_copy(new).compared_with(new).original_changed


def test_filters_follow_corrections(database, crawled):
    def found(**filters):
        return Reviews(database).count(ReviewFilter(labels=labels_asked(**filters)))

    review = saved(database, Review.untouched(URL, crawled(standard())).decide("published"))
    assert found(field=["状态：现行"], category="kind:标准", tag="集装箱", number="gb/t23331—2020") == 1
    saved(database, review.correct({"field:状态": "废止", "field:发布单位": "", "field:代替": "GB/T 1:2009"}))
    asked = ("状态:现行", "状态:废止", "发布单位:市场监管总局", "代替:GB/T 1:2009")
    assert [found(field=it) for it in asked] == [0, 1, 0, 1]
    with pytest.raises(ThresherError, match="NAME:VALUE"):
        found(field="现行")


def test_a_library_article_has_every_field_of_an_export(database, crawled):
    content = crawled(standard(records=[{"kind": "table", "fields": {"电话": "123"}}]))
    row = saved(database, Review.untouched(URL, content).correct({"text": COTTON}).decide("published")).exported()
    assert json.loads(json.dumps(row)).keys() == {*content.crawled.__slots__, "files", "published_at"}
    assert (row["score"], row["fields"]["状态"], row["summary"], row["records"]) == (0.9, "现行", COTTON, [])
