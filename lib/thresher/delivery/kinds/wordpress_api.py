"""WordPress's REST API, with an application password."""

import html
import re
from typing import Any
from urllib.parse import unquote, urlsplit

from thresher.delivery.destinations import Destination, origin
from thresher.delivery.kinds.http import Answer, HttpClient
from thresher.delivery.kinds.sender import UnavailableError
from thresher.errors import ThresherError

_BELOW_THE_SITE = re.compile(r"/(?:wp-json|wp-admin|wp-login\.php|index\.php)(?:/.*)?$")


class WordPressApi:
    def __init__(self, destination: Destination) -> None:
        parts = urlsplit(destination.url)
        user = destination.table.get("user") or unquote(parts.username or "")
        password = destination.secret() or unquote(parts.password or "")
        if ":" in password:  # which no application password holds
            user, password = password.split(":", 1)
        if not (user and password):
            raise ThresherError("WordPress needs a user, and that user's application password as the secret")
        self.site = f"{origin(destination.url)}{_BELOW_THE_SITE.sub('', parts.path).rstrip('/')}/"
        self._login = user.encode(), password.encode()
        self._http = HttpClient(destination)
        self._terms: dict[tuple[str, str], int | None] = {}

    def request(self, method: str, route: str, query: dict[str, Any] | None = None, **options: Any) -> Answer:
        """`rest_route` works with and without pretty permalinks, which `/wp-json/` does not."""
        parameters = {"rest_route": f"/wp/v2/{route}"} | (query or {})
        answer = self._http.request(method, self.site, params=parameters, auth=self._login, **options)
        if answer.status == 401:
            raise UnavailableError("WordPress refused the login: check the user and the application password")
        if answer.status < 300 and not isinstance(answer.json, dict | list):
            raise UnavailableError("the address does not answer as WordPress's REST API does")
        return answer

    def call(self, method: str, route: str, query: dict[str, Any] | None = None, **options: Any) -> Any:
        answer = self.request(method, route, query, **options)
        answer.require_success()
        return answer.json

    def require_login(self) -> None:
        """WordPress takes a wrong password for none, and then answers as to a visitor."""
        self.call("GET", "users/me", {"_fields": "id"})

    def term(self, taxonomy: str, name: str) -> int | None:
        """The id of a category or tag, which is made if need be. None if this user may not make it."""
        if (taxonomy, name) not in self._terms:
            self._terms[taxonomy, name] = self._found_term(taxonomy, name) or self._new_term(taxonomy, name)
        return self._terms[taxonomy, name]

    def close(self) -> None:
        self._http.close()

    def _found_term(self, taxonomy: str, name: str) -> int | None:
        query = {"search": html.escape(name, quote=False), "per_page": 100, "_fields": "id,name"}
        terms = self.call("GET", taxonomy, query)
        return next((it["id"] for it in terms if html.unescape(it["name"]).casefold() == name.casefold()), None)

    def _new_term(self, taxonomy: str, name: str) -> int | None:
        answer = self.request("POST", taxonomy, json={"name": html.escape(name, quote=False)})
        match answer.json:
            case {"id": int(term)} | {"code": "term_exists", "data": {"term_id": int(term)}}:
                return term
            case {"code": "rest_cannot_create" | "empty_term_name"}:
                return None
        answer.require_success()
        return None
