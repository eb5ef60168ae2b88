"""The messengers' formats. Nothing is sent."""

import json

import pytest
from apprise import Apprise
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests.delivery.publishing import DINGTALK, FEISHU, WECOM, notice_of
from thresher.delivery.destinations import Destination
from thresher.delivery.kinds.notify import NotifySender, apprise_address
from thresher.delivery.mail_address import mail_address
from thresher.delivery.notices import MOST_PARTS, Item, Notice, Section, as_html, as_text
from thresher.delivery.secrets import quoted
from thresher.errors import ThresherError
from thresher.translation import ENGLISH

MARKUP = '<at user_id="all">全体</at> <a href="http://x.example">a</a>\n<@all> @all 5<6'


def destination(url, **table):
    return Destination("群", "notify", url, table, ENGLISH)


@pytest.mark.parametrize("url", [WECOM, DINGTALK, FEISHU])
def test_a_robots_own_address_gets_every_item_as_text_within_its_limit(url):
    parts = NotifySender(destination(url)).parts(notice_of(150))
    texts = [f"{part.title}\r\n{part.body}" for part in parts]
    assert (
        max(len(it.encode()) for it in texts) <= 2048
        if url == WECOM
        else max(map(len, map(json.dumps, texts))) < 19_000
    )
    assert [line for it in texts for line in it.splitlines() if "://" in line] == [
        it.url for it in notice_of(150).sections[0].items
    ]
    assert {(it.format, it.title[:8], it.body[:6]) for it in parts} == {("text", "Thresher", "【海铁联运】")}
    (part,) = NotifySender(destination(url)).parts(notice_of(1, MARKUP))
    assert (
        part.body.splitlines()[1]
        == '＜at user_id="all">全体＜/at> ＜a href="http://x.example">a＜/a> ＜＠all> ＠all 5<6'
    )


def test_a_flood_is_cut_short_and_counted():
    parts = as_text(notice_of(1000), 2048, ENGLISH)
    listed = sum(part.body.count("://") for part in parts)
    assert (len(parts), parts[-1].body.splitlines()[-1]) == (MOST_PARTS, f"…and {1000 - listed} more, in the console")


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.text(max_size=8), st.integers(1, 400)), min_size=1, max_size=30))
def test_no_part_is_too_long(titles):
    sections = [
        Section(text * times, [Item(text * times, "http://a.example/" + "x" * 9 * times)]) for text, times in titles
    ]
    parts = as_text(Notice(sections[0].heading, sections), 2048, ENGLISH)
    assert max(len(f"{it.title}\r\n{it.body}".encode()) for it in parts) <= 2048


def test_in_mail_a_title_stays_text():
    part = as_html(Notice("a\r\nBcc: b", [Section(MARKUP, [Item(MARKUP, "javascript:alert(1)", MARKUP)])]))
    page = LexborHTMLParser(part.body)
    assert (part.title, page.css("a, at"), page.text().count(MARKUP)) == ("a Bcc: b", [], 3)


@pytest.mark.parametrize(
    ("url", "secret", "address"),
    [
        (DINGTALK, "SEC0a1b", "dingtalk://SEC0a1b@0123456789abcdef"),
        ("", FEISHU, "feishu://0a1b2c3d-4e5f"),
        ("mailtos://news@a.example?to=b@a.example", "p@/", "mailtos://news:p%40%2F@a.example?to=b@a.example"),
        ("mailtos://news@a.example@smtp.example", "p", "mailtos://news%40a.example:p@smtp.example"),
        ("mailtos://news:p@a.example:465", "", "mailtos://news:p@a.example:465?mode=ssl"),
        ("mailtos://news:old@a.example", "new", "mailtos://news:new@a.example"),
        ("mailtos://news:own@a.example", "", "mailtos://news:own@a.example"),
    ],
)
def test_a_secret_takes_its_place_in_the_address(url, secret, address):
    assert apprise_address(url, secret) == address


@pytest.mark.parametrize(("server", "way"), [("b.example", (465, "ssl")), ("b.example：587", (587, "starttls"))])
def test_a_mailbox_is_read_as_people_type_it(server, way):
    address = mail_address(" news@a.example", server, "ａ@a.example；b+1@a.example、 c@a.example，")
    mail = Apprise.instantiate(apprise_address(address, "p@/"))
    assert (mail.user, mail.password, mail.smtp_host) == ("news@a.example", "p@/", "b.example")
    assert (mail.port, mail.secure_mode) == way
    assert [it for _, it in mail.targets] == ["a@a.example", "b+1@a.example", "c@a.example"]
    with pytest.raises(ThresherError, match="'desk' is not a mail address"):
        mail_address("news@a.example", server, "a@a.example desk")


@pytest.mark.parametrize(
    ("url", "secret"),
    [
        (WECOM, "693a91f6-7abc-4bc4-97a0-0ec2aaaa5aaa"),
        ("wecombot://TOKEN12345", "token12345"),
        ("dingtalk://SEC0a1b2c@TOKEN12345/", "SEC0a1b2c"),
        ("mailto://me:p%40s@a.example", "p@s"),
        ("mailto://me:hunter2@a.example?to=b@a.example", "hunter2"),
        ("mailto://a.example?user=me&pass=abc", "abc"),
    ],
)
def test_no_secret_of_an_address_is_quoted_or_shown(url, secret):
    assert quoted(f"failed\nwith {secret}", destination(url)) == "failed with ••••"
    assert secret.lower() not in f"{destination(url).shown_address} {destination(url)!r}".lower()
