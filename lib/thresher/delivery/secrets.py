"""Keeping a destination's secrets out of what other programs say, which may quote its address or its headers."""

import re
from base64 import b64encode
from contextlib import suppress
from urllib.parse import quote, unquote

from thresher.config import MASK
from thresher.delivery.destinations import Destination
from thresher.errors import ThresherError

_SHORTEST_TOKEN = 6  # a shorter part of an address, such as `api`, would blank out ordinary words
_LONGEST_QUOTE = 200
_NO_SECRET = re.compile(r"(?<=[?&])(?:to|from|smtp)=[^&]*")  # an error must be able to name a recipient
_ADDRESS = re.compile(r"(?:\w+://)?(?:(?P<login>[^/?]*)@)?(?P<host>[^/?]*)(?P<rest>.*)", re.DOTALL)


def quoted(text: str, destination: Destination) -> str:
    """Another's words as one short line, fit to store and show."""
    for secret in sorted(_secrets_of(destination), key=len, reverse=True):
        text = re.sub(re.escape(secret), MASK, text, flags=re.IGNORECASE)
    words = "".join(letter if letter.isprintable() else " " for letter in text).split()
    return " ".join(words)[:_LONGEST_QUOTE]


def _secrets_of(destination: Destination) -> set[str]:
    secret = ""
    with suppress(ThresherError):
        secret = destination.secret()
    address = _ADDRESS.fullmatch(destination.url or secret)
    assert address
    login = unquote(address["login"] or "")
    user, _, password = login.partition(":")
    is_server = destination.kind in ("webhook", "wordpress") or address[0].startswith("mailto")
    parts = re.findall(r"(?<=[/=:;])[^/?&=:;]+", _NO_SECRET.sub("", address["rest"])) + (
        [] if is_server else [address["host"]]
    )
    tokens = [unquote(part) for part in (*parts, user) if len(part) >= _SHORTEST_TOKEN]
    logins = [login, secret, f"{destination.table.get('user') or user}:{secret or password}"]
    tokens += map(unquote, re.findall(r"(?i)[?&]\w*(?:pass|pwd|secret|token|key)\w*=([^&]+)", address["rest"]))
    plain = {secret, secret.removeprefix("whsec_"), secret.partition(":")[2], password, *tokens}
    encoded = {quote(it, safe="") for it in plain} | {b64encode(it.encode()).decode() for it in logins if len(it) > 1}
    return (plain | encoded) - {""}
