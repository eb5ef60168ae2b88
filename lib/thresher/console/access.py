"""Where the console answers, and its owner's password or token."""

import hmac
import secrets
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from thresher.errors import ThresherError
from thresher.library.accounts import SHORTEST_PASSWORD
from thresher.messages import msg

PASSWORD_VARIABLE = "THRESHER_PASSWORD"


class Access:
    """On loopback and without a password, a random `token` stands in for one, until the console stops."""

    def __init__(self, address: str = "127.0.0.1", password: str = "", hosts: Iterable[str] = ()) -> None:
        if password and len(password) < SHORTEST_PASSWORD:
            raise ThresherError(
                "the password in {variable} needs at least {least} characters",
                variable=PASSWORD_VARIABLE,
                least=SHORTEST_PASSWORD,
            )
        self._address = address
        self._on_loopback = _is_loopback(address.lower())
        self.has_password = bool(password)
        self.token = secrets.token_hex(24) if self._on_loopback and not password else ""
        self._password = (password or self.token).encode(errors="replace")
        self._names = {address.lower(), *filter(None, map(host_name, hosts))}

    def require_a_way_in(self, has_accounts: bool) -> None:
        if not (self._password or has_accounts):
            raise ThresherError(
                "other machines can reach {address}, so the console needs a login: add an account with "
                "`thresher users`, or set {variable}",
                address=self._address or msg("every address"),
                variable=PASSWORD_VARIABLE,
            )

    def answers_to(self, host_header: str) -> bool:
        """A name that someone else controls could be pointed at this machine, and their page would then be trusted."""
        if "@" in host_header or "/" in host_header or not (name := host_name(host_header)):
            return False
        return name in self._names or _is_loopback(name) or (not self._on_loopback and _address(name) is not None)

    def is_password(self, typed: str) -> bool:
        return bool(self._password) and hmac.compare_digest(typed.encode(errors="replace"), self._password)

    def signature(self, text: str) -> str:
        return hmac.new(self._password, text.encode(errors="replace"), "sha256").hexdigest()


def host_name(host: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(host if "://" in host else f"//{host}").hostname
    return None


def _address(name: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(name)
    return None


def _is_loopback(name: str) -> bool:
    return name == "localhost" or ((address := _address(name)) is not None and address.is_loopback)
