"""The settings that say who is asking and by which way: contact, headers, proxy and insecure hosts."""

import re
from base64 import b64encode
from collections.abc import Mapping
from importlib.metadata import version
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes, urlsplit

from thresher.errors import ThresherError
from thresher.settings import Fetch
from thresher.web.urls import host_of, normalize, port_of

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_OWN_HEADERS = {"host", "connection", "content-length", "transfer-encoding", "accept-encoding"}


class Proxy(NamedTuple):
    host: str
    port: int
    headers: dict[str, str]


class Identity:
    """Raises ThresherError for a bad value, without repeating any that may hold a password."""

    def __init__(self, settings: Fetch) -> None:
        self.proxy = _proxy(settings.proxy) if settings.proxy else None
        self._common = {
            "User-Agent": user_agent(settings.contact),
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8",
            "Accept-Encoding": "gzip, deflate",
        }
        self._extra = {_host_key(host, "headers"): _headers(host, table) for host, table in settings.headers.items()}
        self._insecure = {_host_key(host, "insecure_hosts") for host in settings.insecure_hosts}

    def headers(self, url: str) -> dict[str, str]:
        headers = {"Host": url.split("/", 3)[2], **self._common}
        if self._extra:
            for key in _keys(url):
                headers |= self._extra.get(key, {})
        return headers

    def verifies(self, url: str) -> bool:
        return not self._insecure or self._insecure.isdisjoint(_keys(url))


def user_agent(contact: str = "") -> str:
    if _CONTROL.search(contact):
        raise ThresherError("fetch.contact must be a URL or mail address on one line, not {contact!r}", contact=contact)
    product = f"Thresher/{version('thresher')}"
    return f"{product} (+{quote(contact, safe=' !#$%&*+,/:;<=>?@')})" if contact else product


def _keys(url: str) -> tuple[str, str]:
    return host_of(url), f"{host_of(url)}:{port_of(url)}"


def _host_key(text: str, setting: str) -> str:
    """A host, with its port if the user gave one."""
    authority = text.strip().split("://")[-1].partition("/")[0]
    if "*" in authority or not (url := normalize(f"http://{authority}/")):
        raise ThresherError(
            "fetch.{setting} takes whole host names such as www.example.com, not {text!r}", setting=setting, text=text
        )
    return _keys(url)[1] if re.search(r":\d+$", authority) else host_of(url)


def _headers(host: str, table: Mapping[str, str]) -> dict[str, str]:
    for name, value in table.items():
        if not _HEADER_NAME.fullmatch(name) or name.lower() in _OWN_HEADERS:
            raise ThresherError("fetch.headers for {host} cannot set a header named {name!r}", host=host, name=name)
        if _CONTROL.search(value):
            raise ThresherError(
                "fetch.headers for {host} has a line break or control character in {name}", host=host, name=name
            )
    # Headers are sent as Latin-1, and browsers send UTF-8.
    return {name.title(): value.encode().decode("latin-1") for name, value in table.items()}


def _proxy(text: str) -> Proxy:
    written = text if "://" in text else f"http://{text}"
    url = normalize(written)
    if not url or not url.startswith("http:") or url.split("/", 3)[3]:
        raise ThresherError("fetch.proxy must be an HTTP proxy, as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT")
    credentials = unquote_to_bytes(urlsplit(written).netloc.rpartition("@")[0])
    headers = {"Proxy-Authorization": f"Basic {b64encode(credentials).decode()}"} if credentials else {}
    return Proxy(host_of(url), port_of(url), headers)
