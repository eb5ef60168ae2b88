from tests.topic.articles import GENERAL, WORDS, texts
from thresher.topic.keywords import format_keywords, parse_keywords
from thresher.topic.relevance import train_judge
from thresher.topic.suggest import suggest_keywords
from thresher.topic.terms import Analyzer


def test_ten_articles_are_enough_to_start_a_crawl():
    keywords = parse_keywords(format_keywords(suggest_keywords(texts("ports", 10), limit=12)), "suggested")
    assert len(keywords) == 12
    assert set(keywords) <= set(WORDS["ports"].split())
    assert list(keywords.values()) == sorted(keywords.values(), reverse=True)
    analyzer = Analyzer(keywords)
    judge = train_judge("learned", None, keywords, analyzer)
    unseen = [analyzer.terms({"text": text}) for text in texts("ports", 5, seed=1) + texts("sports", 5)]
    assert [verdict.relevant for verdict in judge.judge_many(unseen)] == [True] * 5 + [False] * 5


def test_words_that_the_other_class_shares_are_left_out():
    ports, sports = ([f"{text}赞助商，赞助商" for text in texts(subject, 10)] for subject in ("ports", "sports"))
    assert "赞助商" in suggest_keywords(ports, limit=16)
    assert not {"赞助商", *GENERAL.split()} & suggest_keywords(ports, sports, limit=16).keys()


def test_finds_trade_terms_that_the_segmenter_splits():
    sentences = [
        "加快发展多式联运。",
        "多式联运的成本更低。",
        "试点甩挂运输和多式联运。",
        "甩挂运输已经推广。",
        "推动甩挂运输。",
    ]
    suggested = suggest_keywords([a + b for a, b in zip(sentences, sentences[1:] + sentences[:1], strict=True)])
    assert {"多式联运", "甩挂运输"} <= suggested.keys()
    assert not {"多式", "联运"} & suggested.keys()


def test_finds_english_phrases():
    suggested = suggest_keywords([f"The cold chain for {goods} is a cold chain." for goods in ("fish", "milk", "meat")])
    assert next(iter(suggested)) == "cold chain"


def test_known_keywords_and_a_sites_notices_are_not_suggested():
    articles = [f"{text}\n严禁镜像，违者必究，严禁镜像" for text in texts("ports", 10)]
    assert not {"泊位", "吞吐量", "镜像"} & suggest_keywords(articles, known=["泊位", "吞吐量"]).keys()


def test_no_words_give_no_suggestions():
    assert suggest_keywords([]) == suggest_keywords(["", "的，了。"]) == {}
