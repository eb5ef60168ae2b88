"""The briefing, to look over and to download."""

from fastapi import APIRouter, Request, Response

from thresher.console.downloads import download
from thresher.console.guard import language_of
from thresher.console.new_articles import usual_since
from thresher.console.services import Console
from thresher.console.views import render
from thresher.delivery import briefing
from thresher.when import parse_when

router = APIRouter()
_PREVIEWED = 100


@router.get("/briefing")
def briefing_page(
    request: Request,
    console: Console,
    since: str = "",
    published: bool = False,
    format: briefing.BriefingFormat | None = None,
) -> Response:
    usual = usual_since(console.standings)
    start, most = parse_when(since) if since.strip() else usual, briefing.MOST_ARTICLES if format else _PREVIEWED
    made = briefing.make_briefing(console.workspace, start, None, published, language_of(request), most)
    if format:
        return download("briefing", format, lambda file: file.write(briefing.render(made, format)))
    return render(
        request,
        "briefing.html",
        briefing=made,
        since=since,
        start=start,
        usual=usual,
        published=published,
        most=most,
        most_in_files=briefing.MOST_ARTICLES,
    )
