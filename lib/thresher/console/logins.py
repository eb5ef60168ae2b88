"""Who a request comes from: an account, or the owner, who has the console's password or its link."""

import asyncio
import hmac
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple, TypeVar

from starlette.concurrency import run_in_threadpool

from thresher.console.access import Access
from thresher.console.guesses import GuessLimit
from thresher.library.accounts import TOKEN, Accounts
from thresher.library.schema import ROLES, Role

_LIFETIME, _SHARED_PASSWORD_LIFETIME = timedelta(days=30), timedelta(hours=12)
_OWNERS = "owner."  # starts the session of one who gave the console's password

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Visitor:
    name: str = ""  # of the account; the owner needs none
    role: Role | None = None
    session: str = ""  # set only for one who has logged in

    def has(self, role: Role) -> bool:
        return self.role in ROLES[ROLES.index(role) :]

    @property
    def is_editor(self) -> bool:
        return self.has("editor")

    @property
    def is_admin(self) -> bool:
        return self.has("admin")


class Login(NamedTuple):
    session: str
    lifetime: timedelta


class Logins:
    """They are kept in the library, but for those by the link, which end with the console as the link does."""

    def __init__(self, access: Access, accounts: Accounts) -> None:
        self._access, self._accounts = access, accounts
        self._limit = GuessLimit()
        self._hashing = asyncio.Lock()  # one at a time, so that guesses are counted and leave threads for the pages
        self._by_link: dict[str, float] = {}  # when each ends
        self._secret = secrets.token_hex(32)

    async def visitor(self, session: str, offered: str | None, client: str) -> Visitor:
        """Given the session's cookie, and the token or password of an `Authorization` header."""
        if self._by_link.get(session, 0) > time.time():
            return Visitor(role="admin", session=session)
        if session and (holder := await run_in_threadpool(self._accounts.holder_of, self._stored(session), "login")):
            is_genuine = bool(holder[0]) != session.startswith(_OWNERS)
            return Visitor(*holder, session) if is_genuine else Visitor()
        if offered and TOKEN.fullmatch(offered):  # one cannot be guessed, so no limit holds it up
            holder = await run_in_threadpool(self._accounts.holder_of, offered, "token")
            return Visitor(*holder) if holder else Visitor()
        return Visitor(role="admin" if offered and self._is_owners(offered, client) else None)

    async def log_in(self, name: str, password: str, client: str) -> Login | None:
        """With no name, `password` is the console's own, or the link's token."""
        if name.strip():
            session = await self._limited(name, client, lambda: self._accounts.log_in(name, password, _LIFETIME))
            return Login(session, _LIFETIME) if session else None
        if not self._is_owners(password, client):
            return None
        session = _OWNERS + secrets.token_urlsafe(32)
        if self._access.token:
            self._by_link[session] = time.time() + _LIFETIME.total_seconds()
            return Login(session, _LIFETIME)
        await run_in_threadpool(self._accounts.add_owner_login, self._stored(session), _SHARED_PASSWORD_LIFETIME)
        return Login(session, _SHARED_PASSWORD_LIFETIME)

    async def has_password(self, name: str, password: str, client: str) -> bool:
        return await self._limited(name, client, lambda: self._accounts.has_password(name, password))

    def log_out(self, session: str) -> None:
        if not self._by_link.pop(session, None):
            self._accounts.log_out(self._stored(session))

    def form_token(self, session: str) -> str:
        """It lasts as long as the login, so a restart spoils no open form."""
        return hmac.new((session or self._secret).encode(errors="replace"), b"form", "sha256").hexdigest()

    def _stored(self, session: str) -> str:
        """The owner's is bound to the password, so that another password ends it."""
        return self._access.signature(session) if session.startswith(_OWNERS) else session

    def _is_owners(self, typed: str, client: str) -> bool:
        self._limit.require_a_try_left("", client)
        if self._access.is_password(typed):
            return True
        if self._access.has_password:  # a token cannot be guessed, and a limit would only lock its owner out
            self._limit.note_failure("", client)
        return False

    async def _limited(self, name: str, client: str, check: Callable[[], Answer]) -> Answer:
        async with self._hashing:
            self._limit.require_a_try_left(name, client)
            if not (answer := await run_in_threadpool(check)):
                self._limit.note_failure(name, client)
            return answer
