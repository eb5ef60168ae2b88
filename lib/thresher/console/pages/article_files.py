"""An article's pictures and attachments, served so that none can run as a page."""

from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request, Response

from thresher.console.permissions import needs
from thresher.console.services import Console
from thresher.console.views import Form, done, render
from thresher.delivery.file_fetcher import FileMissingError
from thresher.errors import NotFoundError
from thresher.library.body import pictures_in, root_of
from thresher.library.files import STORED
from thresher.messages import ngettext
from thresher.page.html.fragments import sanitize

router = APIRouter()


def as_shown(html: str, article: str) -> str:
    """With its pictures coming through the console. It is sanitised again, as others can write to the library."""
    root = root_of(sanitize(html))
    for image in root.css("img[src]"):
        image.attrs["src"] = f"/picture?{urlencode({'article': article, 'url': image.attrs['src']})}"
        image.attrs["loading"] = "lazy"
    return root.inner_html or ""


@router.get("/picture")
def picture(console: Console, article: str, url: str) -> Response:
    """The stored one, or else the site's, but only from an address that the article holds."""
    item = console.articles.item(article)
    if path := next((file.path for file in item.review.files if file.url == url), None):
        return stored_file(console, path.removeprefix(STORED))
    if not any(url in pictures_in(it.html) for it in (item.review.content, item.original) if it):
        raise NotFoundError("the article has no such picture")
    try:
        fetched = console.file_storing.fetcher().fetch(url, article, is_picture=True, in_turn=False)
    except FileMissingError as error:
        raise NotFoundError("the picture is missing: {cause}", cause=error.problem) from None
    return inert(fetched.content, fetched.media_type, f"picture{fetched.suffix}")


@router.get(STORED + "{path}")
@needs("reader")
def stored_file(console: Console, path: str, name: str = "") -> Response:
    if not (found := console.files.read(STORED + path)):
        raise NotFoundError("there is no such stored file")
    return inert(*found, download_name(path, name))


@router.get("/article/files")
def listing(request: Request, console: Console, url: str) -> Response:
    return render(request, "_files.html", review=console.articles.item(url).review)


@router.post("/article/files")
def retry(request: Request, console: Console, form: Form) -> Response:
    count = console.file_storing.retry(form.get("url", ""))
    notice = ngettext("{n} file is being tried again.", "{n} files are being tried again.", count)
    return done(request, form.get("back", "/review"), notice)


def download_name(path: str, name: str) -> str:
    """With the stored file's own suffix."""
    suffix = "".join(path.partition(".")[1:])
    return name.removesuffix(suffix)[:200] + suffix if name else path


def inert(content: bytes, media_type: str, name: str) -> Response:
    """An `img` shows it. Opened by itself it is a download, and a browser that shows it anyway runs nothing."""
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "Cache-Control": "private, max-age=600",
    }
    return Response(content, media_type=media_type, headers=headers)
