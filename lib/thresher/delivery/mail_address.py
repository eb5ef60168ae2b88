"""The Apprise address of a mailbox, from what its provider's help page tells."""

import re
import unicodedata
from contextlib import suppress
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from thresher.errors import ThresherError

_MAILBOX = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
_SERVER = re.compile(r"([\w.-]+)(?::([0-9]{1,5}))?")


def mail_address(sender: str, server: str, recipients: str) -> str:
    """The sender's whole address is its login, and the connection is always encrypted."""
    sender, server, recipients = (unicodedata.normalize("NFKC", it).strip() for it in (sender, server, recipients))
    readers = re.findall(r"[^\s,;、]+", recipients) or [sender]
    for mailbox in (sender, *readers):
        if not _MAILBOX.fullmatch(mailbox):
            raise ThresherError("{text!r} is not a mail address", text=mailbox[:100])
    if not (found := _SERVER.fullmatch(server)):
        raise ThresherError("give the mail server as smtp.example.com, or smtp.example.com:587")
    query = urlencode({"smtp": found[1], "from": sender, "to": ",".join(readers), "name": "Thresher"}, safe="@,")
    return f"mailtos://{quote(sender, safe='')}@{found[1]}:{found[2] or 465}?{query}"


def mailbox_of(url: str) -> tuple[str, str, str] | None:
    """What `mail_address` made this of, if it did. Such an address holds no secret."""
    with suppress(KeyError, ValueError, ThresherError):
        query = dict(parse_qsl((parts := urlsplit(url)).query))
        mailbox = query["from"], f"{query['smtp']}:{parts.port}", query["to"].replace(",", ", ")
        return mailbox if mail_address(*mailbox) == url else None
    return None
