import pickle

import jieba
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thresher.topic.segmenter import Segmenter, fold

SEGMENTER = Segmenter(["多式联运", "和服", "LNG船", "節能減排"])
TEXTS = st.text(st.characters() | st.sampled_from("多式聯運港口物流ＡßİﬁⅫ\ud800 \r\n"))


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("ＬＮＧ船，２０２４", "lng船,2024"),
        ("貨櫃碼頭與物流園區", "货柜码头与物流园区"),
        ("Café İ　x", "cafe i x"),
        ("ﬁ…", "ﬁ…"),
    ],
)
def test_folding(text, folded):
    assert fold(text) == folded


@settings(derandomize=True, deadline=None)
@given(TEXTS)
def test_folding_keeps_offsets_and_is_final(text):
    assert len(fold(text)) == len(text)
    assert fold(fold(text)) == fold(text)


@settings(derandomize=True, deadline=None)
@given(TEXTS)
def test_pieces_join_up_to_the_text(text):
    pieces = SEGMENTER.cut(text)
    assert "".join(pieces) == text
    assert all(pieces)


def test_agrees_with_jieba(tmp_path):
    reference = jieba.Tokenizer()
    reference.tmp_dir = str(tmp_path)
    for sentence in (
        "今年前三季度，全国港口完成货物吞吐量一百二十亿吨，集装箱运输保持较快增长。",
        "印染企业通过余热回收和中水回用降低了单位产品能耗。",
        "他毕业于清华大学，后来在南京市长江大桥附近的研究所工作。",
    ):
        assert Segmenter().cut(sentence) == reference.lcut(sentence)


def test_added_words_stay_whole_in_any_script():
    assert Segmenter().cut("发展多式联运") == ["发展", "多式", "联运"]
    assert SEGMENTER.cut("發展多式聯運，ＬＮＧ船节能减排") == ["發展", "多式聯運", "，", "ＬＮＧ船", "节能减排"]


def test_an_added_word_is_not_forced_across_other_words():
    assert SEGMENTER.cut("产品和服务") == ["产品", "和", "服务"]


def test_added_words_survive_pickling_and_stay_with_their_segmenter():
    assert pickle.loads(pickle.dumps(SEGMENTER)).cut("多式联运") == ["多式联运"]
    assert Segmenter().cut("多式联运") == ["多式", "联运"]


def test_the_digest_changes_only_with_the_cutting():
    assert Segmenter(["港口", "port"]).digest == Segmenter().digest
    assert (
        Segmenter(["多式联运", "海铁联运"]).digest == Segmenter(["海鐵聯運", "多式联运"]).digest != Segmenter().digest
    )


def test_loads_the_topic_and_a_dictionary_in_jiebas_format(tmp_path):
    topic, dictionary = tmp_path / "topic.txt", tmp_path / "dictionary.txt"
    topic.write_text("多式联运 1", encoding="utf-8")
    assert Segmenter.load(topic, dictionary).words == ("多式联运",)
    dictionary.write_text("# mine\r\n海铁联运 30 n\r\n\r\n甩挂运输，5\r\n", encoding="utf-8-sig")
    assert set(Segmenter.load(topic, dictionary).words) == {"多式联运", "海铁联运", "甩挂运输"}
