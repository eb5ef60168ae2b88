"""Which role a route needs. One that says nothing needs an editor, so a new page is safe by default."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from fastapi import Request

from thresher.console.services import Console, Services
from thresher.errors import ForbiddenError
from thresher.library.schema import Role

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


class Need(NamedTuple):
    role: Role = "editor"
    open_if: Callable[[Services], bool] = lambda _: False


_NEEDS: dict[Callable[..., Any], Need] = {}


class LoginNeededError(Exception):
    pass


def needs(role: Role, open_if: Callable[[Services], bool] = lambda _: False) -> Callable[[Endpoint], Endpoint]:
    """Decorates a route, below the router's own decorator. While `open_if` holds, visitors may use it too."""

    def note(endpoint: Endpoint) -> Endpoint:
        _NEEDS[endpoint] = Need(role, open_if)
        return endpoint

    return note


for_anyone = needs("reader", open_if=lambda _: True)
for_searchers = needs("reader", open_if=Services.anyone_may_search)


async def check_role(request: Request, console: Console) -> None:
    """The application runs this before any route's own dependencies."""
    need, visitor = _NEEDS.get(request.scope["endpoint"], Need()), request.state.visitor
    if visitor.has(need.role) or need.open_if(console):
        return
    if not visitor.role:
        raise LoginNeededError
    if need.role == "admin":
        raise ForbiddenError("only an admin may do this")
    raise ForbiddenError("only an editor may do this")
