"""What `site:`, `source:` and `filetype:` ask of a page, given a folded value."""

import re
from collections.abc import Callable
from contextlib import suppress

from thresher.search.clauses import Clause, any_of, literal

_LONGEST = 200  # no site or source has more characters, and Lucene limits a pattern's length
_SAME_TYPES = ({"doc", "docx", "word"}, {"xls", "xlsx", "excel"}, {"ppt", "pptx"}, {"htm", "html"})


def _on_site(typed: str) -> Clause:
    """Or on a site below it. The value may be a pasted address."""
    site = (
        re.sub(r"^\w+://|(:\d*)?([/?#].*)?$", "", typed.replace("。", ".")).strip("*.").removeprefix("www.")[:_LONGEST]
    )
    with suppress(UnicodeError):
        site = site.encode("idna").decode()
    return {"regexp": {"site": rf"(.*\.)?{literal(site)}"}}


def _from_source(typed: str) -> Clause:
    pattern = "*" + re.sub(r"[*?\\]", r"\\\g<0>", typed[:_LONGEST]) + "*"
    # An index of format 1 has no folded key.
    return any_of({"wildcard": {field: pattern}} for field in ("source_key", "source"))


def _of_type(typed: str) -> Clause:
    name = typed.lstrip("*.")
    return {"terms": {"file_type": sorted(next((same for same in _SAME_TYPES if name in same), {name}))}}


FIELD_FILTERS: dict[str, Callable[[str], Clause]] = {"site": _on_site, "source": _from_source, "filetype": _of_type}
