"""Where an OpenSearch is, how to talk to it, and how to word its failures."""

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from opensearchpy import JSONSerializer, OpenSearch, Transport, exceptions
from urllib3 import Timeout

from thresher.errors import ThresherError, cause_of
from thresher.messages import msg
from thresher.search.deadline import call_within

_CONNECT_SECONDS = 10
_LOAD_SECONDS = 120  # a bulk load on a busy machine is slow, not dead
CREDENTIALS = msg("OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD")


class UnreachableError(ThresherError):
    """Nothing answers at the address."""


class RefusedError(ThresherError):
    """OpenSearch answered with an error."""


class _DeadlineTransport(Transport):
    """Gives up on a request, with its retries, after `seconds` in all. A local node's socket needs no help."""

    def __init__(self, hosts: Any, seconds: float, is_local: bool, **options: Any) -> None:
        connect = min(_CONNECT_SECONDS, seconds)
        super().__init__(hosts, timeout=Timeout(connect=connect, read=seconds), **options)
        self._seconds, self._is_local = seconds, is_local

    def perform_request(self, *arguments: Any, **options: Any) -> Any:
        request = partial(super().perform_request, *arguments, **options)
        return request() if self._is_local else call_within(self._seconds, request)


@dataclass(frozen=True)
class Address:
    """All that an executor needs to make a client."""

    url: str
    credentials: tuple[str, str] | None = field(default=None, repr=False)
    trusted: str | None = None  # the only certificates to trust, as PEM; else the public authorities
    key_file: Path | None = None  # the key and certificate that a local node asks for
    log: Path | None = None  # a local node's log file

    @classmethod
    def parse(cls, url: str, name: str, ca_file: Path | None = None) -> Self:
        """A server that the user named in the setting or argument `name`, with the environment's credentials."""
        if "@" in url:
            raise ThresherError(
                "{name} must not hold a user or a password: put them in {credentials}",
                name=name,
                credentials=CREDENTIALS,
            )
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise ThresherError(
                "{name} must be an address that starts with http:// or https://, not {url!r}", name=name, url=url
            )
        user, password = os.environ.get("OPENSEARCH_USERNAME"), os.environ.get("OPENSEARCH_PASSWORD")
        if bool(user) != bool(password):
            raise ThresherError("set both of {credentials}, or neither", credentials=CREDENTIALS)
        credentials = (user, password) if user and password else None
        return cls(url.rstrip("/"), credentials, _read_certificates(ca_file) if ca_file else None)

    def client(self, seconds: float) -> OpenSearch:
        """A client none of whose requests takes longer than this."""
        parts = urlsplit(self.url)
        secure = parts.scheme == "https"
        # Left to itself, the client would take a plain http:// address to mean port 9200.
        host = {"host": parts.hostname, "port": parts.port or (443 if secure else 80), "url_prefix": parts.path}
        return OpenSearch(
            [host],
            use_ssl=secure,
            ssl_context=self.tls_context(),
            http_auth=self.credentials,
            transport_class=_DeadlineTransport,
            seconds=seconds,
            is_local=bool(self.log),
            max_retries=2,
            pool_maxsize=40,
            serializers={"text/plain": JSONSerializer()},  # so that some other server's text is an error
        )

    def tls_context(self) -> ssl.SSLContext | None:
        if not self.trusted:
            return None
        context = ssl.create_default_context(cadata=self.trusted)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # the file may hold the server's own certificate
        if self.key_file:
            context.load_cert_chain(self.key_file)
        return context

    @contextmanager
    def session(self, seconds: float = _LOAD_SECONDS) -> Iterator[OpenSearch]:
        with self.failures(), self.client(seconds) as client:
            yield client

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Turn whatever the client raises into one line."""
        server = msg("the local OpenSearch node") if self.log else msg("OpenSearch at {url}", url=self.url)
        try:
            yield
        except (TimeoutError, exceptions.ConnectionTimeout):
            raise ThresherError("{server} did not answer in time", server=server) from None
        except exceptions.ConnectionError as error:
            if self.log:  # a wrong certificate too: another program has its port by now
                raise UnreachableError(
                    "{server} has stopped: see {log}, and run the command again", server=server, log=self.log
                ) from None
            if isinstance(error, exceptions.SSLError):
                advice = msg("if its certificate is your own, name your authority's file in search.ca_file")
                raise ThresherError(
                    "no secure connection to {server} ({error}): {advice}",
                    server=server,
                    error=one_line(error.error),
                    advice=advice,
                ) from None
            cause = one_line(error.error).rpartition(": ")[2]
            raise UnreachableError(
                "cannot reach {server} ({cause}): check search.url", server=server, cause=cause
            ) from None
        except exceptions.TransportError as error:
            if error.status_code == 401:
                raise ThresherError(
                    "{server} refused the login: check {credentials}", server=server, credentials=CREDENTIALS
                ) from None
            if error.status_code == 503 and self.log:
                raise RefusedError(
                    "{server} cannot read its index: `thresher index` builds it again", server=server
                ) from None
            cause = reason(error.info.get("error", error.error) if isinstance(error.info, dict) else error.error)
            raise RefusedError(
                "{server} answered {status}: {cause}", server=server, status=error.status_code, cause=cause
            ) from None
        except exceptions.OpenSearchException as error:
            raise ThresherError(
                "{server} does not answer as OpenSearch does: {error}", server=server, error=one_line(error)
            ) from None


def _read_certificates(file: Path) -> str:
    """Without whatever else the file holds, such as a key, as they travel to executors."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    try:
        certificates = x509.load_pem_x509_certificates(file.read_bytes())
    except (OSError, ValueError) as error:
        cause = cause_of(error) if isinstance(error, OSError) else msg("it has no valid BEGIN CERTIFICATE block")
        raise ThresherError(
            "search.ca_file must name a certificate in PEM form, and {file} is none: {cause}", file=file, cause=cause
        ) from None
    return "".join(certificate.public_bytes(Encoding.PEM).decode() for certificate in certificates)


def reason(error: Any) -> str:
    """The cause in the `error` of a reply, or of one item of a bulk reply."""
    if isinstance(error, dict):
        error = (error.get("root_cause") or [error])[0]
        error = f"{error.get('type')}: {error.get('reason')}"
    return one_line(error)


def one_line(value: object) -> str:
    return " ".join(str(value).split())[:300]
