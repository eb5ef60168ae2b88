"""The destinations, how each stands, and each article's delivery."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response

from thresher.console.editing import EDIT_LOCK
from thresher.console.permissions import needs
from thresher.console.services import Console
from thresher.console.views import Fields, Form, done, render
from thresher.delivery.destination_editing import checked_destination, named, remove_destination, store_destination
from thresher.delivery.destinations import read_destinations
from thresher.delivery.mail_address import mail_address, mailbox_of
from thresher.errors import ThresherError
from thresher.library.schema import now
from thresher.messages import msg, ngettext

router = APIRouter()
_PAGE = "/delivery"
_PLAIN_KEYS = ("name", "kind", "user", "hours", "every", "briefing", "briefing_of", "timezone", "language")
_TESTED = msg("The test went through.")


@router.get(_PAGE)
def delivery_page(request: Request, console: Console) -> Response:
    try:
        destinations = {it.name: it for it in read_destinations(console.workspace)}
        reports, problem = console.deliveries.reports(), ""
    except ThresherError as error:
        destinations, reports, problem = {}, [], str(error)
    shown = {"destinations": destinations, "mailboxes": {name: mailbox_of(it.url) for name, it in destinations.items()}}
    return render(request, "delivery.html", reports=reports, problem=problem, now=now(), **shown)


@router.post(_PAGE)
@needs("admin")
def save_destination(request: Request, console: Console, form: Form) -> Response:
    """One that is tested is stored only if the test goes through."""
    workspace, former = console.workspace, form.get("former")
    held = dict(named(read_destinations(workspace), former).table) if former else {}
    destination = checked_destination(workspace, table := _table(form, held))
    if is_tested := "test" in form:
        console.deliveries.test(destination)
    with EDIT_LOCK:
        if former:  # the name first, or one whose address changes too would be taken for a new one
            store_destination(workspace, held | {"name": destination.name}, former)
        console.deliveries.addressed()  # what was decided so far is not owed to a new one
        store_destination(workspace, table, former and destination.name)
    console.deliveries.retry(destination.name)
    return done(request, _PAGE, msg("The test went through, and it is saved.") if is_tested else msg("Saved."))


@router.post(f"{_PAGE}/test")
@needs("admin")
def test_destination(request: Request, console: Console, form: Form) -> Response:
    console.deliveries.test(named(read_destinations(console.workspace), form.get("name", "")))
    return done(request, _PAGE, _TESTED)


@router.post(f"{_PAGE}/remove")
@needs("admin")
def remove(request: Request, console: Console, form: Form) -> Response:
    with EDIT_LOCK:
        remove_destination(console.workspace, form.get("name", ""))
    return done(request, _PAGE, msg("Removed."))


@router.post(f"{_PAGE}/earlier")
@needs("admin")
def send_earlier(request: Request, console: Console, form: Form) -> Response:
    count = console.deliveries.send_earlier(form.get("name", ""))
    return done(request, _PAGE, ngettext("{n} article is on its way.", "{n} articles are on their way.", count))


@router.post(f"{_PAGE}/retry")
def retry(request: Request, console: Console, form: Form) -> Response:
    console.deliveries.retry(form.get("name", ""), form.get("url"))
    return done(request, form.get("back", _PAGE), msg("It is being sent."))


@router.post(f"{_PAGE}/discard")
@needs("admin")
def discard(request: Request, console: Console, form: Form) -> Response:
    console.deliveries.discard(form.get("name", ""), form.get("url"))
    return done(request, _PAGE, msg("It will not be tried again."))


@router.get("/article/delivery")
def of_article(request: Request, console: Console, url: str) -> Response:
    return render(request, "_delivery.html", **shown_delivery(console, url))


def shown_delivery(console: Console, url: str) -> dict[str, Any]:
    """What `_delivery.html` shows. A slip in destinations.toml leaves the article's page working."""
    review, deliveries, problem = console.reviews.at([url]).get(url), {}, ""
    is_published = bool(review and review.status == "published")
    try:
        held = console.deliveries.of_article(url) if review else {}
        deliveries = {name: it for name, it in held.items() if is_published or it.state != "unsent"}
    except ThresherError as error:
        problem = str(error) if is_published else ""
    return {"deliveries": deliveries, "delivery_problem": problem, "is_published": is_published}


def _table(form: Fields, held: dict[str, Any]) -> dict[str, Any]:
    """The address and the secret are never shown, so one that is left empty stays as it was."""
    typed: dict[str, Any] = {key: form[key].strip() for key in _PLAIN_KEYS if key in form}
    with suppress(KeyError, ValueError):
        typed["every"] = int(typed["every"])
    if "hours" in form:
        typed["troubles"] = "troubles" in form
    if url := form.get("secret_url", "").strip():
        typed["url"] = url
    elif "mail_server" in form:
        typed["url"] = mail_address(form.get("mail_from", ""), form["mail_server"], form.get("mail_to", ""))
    if secret := form.get("secret", "").strip():
        typed |= {"secret": secret, "secret_env": ""}
    return {key: value for key, value in (held | typed).items() if value != ""}
