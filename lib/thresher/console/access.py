"""Who may use the console: host names, the password or token, sessions and form tokens."""

import hmac
import secrets
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from thresher.errors import ThresherError
from thresher.library.schema import ROLES, Role
from thresher.messages import msg

PASSWORD_VARIABLE = "THRESHER_PASSWORD"
_PASSWORD_SESSION_SECONDS, _TOKEN_SESSION_SECONDS = 12 * 3600, 30 * 24 * 3600
_SHORTEST_PASSWORD = 8
_TRIES, _TRIES_SECONDS = 10, 60.0  # wrong passwords from one address
_MOST_REMEMBERED = 10_000  # wrong passwords from all addresses


class TooManyTriesError(ThresherError):
    def __init__(self) -> None:
        super().__init__(msg("too many wrong passwords: wait a minute"))


@dataclass(frozen=True)
class Visitor:
    role: Role | None = None
    name: str = ""  # of the account; the owner, who has the password or the link, needs none
    session: str = ""  # set only for one who has logged in

    def has(self, role: Role) -> bool:
        return self.role in ROLES[ROLES.index(role) :]

    @property
    def is_editor(self) -> bool:
        return self.has("editor")

    @property
    def is_admin(self) -> bool:
        return self.has("admin")


class Access:
    """Without a password, a random `token` stands in for one. A restart ends it, and every session."""

    def __init__(self, address: str = "127.0.0.1", password: str = "", hosts: Iterable[str] = ()) -> None:
        self._on_loopback = _is_loopback(address.lower())
        if not (self._on_loopback or password):
            raise ThresherError(
                "other machines can reach {address}, so the console needs a password: set {variable}",
                address=address or msg("every address"),
                variable=PASSWORD_VARIABLE,
            )
        if password and len(password) < _SHORTEST_PASSWORD:
            raise ThresherError(
                "the password in {variable} needs at least {least} characters",
                variable=PASSWORD_VARIABLE,
                least=_SHORTEST_PASSWORD,
            )
        self.token = "" if password else secrets.token_hex(24)
        self.session_seconds = _PASSWORD_SESSION_SECONDS if password else _TOKEN_SESSION_SECONDS
        self._password = (password or self.token).encode(errors="replace")
        self._names = {address.lower(), *filter(None, map(_host_name, hosts))}
        self._secret = secrets.token_bytes(32)
        self._sessions: dict[str, float] = {}
        self._failures: deque[tuple[float, str]] = deque(maxlen=_MOST_REMEMBERED)

    @property
    def has_password(self) -> bool:
        return not self.token

    def answers_to(self, host_header: str) -> bool:
        """A name that someone else controls could be pointed at this machine, and their page would then be trusted."""
        if "@" in host_header or "/" in host_header or not (name := _host_name(host_header)):
            return False
        return name in self._names or _is_loopback(name) or (not self._on_loopback and _address(name) is not None)

    def is_password(self, typed: str, client: str) -> bool:
        now = time.monotonic()
        while self._failures and self._failures[0][0] < now - _TRIES_SECONDS:
            self._failures.popleft()
        if sum(who == client for _, who in self._failures) >= _TRIES:
            raise TooManyTriesError
        if hmac.compare_digest(typed.encode(errors="replace"), self._password):
            return True
        if self.has_password:  # a token cannot be guessed, and a limit would only let others lock its owner out
            self._failures.append((now, client))
        return False

    def log_in(self) -> str:
        now, session = time.monotonic(), secrets.token_urlsafe(32)
        self._sessions = {key: end for key, end in self._sessions.items() if end > now}
        self._sessions[session] = now + self.session_seconds
        return session

    def log_out(self, session: str) -> None:
        self._sessions.pop(session, None)

    def is_session(self, session: str) -> bool:
        return self._sessions.get(session, 0) > time.monotonic()

    def form_token(self, session: str) -> str:
        return hmac.new(self._secret, session.encode(), "sha256").hexdigest()


def _host_name(host: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(host if "://" in host else f"//{host}").hostname
    return None


def _address(name: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(name)
    return None


def _is_loopback(name: str) -> bool:
    return name == "localhost" or ((address := _address(name)) is not None and address.is_loopback)
