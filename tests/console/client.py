"""A console on a loopback port, a client that posts its forms as a browser would, and pages for it to show."""

import re
import socket
import threading
from contextlib import contextmanager
from dataclasses import fields

import requests
from selectolax.lexbor import LexborHTMLParser

from tests.library.stored import company
from thresher.console.access import Access
from thresher.console.server import address_of, console_server, listen
from thresher.search.address import Address
from thresher.search.document import Document
from thresher.search.index import Index
from thresher.tables.articles import current_articles
from thresher.tables.store import Store
from thresher.topic.segmenter import Segmenter

MARKUP = "<img src=x onerror=alert(1)>\"'</textarea><script>alert(1)</script>"
PORT, RAIL, ODD, FOOD = (
    "http://port.example/1",
    "http://rail.example/2",
    "http://odd.example/3?a=%27&b=1",
    "http://x.example/",
)
PAGES = {
    PORT: {
        "title": "港口集装箱吞吐量创新高",
        "text": "上半年集装箱吞吐量增长。\n执行GB/T 1413-2023标准。",
        "date": "2025-03-01",
        "categories": {"kind": "新闻"},
        "details": {"standard_numbers": ["GB/T 1413-2023"]},
        "score": 0.99,
        "raw": "<h1>港口</h1><div class=a>甲段正文</div><div class=b>乙段正文<i>12元</i></div>".encode(),
    },
    RAIL: {"title": "海铁联运班列", "text": "集装箱坐上火车。", "date": "2024-05-01", "categories": {"kind": "政策"}},
    ODD: {
        **dict.fromkeys(("title", "author", "source"), MARKUP),
        "text": f"集装箱{MARKUP}\x0b",
        "score": 0.6,
        "raw": b"<title>&lt;script&gt;alert(1)&lt;/script&gt;</title><p>&lt;img src=x&gt;</p><script>alert(1)</script>",
        "breadcrumb": [MARKUP],
        "categories": {"kind": MARKUP},
        "details": {"attachments": [{"url": "javascript:alert(1)", "name": MARKUP}], "fields": {MARKUP: MARKUP}},
        "records": [company(MARKUP), {"kind": "table", "fields": {MARKUP: MARKUP, "价格": "=1+1"}}],
    },
    "http://copy.example/1": {"copy_of": PORT},
    FOOD: {"title": "鱼丸汤", "text": "老街的鱼丸。", "relevant": False},
    "http://port.example/members": {
        "kind": "list",
        "records": [company("远澜航运有限公司", address="滨海大道"), company("远澜航运", contact="555")],
    },
}


class Client(requests.Session):
    """A visitor, until it follows the console's login `link`."""

    def __init__(self, base, workspace, link=""):
        super().__init__()
        self.link = link
        self.base, self.workspace, self.trust_env = base.rstrip("/"), workspace, False
        self.headers["Accept-Language"] = "en"

    def request(self, method, path, **options):
        return super().request(method, self.base + path, **options)

    def visitor(self):
        return Client(self.base, self.workspace, self.link)

    def log_in(self):
        self.get(self.link, allow_redirects=False)
        return self

    def log_in_as(self, name, password):
        return self.post("/login", data={"name": name, "password": password}, headers={"Accept": "application/json"})

    def json(self, path, **parameters):
        response = self.get(path, params=parameters)
        assert response.ok, response.text
        return response.json()

    def page(self, path, **parameters):
        response = self.get(path, params=parameters)
        assert response.ok, response.text
        return LexborHTMLParser(response.text)

    def token(self):
        return re.search(r'name="token" value="(\w+)"', self.get("/reference").text)[1]

    def submit(self, page, action, /, **changes):
        """Post the first form of a page that has this action, as it stands but for `changes`."""
        values = {}
        for control in page.css_first(f'form[method=post][action="{action}"]').css(
            "[name]:not(button, [type=checkbox], [disabled])"
        ):
            shown = control.css_first("[selected]") or control.css_first("option") or control
            value = control.text() if control.tag == "textarea" else shown.attrs.get("value") or ""
            values.setdefault(control.attrs["name"], []).append(value.replace("\n", "\r\n"))
        return self.post(action, data=values | changes, headers={"Accept": "application/json"})


def texts(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


# Those that are open. Each browser is logged in to each console that has no password, whichever opens first.
CONSOLES, BROWSERS = [], []


def log_browser_in(context, console):
    with console.visitor().log_in() as editor:
        cookies = [{"name": it.name, "value": it.value, "url": console.base, "httpOnly": True} for it in editor.cookies]
    context.add_cookies(cookies)


@contextmanager
def serving(workspace, password="", port=0):
    """Without a password, the client is logged in as the owner is: by the link."""
    access = Access(password=password, hosts=workspace.settings.console.hosts)
    with listen("127.0.0.1", port) as listener, console_server(workspace, access) as server:
        client = Client(address_of(listener), workspace, f"/login?token={access.token}")
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with client:
                if not password:
                    CONSOLES.append(client.log_in())
                    for context in BROWSERS:
                        log_browser_in(context, client)
                yield client
        finally:
            CONSOLES[:] = [it for it in CONSOLES if it is not client]
            server.should_exit = True
            thread.join()


@contextmanager
def no_cluster():
    """A `search.url` at which every connection is refused."""
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{refusing.getsockname()[1]}"


def index_articles(workspace, address=None):
    """Fill the workspace's index from its tables, with no Spark."""
    articles, search = current_articles(Store(workspace.tables_path)), workspace.settings.search
    names = [field.name for field in fields(Document) if field.name != "pagerank"]
    with Index(address or Address.parse(search.url, "search.url"), search.index, Segmenter()).updating() as target:
        target.put(
            Document(
                **{name: getattr(it, name) for name in names if hasattr(it, name)}, relevance=it.score, importance=0.8
            )
            for it in articles
        )
