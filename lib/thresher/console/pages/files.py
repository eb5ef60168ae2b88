"""Saving one of the workspace's files from the text box that each steering page has."""

from fastapi import APIRouter, Request, Response

from thresher.console.editing import FileName, save_file
from thresher.console.services import Console
from thresher.console.views import Form, done

router = APIRouter()
SAVED = "Saved. It takes effect in the next round of a crawl."


@router.post("/files/{name}")
def save(request: Request, console: Console, name: FileName, form: Form) -> Response:
    save_file(console.workspace, name, form.get("text", ""), form.get("version", ""))
    return done(request, f"/{name}", SAVED)
