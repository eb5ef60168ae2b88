"""Logging in and out, choosing a language, and the API's reference page."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.responses import JSONResponse

from thresher.console.guard import LANGUAGE_COOKIE, client_of, session_cookie
from thresher.console.permissions import for_anyone, for_searchers, needs
from thresher.console.services import Console, Services
from thresher.console.views import Form, done, render
from thresher.messages import msg

router = APIRouter()
_YEAR = 365 * 24 * 3600


@router.get("/login")
@for_anyone
async def login_page(request: Request, console: Console, next: str = "/", token: str = "") -> Response:
    """The link that `serve` prints leads here. The redirect takes its token out of the address bar and `Referer`."""
    access = console.access
    if request.state.visitor.is_editor:
        return done(request, next)
    if not token:
        return render(request, "login.html", next=next, has_password=access.has_password)
    if not access.has_password and access.is_password(token, client_of(request)):
        return _start_session(request, console, next)
    return done(request, "/login", msg("That link is from an earlier start of the console."))


@router.post("/login")
@for_anyone
async def log_in(request: Request, console: Console, form: Form) -> Response:
    # On the event loop, as `Guard` is: wrong passwords are counted one at a time.
    typed = form.get("password", "")
    if not console.access.has_password:
        typed = typed.rpartition("token=")[2].strip()  # the whole link may be pasted
    if not console.access.is_password(typed, client_of(request)):
        raise HTTPException(
            401, msg("the password is wrong") if console.access.has_password else msg("the token is wrong")
        )
    return _start_session(request, console, form.get("next", "/"))


@router.post("/logout")
@needs("reader")
async def log_out(request: Request, console: Console, _: Form) -> Response:
    console.access.log_out(request.state.visitor.session)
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
def api_reference(request: Request) -> Response:
    return render(request, "reference.html", description=request.app.openapi())


@router.get("/openapi.json")
@for_searchers
def api_description(request: Request) -> Response:
    return JSONResponse(request.app.openapi())


def _start_session(request: Request, services: Services, location: str) -> Response:
    response, access, secure = done(request, location), services.access, request.url.scheme == "https"
    response.set_cookie(session_cookie(request), access.log_in(), access.session_seconds, httponly=True, secure=secure)
    return response
