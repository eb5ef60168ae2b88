import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.pages import PAGES, names, page
from thresher.search.query import MAX_LENGTH, Query, QueryError
from thresher.search.results import Count

quickly = settings(derandomize=True, deadline=None, max_examples=100)


def marked(text, ranges):
    return [text[start:end] for start, end in ranges]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("吞吐量", {"port", "coal"}),
        ("煤炭 集装箱", {"port"}),
        ("煤炭的吞吐量", {"port", "coal"}),
        ("煤", {"port", "coal"}),
        ("冷链", {"cold"}),  # a part of a word of the dictionary
        ("港航日报", {"port"}),
        ("teu", {"port"}),
        ("apt", {"english"}),
        ("ПРИВЕТ cafe", {"english"}),
        ("cat", {"cat"}),
        ("℃", {"english"}),
        ("货柜码头 agv", {"taiwan"}),
        ("寧波港", {"port"}),
        ("吞吐量 -集装箱", {"coal"}),
        ("吞吐量　－集装箱", {"coal"}),
        ('吞吐量 -"铁路 检修"', {"port"}),
        ("port -cat", {"english"}),
        ('"煤炭吞吐量"', {"coal"}),
        ("“煤炭吞吐量”", {"coal"}),
        ("「煤炭吞吐量」", {"coal"}),
        ("＂煤炭吞吐量＂", {"coal"}),
        ('"吞吐量煤炭"', set()),
        ('煤炭 "没有这句话"', set()),
        ('"cat"', {"cat", "english"}),
        ('"916万T"', {"port"}),
        ('"TEU。 铁矿"', {"port"}),
        ('"Run "apt-get -y" to"', {"english"}),
        ('"吞吐量" -"集装箱"', {"coal"}),
        ('"平"', {"port"}),
        ('"野"', {"hostile"}),  # the last character of a page
        ("量子纠缠", set()),
        ("*", set()),
        ("title_words:*", set()),
        ("/.*/", set()),
    ],
)
def test_what_a_query_finds(searcher, query, expected):
    assert set(names(searcher, query)) == expected


@pytest.mark.parametrize(
    "number",
    [
        *("GB/T 23331-2020", "gb/t23331—2020", "GBT 23331 2020", "ＧＢ／Ｔ　２３３３１－２０２０", "GBT233312020"),
        *("GB/T 23331", "gbt23331", "GB/T 23331 -2020", '"GB/T23331-2020"', "gbt23331 能源"),
        *("发改环资[2021]1310号", "發改環資（2021）1310號"),
    ],
)
def test_a_number_is_found_however_it_is_punctuated(searcher, number):
    results = searcher.search(Query(number))
    assert (results.hits[0].title, results.partial) == ("能源管理体系要求", False)
    marks = "".join(marked(results.hits[0].snippet, results.hits[0].snippet_highlights))
    assert "23331" in marks or "1310" in marks


@quickly
@given(st.sampled_from(sorted(PAGES)), st.data())
def test_any_quoted_substring_finds_its_page(searcher, name, data):
    text = data.draw(st.sampled_from([PAGES[name].title, PAGES[name].text]))
    start = data.draw(st.integers(0, len(text) - 1))
    substring = text[start : start + data.draw(st.integers(1, 40))]
    assert name in names(searcher, f'"{substring}"')


@quickly
@given(st.text(st.sampled_from('"“”「」-+*?:\\/()[]{}~^|&<>. \n\x00\ud800港口的a1') | st.characters(), max_size=30))
def test_any_text_is_a_query(searcher, text):
    results = searcher.search(Query(text, explain=True, facets=True))
    assert len(results.hits) == min(10, results.total)
    assert json.loads(json.dumps(results.to_json(), allow_nan=False))["total"] == results.total
    assert all(isinstance(suggestion, str) for suggestion in searcher.suggest(text))


def test_the_longest_queries_stay_within_opensearchs_limits(searcher):
    han = "".join(map(chr, range(0x4E00, 0x4E00 + MAX_LENGTH)))
    mixed = " ".join(f'"{han[n]}" a{n}.{n} {han[100 + 3 * n : 103 + 3 * n]}' for n in range(32)) + " ".join(han[500:])
    for text in (han, f'"{han[2:]}"', " ".join(han), " ".join(map(str, range(500))), mixed):
        assert searcher.search(Query(text[:MAX_LENGTH])).total <= len(PAGES)


@pytest.mark.parametrize("name", PAGES)
def test_a_title_finds_its_page_first(searcher, name):
    assert names(searcher, PAGES[name].title)[0] == name


def test_pages_with_some_of_the_words_stand_in_when_none_has_all(searcher):
    results = searcher.search(Query("冷链物流 量子纠缠"))
    assert (results.total, results.partial) == (1, True)


def test_a_question_finds_its_answer(searcher):
    assert names(searcher, "宁波港上半年的“集装箱数目”是多少？")[0] == "port"


def test_words_rank_above_characters_that_only_stand_together(searcher):
    university, scholar = searcher.search(Query("大学")).hits
    assert university.snippet_highlights == [(2, 4), (7, 9)]
    assert (scholar.title, scholar.snippet_highlights) == ("人物小传", [])


def test_highlights_mark_the_original_text(searcher):
    (hit,) = searcher.search(Query("货柜 agv")).hits
    assert hit.snippet == PAGES["taiwan"].text
    assert marked(hit.title, hit.title_highlights) == ["貨櫃"]
    assert marked(hit.snippet, hit.snippet_highlights) == ["貨櫃", "ＡＧＶ"]


def test_a_snippet_starts_at_the_sentence_that_matches(searcher):
    (hit,) = searcher.search(Query("岸电设施 落实")).hits
    assert hit.snippet.startswith("…") and hit.snippet.endswith("…") and len(hit.snippet) <= 162
    assert "岸电设施" in marked(hit.snippet, hit.snippet_highlights)


def test_an_empty_query_lists_every_page_and_pages_do_not_overlap(searcher):
    everything = names(searcher)
    assert sorted(everything) == sorted(PAGES)
    assert everything[:2] == ["about-operators", "port"]
    assert [name for offset in range(0, 15, 5) for name in names(searcher, limit=5, offset=offset)] == everything


def test_newest_comes_first_and_undated_last(searcher):
    assert names(searcher, order="newest")[:4] == ["port", "cold", "coal", "about-operators"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"site": "b.test"}, {"coal"}),
        ({"file_type": "pdf"}, {"standard"}),
        ({"categories": {"kind": "新闻"}}, {"port", "coal"}),
        ({"categories": {"kind": "新闻", "industry": "港口"}}, {"port"}),
        ({"date_from": date(2024, 1, 1)}, {"port", "cold"}),
        ({"date_from": date(2023, 12, 31), "date_to": date(2024, 1, 1)}, {"coal", "cold"}),
    ],
)
def test_filters(searcher, options, expected):
    assert set(names(searcher, **options)) == expected


def test_facets_count_all_results(searcher):
    facets = searcher.search(Query("吞吐量", limit=1, facets=True)).facets
    assert facets.site == [Count("a.test", 1), Count("b.test", 1)]
    assert facets.file_type == [Count("html", 2)]
    assert facets.year == [Count("2024", 1), Count("2023", 1)]
    assert facets.categories == {"industry": [Count("港口", 1)], "kind": [Count("新闻", 2)]}


def test_a_hit_carries_its_metadata_and_copies(searcher):
    (hit,) = searcher.search(Query("宁波港")).to_json()["hits"]
    assert (hit["date"], hit["source"], hit["copies"]) == ("2024-07-10", "港航日报", ["http://b.test/port"])
    assert hit["categories"] == {"kind": "新闻", "industry": "港口"}


@pytest.mark.parametrize("order", ["best", "newest"])
def test_importance_is_a_bounded_boost_and_is_explained(index, index_searcher, order):
    with index.updating() as target:
        target.put([page("plain", "码头", "泊位"), page("boosted", "码头", "泊位", relevance=0.5, importance=0.6)])
    boosted, plain = index_searcher.search(Query("泊位", order=order, explain=True)).hits
    assert boosted.score == pytest.approx(plain.score * (1 + 0.3 * 0.6))
    shares = (1, 0.3 * 0.7 * 0.5, 0.3 * (0.6 - 0.7 * 0.5))
    assert boosted.explanation == pytest.approx([plain.score * share for share in shares])


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("集装", ["集装箱", "宁波港集装箱吞吐量创新高"]),  # no page has the keyword 集装箱船
        ("十四五", ["十四五纲要", "“十四五”纲要 -解读"]),
        ("PORT E", ["Port education"]),
        ("货", ["高雄港貨櫃裝卸"]),
        (" ", []),
        ("港" * 500, []),
    ],
)
def test_suggestions(searcher, prefix, expected):
    assert searcher.suggest(prefix) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": "港" * 1001}, "1,001 characters"),
        ({"text": '"港" ' * 33}, "33 quoted phrases"),
        ({"offset": 9991}, "first 10,000 results"),
        ({"offset": -1}, "offset"),
        ({"limit": 1001}, "limit"),
        ({"order": "oldest"}, "best or newest"),
    ],
)
def test_refusals(searcher, options, message):
    with pytest.raises(QueryError, match=message):
        searcher.search(Query(**options))
