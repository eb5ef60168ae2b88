"""The seeds, and those that the crawl proposes."""

from fastapi import APIRouter, Request, Response

from thresher.console.editing import EDIT_LOCK, open_file, save_file
from thresher.console.pages.files import MOST_TRIED, SAVED, trying
from thresher.console.services import Console
from thresher.console.views import Form, done, render
from thresher.errors import ThresherError
from thresher.messages import msg
from thresher.reports.proposals import propose_seeds
from thresher.reports.seed_trial import try_seed
from thresher.web.seeds import append_seeds, parse_seeds

router = APIRouter()


@router.get("/seeds")
def seeds_page(request: Request, console: Console) -> Response:
    file = open_file(console.workspace, "seeds")
    urls, asked = {seed.url for seed in file.value or ()}, request.query_params.getlist("try")
    tried = [url for url in asked if url in urls][:MOST_TRIED]
    silent = [it for it in console.overview().silent_seeds if it.url in urls and it.url not in tried]
    return render(request, "seeds.html", file=file, tried=tried, silent=silent)


@router.post("/seeds/trial")
def trial(request: Request, console: Console, form: Form) -> Response:
    return render(request, "_seed_trial.html", trial=try_seed(console.workspace, form.get("url", "")))


@router.get("/seeds/proposed")
def proposed(request: Request, console: Console) -> Response:
    workspace, file = console.workspace, open_file(console.workspace, "seeds")
    proposals = [] if file.problem else console.crawled.kept("seeds", lambda: propose_seeds(workspace), file.version)
    return render(request, "_proposed_seeds.html", proposals=proposals)


@router.post("/seeds/accept")
def accept(request: Request, console: Console, form: Form) -> Response:
    if not (urls := form.getlist("url")):
        raise ThresherError("tick the suggestions to add")
    with EDIT_LOCK:
        if (file := open_file(console.workspace, "seeds")).problem:
            raise ThresherError(file.problem)
        known = {seed.url for seed in file.value}
        new = [seed for seed in parse_seeds("\n".join(urls), msg("the new seeds")) if seed.url not in known]
        text = append_seeds(file.text, new)
        save_file(console.workspace, "seeds", text, file.version, request.state.visitor.is_admin)
    return done(request, trying(urls), SAVED)
