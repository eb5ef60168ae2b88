"""`thresher users`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from thresher import Workspace
from thresher.cli import options
from thresher.cli.text import say, table, when
from thresher.errors import ThresherError
from thresher.messages import msg
from thresher.translation import translate

if TYPE_CHECKING:
    from thresher.library.accounts import Accounts


@click.command()
@options.folder
@click.argument("action", type=click.Choice(["add", "list", "remove", "password", "role", "token", "revoke"]))
@click.argument("name", required=False)
@click.option("--role", type=click.Choice(["admin", "editor", "reader"]), help="For add and role.")
@click.option("--label", default="API", show_default=True, help="What a token is for.")
def users(folder: Path, action: str, name: str | None, role: Any, label: str) -> None:
    """Manage the console's accounts and their API tokens.

    add and password ask for the password, or read it from standard input. token prints a new token for an account,
    and revoke ends the one with that label.
    """
    if action != "list" and not name:
        raise ThresherError("{action} needs the account's name", action=action)
    if action in ("add", "role") and not role:
        raise ThresherError("{action} needs --role admin, editor or reader", action=action)
    with Workspace(folder).accounts() as accounts:
        name = accounts.named(name).name if name and action != "add" else name or ""
        if action == "list":
            _list(accounts)
        elif action == "token":
            click.echo(accounts.add_token(name, label))
        else:
            changes: dict[str, Callable[[str], object]] = {
                "add": lambda it: accounts.add(it, role, _password()),
                "remove": accounts.remove,
                "password": lambda it: accounts.set_password(it, _password()),
                "role": lambda it: accounts.set_role(it, role),
                "revoke": lambda it: accounts.revoke(it, label),
            }
            changes[action](name)
            say(msg("Saved."), err=True)


def _list(accounts: "Accounts") -> None:
    if not (listed := accounts.all()):
        say(msg("There are no accounts."), err=True)
        return
    tokens = accounts.tokens()
    labels = {it.name: ", ".join(token.label for token in tokens if token.account == it.name) for it in listed}
    click.echo(table((it.name, it.role, when(it.created_at.timestamp()), labels[it.name]) for it in listed))


def _password() -> str:
    if sys.stdin.isatty():
        again = translate(msg("Password again"))
        return str(click.prompt(translate(msg("Password")), hide_input=True, confirmation_prompt=again, err=True))
    return sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
