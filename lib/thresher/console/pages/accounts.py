"""The team's accounts for an admin, and one's own password and API tokens."""

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool

from thresher.console.guard import client_of
from thresher.console.pages.session import start_session
from thresher.console.permissions import needs
from thresher.console.services import Console
from thresher.console.views import Form, chosen, done, is_secure, render
from thresher.errors import ThresherError
from thresher.library.accounts import TOKEN
from thresher.library.schema import Role
from thresher.messages import msg

router = APIRouter()
_NEW_TOKEN_COOKIE = "thresher_new_token"  # carries it to the one page that shows it


@router.get("/team")
@needs("admin")
def team_page(request: Request, console: Console) -> Response:
    return render(request, "team.html", accounts=console.accounts.all(), tokens=console.accounts.tokens())


@router.post("/team")
@needs("admin")
def add_account(request: Request, console: Console, form: Form) -> Response:
    account = console.accounts.add(form.get("name", ""), chosen(form, "role", Role), form.get("password", ""))
    console.has_accounts = True
    return done(request, "/team", msg("Added {name}.", name=account.name))


@router.post("/team/account")
@needs("admin")
def change_account(request: Request, console: Console, form: Form) -> Response:
    name = form.get("name", "")
    if "remove" in form:
        console.accounts.remove(name)
        return done(request, "/team", msg("Removed {name}.", name=name))
    if password := form.get("password"):
        console.accounts.set_password(name, password)
    if (role := chosen(form, "role", Role)) != form.get("was"):
        console.accounts.set_role(name, role)
    return done(request, "/team", msg("Saved."))


@router.get("/account")
@needs("reader")
def account_page(request: Request, console: Console) -> Response:
    if not (name := request.state.visitor.name):
        return done(request, "/team")
    tokens = [token for token in console.accounts.tokens() if token.account == name]
    new = TOKEN.fullmatch(request.cookies.get(_NEW_TOKEN_COOKIE, ""))
    response = render(request, "account.html", tokens=tokens, new_token=new and new[0])
    response.delete_cookie(_NEW_TOKEN_COOKIE, "/account")
    return response


@router.post("/account/password")
@needs("reader")
async def change_password(request: Request, console: Console, form: Form) -> Response:
    name, new = _own_name(request), form.get("password.new", "")
    if new != form.get("password.again"):
        raise ThresherError("the two new passwords differ")
    if not await console.logins.has_password(name, form.get("password", ""), client_of(request)):
        raise ThresherError("the password is wrong")
    await run_in_threadpool(console.accounts.set_password, name, new)
    response = done(request, "/account", msg("Your password is changed, and your other logins have ended."))
    login = await console.logins.log_in(name, new, client_of(request))
    return start_session(request, response, login) if login else response


@router.post("/account/tokens")
@needs("reader")
def add_token(request: Request, console: Console, form: Form) -> Response:
    token, response = console.accounts.add_token(_own_name(request), form.get("label", "")), done(request, "/account")
    response.set_cookie(_NEW_TOKEN_COOKIE, token, 60, path="/account", httponly=True, secure=is_secure(request))
    return response


@router.post("/account/tokens/revoke")
@needs("reader")
def revoke_token(request: Request, console: Console, form: Form) -> Response:
    visitor = request.state.visitor
    console.accounts.revoke(form.get("name", "") if visitor.is_admin else visitor.name, form.get("label", ""))
    return done(request, form.get("back", "/account"), msg("The token is revoked."))


def _own_name(request: Request) -> str:
    """A token makes no further tokens, which would outlive it."""
    visitor = request.state.visitor
    if not (visitor.name and visitor.session):
        raise HTTPException(400, msg("log in with an account first"))
    return str(visitor.name)
