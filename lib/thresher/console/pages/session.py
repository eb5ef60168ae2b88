"""Logging in and out, choosing a language, and the API's reference page."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.responses import JSONResponse

from thresher.console.guard import LANGUAGE_COOKIE, client_of, session_cookie
from thresher.console.logins import Login
from thresher.console.permissions import for_anyone, for_searchers, needs
from thresher.console.services import Console
from thresher.console.views import Form, done, is_secure, read_fields, render
from thresher.messages import msg

router = APIRouter()
_YEAR = 365 * 24 * 3600


@router.get("/login")
@for_anyone
async def login_page(request: Request, console: Console, next: str = "/", token: str = "") -> Response:
    """The link that `serve` prints leads here. The redirect takes its token out of the address bar and `Referer`."""
    if request.state.visitor.role:
        return done(request, next)
    if not token:
        return render(request, "login.html", next=next, access=console.access, has_accounts=console.has_accounts)
    if console.access.token and (login := await console.logins.log_in("", token, client_of(request))):
        return start_session(request, done(request, next), login)
    return done(request, "/login", msg("That link is from an earlier start of the console."))


@router.post("/login")
@for_anyone
async def log_in(request: Request, console: Console) -> Response:
    """Its form has no token, so it never expires. `Guard` refuses one that another site sends."""
    form = await read_fields(request)
    name, typed = form.get("name", "").strip(), form.get("password", "")
    if console.access.token and not name:
        typed = typed.rpartition("token=")[2].strip()  # the whole link may be pasted
    if login := await console.logins.log_in(name, typed, client_of(request)):
        return start_session(request, done(request, form.get("next", "/")), login)
    if name or console.has_accounts:
        raise HTTPException(401, msg("the name or the password is wrong"))
    raise HTTPException(401, msg("the token is wrong") if console.access.token else msg("the password is wrong"))


@router.post("/logout")
@needs("reader")
def log_out(request: Request, console: Console, _: Form) -> Response:
    console.logins.log_out(request.state.visitor.session)
    response = done(request, "/")
    response.delete_cookie(session_cookie(request))
    return response


@router.get("/language")
@for_anyone
def choose_language(request: Request, code: Literal["zh", "en"], next: str = "/") -> Response:
    response = done(request, next)
    response.set_cookie(LANGUAGE_COOKIE, code, _YEAR, httponly=True)
    return response


@router.get("/reference")
@needs("reader")
def api_reference(request: Request) -> Response:
    return render(request, "reference.html", description=request.app.openapi())


@router.get("/openapi.json")
@for_searchers
def api_description(request: Request) -> Response:
    return JSONResponse(request.app.openapi())


def start_session(request: Request, response: Response, login: Login) -> Response:
    seconds = int(login.lifetime.total_seconds())
    response.set_cookie(session_cookie(request), login.session, seconds, httponly=True, secure=is_secure(request))
    return response
