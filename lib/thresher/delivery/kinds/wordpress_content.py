"""The body of a WordPress post: an article's fields, its text, its attachments, and a credit to its source."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any
from urllib.parse import urlsplit

from thresher.library.body import root_of, with_addresses
from thresher.messages import msg
from thresher.translation import Language

_BARE_ADDRESS = re.compile(r"(?<![^>\s])(https?):(?=//)", re.IGNORECASE)


def post_content(article: Mapping[str, Any], uploaded: Mapping[str, str], language: Language) -> str:
    """`uploaded` has the addresses in WordPress of the article's files, by those at their source."""
    body = article["html"]
    linked = {node.attributes.get("href") for node in root_of(body).css("a")}
    attachments = [it for it in article["attachments"] if it["url"] not in linked]
    items = "".join(f"<li>{_link(it['url'], it['name'] or it['url'])}</li>" for it in attachments)
    rows = "".join(f"<tr><th>{escape(name)}</th><td>{escape(it)}</td></tr>" for name, it in _fields(article, language))
    pieces = [
        rows and f'<table class="thresher-fields"><tbody>{rows}</tbody></table>',
        body,
        items and f'<p>{language.translate(msg("Attachments"))}</p><ul class="thresher-attachments">{items}</ul>',
        f'<p class="thresher-credit">{" · ".join(_credit(article, language))}</p>',
    ]
    return _inert(with_addresses("".join(pieces), uploaded))


def as_text(text: str) -> str:
    """WordPress takes even a title as HTML."""
    return _inert(escape(text, quote=False))


def _inert(html: str) -> str:
    """WordPress would run a [shortcode], and fetch an address that stands alone in order to embed it."""
    return _BARE_ADDRESS.sub(r"\1&#58;", html.replace("[", "&#91;"))


def _fields(article: Mapping[str, Any], language: Language) -> Iterator[tuple[str, str]]:
    numbers = (
        (msg("Standard number"), article["standard_numbers"]),
        (msg("Document number"), article["document_numbers"]),
    )
    # Numbers alone, with no field beside them, are those that an ordinary article mentions.
    yield from ((language.translate(name), ", ".join(it)) for name, it in numbers if it and article["fields"])
    yield from ((name, value) for name, value in article["fields"].items() if value)


def _credit(article: Mapping[str, Any], language: Language) -> Iterator[str]:
    source = _link(article["url"], article["source"] or urlsplit(article["url"]).hostname or "")
    yield language.translate(msg("Source: {source}", source=source))
    if article["author"]:
        yield language.translate(msg("Author: {author}", author=escape(article["author"])))
    if article["date"]:
        yield article["date"]


def _link(url: str, text: str) -> str:
    is_web = url.lower().startswith(("http://", "https://"))
    return f'<a href="{escape(url)}" rel="noopener">{escape(text)}</a>' if is_web else escape(text)
