import socket
import subprocess
import time
from urllib.robotparser import RobotFileParser
from xml.etree import ElementTree

import feedparser
import pytest
import trustme
import urllib3

from tests.console.client import MARKUP
from tests.portal.conftest import configure
from thresher.config import with_values
from thresher.errors import ThresherError
from thresher.settings import Settings
from thresher.shipped import CONF

ORIGIN = "https://news.example"
SITEMAP = "{http://www.sitemaps.org/schemas/sitemap/0.9}"


def places(text):
    root = ElementTree.fromstring(text)
    return root.tag.removeprefix(SITEMAP), [it.text for it in root.iter(f"{SITEMAP}loc")]


def test_a_feed_library_reads_the_feed(editor, visitor):
    configure(editor, {"portal.url": "News.example/portal/"})
    feed = feedparser.parse(visitor.get("/portal/feed.xml").content)
    assert (feed.bozo, feed.version, feed.feed.title, feed.feed.link) == (
        False,
        "atom10",
        "东海港航网",
        f"{ORIGIN}/portal/",
    )
    odd, *_, news = feed.entries  # the last to be published comes first
    assert (odd.title, news.title, news.link) == (MARKUP, "集装箱吞吐量创新高", f"{ORIGIN}/portal/articles/1")
    assert (news.summary, news.author) == ("上半年，远澜港的集装箱吞吐量同比增长一成。", "港口网")
    assert (news.tags[0].term, news.published_parsed <= news.updated_parsed) == ("新闻", True)
    narrowed = feedparser.parse(visitor.get("/portal/feed.xml", params={"field": "状态:现行"}).content)
    assert [it.title for it in narrowed.entries] == ["GB/T 1413-2023 系列1集装箱"]


def test_the_sitemap_becomes_an_index_past_its_limit(visitor, monkeypatch):
    kind, urls = places(visitor.get("/portal/sitemap.xml").content)
    assert (kind, urls[-4:]) == ("urlset", [f"{visitor.base}/portal/articles/{number}" for number in (1, 2, 3, 4)])
    robots = RobotFileParser()
    robots.parse(visitor.get("/robots.txt").text.splitlines())
    assert robots.site_maps() == [f"{visitor.base}/portal/sitemap.xml"]
    assert all(robots.can_fetch("any", url) and visitor.head(url.removeprefix(visitor.base)).ok for url in urls)
    assert not any(robots.can_fetch("any", path) for path in ("/review", "/portal/search?q=a"))
    monkeypatch.setattr("thresher.console.portal.feeds.SITEMAP_URLS", 5)
    kind, parts = places(visitor.get("/portal/sitemap.xml").content)
    listed = [places(visitor.get(part.removeprefix(visitor.base)).content)[1] for part in parts]
    assert (kind, listed) == ("sitemapindex", [urls[:5], urls[5:10], urls[10:]])
    assert {visitor.get(f"/portal/sitemap-{number}.xml").status_code for number in (0, 4)} == {404}


@pytest.mark.parametrize(
    "typed", ["ftp://news.example", "https://news.example/news", "https://a:b@news.example", "a b"]
)
def test_an_address_that_the_portal_cannot_have_is_refused(typed):
    with pytest.raises(ThresherError, match=r"portal\.url"):
        with_values(Settings(), {"portal.url": typed})


@pytest.mark.integration
def test_behind_the_shipped_proxy_under_a_host_name(editor, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    configure(editor, {"portal.url": (origin := f"{ORIGIN}:{port}")})
    (authority := trustme.CA()).issue_cert("news.example").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "pem"
    )
    server = (CONF / "portal.nginx.conf").read_text().replace("443", f"127.0.0.1:{port}")
    server = server.replace("http://127.0.0.1:8000", editor.base).replace(
        "/etc/ssl/news.example.pem", f"{tmp_path}/pem"
    )
    server = server.replace("/etc/ssl/news.example.key", f"{tmp_path}/pem")
    folders = "".join(f"{it}_temp_path {tmp_path};" for it in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    alone = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
    (tmp_path / "conf").write_text(f"{alone} http {{ access_log off; {folders} {server} }}")
    trusted = {"ca_cert_data": authority.cert_pem.bytes().decode(), "server_hostname": "news.example"}
    pool = urllib3.HTTPSConnectionPool("127.0.0.1", port, headers={"Host": f"news.example:{port}"}, **trusted)
    with pool, subprocess.Popen(["nginx", "-e", "stderr", "-c", tmp_path / "conf"]) as nginx:
        try:
            while not (tmp_path / "pid").exists() and nginx.poll() is None:
                time.sleep(0.05)
            got = {path: pool.request("GET", path, redirect=False) for path in ("/", "/portal/feed.xml", "/api/search")}
            assert (got["/"].headers["Location"], got["/api/search"].status) == (f"{origin}/portal/", 404)
            assert feedparser.parse(got["/portal/feed.xml"].data).entries[-1].link == f"{origin}/portal/articles/1"
            assert f"Sitemap: {origin}/portal/sitemap.xml" in pool.request("GET", "/robots.txt").data.decode()
            for url in places(pool.request("GET", "/portal/sitemap.xml").data)[1]:
                page = pool.request("GET", url.removeprefix(origin)).data.decode()
                assert (f'<link rel="canonical" href="{url}">' in page, "127.0.0.1" in page) == (True, False)
        finally:
            nginx.terminate()
