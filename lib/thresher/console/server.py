"""The console on a socket."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from thresher.console.access import Access
from thresher.console.app import create_app
from thresher.console.services import open_services
from thresher.errors import ThresherError, cause_of
from thresher.messages import msg
from thresher.workspace import WorkspaceFolder

_LONGEST_HEAD = 1 << 20  # bytes; far above the longest query, so that one too long is told why


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = msg("it is in use, so give another --port") if error.errno == errno.EADDRINUSE else cause_of(error)
        raise ThresherError("cannot listen on {host} port {port}: {cause}", host=host, port=port, cause=cause) from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


@contextmanager
def console_server(workspace: WorkspaceFolder, access: Access, crawls: bool = False) -> Iterator[uvicorn.Server]:
    with open_services(workspace, access) as services:
        if crawls:
            services.runner.keep_crawling()
        config = uvicorn.Config(
            create_app(services),
            http="h11",
            ws="none",
            lifespan="off",
            log_level="warning",
            access_log=False,
            server_header=False,
            forwarded_allow_ips=list(workspace.settings.console.proxies),
            h11_max_incomplete_event_size=_LONGEST_HEAD,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
        )
        yield uvicorn.Server(config)
