import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thresher.config import DECLARATIONS, parse_assignments, read_settings, value_of, with_values, write_settings
from thresher.errors import ThresherError
from thresher.settings import Settings


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("fetch.delay=0.5", 0.5),
        ("Fetch.Delay ＝ ０．５", 0.5),
        ("fetch.scope=Seeds", "seeds"),
        ("fetch.depth=", None),
        ("fetch.networks=public，10.0.0.0/8; ::1", ("public", "10.0.0.0/8", "::1")),
        ("render.shells=No", False),
        ('fetch.headers={"a.example" = {Cookie = "a=1"}}', {"a.example": {"Cookie": "a=1"}}),
    ],
)
def test_a_typed_value_is_stored_and_read_back(tmp_path, typed, value):
    path, values = tmp_path / "thresher.toml", parse_assignments([typed])
    path.write_text("# my note\n[fetch]\ndepth = 3\n")
    write_settings(path, values)
    assert value_of(read_settings(path), *values) == value
    assert "# my note" in path.read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[fetch]\ndelay = -1", "fetch.delay must be at least 0"),
        ("[fetch]\ndelay = nan", "fetch.delay must be a number"),
        ("[fetch]\ndepth = 1.5", "fetch.depth must be a whole number"),
        ("[topic]\nmodel = 'bert'", "must be one of learned, cosine, keywords"),
        ("[fetch]\nscope = “seeds”", "line 2.*half-width"),
        ("delay = 1", "did you mean fetch.delay"),
        ("format = 2", "has format 2"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "thresher.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ThresherError, match=cause):
        read_settings(tmp_path / "thresher.toml")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(sorted(DECLARATIONS)), st.text(max_size=8) | st.floats() | st.integers() | st.lists(st.text()))
def test_any_value_is_refused_by_name_or_reads_the_same_twice(key, given_value):
    try:
        once = with_values(Settings(), {key: given_value})
    except ThresherError as error:
        assert key in str(error)
    else:
        assert with_values(Settings(), {key: value_of(once, key)}) == once


def test_a_setting_is_written_in_the_letter_case_of_the_file(tmp_path):
    (path := tmp_path / "thresher.toml").write_text('format = "1"\n[Fetch]\nDelay = 2\n[TOPIC]\nThreshold = 0.3\n')
    write_settings(path, {"fetch.delay": 3, "topic.threshold": "none"})
    assert path.read_text() == 'format = "1"\n[Fetch]\nDelay = 3.0\n[TOPIC]\n'
    assert read_settings(path) == with_values(Settings(), {"fetch.delay": 3})
