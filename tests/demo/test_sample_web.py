import socket
from datetime import date
from itertools import permutations

import pytest
import requests

from thresher.demo.server import sample_web
from thresher.page.fingerprint import Sketch, is_copy
from thresher.page.model import Page
from thresher.page.reader import extract
from thresher.reports.stories import Report, find_stories


@pytest.fixture(scope="module")
def web():
    with sample_web(today=date.today()) as served:
        yield served


def get(url, **headers):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(url, headers=headers, timeout=10)


def read(url):
    return extract(get(url).content, url)


def test_every_article_reads_as_its_truth(web):
    for article in web.articles:
        page = read(article.url)
        first_part = article.text.split("\n")[: article.paragraphs_per_page]
        assert (page.title, page.text.split("\n")) == (article.title, first_part)
        assert (page.author, page.source, page.date) == (article.author, article.source, article.date)


def test_the_directory_holds_the_companies(web):
    assert [record.fields for record in read(web.seeds[2] + "members.html").records] == web.companies


def test_only_reprints_are_copies(web):
    sketches = {it.url: Sketch.of(Page(title=it.title, text=it.text), it.url) for it in web.articles}
    assert not any(is_copy(*pair) for pair in permutations(sketches.values(), 2))
    reprints = [(Sketch.of(read(url), url), Sketch.of(read(it), it)) for url, it in web.reprints.items()]
    assert [is_copy(*pair) for pair in reprints] == [True, True]


def test_it_answers_like_a_web_server(web):
    home = web.seeds[0]
    assert "Disallow: /admin/" in get(home + "robots.txt").text
    assert get(home, **{"If-None-Match": get(home).headers["ETag"]}).status_code == 304
    assert get(home + "absent.html").status_code == 404


def test_urls_stay_the_same_and_a_busy_port_is_passed_over():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        ports = [probe.getsockname()[1]] * 5
    with sample_web(ports) as first, sample_web(ports) as second:
        assert set(first.seeds).isdisjoint(second.seeds) and get(second.seeds[0]).ok
    with sample_web(ports) as again:
        assert again.seeds == first.seeds


def test_the_news_has_two_stories_and_the_look_alike_licences_are_none(web):
    stories = find_stories([Report(it.title, it.text, it.date) for it in web.articles])
    titles = [[web.articles[at].title for at in story] for story in stories]
    assert [len(it) for word in ("北欧", "大雾", "许可") for it in titles if word in it[0]] == [2, 2]
