"""Requests to a destination, whose failures are told without its address."""

import json
import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any
from urllib.parse import urljoin

import requests

from thresher.delivery.destinations import Destination, origin
from thresher.delivery.kinds.sender import RefusedError, UnavailableError
from thresher.delivery.secrets import quoted
from thresher.messages import msg

_TIMEOUTS = (10, 60)  # seconds to connect, and to wait for the answer
_LONGEST_ANSWER = 32 << 20
_LONGEST_PAUSE = 3600
_OF_THE_DESTINATION = (401, 408, 429, 502, 503, 504)  # any other status may be due to one article
# What a login or maintenance page has, and a program's "<p>OK</p>" has not.
_PAGE = re.compile(rb"<(?:title|form|input|script|meta)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    status: int
    json: Any  # None if it is none
    words: str  # what it says went wrong, without secrets
    retry_after: float
    is_page: bool  # one for people to read

    def require_success(self) -> None:
        """Many platforms answer 200 whatever happens, with a login page or with the true status as `code`."""
        if self.status < 300 and self.is_page:
            raise UnavailableError("it answered with a web page, such as a login page, so nothing arrived")
        if self.status >= 300:
            status, answered = self.status, msg("it answered HTTP {status}", status=self.status)
        elif isinstance(self.json, dict) and re.fullmatch("[45][0-9]{2}", code := str(self.json.get("code"))):
            status, answered = int(code), msg("it answered with the error code {code}", code=code)
        else:
            return
        reason = msg("{first}: {second}", first=answered, second=self.words) if self.words else answered
        if status not in _OF_THE_DESTINATION:
            raise RefusedError(reason)
        error = UnavailableError(reason)
        error.retry_after = self.retry_after
        raise error


class HttpClient:
    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"Thresher/{version('thresher')}"

    def request(self, method: str, url: str, **options: Any) -> Answer:
        """No redirect is followed: a POST would become a GET that succeeds, or take the article elsewhere."""
        host = self._destination.shown_address
        try:
            options |= {"allow_redirects": False, "timeout": _TIMEOUTS, "stream": True}
            with self._session.request(method, url, **options) as response:
                body = b""
                for piece in response.iter_content(1 << 20):
                    if len(body := body + piece) > _LONGEST_ANSWER:
                        break
            target = response.is_redirect and origin(urljoin(url, response.headers["Location"]))
        except requests.Timeout:
            raise UnavailableError("{host} did not answer in time", host=host) from None
        except requests.exceptions.SSLError:
            raise UnavailableError("{host} has no certificate that can be trusted", host=host) from None
        except (OSError, ValueError):
            raise UnavailableError("cannot reach {host}", host=host) from None
        if 300 <= response.status_code < 400:
            raise UnavailableError("it redirects to an address at {host}: give the final one", host=target or host)
        return self._answer(response, body)

    def close(self) -> None:
        self._session.close()

    def _answer(self, response: requests.Response, body: bytes) -> Answer:
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            data = None
        words = ""
        is_markup = body.removeprefix(BOM_UTF8).lstrip().startswith(b"<")
        if isinstance(data, dict):
            words = str(next(filter(None, map(data.get, ("message", "msg", "error", "detail"))), ""))
        elif not (response.ok or is_markup):
            words = body.decode(errors="replace")
        pause = response.headers.get("Retry-After", "")
        seconds = min(float(pause), _LONGEST_PAUSE) if pause.isdecimal() else 0.0
        is_page = is_markup and bool(_PAGE.search(body))
        return Answer(response.status_code, data, words and quoted(words, self._destination), seconds, is_page)
