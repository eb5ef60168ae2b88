import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thresher.web.robots import MAX_BYTES, Robots, robots_tag
from thresher.web.urls import normalize


def allows(content, path):
    robots = Robots.parse(content.encode() if isinstance(content, str) else content)
    stored = Robots.from_data(json.loads(json.dumps(robots.to_data())))
    url = normalize("http://example.com" + path)
    assert stored.allows(url) == robots.allows(url)
    return robots.allows(url)


@pytest.mark.parametrize(
    ("rules", "allowed", "denied"),
    [
        ("Disallow: /a", ["/", "/A", "/b/a"], ["/a", "/ab", "/a/b"]),
        ("Disallow: /\nAllow: /news/", ["/news/1", "/robots.txt"], ["/", "/news"]),
        ("Disallow: /a\nAllow: /a", ["/a"], []),
        ("Disallow:", ["/", "/a"], []),
        ("Disallow: /*.pdf$", ["/a.pdf?x=1", "/a.pdfx"], ["/a.pdf", "/a.pdf/b.pdf"]),
        ("Disallow: /*?*sort= # filters", ["/sort="], ["/a?b=1&sort=2"]),
        ("Disallow: /%7Ea\nDisallow: /b%2fc", ["/b/c"], ["/~a", "/b%2Fc"]),
        ("Disallow: /a-%2A.html\nDisallow: /b-%24", ["/a-1.html", "/b-"], ["/a-*.html", "/b-$"]),
        ("Disallow: /内部/", ["/内"], ["/内部/1", "/%C4%DA%B2%BF/1"]),
        ("Disallow：/a\ndisallow /b\nDISSALLOW: /c", ["/d"], ["/a", "/b", "/c"]),
    ],
)
def test_rules(rules, allowed, denied):
    content = "User-agent: *\n" + rules
    assert [path for path in allowed + denied if allows(content, path)] == allowed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_however_the_file_is_saved(encoding, newline):
    content = f"User-agent: *{newline}Disallow: /内部{newline}".encode(encoding)
    assert (allows(content, "/内部"), allows(content, "/公开")) == (False, True)


def test_our_groups_are_merged_and_replace_the_general_one():
    content = """Disallow: /orphan
    User-agent: *
    Disallow: /
    User-agent: THRESHER/2
    Sitemap: http://example.com/map.xml

    User-agent: other
    Disallow: /a
    User-agent: thresherbot
    Disallow: /b
    User-agent: Thresher
    Disallow: /c"""
    assert [path for path in ("/orphan", "/a", "/b", "/c") if allows(content, path)] == ["/orphan", "/b"]
    assert Robots.parse(content.encode()).sitemaps == ["http://example.com/map.xml"]


@pytest.mark.parametrize(
    ("content", "delay"),
    [
        ("User-agent: *\nDisallow: /a\nCrawl-delay: 2.5", 2.5),
        ("User-agent: other\nCrawl-delay: 900\nUser-agent: *\nDisallow: /a", None),
        ("User-agent: *\nCrawl-delay: 9\nDisallow: /a\nUser-agent: thresher\nDisallow: /b", None),
        ("User-agent: thresher\nUser-agent: other\nCrawl-delay: 3\nUser-agent: *\nCrawl-delay: 9", 3),
        ("User-agent: *\nCrawl-delay: nan\nCrawl-delay: -1", None),
    ],
)
def test_crawl_delay(content, delay):
    assert Robots.from_data(Robots.parse(content.encode()).to_data()).crawl_delay == delay


def test_a_rule_cut_by_the_size_limit_is_dropped():
    start = b"User-agent: *\nDisallow: /a\n"
    content = start + b"#" * (MAX_BYTES - len(start) - len(b"\nDisallow: /")) + b"\nDisallow: /private\n"
    assert (allows(content, "/a"), allows(content, "/b")) == (False, True)


def test_many_wildcards_do_not_backtrack():
    assert allows("User-agent: *\nDisallow: /" + "*a" * 500 + "b", "/" + "a" * 3000)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ab/*", max_size=6), st.booleans(), st.text("ab/", max_size=8))
def test_matching_agrees_with_a_regular_expression(pattern, anchored, path):
    end = "$" if anchored else ""
    matches = re.match(pattern.replace("*", ".*") + end, path) is not None
    assert allows(f"User-agent: *\nDisallow: /{pattern}{end}", "/" + path) != matches


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.binary(max_size=30))
def test_any_bytes_are_read(noise):
    assert not allows(b"User-agent: *\nDisallow: /a\nSitemap: " + noise + b"\nDisallow: " + noise, "/a")


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("", set()),
        ("NoIndex, noarchive", {"noindex"}),
        ("none", {"noindex", "nofollow"}),
        ("otherbot: noindex, nofollow", set()),
        ("otherbot: noindex\nnofollow", {"nofollow"}),
        ("otherbot: nofollow, Thresher: noindex", {"noindex"}),
        ("max-image-preview: none, nofollow", {"nofollow"}),
        ("thresher: max-image-preview:none", set()),
        ("unavailable_after: Friday, 25 Jun 2100 15:00:00 GMT, noindex", {"noindex"}),
    ],
)
def test_robots_tag(header, expected):
    assert robots_tag(header) == expected
