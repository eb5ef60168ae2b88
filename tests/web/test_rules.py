import pickle
from xml.sax.saxutils import escape

import pytest

from thresher.errors import ThresherError
from thresher.web.rules import UrlRules


@pytest.fixture
def load(tmp_path):
    def load(filters=None, normalizer=None):
        files = {tmp_path / "regex-urlfilter.txt": filters, tmp_path / "regex-normalize.xml": normalizer}
        for file, text in files.items():
            if text is not None:
                file.write_text(text, encoding="utf-8")
        return pickle.loads(pickle.dumps(UrlRules.load(*files)))

    return load


def normalizer(*rules):
    entry = "<regex>\n<pattern>{}</pattern>\n<substitution>{}</substitution>\n</regex>\n"
    entries = "".join(entry.format(*map(escape, rule)) for rule in rules)
    return f'<?xml version="1.0"?>\n<regex-normalize>\n{entries}</regex-normalize>'


def test_the_shipped_rules_keep_pages_and_documents(load):
    rules = load()
    kept = ["/", "/a.jsp?id=1&b=2", "/a.pdf", "/a.docx", "/a.xls", "/map.xml.gz", "/v?img=a.jpg", "/2026/01/01/01/a"]
    rejected = ["/a.JPG", "/a.css?v=3", "/a.tar.gz", "/a.zip", "/x/a/b/a/b/a/b/a/b/1.html"]
    assert [path for path in kept + rejected if not rules.rejection("http://example.com" + path)] == kept
    assert rules.rejection("http://example.com/a.png").startswith("the shipped regex-urlfilter.txt line 5: -")
    assert rules.rewrite("http://example.com/a") == "http://example.com/a"


def test_the_first_match_decides_and_is_named(load):
    rules = load("\ufeff# news only\r\n\r\n -indented\r\n-/print/ \r\n＋/news/\r\n")
    assert rules.rejection("http://a.cn/news/indented") is None
    assert rules.rejection("http://a.cn/news/print/1") == "regex-urlfilter.txt line 4: -/print/"
    assert rules.rejection("http://a.cn/") == "regex-urlfilter.txt: no rule accepts it"


def test_rules_for_one_domain(load):
    rules = load("> A.cn\n-/bbs\n<\n+.")
    hosts = ["a.cn", "www.a.cn:81", "data.cn", "b.cn"]
    assert [host for host in hosts if rules.rejection(f"http://{host}/bbs")] == hosts[:2]


@pytest.mark.parametrize(
    ("pattern", "found", "missed"),
    [
        (r"/((?i)index)\.html", "/INDEX.html", "/index.HTML"),
        (r"\Q?a=[1]\E$", "/?a=[1]", "/a=1"),
        (r"/[a-z&&[^b]]\z", "/a", "/b"),
        (r"/(?<part>\p{Alpha}++)/\k<part>", "/ab/ab", "/ab/cd"),
        (r"/x\p{Punct}\x{41}", "/x=A", "/xyA"),
        (r"[?*!@=]", "/a?b", "/a"),
        (r"/[\w-.]+_\d{2}$", "/a-b.c_12", "/a_1"),
    ],
)
def test_java_syntax(load, pattern, found, missed):
    rules = load("+" + pattern)
    assert rules.rejection("http://a.cn" + found) is None
    assert rules.rejection("http://a.cn" + missed)


def test_substitutions_apply_in_order_and_the_result_is_normalised(load):
    rules = load(
        None, normalizer((r"//m\.(?<site>[^/]+)", "//WWW.${site}"), (r"/(\d)(x)?_p$", r"/$10$2\$?&"), ("^.*/bin", ""))
    )
    assert rules.rewrite("http://m.a.cn/7_p") == "http://www.a.cn/70$"
    assert rules.rewrite("http://a.cn/bin") is None


@pytest.mark.parametrize(
    ("filters", "xml", "message"),
    [
        ("+a\nexample.com", None, "regex-urlfilter.txt line 2: a line is"),
        ("+a\n\n-(b", None, "line 3: '\\(b' is not a regular expression"),
        ("# nothing", None, "has no rule"),
        (None, normalizer(("a", "b"), ("[", "")), "regex-normalize.xml line 8"),
        (None, normalizer(("(a)", "$2")), r"line 4: the substitution's \$2"),
        (None, normalizer(("", "b")), "line 6: this <regex> has no <pattern>"),
        (None, "<regex-normalize>\n<regex><pattern>a&b</pattern>", "not valid XML .*line 2"),
        (None, '<!DOCTYPE a [<!ENTITY b "c">]><a/>', "entities"),
    ],
)
def test_a_bad_file_names_its_line(load, filters, xml, message):
    with pytest.raises(ThresherError, match=message):
        load(filters, xml)


def test_a_pathological_pattern_is_cut_short(load):
    rules = load("-/(a|aa)+$\n+.", normalizer(("/(a|aa)+$", "/")))
    url = "http://a.cn/" + "a" * 200 + "b"
    assert {rules.rejection(url) for _ in range(100)} == {
        "regex-urlfilter.txt line 1: -/(a|aa)+$ (takes too long to match)"
    }
    assert rules.rewrite(url) == url
    assert rules.rejection("http://a.cn/b") is None


def test_the_digest_follows_both_files(load):
    digests = [load().digest, load().digest, load("+a").digest, load("+a", normalizer(("a", "b"))).digest]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 3
