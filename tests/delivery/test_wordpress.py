"""Publishing to a real WordPress, on MariaDB."""

import random
import subprocess
import sys
import time
from io import BytesIO

import pytest
import requests
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from tests.delivery.publishing import url_of
from tests.delivery.wordpress import wordpress_site
from tests.support.commands import thresher
from thresher.delivery.deliveries import Deliveries
from thresher.delivery.destinations import read_destinations
from thresher.errors import ThresherError
from thresher.library.files import Files

pytestmark = pytest.mark.integration
PICTURE, DRAWING, PDF = (f"http://port.example/files/{name}" for name in ("a.png", "b.svg", "c.pdf"))
MARKUP = "<script>alert(1)</script> & [gallery]"


@pytest.fixture(scope="module")
def running(tmp_path_factory, mariadb):
    with wordpress_site(tmp_path_factory.mktemp("site"), mariadb) as site:
        yield site


@pytest.fixture
def site(running, editor):
    running.run("""$wpdb->query("DELETE FROM wp_posts"); update_option('permalink_structure', '');""")
    editor.configure(running.destination())
    return running


def png(number=0):
    Image.new("RGB", (120, 60), (20, 110, number)).save(file := BytesIO(), "PNG")
    return file.getvalue()


def store_files(editor):
    """As the console does, some time after publishing."""
    contents = {".pdf": (b"%PDF-1.4\n%%EOF\n", "application/octet-stream"), ".svg": (b"<svg></svg>", "image/svg+xml")}
    for number, file in enumerate((files := Files(editor.database)).due()):
        files.store(file, *contents.get(file.url[-4:], (png(number), "image/png")), file.url[-4:])


def send(editor):
    """Without fetching the files."""
    return Deliveries(editor.folder, editor.database).deliver()[0]


def publish_a_standard(editor):
    editor.publish(
        1,
        title=f"系列1集装箱 {MARKUP}",
        source="交通运输部",
        author="<b>王</b>",
        date="2099-03-01",
        categories={"kind": "标准 & 规范", "industry": "港口"},
        given_tags=["集装箱", "2025"],
        standard_numbers=["GB/T 1413-2023"],
        own_fields={"状态": "现行", "发布单位": MARKUP},
        attachments=[{"url": PDF, "name": "全文.pdf"}],
        html=f'<p>正文 [gallery]</p><p>http://port.example/alone</p><p><img src="{PICTURE}"><img src="{DRAWING}"></p>',
    )


@pytest.mark.parametrize("permalinks", ["", "/%postname%/"])
def test_a_post_has_all_of_its_article_and_stays_the_same_post(site, editor, permalinks):
    site.run(f"$wp_rewrite->set_permalink_structure('{permalinks}'); flush_rewrite_rules(false);")
    publish_a_standard(editor)
    assert send(editor).owed == 0
    (post,) = site.posts()
    assert PICTURE in post["content"]["raw"]
    store_files(editor)
    report = send(editor)
    assert [it.problem.partition(", as")[0] for it in report.problems] == ["b.svg links to its source"]
    page = LexborHTMLParser(requests.get(post["link"]).text)
    assert ("?p=" in post["link"]) == (not permalinks)
    assert (page.css_first("h1").text(), page.css("script, b")) == (f"系列1集装箱 {MARKUP}", [])
    assert sorted(it.text() for it in page.css(":is([rel~=tag], [rel~=category])")) == [
        "2025",
        "标准 & 规范",
        "港口",
        "集装箱",
    ]
    assert [it.text() for it in page.css(".thresher-fields td")] == ["GB/T 1413-2023", "现行", MARKUP]
    assert "正文 [gallery]" in page.text()
    assert page.css_first(".thresher-credit").text() == "来源：交通运输部 · 作者：<b>王</b> · 2099-03-01"
    assert page.css_first(".thresher-credit a").attrs["href"] == url_of(1)
    picture, drawing = (it.attrs["src"] for it in page.css("img"))
    attachment = page.css_first(".thresher-attachments a").attrs["href"]
    assert (picture.startswith(site.url), attachment.startswith(site.url), drawing) == (True, True, DRAWING)
    assert (requests.get(picture).content[:4], requests.get(attachment).content[:4]) == (b"\x89PNG", b"%PDF")

    editor.correct(1, title="更正")
    send(editor)
    assert [(it["id"], it["title"]["raw"]) for it in site.posts()] == [(post["id"], "更正")]
    editor.withdraw(1)
    send(editor)
    assert requests.get(post["link"]).status_code == 404
    editor.publish(1)
    send(editor)
    assert [(it["id"], it["link"], it["status"]) for it in site.posts()] == [(post["id"], post["link"], "publish")]
    assert len(site.call("GET", "media")) == 2


def test_what_was_withdrawn_during_an_outage_never_appears(site, editor):
    editor.publish(1)
    editor.withdraw(1)
    assert (send(editor).owed, site.posts()) == (0, [])


@pytest.mark.parametrize("force", ["true", "false"])
def test_a_post_that_was_deleted_by_hand_comes_back_only_when_asked(site, editor, force):
    editor.publish(1)
    send(editor)
    site.call("DELETE", f"posts/{site.posts()[0]['id']}", force=force)
    editor.correct(1, title="更正")
    report = send(editor)
    assert (report.owed, "deleted or taken down" in report.problems[0].problem) == (0, True)
    assert site.call("GET", "posts") == []
    Deliveries(editor.folder, editor.database).retry("site", url_of(1))
    assert send(editor).problems == []
    assert [(it["title"]["raw"], it["status"]) for it in site.posts()] == [("更正", "publish")]


def test_a_post_is_found_by_its_id_or_its_slug_and_no_other_is_touched(site, editor):
    editor.publish(1, 2)
    send(editor)
    first, second = (it["id"] for it in site.posts())
    site.call("POST", f"posts/{first}", {"slug": "by-hand"})
    site.call("POST", f"posts/{second}", {"slug": "another", "content": "another's post"})
    editor.withdraw(1)
    editor.withdraw(2)
    send(editor)
    assert [it["status"] for it in site.posts()] == ["draft", "publish"]
    editor.publish(3)
    send(editor)
    editor.configure(site.destination(name="new", url=f"{site.url}/wp-json/"))
    editor.correct(3, title="更正")
    send(editor)
    assert [it["title"]["raw"] for it in site.posts()] == ["港口1", "港口2", "更正"]


def test_an_author_publishes_without_the_categories_that_it_may_not_make(site, editor):
    editor.configure(site.destination("author"))
    editor.publish(1, categories={"kind": "新类"})
    assert [it.problem for it in send(editor).problems] == ["WordPress did not let this user add 新类"]
    assert [it["status"] for it in site.posts()] == ["publish"]


def test_a_wrong_password_or_address_is_named(site, editor, server):
    deliveries, server.default = Deliveries(editor.folder, editor.database), "<p>a home page"
    deliveries.test(*read_destinations(editor.folder))
    editor.publish(1)
    for wrong, words in (({"secret": "abcd efgh"}, "refused the login"), ({"url": server.url()}, "does not answer as")):
        editor.configure(site.destination(**wrong))
        assert words in send(editor).error
        with pytest.raises(ThresherError, match=words):
            deliveries.test(*read_destinations(editor.folder))


def test_twenty_kills_during_the_delivery_of_200_articles_leave_200_posts(site, editor):
    def count(condition):
        return int(site.run(f'echo $wpdb->get_var("SELECT count(*) FROM wp_posts WHERE {condition}");'))

    for number in range(200):
        editor.publish(number, html=f'<p>港口<img src="{PICTURE}?{number}.png"></p>' * (number % 2))
    store_files(editor)
    deliveries, chance = Deliveries(editor.folder, editor.database), random.Random(1)
    for kill in range(1, 21):
        with subprocess.Popen([sys.executable, "-m", "thresher", "deliver", editor.folder.root]) as deliverer:
            target = deliveries.reports()[0].delivered + 3
            while deliveries.reports()[0].delivered < target:
                assert deliverer.poll() is None, f"it ended before kill {kill}"
                time.sleep(0.1)
            time.sleep(chance.uniform(0, 0.15))
            deliverer.kill()
        assert deliverer.returncode == -9
    thresher("deliver", editor.folder.root)
    assert count("post_type = 'post'") == count("post_type = 'post' AND post_status = 'publish'") == 200
    assert (
        len({it["title"]["rendered"] for n in (1, 2) for it in site.call("GET", "posts", per_page=100, page=n)}) == 200
    )
    assert count("post_type = 'attachment'") == 100
