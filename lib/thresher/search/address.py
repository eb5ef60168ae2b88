"""Where an OpenSearch is, how to talk to it, and how to word its failures."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlsplit

from opensearchpy import JSONSerializer, OpenSearch, exceptions
from urllib3 import Timeout

from thresher.errors import ThresherError

_TIMEOUT = Timeout(connect=5, read=120)  # seconds: a bulk load on a busy machine is slow, not dead
CREDENTIALS = "OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD"


class UnreachableError(ThresherError):
    """Nothing answers at the address."""


class RefusedError(ThresherError):
    """OpenSearch answered with an error."""


@dataclass(frozen=True)
class Address:
    """All that an executor needs to make a client."""

    url: str
    credentials: tuple[str, str] | None = field(default=None, repr=False)
    log: str | None = None  # a local node's log file

    @classmethod
    def parse(cls, url: str, name: str) -> Self:
        """A server that the user named in the setting or argument `name`, with the environment's credentials."""
        if "@" in url:
            raise ThresherError(f"{name} must not hold a user or a password: put them in {CREDENTIALS}")
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise ThresherError(f"{name} must be an address that starts with http:// or https://, not {url!r}")
        user, password = os.environ.get("OPENSEARCH_USERNAME"), os.environ.get("OPENSEARCH_PASSWORD")
        if bool(user) != bool(password):
            raise ThresherError(f"set both of {CREDENTIALS}, or neither")
        return cls(url.rstrip("/"), (user, password) if user and password else None)

    def client(self, retries: int = 2) -> OpenSearch:
        parts = urlsplit(self.url)
        secure = parts.scheme == "https"
        # Left to itself, the client would take a plain http:// address to mean port 9200.
        host = {"host": parts.hostname, "port": parts.port or (443 if secure else 80), "url_prefix": parts.path}
        return OpenSearch(
            [host],
            use_ssl=secure,
            verify_certs=True,
            http_auth=self.credentials,
            timeout=_TIMEOUT,
            max_retries=retries,
            pool_maxsize=40,
            serializers={"text/plain": JSONSerializer()},  # so that some other server's text is an error
        )

    @contextmanager
    def session(self) -> Iterator[OpenSearch]:
        with self.failures(), self.client() as client:
            yield client

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Turn whatever the client raises into one line."""
        server = "the local OpenSearch node" if self.log else f"OpenSearch at {self.url}"
        try:
            yield
        except exceptions.ConnectionTimeout:
            raise ThresherError(f"{server} did not answer in time") from None
        except exceptions.SSLError as error:
            advice = "if its certificate is your own, name your authority's file in SSL_CERT_FILE"
            raise ThresherError(f"no secure connection to {server} ({one_line(error.error)}): {advice}") from None
        except exceptions.ConnectionError as error:
            if self.log:
                raise UnreachableError(f"{server} has stopped: see {self.log}, and run the command again") from None
            cause = one_line(error.error).rpartition(": ")[2]
            raise UnreachableError(f"cannot reach {server} ({cause}): check search.url") from None
        except exceptions.TransportError as error:
            if error.status_code == 401:
                raise ThresherError(f"{server} refused the login: check {CREDENTIALS}") from None
            if error.status_code == 503 and self.log:
                raise RefusedError(f"{server} cannot read its index: `thresher index` builds it again") from None
            cause = reason(error.info.get("error", error.error) if isinstance(error.info, dict) else error.error)
            raise RefusedError(f"{server} answered {error.status_code}: {cause}") from None
        except exceptions.OpenSearchException as error:
            raise ThresherError(f"{server} does not answer as OpenSearch does: {one_line(error)}") from None


def reason(error: Any) -> str:
    """The cause in the `error` of a reply, or of one item of a bulk reply."""
    if isinstance(error, dict):
        error = (error.get("root_cause") or [error])[0]
        error = f"{error.get('type')}: {error.get('reason')}"
    return one_line(error)


def one_line(value: object) -> str:
    return " ".join(str(value).split())[:300]
