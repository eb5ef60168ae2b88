"""The facets and their categories."""

import re
from typing import Any

import tomlkit
from fastapi import APIRouter, Request, Response

from thresher.console.editing import open_file, save_file
from thresher.console.pages.files import SAVED
from thresher.console.services import Console
from thresher.console.views import Form, done, render
from thresher.errors import ThresherError
from thresher.topic.categories import FORMAT

router = APIRouter()


@router.get("/categories")
def categories_page(request: Request, console: Console) -> Response:
    return render(request, "categories.html", file=open_file(console.workspace, "categories"))


@router.post("/categories")
def save_category(request: Request, console: Console, form: Form) -> Response:
    """Add, change or delete one category. The rest of the file and its comments stay."""
    facet, name = (" ".join(form.get(field, "").split()) for field in ("facet", "name"))
    if not (facet and name) or facet == "format" or ":" in facet:
        raise ThresherError("a category needs a name and a facet, which has no colon and is not 'format'")
    if (file := open_file(console.workspace, "categories")).problem:
        raise ThresherError(file.problem)
    document: Any = tomlkit.parse(file.text or f"format = {FORMAT}\n")
    categories = document.setdefault(facet, tomlkit.table(is_super_table=True))
    if "delete" in form:
        categories.pop(name, None)
        if not categories:
            document.pop(facet, None)
    else:
        table = categories.setdefault(name, tomlkit.table())
        for key in ("breadcrumb", "terms"):
            table[key] = [word for typed in re.split("[,，、;；\n]", form.get(key, "")) if (word := typed.strip())]
    save_file(console.workspace, "categories", tomlkit.dumps(document), form.get("version", ""))
    return done(request, "/categories", SAVED)
