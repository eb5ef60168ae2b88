"""The briefing: what is new, by category, as a file that is fit to forward."""

from typing import Literal

from thresher.delivery.briefing.contents import Briefing
from thresher.delivery.briefing.gathering import MOST_ARTICLES, make_briefing
from thresher.delivery.briefing.markup import as_html, as_markdown

__all__ = ["MOST_ARTICLES", "Briefing", "BriefingFormat", "make_briefing", "render"]

BriefingFormat = Literal["html", "md", "docx"]


def render(briefing: Briefing, file_format: BriefingFormat) -> bytes:
    if file_format == "docx":
        from thresher.delivery.briefing.word import as_word

        return as_word(briefing)
    return (as_html if file_format == "html" else as_markdown)(briefing).encode()
