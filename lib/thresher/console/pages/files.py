"""Saving one of the workspace's files from the text box that each steering page has."""

from collections.abc import Iterable
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from thresher.console.editing import FileName, open_file, save_file
from thresher.console.services import Console
from thresher.console.views import Form, done
from thresher.errors import ThresherError
from thresher.messages import msg
from thresher.topic.keywords import parse_topic
from thresher.web.bookmarks import is_bookmarks
from thresher.web.seeds import append_seeds, format_seeds, parse_seeds

router = APIRouter()
MOST_TRIED = 3
SAVED = msg("Saved. It takes effect in the next round of a crawl.")
SYNONYMS_SAVED = msg("Saved. It takes effect in the next search.")


@router.post("/files/{name}")
def save(request: Request, console: Console, name: FileName, form: Form) -> Response:
    text = form.get("text", "")
    if name == "keywords":
        parse_topic(text, "topic.txt", strict=True)
    location = f"/{name}"
    if name == "seeds":
        file = open_file(console.workspace, name)
        known = {seed.url for seed in file.value or ()}
        new = [seed for seed in parse_seeds(text, "seeds.txt") if seed.url not in known]
        text = append_seeds(file.text, new) if is_bookmarks(text) else _as_list(text)
        location = trying(seed.url for seed in new)
    save_file(console.workspace, name, text, form.get("version", ""), request.state.visitor.is_admin)
    return done(request, location, SYNONYMS_SAVED if name == "synonyms" else SAVED)


def trying(urls: Iterable[str]) -> str:
    """The address at which the seeds' page tries the first of these."""
    return f"/seeds?{urlencode({'try': list(urls)[:MOST_TRIED]}, doseq=True)}".removesuffix("?")


def _as_list(seeds: str) -> str:
    """A list stays as it was typed. A spreadsheet's table becomes one, since no plain line could be added to it."""
    listed = format_seeds(parse_seeds(seeds, "seeds.txt"))
    try:
        parse_seeds(f"{seeds}\n{listed}", "seeds.txt")
    except ThresherError:
        return "".join(f"{line}\n" for line in seeds.splitlines() if line.lstrip().startswith(("#", "＃"))) + listed
    return seeds
