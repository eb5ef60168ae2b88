import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thresher.errors import ThresherError
from thresher.topic.terms import ZONE_WEIGHTS, Analyzer, Terms

ANALYZER = Analyzer(["煤", "cold chain", "节能减排", "GB/T"])


def weights(zones):
    terms, names = ANALYZER.terms(zones), ANALYZER.names(zones)
    return {names[key][0]: float(weight) for key, weight in zip(terms.ids, terms.weights, strict=True)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("我们的港口在2024年已经扩建了。", ["港口", "扩建"]),
        ("推進節能減排", ["推进", "节能减排", "节能", "减排"]),
        ("原煤和煤", ["原煤", "煤", "煤"]),
        ("The Ports and their batteries", ["port", "battery"]),
        ("cold\nchains", ["cold", "chain", "cold chain"]),
        ("scold chain", ["scold", "chain"]),
        ("按ＧＢ／Ｔ执行", ["gb", "执行", "gb/t"]),
    ],
)
def test_words(text, words):
    assert ANALYZER.words(text) == words


@pytest.mark.parametrize(("zone", "weight"), ZONE_WEIGHTS.items())
def test_a_term_counts_by_where_it_stands(zone, weight):
    assert weights({zone: "港口，港口"}) == {"港口": pytest.approx(2 * weight / 0.6, rel=1e-3)}


def test_surroundings_add_to_the_articles_terms_and_little_else():
    found = weights({"text": "港口，" * 50, "headline": "港口，足球，足球", "anchor": "篮球\n" * 500})
    assert found["港口"] == pytest.approx(50 + 1 / 0.6, rel=1e-3)
    assert found["足球"] + found["篮球"] == pytest.approx(found["港口"] * 0.004, rel=1e-2)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(list(ZONE_WEIGHTS)), st.text(st.characters() | st.sampled_from("港口煤 cold"))))
def test_terms_are_sorted_and_survive_storage(zones):
    terms = ANALYZER.terms(zones)
    stored = Terms.from_bytes(terms.to_bytes())
    assert stored.ids.tolist() == sorted(ANALYZER.names(zones))
    assert stored.weights.tolist() == terms.weights.tolist()


def test_terms_of_another_format_are_refused():
    with pytest.raises(ThresherError, match="format 9"):
        Terms.from_bytes(b"\x09\0\0\0")


def test_the_digest_changes_only_when_terms_would():
    assert Analyzer(["港口", "物流"]).digest == Analyzer(["纺织"]).digest
    assert len({Analyzer(words).digest for words in ([], ["煤"], ["cold chain"], ["多式联运"])}) == 4


def test_an_analyzer_pickles_without_its_caches():
    words = ANALYZER.words("节能减排 cold chain")
    assert len(pickle.dumps(ANALYZER)) < 10_000
    assert pickle.loads(pickle.dumps(ANALYZER)).words("节能减排 cold chain") == words
