from tests.console.client import PORT, RAIL, texts


def test_the_portal_finds_words_of_the_text_only_as_it_is_published(console):
    def found(words):
        page = console.page("/portal/search", q=words)
        return texts(page, ".teaser h2") + texts(page, ".notice")

    def correct(url, **correction):
        console.patch("/api/article", params={"url": url}, json=correction).raise_for_status()

    assert found("集装箱") == []
    correct(RAIL, text="集装箱搭乘驳船。", status="published")
    correct(PORT, title="驳船草稿")
    assert found("驳船") == found("集装箱") == ["海铁联运班列"]
    assert texts(console.page("/portal/search", q="驳船"), "mark") == ["驳船"]
    assert found("火车") == found("吞吐量") == []
    correct(RAIL, status="pending")
    assert found("驳船") == []
