"""The portal's style sheet and logo, and the stored files of published articles."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from xxhash import xxh3_64_hexdigest

from thresher.console.pages.article_files import download_name, inert
from thresher.console.portal.site import id_in, route
from thresher.console.services import Console
from thresher.errors import NotFoundError
from thresher.library.files import STORED
from thresher.web.pictures import picture_type

router = APIRouter()

_STYLE = Path(__file__).parents[1] / "static/portal.css"


@route(router, "/portal/style.css")
def style(request: Request) -> Response:
    return _unless_held(request, Response(_STYLE.read_bytes(), media_type="text/css"))


@route(router, "/portal/logo")
def logo(request: Request, console: Console) -> Response:
    content = path.read_bytes() if (path := console.workspace.logo_file).is_file() else b""
    if not (kind := picture_type(content)):
        raise NotFoundError("there is no such page")
    return _unless_held(request, inert(content, kind.media_type, f"logo{kind.suffix}"))


@route(router, "/portal/articles/{number}/files/{path}")
def stored_file(request: Request, console: Console, number: str, path: str) -> Response:
    name = console.published.file_name(id_in(number), STORED + path) if path.isprintable() else None
    if name is None or not (found := console.files.read(STORED + path)):
        raise NotFoundError("there is no such page")
    return _unless_held(request, inert(*found, download_name(path, name)))


def _unless_held(request: Request, response: Response) -> Response:
    """A browser keeps the file, but asks each time whether it may show it. So what is withdrawn is gone at once."""
    headers = {"ETag": f'"{xxh3_64_hexdigest(response.body)}"', "Cache-Control": "private, no-cache"}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    response.headers.update(headers)
    return response
