import pytest

from thresher.reports.stories import Report, find_stories

DAY = "2025-04-08"
ROUTE = [
    (
        "青岛港开通至秘鲁钱凯港直航航线",
        "本报讯（记者王敏）4月8日，青岛港至秘鲁钱凯港的集装箱直航航线正式开通。该航线由中远海运运营，每周一班，"
        "航程由35天缩短到23天，主要运输家电、轮胎和水果。",
    ),
    (
        "23天直达南美！山东添一条集装箱新航线",
        "8日上午，一艘中远海运的集装箱船驶离青岛港，前往秘鲁钱凯港，山东首条直达南美西岸的航线由此开通。"
        "过去货物要走35天，今后23天就能到，秘鲁的蓝莓等水果也将更快上市。",
    ),
    (
        "中远海运青岛至钱凯直航首航",
        "中远海运4月8日宣布，青岛港至秘鲁钱凯港直航航线当天首航。公司将投入十艘集装箱船，提供每周一班的服务，航程23天。",
    ),
]
STRIKE = [
    (
        "Rotterdam dockers begin 48-hour strike over pay",
        "Dockers at the port of Rotterdam began a 48-hour strike on Tuesday after pay talks collapsed, the FNV union "
        "said. Container terminals stopped work and thirty ships were waiting at anchor.",
    ),
    (
        "Ships queue as strike halts Rotterdam terminals",
        "About thirty container ships were waiting off Rotterdam on Tuesday as a strike by dockers halted its "
        "terminals. The FNV union wants a pay rise of seven percent, and talks ended on Monday.",
    ),
]
THROUGHPUT = (
    "{0}{1}集装箱吞吐量同比增长",
    "{1}，{0}完成集装箱吞吐量{2}万标箱，同比增长{3}%，其中外贸航线增长较快。上海港、青岛港的海铁联运箱量继续上升。",
)
AWARD = (
    "{0}中标公告",
    "我单位组织的码头堆场维修工程已完成评标，现将结果公告如下。中标人：{1}，中标金额：{2}万元。公告期为三个工作日，"
    "如有异议请书面向招标人提出。",
)
VOLUMES = (
    "Port of {0} container volumes rise in {1}",
    "The Port of {0} handled {2} containers in {1}, up from a year earlier, as importers restocked ahead of tariffs.",
)
PRICES = (
    "今日{0}价格行情",
    "据监测，今日国内{0}市场价格稳中有升，下游工厂按需采购，成交一般，预计短期内仍以震荡整理为主。",
)
SERIES = ("从直航看港口的大型化问题{0}", ROUTE[0][1])


def filled(form, *values):
    return Report(*(part.format(*values) for part in form), DAY)


def test_reports_of_one_event_in_other_words_are_one_story():
    other = filled(THROUGHPUT, "青岛港", "3月", 270, 7.2)
    reports = [other, *(Report(*it, DAY) for it in ROUTE + STRIKE)]
    assert find_stories(reports) == [[1, 2, 3], [4, 5]]


@pytest.mark.parametrize(
    ("form", "one", "other"),
    [
        (THROUGHPUT, ("青岛港", "2月", 270, 7.2), ("青岛港", "3月", 270, 7.2)),
        (THROUGHPUT, ("青岛港", "一季度", 270, 7.2), ("青岛港", "二季度", 270, 7.2)),
        (THROUGHPUT, ("青岛港", "3月", 270, 7.2), ("上海港", "3月", 270, 7.2)),
        (THROUGHPUT, ("我港", "上月", 270, 7.2), ("我港", "上月", 41, 3.5)),
        (AWARD, ("海通物流有限公司", "海通物流有限公司", 80), ("顺达物流有限公司", "顺达物流有限公司", 80)),
        (AWARD, ("维修工程", "甲方建设公司", 80), ("维修工程", "恒信建设公司", 95)),
        (VOLUMES, ("Oakland", "March", 9000), ("Savannah", "March", 9000)),
        (VOLUMES, ("Oakland", "March", 9000), ("Oakland", "April", 9000)),
        (PRICES, ("棉纱",), ("涤纶",)),
        (SERIES, ("（上）",), ("（下）",)),
        (SERIES, ("(1)",), ("(2)",)),
    ],
)
def test_two_fillings_of_one_form_are_two_events(form, one, other):
    assert find_stories([filled(form, *one), filled(form, *other), filled(form, *one)]) == [[0, 2]]


def test_weeks_apart_is_another_event_and_an_undated_report_joins_only_one():
    assert len(find_stories([Report(*ROUTE[0], day) for day in (DAY, None, "2025-05-08")])[0]) == 2


def test_without_dates_one_subject_is_not_enough():
    assert find_stories([Report(*it, None) for it in (*STRIKE, STRIKE[0])]) == [[0, 2]]


@pytest.mark.parametrize("odd", [Report(None, "", None), Report("？", "\ud800 \0", DAY), Report("1", "1" * 9999, DAY)])
def test_a_report_without_words_stands_alone(odd):
    assert find_stories([odd, odd]) == []
    assert find_stories([odd, *(Report(*it, DAY) for it in STRIKE)]) == [[1, 2]]
