"""An article's earlier versions: comparing one with the present, and restoring it."""

from typing import Any

from fastapi import APIRouter, Request, Response

from thresher.console.differences import differences
from thresher.console.pages.article_files import as_shown
from thresher.console.services import Console
from thresher.console.views import Form, done, render
from thresher.library.content import lines_of
from thresher.library.history import Version, changed_fields
from thresher.messages import msg

router = APIRouter()


@router.get("/article/version")
def version_page(request: Request, console: Console, url: str, before: int) -> Response:
    review, earlier = console.articles.item(url).review, console.history.version_before(url, before)
    then, now = earlier.content.columns(), review.content.columns()
    names = changed_fields(earlier, Version(review.content, review.corrected))
    return render(
        request,
        "version.html",
        review=review,
        change=next(it for it in console.history.of_article(url) if it.id == before),
        content=earlier.content,
        body=as_shown(earlier.content.body, url),
        differences={name: differences(_lines(now[name]), _lines(then[name])) for name in names},
    )


@router.post("/article/version")
def restore(request: Request, console: Console, form: Form) -> Response:
    url, before = form.get("url", ""), form.get("before", "")[:20]
    earlier = console.history.version_before(url, int(before) if before.isdecimal() else 0)
    console.articles.restore(url, form.get("version", ""), earlier)
    return done(request, form.get("back", "/review"), msg("The earlier version is restored."))


def _lines(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{name}: {it}" for name, it in value.items()]
    return [line for it in value for line in _lines(it)] if isinstance(value, list) else lines_of(value)
