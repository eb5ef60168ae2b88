"""The workspace's synonyms, and the abbreviations that its articles define."""

from fastapi import APIRouter, Request, Response

from thresher.console.editing import EDIT_LOCK, open_file, save_file
from thresher.console.pages.files import SYNONYMS_SAVED
from thresher.console.searching import USES_OPENSEARCH
from thresher.console.services import Console
from thresher.console.views import Form, done, render
from thresher.errors import ThresherError
from thresher.search.synonym_file import SynonymFile
from thresher.search.synonyms import Synonyms, shipped_groups
from thresher.topic.segmenter import fold

router = APIRouter()
_PROPOSED = 30


@router.get("/synonyms")
def synonyms_page(request: Request, console: Console) -> Response:
    return render(request, "synonyms.html", file=open_file(console.workspace, "synonyms"), shipped=shipped_groups())


@router.get("/synonyms/proposed", dependencies=USES_OPENSEARCH)
def proposed(request: Request, console: Console) -> Response:
    known = Synonyms(open_file(console.workspace, "synonyms").value or SynonymFile([], []))
    try:
        new = [it for it in console.searcher.abbreviations() if fold(it.name) not in known.of(fold(it.short))]
    except ThresherError:  # the file can be edited without search
        new = []
    return render(request, "_proposed_synonyms.html", proposals=new[:_PROPOSED])


@router.post("/synonyms/accept")
def accept(request: Request, console: Console, form: Form) -> Response:
    if not (groups := form.getlist("group")):
        raise ThresherError("tick the suggestions to add")
    with EDIT_LOCK:
        file = open_file(console.workspace, "synonyms")
        save_file(console.workspace, "synonyms", "\n".join([*file.text.splitlines(), *groups]), file.version)
    return done(request, "/synonyms", SYNONYMS_SAVED)
