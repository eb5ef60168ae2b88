"""Logging in and out, choosing a language, and the API's reference page."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response

from thresher.console import language
from thresher.console.access import SESSION_SECONDS
from thresher.console.guard import client_of, session_cookie
from thresher.console.services import Console
from thresher.console.views import Form, done, render

router = APIRouter()
_YEAR = 365 * 24 * 3600


@router.get("/login")
def login_page(request: Request, next: str = "/") -> Response:
    return done(request, next) if request.state.visitor.is_editor else render(request, "login.html", next=next)


@router.post("/login")
async def log_in(request: Request, console: Console, form: Form) -> Response:
    # On the event loop, as `Guard` is: wrong passwords are counted one at a time.
    if not console.access.is_password(form.get("password", ""), client_of(request)):
        raise HTTPException(401, "the password is wrong")
    response = done(request, form.get("next", "/"))
    session, secure = console.access.log_in(), request.url.scheme == "https"
    response.set_cookie(session_cookie(request), session, SESSION_SECONDS, httponly=True, secure=secure)
    return response


@router.post("/logout")
async def log_out(request: Request, console: Console, _: Form) -> Response:
    console.access.log_out(request.state.visitor.session)
    response = done(request, "/")
    response.delete_cookie(session_cookie(request))
    return response


@router.get("/language")
def choose_language(request: Request, code: Literal["zh", "en"], next: str = "/") -> Response:
    response = done(request, next)
    response.set_cookie(language.COOKIE, code, _YEAR, httponly=True)
    return response


@router.get("/reference")
def api_reference(request: Request) -> Response:
    return render(request, "reference.html", description=request.app.openapi())
