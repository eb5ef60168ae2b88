"""Sites that keep their links in scripts, data, forms and viewers, crawled with no browser."""

import json
import re
from itertools import count, pairwise
from urllib.parse import parse_qs

import pytest

from tests.support.server import Reply, redirect
from tests.support.sites import article, listing
from thresher.tables.schemas import Reason

NO_BROWSER = {"render.shells": False}
TITLE = "港口集装箱吞吐量的第{}条消息"


def page(body):
    return f"<html><head><meta charset=utf-8><title>新闻列表</title></head><body>{body}</body></html>"


def scripted(code):
    return page(f'<ul id="list"></ul><script>{code}</script>')


def items(*numbers):
    return json.dumps([{"TITLE": TITLE.format(n), "URL": f"/a/{n}", "DOCRELPUBTIME": "2025-03-04"} for n in numbers])


def serve(server, routes):
    server.routes = {"/robots.txt": ""} | {f"/a/{n}": article(n) for n in range(12)} | routes


def found(server, crawl):
    return sorted(int(url.removeprefix(server.url("/a/"))) for url in crawl.articles)


ANCHORS = "".join(f'<li><a href="/a/{n}">{TITLE.format(n)}</a></li>' for n in (0, 1))
BY_ID = json.dumps({"data": {"rows": [{"id": n, "title": TITLE.format(n), "pic": {"url": "/p.jpg"}} for n in "01"]}})
XML = "".join(f"<row><title><![CDATA[{TITLE.format(n)}]]></title><url>/a/{n}</url></row>" for n in (0, 1))


@pytest.mark.parametrize(
    ("code", "path", "data"),
    [
        ('fetch("./latest.json").then(r => r.json())', "/latest.json", items(0, 1)),
        ('var base = "/api"; $.ajax({url: base + "/list", data: {col: 7}})', "/api/list?col=7", items(0, 1)),
        ('$.getJSON("/list?callback=?", show)', "/list?callback=callback", f"callback({items(0, 1)});"),
        ('x.open("GET", `/news.xml`); x.send()', "/news.xml", f"<rows>{XML}</rows>"),
        ('$("#list").load("/list.html li")', "/list.html", ANCHORS),
        ('$.get("/list")', "/list", json.dumps({"d": items(0, 1)})),
        ('$.get("/list")', "/list", json.dumps({"data": {"html": ANCHORS}})),
        ("""function go(c) { $.get("/q?c=" + c, d => '<a href="/a/' + d[i].id + '">') } go(3)""", "/q?c=3", BY_ID),
        ('axios.get("/list", {params: {col: 7}}).then(show)', "/list?col=7", items(0, 1)),
        ('axios({method: "get", url: "/list", params: {col: 7}})', "/list?col=7", items(0, 1)),
        ('axios("/list").then(show)', "/list", items(0, 1)),
        ('axios.defaults.baseURL = "/api/"; axios.get("/list")', "/api/list", items(0, 1)),
        ('const api = axios.create({baseURL: "/api"}); api.get("list")', "/api/list", items(0, 1)),
    ],
    ids=lambda value: value[:24],
)
def test_a_list_that_a_script_fetches(server, task, code, path, data):
    serve(server, {"/": scripted(code), path: data})
    crawl = task(NO_BROWSER).run()
    assert (found(server, crawl), crawl.state(server.url())) == ([0, 1], ("fetched", None))
    assert sorted(server.paths) == sorted(["/robots.txt", "/", path, "/a/0", "/a/1"])


@pytest.mark.parametrize(
    "body",
    [
        "<li onclick=\"window.open('/a/0')\">{0}</li><div onclick=\"location.href='/a/1'\">{1}</div>",
        '<a href="javascript:window.open(\'/a/0\')">{0}</a><a href="#" onclick="top.location=\'/a/1\'">{1}</a>',
        '<p onclick="go(0)">{0}</p><p onclick="go(1)">{1}</p><script>function go(n) {{ open("/a/" + n) }}</script>',
        '<li data-href="/a/0">{0}</li><select><option value="/a/1">{1}</select>',
        "<ul></ul><script>var rows = [{{title: '{0}', url: '/a/0'}}, {{title: '{1}', url: '/a/1'}}]</script>",
        "<script>document.write('<a href=/a/0>{0}</a>'); document.write('<a href=/a/1>{1}</a>')</script>",
        '<ul id=list></ul><script src="/jquery.js"></script><script src="/js/list.js"></script>',
        "<script url=/unit queryData=\"{{'id':'7'}}\"></script>",
    ],
    ids=["onclick", "javascript", "function", "attributes", "variable", "write", "script file", "unit"],
)
def test_links_that_only_a_script_would_follow(server, task, body):
    data = {"/js/list.js": '$.getJSON("l.json")', "/l.json": items(0, 1), "/unit?id=7": json.dumps({"html": ANCHORS})}
    serve(server, {"/": page(body.format(*map(TITLE.format, "01")))} | data)
    assert found(server, task(NO_BROWSER).run()) == [0, 1]
    assert "/jquery.js" not in server.paths


def test_a_change_in_the_data_brings_new_articles_though_the_page_is_unchanged(server, task):
    serve(server, {"/": Reply(scripted('fetch("l.json")'), headers={"ETag": "1"}), "/l.json": items(0)})
    crawl = task(NO_BROWSER).run()
    server.routes["/l.json"] = items(1, 0)
    assert found(server, crawl.run(revisit=True)) == [0, 1]
    assert [row.outcome for row in crawl.rows if row.url == server.url()] == ["not modified"]
    assert crawl.entries[server.url("/a/1")].feed_date == "2025-03-04"


@pytest.mark.parametrize(
    "code",
    [
        'var page = 1; fetch("/list?page=" + page)',
        'function load(p) { $.post("/list", {page: p, size: 2}) } load(1)',
        'fetch("/list", {method: "POST", body: JSON.stringify({page: 1})})',
    ],
)
@pytest.mark.parametrize("beyond", ["[]", items(4, 5)], ids=["empty", "the last again"])
def test_a_paged_endpoint_is_followed_to_its_end(server, task, code, beyond):
    def endpoint(request):
        asked = request.body.decode() or request.path.partition("?")[2]
        number = json.loads(asked)["page"] if asked[0] == "{" else int(parse_qs(asked)["page"][0])
        return items(2 * number - 2, 2 * number - 1) if number <= 3 else beyond

    serve(server, {"/": scripted(code), "/no-such-page.html": Reply(status=404)})
    server.default = endpoint
    assert found(server, task(NO_BROWSER).run()) == list(range(6))
    assert sum(path.startswith("/list") for path in server.paths) == 4


@pytest.mark.parametrize(
    "code",
    [
        'axios.post("/list", {pageNo: 1, pageSize: 2})',
        'axios({url: "/list", method: "post", data: {pageNo: 1, pageSize: 2}})',
        'this.$axios.post("/list", {pageNo: 1, pageSize: 2})',
        'const api = axios.create({timeout: 5000}); api.post("/list", {pageNo: 1, pageSize: 2})',
        'axios.request({url: "/list", method: "post", data: {pageNo: 1, pageSize: 2}})',
    ],
)
def test_axios_posts_json(server, task, code):
    pages = {1: items(0, 1), 2: items(2, 3)}
    serve(server, {"/": scripted(code), "/list": lambda it: pages.get(json.loads(it.body)["pageNo"], "[]")})
    assert found(server, task(NO_BROWSER).run()) == [0, 1, 2, 3]
    posts = [(it.headers["Content-Type"], json.loads(it.body)) for it in server.requests if it.body]
    assert posts == [("application/json", {"pageNo": number, "pageSize": 2}) for number in (1, 2, 3)]


@pytest.mark.parametrize(
    "code",
    [
        'fetch("/list?offset=0&limit=3")',
        'var start = 0; $.getJSON("/list", {start: start, rows: 3})',
        "function load(page) { fetch(`/list?skip=${(page - 1) * 3}`) } load(1)",
        'var page = 0, size = 3; $.get("/list?offset=" + page * size)',
        'axios.post("/list", {offset: 0, limit: 3})',
    ],
)
def test_an_endpoint_that_counts_items_is_asked_for_each_once(server, task, code):
    offsets = []

    def endpoint(request):
        offsets.append(int(re.search(r"(?:offset|start|skip)\W+(\d+)", f"{request.path}{request.body}")[1]))
        return items(*range(8)[offsets[-1] : offsets[-1] + 3])

    serve(server, {"/": scripted(code)})
    server.default = endpoint
    assert (found(server, task(NO_BROWSER).run()), offsets) == (list(range(8)), [0, 3, 6, 9])


@pytest.mark.parametrize(
    "answer",
    [
        '{{"next": {next}, "previous": null, "results": {items}}}',
        '{{"data": {items}, "links": {{"next": {next}}}, "meta": {{"a": {{"b": 1}}, "c": {{"d": 1}}}}}}',
        '{{"paging": {{"next_page_url": {next}}}, "data": {items}}}',
        '{{"_links": {{"next": {{"href": {next}}}}}, "items": {items}}}',
    ],
    ids=["outermost", "after the items", "before the items", "HAL"],
)
def test_an_answer_that_names_its_next_page(server, task, answer):
    paths = ["/list", "/list?after=x7", "/list?after=k2"]
    onward = [json.dumps(server.url(paths[1])), '"?after=k2"', "null"]
    pages = {path: answer.format(next=onward[n], items=items(2 * n, 2 * n + 1)) for n, path in enumerate(paths)}
    serve(server, {"/": scripted('fetch("/list")')} | pages)
    assert found(server, task(NO_BROWSER).run()) == list(range(6))
    assert [path for path in server.paths if path.startswith("/list")] == paths


def test_paging_ends_at_the_stated_number_of_pages(server, task):
    answer = '{{"page": {{"totalPages": 2}}, "rows": {}}}'
    pages = {"/list?page=1": answer.format(items(0, 1, 2)), "/list?page=2": answer.format(items(3, 4, 5))}
    serve(server, {"/": scripted('fetch("/list?page=1")')} | pages)
    assert found(server, task(NO_BROWSER).run()) == list(range(6))
    assert [path for path in server.paths if path.startswith("/list")] == list(pages)


def rows(numbers, form="{}"):
    return "".join(
        form.format(f'<li><a href="/a/{n}">{TITLE.format(n)}</a><span>2025-03-04</span></li>') for n in numbers
    )


def test_a_hanweb_unit_is_followed_to_its_end(server, task):
    def unit(request):
        asked = parse_qs(request.path.partition("?")[2])
        paging = json.loads(asked.get("paramJson", ['{"pageNo": 1, "pageSize": 3}'])[0])
        assert asked["tagId"] == ["信息列表"]
        shown = range(8)[(paging["pageNo"] - 1) * paging["pageSize"] :][: paging["pageSize"]]
        pager = '<div class="pagination"><a href="javascript:;">下一页</a></div>'
        return json.dumps({"success": True, "data": {"html": f"<ul>{rows(shown)}</ul>{pager}"}})

    script = (
        """<script src="/unitbuild.js" url="/front/page/build/unit" queryData="{'webId':'7','tagId':'信息列表'}">"""
    )
    serve(server, {"/": page(f"<div>{script}</script></div>")})
    server.default = unit
    assert found(server, task(NO_BROWSER).run()) == list(range(8))


def test_a_hanweb_datastore_is_followed_through_its_groups(server, task):
    def store(number):
        onward = f'<nextgroup><![CDATA[<a href="{proxy.format(number + 1)}"></a>]]></nextgroup>' * (number < 3)
        records = rows(range(3 * number, 3 * number + 3), "<record><![CDATA[{}]]></record>")
        return f"<datastore><totalrecord>12</totalrecord>{onward}<recordset>{records}</recordset></datastore>"

    proxy = "/module/web/jpage/dataproxy.jsp?page={}&columnid=7&unitid=9"
    groups = {proxy.format(n): Reply(store(n), headers={"Content-Type": "text/xml"}) for n in (1, 2, 3)}
    serve(server, {"/": page(f'<div id="9"><script type="text/xml">{store(0)}</script></div>')} | groups)
    crawl = task(NO_BROWSER).run()
    assert found(server, crawl) == list(range(12))
    assert [crawl.entries[server.url(path)].role for path in groups] == ["pager"] * 3


def test_nothing_but_a_list_is_asked_for_and_only_within_robots_txt(server, task):
    code = """$.get("/count?id=1"); $.post("/list/save", {page: 1}); $.post("/news", {id: 1}); // fetch("/old.json")
        fetch("/private/list.json"); fetch("/list?id=" + unknown); fetch("//other.example/list.json")"""
    serve(server, {"/": scripted(code), "/robots.txt": "User-agent: *\nDisallow: /private"})
    crawl = task(NO_BROWSER | {"fetch.scope": "seeds"}).run()
    assert (server.paths, crawl.state(server.url())) == (["/robots.txt", "/"], ("fetched", Reason.NEEDS_SCRIPTS))
    assert not any("other.example" in url for url in crawl.entries)


def web_form(control):
    """Four pages of three articles. Its state says which page was shown."""

    def route(request):
        sent, number = {name: values[0] for name, values in parse_qs(request.body.decode()).items()}, 1
        if request.method == "POST":
            assert (sent["__EVENTTARGET"], sent["名"], "search" in sent) == ("Pager", "值", False)
            number = int(sent.get("__EVENTARGUMENT") or int(sent["__VIEWSTATE"]) + 1)
        rows = "".join(f'<li><a href="/a/{n}">{TITLE.format(n)}</a>' for n in range(3 * number - 3, 3 * number))
        return page(
            f'<form method=post action="./"><input type=hidden name=__VIEWSTATE value={number}>'
            f"<input type=hidden name=名 value=值><input type=submit name=search value=搜索><ul>{rows}</ul>"
            f"""<a href="javascript:__doPostBack('Rate','2')">2</a>{control.format(number + 1) * (number < 4)}</form>"""
        )

    return route


@pytest.mark.parametrize("requests", [100, 5])
@pytest.mark.parametrize("control", ["('Pager','{0}')\">{0}", "('Pager','')\">下一页"])
def test_a_pager_that_posts_back_is_followed_over_rounds(server, task, control, requests):
    serve(server, {"/": web_form(f'<a href="javascript:__doPostBack{control}</a>')})
    crawl = task()
    for _ in range(6):
        server.requests.clear()
        crawl.run(requests=requests)
        assert len([path for path in server.paths if path != "/robots.txt"]) <= requests
    assert found(server, crawl) == list(range(12))
    assert {it.status for it in crawl.run(revisit=True).entries.values()} == {"fetched"}


@pytest.mark.parametrize(
    "player",
    [
        '<div pdfsrc="/f.pdf"></div>',
        '<embed src="/f.pdf">',
        '<object data="/f.pdf"></object>',
        '<iframe src="/pdfjs/web/viewer.html?file=%2Ff.pdf"></iframe>',
        '<script>showVsbpdfIframe("/f.pdf", "100%")</script>',
    ],
)
def test_an_embedded_document_is_fetched_as_the_notice_s_text(server, task, player):
    notice = page(f"<h1>关于港口收费的通知</h1><div>发布时间：2025-03-04</div><div>{player}</div>")
    serve(server, {"/": listing("/n"), "/n": notice, "/f.pdf": "%PDF-1.4\n"})
    crawl = task().run()
    file = crawl.entries[server.url("/f.pdf")]
    assert (file.role, crawl.entries[server.url("/n")].attachments) == ("embedded", [file.id])
    assert server.paths[2:] == ["/n", "/f.pdf"]
    assert server.requests[-1].headers["Referer"] == server.url("/n")


@pytest.mark.parametrize("gate", ["/a/0", "/setcookie"])
def test_a_page_that_wants_a_cookie_back(server, task, gate):
    hand_out = Reply(status=302, headers={"Location": "/a/0", "Set-Cookie": "a=secret; Path=/"})
    turn_away = hand_out if gate == "/a/0" else redirect(gate, 302)
    serve(server, {gate: hand_out} | {"/a/0": lambda it: article(0) if it.headers["Cookie"] else turn_away})
    crawl = task({"fetch.delay": 0.05}, seeds=[server.url("/a/0")]).run()
    assert list(crawl.entries) == list(crawl.articles) == [server.url("/a/0")]
    assert "secret" not in repr([crawl.entries, crawl.rows, crawl.hosts])
    assert all(later.at - earlier.at >= 0.05 for earlier, later in pairwise(server.requests))


def test_endless_cookies_end_and_a_plain_redirect_costs_nothing_more(server, task):
    numbers = count()
    endless = lambda _: Reply(status=302, headers={"Location": "/c", "Set-Cookie": f"a={next(numbers)}"})  # noqa: E731
    serve(server, {"/": listing("/c", "/r"), "/c": endless, "/r": redirect("/a/0", 302)})
    crawl = task().run()
    assert (crawl.state(server.url("/c")), found(server, crawl)) == (("retry", "redirects to itself"), [0])
    assert [server.paths.count(path) for path in ("/c", "/r", "/a/0")] == [5, 1, 1]
