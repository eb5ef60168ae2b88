"""Queries as people type them: synonyms, pinyin, typos, questions, numbers, codes and operators."""

from datetime import UTC, date, datetime

import pytest

from tests.search.pages import names, page
from thresher.page.metadata.numbers import document_numbers, standard_numbers
from thresher.search.index import Index
from thresher.search.query import Query
from thresher.search.query_form import QueryForm
from thresher.search.searcher import Searcher
from thresher.topic.segmenter import Segmenter
from thresher.workspace import WorkspaceFolder

MAY = datetime(2025, 5, 1, tzinfo=UTC)
SHORE_POWER = "靠港船舶使用岸电，港口改造泊位的岸电设施，减少柴油辅机的废气排放，电网企业提供优惠电价。"


def article(name, title, text, **fields):
    numbers = {"standard_numbers": standard_numbers(text), "document_numbers": document_numbers(text)}
    return page(name, title, text, **numbers | fields)


ARTICLES = [
    article(
        "storm", "台风来袭", "受台风影响，码头暂停装卸。", site="news.port.test", source="新华社", date="2025-07-01"
    ),
    article("wharf", "新码头开工", "码头的集装箱吞吐量将会增加。", site="b.test", file_type="pdf", first_seen=MAY),
    article("weather", "天气预报", "台风已经减弱，明天有什么变化还要看情况。", site="b.test", file_type="docx"),
    article("full", "投资审批", "国家发展和改革委员会批复了海铁联运项目。", source="国家发展和改革委员会"),
    article("short", "价格政策", "发改委表示，铁水联运的运价将会下调。", site="report.test"),
    article("offices", "春运安排", "各地交通部门已经做好准备。"),
    article("ministry", "公路规划", "交通运输部公布了新的路网。"),
    article("taiwan", "高雄港", "貨櫃運量回升，軟體系統升級。"),
    article("software", "调度系统", "新的软件已经上线，数据更加准确。"),
    article("hj2.1", "环评总纲", "执行HJ 2.1-2016的规定。"),
    article("hj21", "监测规范", "执行HJ 21-2016的规定。"),
    article("gb2016", "车辆限值", "GB 1589-2016规定了外廓尺寸，见交运发〔2021〕18号。"),
    article("gb2004", "旧的限值", "GB 1589-2004已经废止。"),
    article("gb15890", "别的标准", "GB 15890-2016另有规定。"),
    article("cr400af", "复兴号", "CR400AF列车与HXD3C机车同场亮相。", importance=1.0),
    article("cr400", "动车平台", "CR400是时速最高的平台。"),
    article("cr4000", "另一型号", "CR4000是一种水泵。"),
    article("english", "Rotterdam", "The container terminal opened, or so they say."),
    article("rights", "船员权利", "船员的权利受到保护。"),
    article("powers", "执法权力", "海事机构的权力来自法律。"),
    article("gas", "安全提示", "谨防一氧化碳中毒。每秒传输的比特是网速的单位。"),
    article("notice", "名单公示", "现将名单予以公示。", attached=["序号\t单位\n1\t舟山远澜船务"]),
    article("older", "岸电改造", SHORE_POWER, date="2019-01-01"),
    article("newer", "岸电改造", SHORE_POWER, date="2024-01-01"),
    article("undated", "岸电改造", SHORE_POWER),
]


@pytest.fixture(scope="module")
def searcher(connection, workspace):
    with Index(connection.address, "queries", Segmenter()).updating() as target:
        target.put(ARTICLES)
    return Searcher(connection, WorkspaceFolder.open(workspace.root, {"search.index": "queries"}))


def true_matches(searcher, text, **options):
    results = searcher.search(Query(text, **options))
    assert (results.partial, results.corrected) == (False, None)
    found = set(names(searcher, text, **options))
    assert found == {hit.url.rpartition("/")[2] for hit in searcher.matches(Query(text, **options))}
    return found


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *(
            (it, {"full", "short"})
            for it in ("发改委", "国家发展和改革委员会", "海铁联运", "铁水联运", "发改委铁水联运")
        ),
        ("交通运输部", {"ministry"}),  # 交通部门 is not 交通部
        ("貨櫃", {"taiwan", "wharf"}),
        ("集装箱", {"taiwan", "wharf"}),
        ("軟體", {"taiwan", "software"}),
        ("资料", set()),  # only Taiwan's 資料 is data
        ("資料", {"software"}),
        ('"发改委"', {"short"}),
        ("海铁联运 -发改委", {"full"}),
        ("HJ 2.1-2016", {"hj2.1"}),
        ("HJ 21-2016", {"hj21"}),
        ("hj2.1", {"hj2.1"}),
        ("GB 1589", {"gb2016", "gb2004"}),
        ("CR400", {"cr400", "cr400af"}),
        ("hxd3", {"cr400af"}),
        ("CR400BF", set()),
        ("台风 OR 集装箱", {"storm", "weather", "wharf", "taiwan"}),
        ("台风 或 吞吐量", {"storm", "weather", "wharf"}),
        ("码头 台风 OR 吞吐量", {"storm", "wharf"}),
        ("（台风 装卸） OR （码头 开工）", {"storm", "wharf"}),
        ("台风 -(装卸 OR 暂停)", {"weather"}),
        ("台风 AND 码头", {"storm"}),
        ("台风 NOT 码头", {"weather"}),
        ("(台风 码头", {"storm"}),
        ("台风 码头) OR", {"storm"}),
        ("opened or so", {"english"}),
        ("site:port.test", {"storm"}),  # and not report.test
        ("台风 site：https://www.B.test/news/", {"weather"}),
        ("台风 -site:b.test", {"storm"}),
        ("台风 (site:b.test OR site:port.test)", {"storm", "weather"}),
        ("title:码头", {"wharf"}),
        ("title:(台风 OR 天气)", {"storm", "weather"}),
        ("source:新华", {"storm"}),
        ("source:发改委", {"full"}),
        ("filetype:PDF", {"wharf"}),
        ("台风 filetype:doc", {"weather"}),
        ("台风 码头 site:b.test", set()),
        ("台风 码头 -暂停", set()),
        ("碳中和", set()),
        ("权利", {"rights"}),
        ("权力", {"powers"}),
        ("量子纠缠有什么变化？", set()),
        ("恐龙已经灭绝了吗", set()),
    ],
)
def test_true_matches(searcher, query, expected):
    assert true_matches(searcher, query) == expected


@pytest.mark.parametrize(
    "narrowing",
    [{"site": "b.test"}, {"file_type": "pdf"}, {"date_to": date(2020, 1, 1)}, {"since": MAY}, {"tags": ["天气"]}],
)
def test_a_filter_only_narrows(searcher, narrowing):
    assert (true_matches(searcher, "台风 码头"), true_matches(searcher, "台风 码头", **narrowing)) == ({"storm"}, set())


@pytest.mark.parametrize("query", ["台风 吞吐量", "jizhuangxiang", "集装相"])
def test_a_strict_search_neither_corrects_nor_settles_for_less(searcher, query):
    assert names(searcher, query) and true_matches(searcher, query, strict=True) == set()


@pytest.mark.parametrize(
    ("typed", "corrected", "first"),
    [
        ("jizhuangxiang", "集装箱", "wharf"),
        ("ji zhuang xiang", "集装箱", "wharf"),
        ("Ji'Zhuang'Xiang", "集装箱", "wharf"),
        ("jzx", "集装箱", "wharf"),
        ("jizhuangxiangtuntuliang", "集装箱吞吐量", "wharf"),
        ("taifeng matou", "台风 码头", "storm"),
        ("台风 matou", "台风 码头", "storm"),
        ("tianqi ruhe bianhua", "天气 如何 变化", "weather"),
        ("集装xiang", "集装箱", "wharf"),
        ("haitielianyun", "海铁联运", "full"),
        ("集装相", "集装箱", "wharf"),
        ("吞土量", "吞吐量", "wharf"),
        ("台风 马头", "台风 码头", "storm"),
        ("海铁连运 -运价", "海铁联运 -运价", "full"),
        ("contianer", "container", "english"),
    ],
)
def test_pinyin_and_typos_become_words_that_the_index_holds(searcher, typed, corrected, first):
    results = searcher.search(Query(typed))
    assert (results.corrected, results.partial, names(searcher, typed)[0]) == (corrected, False, first)


@pytest.mark.parametrize("typed", ['"集装相"', "konglong", "量子纠缠", "LNG", "JZX", "terminal", "CR400BF"])
def test_what_is_quoted_right_or_like_nothing_is_left_as_typed(searcher, typed):
    assert searcher.search(Query(typed)).corrected is None


@pytest.mark.parametrize(
    ("query", "missing"),
    [
        ("GB 1589-2020", ("GB 1589-2020", ["GB 1589-2016", "GB 1589-2004"])),
        ("gb/t1589—2016 尺寸", ("GB/T 1589-2016", ["GB 1589-2016", "GB 1589-2004"])),
        ("GB 777-2016", ("GB 777-2016", [])),
        ("交运发[2022]18号", ("交运发〔2022〕18号", ["交运发〔2021〕18号"])),
        ("交运发〔2021〕8号", ("交运发〔2021〕8号", [])),
    ],
)
def test_a_number_that_no_page_has_is_named_with_its_other_editions(searcher, query, missing):
    results = searcher.search(Query(query))
    assert (results.total, results.missing_numbers) == (0, [missing])


def test_a_page_with_a_part_of_a_questions_term_is_no_good_match(searcher):
    assert searcher.search(Query("比特币是什么")).partial and not searcher.search(Query("比特是什么")).partial


def test_a_number_that_only_a_filter_hides_is_not_missing(searcher):
    results = searcher.search(Query("GB 1589-2016", site="b.test"))
    assert (results.total, results.missing_numbers) == (0, [])


def test_the_exact_code_the_word_as_typed_and_the_fresher_come_first(searcher):
    assert names(searcher, "CR400") == ["cr400", "cr400af"]
    assert (names(searcher, "铁水联运"), names(searcher, "海铁联运")) == (["short", "full"], ["full", "short"])
    assert names(searcher, "岸电") == ["newer", "older", "undated"]


@pytest.mark.parametrize(
    ("query", "marked", "in_attachment"),
    [
        ("远澜船务", ["远澜船务"], True),
        ("名单", ["名单"], False),
        ("hxd3", ["HXD3C"], False),
        ("交通部 路网", ["交通运输部", "路网"], False),
    ],
)
def test_the_snippet_shows_what_matched(searcher, query, marked, in_attachment):
    (hit,) = searcher.search(Query(query)).hits
    assert ([hit.snippet[start:end] for start, end in hit.snippet_highlights], hit.in_attachment) == (
        marked,
        in_attachment,
    )


def test_related_articles_share_telling_words(searcher):
    urls = {it.url.rpartition("/")[2]: it.url for it in ARTICLES}
    assert {hit.url for hit in searcher.related(urls["older"])} == {urls["newer"], urls["undated"]}
    assert searcher.related(urls["english"]) == searcher.related("http://a.test/unknown") == []


@pytest.mark.parametrize(
    ("typed", "query", "expected"),
    [
        ({"words": "码头", "any_of": "台风，吞吐量", "none_of": "开工"}, "码头 (台风 OR 吞吐量) -开工", {"storm"}),
        ({"phrase": "暂停装卸", "in_title": "台风"}, '"暂停装卸" title:台风', {"storm"}),
        ({"phrase": "“暂停装卸”", "from_source": "新华社"}, "“暂停装卸” source:新华社", {"storm"}),
        (
            {"on_site": "http://b.test/", "of_type": "pdf、doc"},
            "site:http://b.test/ (filetype:pdf OR filetype:doc)",
            {"wharf", "weather"},
        ),
        ({"any_of": "OR -台风"}, '("OR" OR "-台风")', {"english"}),
        ({"any_of": "GB 1589-2004、HJ 21-2016"}, "(GB 1589-2004 OR HJ 21-2016)", {"gb2004", "hj21"}),
    ],
)
def test_the_form_writes_the_operators(searcher, typed, query, expected):
    assert (QueryForm(**typed).as_query(), true_matches(searcher, query)) == (query, expected)
