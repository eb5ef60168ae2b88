"""The editor's word on a site or one of its directories, from the workspace's sites.txt."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ada_url import URL

from thresher.errors import ThresherError
from thresher.files import numbered_lines, read_text, replace_file

Mark = Literal["always", "never", "restored"]
_SPELLINGS: dict[str, Mark] = {
    "always": "always", "总是": "always", "never": "never", "从不": "never", "restored": "restored", "恢复": "restored",
}  # fmt: skip
_SITE = re.compile(r"\w[.。][a-z]{2}|\d+(?:\.\d+){3}|://|localhost", re.IGNORECASE)
_HEADING = (
    "# A site or directory, then: always (follow it first), never (leave it out) or restored (never blacklist).\n"
)


@dataclass(frozen=True)
class Marks:
    places: dict[str, Mark] = field(default_factory=dict)  # `example.com` or `example.com/news/`

    def mark_of(self, site: str, url: str) -> Mark | None:
        """The mark of the narrowest place that holds the URL. A site's mark covers its subdomains."""
        if not self.places:
            return None
        address = "." + site + url[url.index("/", 8) :]
        holding = [place for place in self.places if _holds(place, site, address)]
        return self.places[max(holding, key=len)] if holding else None


def place_of(written: str) -> str:
    """A host, directory or URL as a user typed it, in the form that marks and the blacklist use."""
    try:
        url = URL(written if "://" in written else f"http://{written}")
    except ValueError:
        raise ThresherError(f"{written!r} is not a site or a directory, such as example.com/news/") from None
    return url.hostname.removeprefix("www.") + (url.pathname + url.search if url.pathname != "/" else "")


def read_marks(path: Path) -> Marks:
    places: dict[str, Mark] = {}
    for number, line in numbered_lines(unicodedata.normalize("NFKC", read_text(path)) if path.exists() else ""):
        words = re.findall(r'[^\s,;|、"“”]+', re.split(r"\s#", line)[0])
        marks = [_SPELLINGS[word.lower()] for word in words if word.lower() in _SPELLINGS]
        others = [word for word in words if word.lower() not in _SPELLINGS]
        is_heading = not (places or marks or _SITE.search(line))  # a title, or a header row
        if not words or is_heading:
            continue
        try:
            if len(marks) != 1 or len(others) != 1:
                raise ThresherError("expected a site and then always, never or restored, and nothing more")
            places[place_of(others[0])] = marks[0]
        except ThresherError as error:
            raise ThresherError(f"{path}, line {number}: {error}") from None
    return Marks(places)


def write_mark(path: Path, place: str, mark: Mark | None) -> None:
    """Mark a place, or with None take its mark away."""
    places = {**read_marks(path).places, place_of(place): mark}
    replace_file(path, (_HEADING + "".join(f"{it} {word}\n" for it, word in places.items() if word)).encode())


def _holds(place: str, site: str, address: str) -> bool:
    return address.startswith(f".{place}") if "/" in place else f".{site}".endswith(f".{place}")
