import pytest

from thresher.search.highlight import Highlighter
from thresher.search.synonym_file import parse_synonyms
from thresher.search.synonyms import Synonyms
from thresher.search.terms import read_terms
from thresher.topic.segmenter import Segmenter


@pytest.mark.parametrize("word", ["1,234,567.89", "Rotterdam", "12.5%", "２０２５", "2025-07-08"])
def test_a_snippet_splits_no_number_or_latin_word(word):
    segmenter = Segmenter()
    highlighter = Highlighter(read_terms("岸电", segmenter, Synonyms(parse_synonyms("", ""))), segmenter)
    for shift in range(len(word) + 1):
        around = f"{word}和" * 60
        _, snippet, marks = highlighter.snippet([f"{around}{'和' * shift}，岸电，{around}"])
        assert set(snippet.strip("…").replace("，", "和").split("和")) - {""} == {word, "岸电"}
        assert [snippet[start:end] for start, end in marks] == ["岸电"]
