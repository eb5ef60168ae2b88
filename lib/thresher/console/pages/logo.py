"""Setting the portal's logo."""

from base64 import b64decode

from fastapi import APIRouter, Request, Response

from thresher.console.permissions import needs
from thresher.console.services import Console
from thresher.console.views import Form, done
from thresher.errors import ThresherError
from thresher.files import replace_file
from thresher.messages import msg
from thresher.web.pictures import picture_type

router = APIRouter()

_MOST_MEGABYTES = 1


@router.post("/settings/portal/logo")
@needs("admin")
def set_logo(request: Request, console: Console, form: Form) -> Response:
    """The page's script sends the picture as a `data:` address."""
    if "remove" in form:
        console.workspace.logo_file.unlink(missing_ok=True)
        return done(request, "/settings/portal", msg("Saved."))
    try:
        content = b64decode(form.get("picture", "").partition(",")[2])
    except ValueError:
        content = b""
    if not picture_type(content) or len(content) > _MOST_MEGABYTES << 20:
        raise ThresherError(
            "the logo must be a PNG, JPEG, WebP or SVG picture of up to {most} MB", most=_MOST_MEGABYTES
        )
    replace_file(console.workspace.logo_file, content)
    return done(request, "/settings/portal", msg("Saved."))
