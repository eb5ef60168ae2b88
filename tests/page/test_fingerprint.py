from itertools import combinations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thresher.errors import ThresherError
from thresher.page.fingerprint import bands, is_copy, signature, sketch

TITLE = "澜州港上半年集装箱吞吐量创新高"
TEXT = """今年上半年，澜州港完成货物吞吐量1.62亿吨，同比增长5.4%；集装箱吞吐量412万标箱，半年箱量首次站上新的台阶。
增量主要来自外贸航线。码头先后开通六条东南亚班轮航线，外贸重箱明显增长，水水中转比例继续上升。
内贸方面，粮食、纸浆“散改集”带来不少新货源。业内人士表示，腹地制造业的回暖还会持续，旺季的舱位可能偏紧。
生产部门介绍，下半年将继续优化泊位计划，压缩干线船舶的平均停泊时间，并在腹地增设空箱堆场。
与此同时，铁路班列也将加密，沿线货主可以就近提箱还箱。"""
FORM = """{company}：
你单位提交的申请材料收悉。经审查，码头设施、装卸设备和安全管理制度符合规定条件，决定准予在{place}从事货物装卸和仓储服务。
经营人应当公布收费项目和标准，不得超出泊位等级靠泊船舶，并于每季度末报送生产统计资料，许可证编号为{number}。
如不服本决定，可以依法申请行政复议，也可以直接向人民法院提起行政诉讼，复议和诉讼期间本决定不停止执行。
{date}"""
FILLING = {"company": "澜州恒通码头有限公司", "place": "青屿区", "number": "0112", "date": "2025年1月2日"}


def prose(seed, sentences):
    random = Random(seed)
    clauses = ("".join(chr(random.randrange(0x6C00, 0x6E00)) for _ in range(11)) for _ in range(3 * sentences))
    return "".join(clause + "，，。"[at % 3] for at, clause in enumerate(clauses))


def collapses(a, b):
    a, b = sketch(*a), sketch(*b)
    return is_copy(a, b) and not set(bands(a)).isdisjoint(bands(b))


REPRINTS = {
    "lead": lambda text: "这篇报道受到业内广泛关注，现予全文刊出。\n" + text,
    "dateline": lambda text: "本站讯（记者 张三）" + text,
    "credits": lambda text: (
        f"原标题：半年成绩单\n{text}\n（责任编辑：李四）\n免责声明：本文仅代表作者观点，与本网无关。"
    ),
    "dropped end": lambda text: text.rsplit("\n", 1)[0],
    "dropped end and credit": lambda text: text.rsplit("\n", 1)[0] + "\n来源：澜海港口网",
    "punctuation": lambda text: text.replace("，", ", ").replace("。", ".").replace("“", "").replace("”", ""),
    "paragraphs": lambda text: text.replace("\n", "").replace("；", "。\n"),
    "width": lambda text: text.replace("412", "４１２"),
    "word": lambda text: text.replace("人士表示", "人士说"),
    "caption": lambda text: text.replace("\n内贸", "\n图为码头夜景\n内贸"),
}


@pytest.mark.parametrize("change", REPRINTS)
@pytest.mark.parametrize("length", [0, 200])
def test_a_reprint_is_a_copy(change, length):
    text = TEXT.replace("\n生产", f"\n{prose(0, length)}生产")
    assert collapses((TITLE, text), (f"{TITLE}_货运参考", REPRINTS[change](text)))


def test_a_reprint_may_have_a_title_and_credits_of_its_own():
    assert collapses((TITLE, TEXT + "\n编辑：张三"), ("半年412万箱！这个港口火了", TEXT + "\n编辑：李四"))


@pytest.mark.parametrize("title", ["行政许可决定书", "又一家企业获准开业"])
@pytest.mark.parametrize(
    "other", [{"company": "澜州瑞丰码头有限公司"}, {"place": "沧浦区"}, {"number": "0121"}, {"date": "2025年2月1日"}]
)
@pytest.mark.parametrize("length", [0, 200])
def test_two_fillings_of_a_form_letter_stay_two(title, other, length):
    form = FORM.replace("\n经营人", f"\n{prose(1, length)}经营人").replace("\n如不服", f"\n{prose(2, length)}如不服")
    assert not is_copy(sketch(title, form.format(**FILLING)), sketch(title, form.format(**FILLING | other)))


def test_a_notice_is_told_by_any_word_or_by_its_title_and_is_still_reprinted():
    title, text = "关于准予经营的通知", FORM.format(**FILLING | {"company": "张三"})
    assert not is_copy(sketch(title, text), sketch(title, text.replace("张三", "李四")))
    assert not is_copy(sketch(title, text), sketch("关于准予延续经营的通知", text))
    assert collapses((title, text), (f"【转载】交通运输局{title} - 货运参考", text + "\n更多内容请见本站。"))


def test_articles_that_share_two_of_three_passages_stay_two():
    a, b, c, d = (prose(seed, 6) for seed in range(4))
    sketches = [sketch(TITLE, "\n".join(parts)) for parts in ((a, b, c), (a, b, d), (d, b, c), (a, d, c), (d, a, b))]
    assert not any(is_copy(*pair) for pair in combinations(sketches, 2))


def test_pages_that_share_a_third_rarely_share_a_key():
    keys = [set(bands(sketch("", prose(0, 6) + prose(seed, 12)))) for seed in range(1, 101)]
    assert sum(not a.isdisjoint(b) for a, b in combinations(keys, 2)) < 0.03 * 4950


def test_a_signature_ignores_spacing_only():
    assert signature("港口 物流\n\u3000网") == signature("港口物流网") != signature("港口物流，网")


def test_a_text_without_letters_is_nobodys_copy():
    empty = sketch(None, "……")
    assert bands(empty) == [] and not is_copy(empty, empty)


def test_a_sketch_of_another_format_is_refused():
    with pytest.raises(ThresherError, match="format 9"):
        is_copy(b"\x09" + sketch(TITLE, TEXT)[1:], sketch(TITLE, TEXT))


TEXTS = st.text(st.sampled_from("港口司12a，。\n \ud800😀"), max_size=600).map("港".__add__)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS, TEXTS, st.integers(1, 30))
def test_sketches_are_small_and_copying_is_reflexive_and_symmetric(text, addition, repeats):
    a, b = sketch(text[:20], text * repeats), sketch(text[:20], text * repeats + addition)
    assert len(a) <= 592 and 1 <= len(bands(a)) <= 8
    assert all(-(2**63) <= key < 2**63 for key in [signature(text), *bands(a)])
    assert is_copy(a, a) and is_copy(a, b) == is_copy(b, a)
