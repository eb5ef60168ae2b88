"""The checks that every request passes before it reaches a page, and the headers that every answer gets."""

from base64 import b64decode
from contextlib import suppress
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from thresher.console.access import host_name
from thresher.console.guesses import TooManyTriesError
from thresher.console.logins import Visitor
from thresher.console.services import Services
from thresher.errors import ThresherError
from thresher.library.history import acting_as
from thresher.messages import msg
from thresher.translation import CHINESE, ENGLISH, Language

LANGUAGE_COOKIE = "thresher_language"
MAX_BODY = 16 << 20
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"referrer-policy", b"same-origin"),  # crawled sites never learn what was searched for
]


def session_cookie(request: Request) -> str:
    """Browsers share cookies between ports, and one machine may run a console for each workspace."""
    return f"thresher_session_{(request.scope.get('server') or ('', 0))[1]}"


def client_of(request: Request) -> str:
    return request.client.host if request.client else ""


def is_portal(path: str) -> bool:
    return path in ("/portal", "/robots.txt") or path.startswith("/portal/")


def wants_json(request: Request) -> bool:
    return request.scope["path"].startswith("/api/") or request.headers.get("accept") == "application/json"


def language_of(request: Request) -> Language:
    """The one chosen, else the browser's first. Pages are otherwise in Chinese, and the API always in English."""
    if request.scope["path"].startswith("/api/"):
        return ENGLISH
    wanted = request.cookies.get(LANGUAGE_COOKIE) or request.headers.get("accept-language", "")
    return CHINESE if wanted.lower().startswith(("zh", "*")) or not wanted else ENGLISH


class Guard:
    def __init__(self, app: ASGIApp, services: Services) -> None:
        self._app = app
        self._services = services

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        # Back shows a stored page without asking the server, even after logging out.
        caching = b"no-cache" if scope["path"].startswith("/static/") else b"no-store"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                message["headers"] = [*message["headers"], *_HEADERS]
                message["headers"] += [] if b"cache-control" in own else [(b"cache-control", caching)]
            await send(message)

        request = Request(scope)
        request.state.visitor = Visitor()
        refusal = self._refusal(request) or await self._identify(request)
        with acting_as(request.state.visitor.name):
            await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        path, host = request.scope["path"], request.headers.get("host", "")
        if not (self._services.access.answers_to(host) or (self._is_portals(host) and is_portal(path))):
            if path == "/" and self._is_portals(host):
                return RedirectResponse("/portal/")
            return _refuse(request, 400, msg("the console does not answer to this host name: add it to console.hosts"))
        return _refusal_of_change(request) if request.method not in ("GET", "HEAD") else None

    def _is_portals(self, host: str) -> bool:
        """The portal's own host name leads to nothing else."""
        own = host_name(self._services.workspace.settings.portal.origin)
        return own is not None and own == host_name(host)

    async def _identify(self, request: Request) -> Response | None:
        if request.scope["path"].startswith("/static/"):
            return None
        session, offered = request.cookies.get(session_cookie(request), ""), _offered_password(request)
        try:
            request.state.visitor = await self._services.logins.visitor(session, offered, client_of(request))
        except TooManyTriesError as error:
            return _refuse(request, 429, str(error), {"Retry-After": "60"})
        except ThresherError:  # its cause names servers, and the console's output has it
            return _refuse(request, 503, msg("logins cannot be checked just now, as the library does not answer"))
        return None


def ask_to_log_in(request: Request, _: Exception) -> Response:
    if _is_feed(request):
        return _refuse(request, 401, msg("log in first"), {"WWW-Authenticate": 'Basic realm="Thresher"'})
    if wants_json(request) or request.method != "GET":
        return _refuse(request, 401, msg("log in first"), {"WWW-Authenticate": "Bearer"})
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    return RedirectResponse("/login?" + urlencode({"next": f"{path}?{query}".removesuffix("?")}), 303)


def _is_feed(request: Request) -> bool:
    return request.method == "GET" and request.url.path.endswith(("/feed", "/feed.xml"))


def _refusal_of_change(request: Request) -> Response | None:
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        is_foreign = site not in ("same-origin", "none")
    else:  # browsers send that header only to loopback and HTTPS
        is_foreign = "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]
    if is_foreign:
        return _refuse(request, 403, msg("the request came from another site"))
    if "transfer-encoding" in headers:
        return _refuse(request, 411, msg("give the request a Content-Length"))
    if int(headers.get("content-length", 0)) > MAX_BODY:
        return _refuse(request, 413, msg("a request may have at most {most} MB", most=MAX_BODY >> 20))
    # No form can send this type, nor any method but POST, so the API needs no token.
    is_json = headers.get("content-type", "").partition(";")[0].strip().lower() == "application/json"
    if request.scope["path"].startswith("/api/") and request.method != "DELETE" and not is_json:
        return _refuse(request, 415, msg("the API takes Content-Type: application/json"))
    return None


def _offered_password(request: Request) -> str | None:
    """A bearer token for the API; for a feed, the Basic scheme that feed readers know."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    with suppress(ValueError):
        if scheme.lower() == "bearer":
            return credentials.encode("latin-1").decode()
        if scheme.lower() == "basic" and _is_feed(request):
            return b64decode(credentials).decode().partition(":")[2]
    return None


def _refuse(request: Request, status: int, reason: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": language_of(request).translate(reason)}, status, headers)
