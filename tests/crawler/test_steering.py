"""Focus, as a real fetch task shows it."""

from itertools import pairwise

import pytest

from tests.support.server import Server
from tests.support.sites import article
from thresher.crawler.frontier.memory import SiteMemory
from thresher.crawler.training import load_context
from thresher.settings import Focus
from thresher.tables.schemas import Reason
from thresher.topic.marks import write_mark

FOCUSED = {"focus.min_priority": Focus().min_priority}
ON_TOPIC, VAGUE = "港口集装箱吞吐量再创新高", "关于做好近期有关工作的通知"


def anchors(links):
    return "".join(f'<li><a href="{href}">{anchor}</a></li>' for href, anchor in links.items())


def menu(links):
    return f"<html><head><meta charset=utf-8><title>栏目</title></head><body><ul>{anchors(links)}</ul></body></html>"


def story(name, links=None, on_topic=True):
    return article(name, on_topic=on_topic).replace("</body>", f"<ul>{anchors(links or {})}</ul></body>")


def section(directory, count, on_topic):
    return {f"{directory}{n}.html": story(f"{directory}{n}", on_topic=on_topic) for n in range(count)}


def behind_menus(routes, steps=4):
    """A site whose articles all lie beyond a tunnel's length from its home page."""
    paths = ["/", *(f"/menu{n}/" for n in range(steps))]
    menus = {path: menu({after: "更多"}) for path, after in pairwise(paths)}
    return routes | menus | {paths[-1]: menu(dict.fromkeys(routes, VAGUE))}


def explanation(done, url):
    yields = SiteMemory.from_json(done.hosts[done.entries[url].site].memory).yields
    return [name for name, _ in load_context(done.inputs).scorer.explain(done.entries[url], yields)]


@pytest.mark.parametrize("good", ["/a/", "/b/"])
def test_the_directory_on_topic_is_learned_within_a_round(server, task, good):
    pages = section("/a/", 30, on_topic=good == "/a/") | section("/b/", 30, on_topic=good == "/b/")
    server.routes = pages | {"/": menu(dict.fromkeys(pages, VAGUE))}
    done = task(FOCUSED).run(requests=31)
    assert sum(path.startswith(good) for path in server.paths) >= 27
    assert explanation(done, server.url(f"{good}29.html"))[0] == "directory articles"


def test_a_vague_link_is_judged_by_its_neighbours_where_urls_say_nothing(server, task):
    boxes = {f"/{n}.html": ON_TOPIC if n > 10 and n != 15 else VAGUE for n in range(20)}
    server.routes = {"/": menu(boxes)}
    entries = task(FOCUSED).run(requests=1).entries
    assert entries[server.url("/15.html")].promise > entries[server.url("/5.html")].promise + 0.2


@pytest.mark.parametrize("strategy", ["learned", "parent", "breadth"])
def test_an_off_topic_seed_with_vague_menus_is_explored(server, task, strategy):
    server.routes = behind_menus(section("/a/", 8, on_topic=False) | section("/b/", 3, on_topic=True), steps=7)
    assert len(task(FOCUSED | {"focus.strategy": strategy}).run().articles) == 11


def test_a_directory_that_keeps_failing_is_blacklisted_and_can_be_restored(server, task):
    server.routes = behind_menus(section("/a/", 25, on_topic=False))
    done = task(FOCUSED).run()
    assert len(done.articles) == 15
    blocked = next(url for url, entry in done.entries.items() if entry.reason == Reason.BLACKLISTED)
    assert explanation(done, blocked)[0] == Reason.BLACKLISTED
    write_mark(done.workspace.sites_file, server.url("/a/"), "restored")
    done.inputs = done.inputs.read(done.workspace)
    assert len(done.run().articles) == 25


def test_nothing_is_blacklisted_when_everything_is_wanted(server, task):
    server.routes = behind_menus(section("/a/", 25, on_topic=False))
    assert len(task({"focus.min_priority": 0}).run().articles) == 25


def test_a_tunnel_runs_through_a_blacklisted_directory_of_the_same_host(server, task):
    server.routes = behind_menus(section("/a/", 25, on_topic=False))
    done = task(FOCUSED).run()
    steps = {f"/a/step{n}.html": story(n, {f"/a/step{n + 1}.html": "相关链接"}, on_topic=False) for n in range(5)}
    server.routes |= steps | {"/": story("door", {"/a/step0.html": VAGUE})}
    done.entries[server.url()].signature = None
    assert {url for url in done.run(revisit=True).articles if "step" in url} == set(map(server.url, list(steps)[:4]))


def test_a_tunnel_crosses_hosts_for_three_off_topic_pages_and_ends_later(server, task):
    with Server(host="127.0.0.2") as stranger:
        server.routes = {"/": story("door", {stranger.url("/0.html"): "合作单位"})}
        stranger.routes = {f"/{n}.html": story(n, {f"/{n + 1}.html": "相关链接"}, on_topic=False) for n in range(30)}
        task(FOCUSED | {"fetch.networks": "127.0.0.2/32"}).run()
    assert "/3.html" in stranger.paths
    assert "/10.html" not in stranger.paths


@pytest.mark.parametrize(
    "home",
    ['<meta http-equiv=refresh content="0;url=/a/">', '<html><frameset><frame src="/a/"></frameset></html>'],
    ids=["meta refresh", "frameset"],
)
def test_a_page_that_only_passes_its_reader_on_is_no_off_topic_step(server, task, home):
    server.routes = {"/": home}
    entry = task(FOCUSED).run(requests=1).entries[server.url("/a/")]
    assert entry.misses == 0
    assert entry.priority > 0.5


def test_a_long_list_is_followed_while_it_holds_a_little_that_is_on_topic(server, task):
    for page in range(12):
        pages = section(f"/a/{page}x", 1, on_topic=True)
        links = {f"/b/{page}x{n}.html": VAGUE for n in range(8)} | dict.fromkeys(pages, ON_TOPIC)
        server.routes |= pages | {f"/list_{page}.html": menu(links | {f"/list_{page + 1}.html": "下一页"})}
    assert len(task(FOCUSED, [server.url("/list_0.html")]).run().articles) == 12


def test_a_print_version_is_left_waiting(server, task):
    server.routes = {"/": story("a", {"/p.html": "打印本页"})}
    done = task(FOCUSED).run()
    assert "/p.html" not in server.paths
    assert explanation(done, server.url("/p.html"))[0] == "a print version"


def test_a_place_marked_always_goes_first(server, task):
    server.routes = {"/": menu({"/a/1.html": ON_TOPIC, "/b/1.html": VAGUE})}
    done = task(FOCUSED)
    write_mark(done.workspace.sites_file, server.url("/b/"), "always")
    done.inputs = done.inputs.read(done.workspace)
    done.run(requests=2)
    assert server.paths[-1] == "/b/1.html"
    assert explanation(done, server.url("/b/1.html"))[0] == "marked always"


def test_a_link_is_judged_by_the_articles_that_its_neighbours_led_to(server, task):
    read = section("/a/", 4, on_topic=True) | section("/b/", 4, on_topic=False)
    server.routes = read | {"/": menu(dict.fromkeys([*read, "/later/"], VAGUE))}
    done = task().run()
    paths = list(read)
    server.routes["/later/"] = menu(dict.fromkeys(["/near-on", *paths, "/near-off"], VAGUE))
    entries = done.run(requests=1, due=[server.url("/later/")]).entries
    assert entries[server.url("/near-on")].promise > 0.6 > 0.4 > entries[server.url("/near-off")].promise


@pytest.mark.parametrize("on_topic", [True, False])
def test_a_link_in_an_article_is_judged_by_its_passage(server, task, on_topic):
    filler = f"<p>{(ON_TOPIC if on_topic else VAGUE) + '。'}</p>" * 12
    passages = {"/near": ("北仑", ON_TOPIC), "/far": ("虹口", VAGUE)}
    text = "".join(
        f'{filler}<p>{words}，{words}，{words}，据<a href="{path}">{name}</a>方面说，{words}，{words}，{words}。</p>'
        for path, (name, words) in passages.items()
    )
    server.routes = {"/a": f"<meta charset=utf-8><h1>{VAGUE}</h1><div>发布时间：2025-03-04</div><div>{text}</div>"}
    entries = task(FOCUSED, seeds=[server.url("/a")]).run(requests=1).entries
    assert entries[server.url("/near")].promise > entries[server.url("/far")].promise + 0.1


def test_the_topics_other_words_are_learned_within_the_first_round(server, task):
    read = section("/a/", 12, on_topic=True) | section("/b/", 12, on_topic=False)
    server.routes = read | {"/": menu(dict.fromkeys(read, VAGUE) | {"/x/1": "货轮泊位", "/y/1": "门将点球"})}
    done = task(FOCUSED)
    for directory in ("/a/", "/b/"):
        write_mark(done.workspace.sites_file, server.url(directory), "always")
    done.inputs = done.inputs.read(done.workspace)
    done.run(requests=25)
    assert done.entries[server.url("/x/1")].priority > 2 * done.entries[server.url("/y/1")].priority
