"""One connection to one origin: name lookup, the address guard, the proxy's tunnel and TLS."""

import io
import os
import socket
import ssl
import threading
import time
from contextlib import suppress
from functools import cache
from http.client import HTTPException
from queue import SimpleQueue
from typing import Any, NamedTuple

from requests.utils import DEFAULT_CA_BUNDLE_PATH

from thresher.web.failures import NOT_ALLOWED, PROXY_FAILED, TOO_LARGE, FetchError
from thresher.web.guard import AddressGuard, parse_address
from thresher.web.heads import read_head
from thresher.web.urls import host_of, port_of

_BUFFER = 64 * 1024  # most pages then arrive in one system call
_MAX_ADDRESSES = 4
_OP_LEGACY_SERVER_CONNECT = 0x4  # the ssl module names it from Python 3.12
_CONTEXT_LOCK = threading.Lock()


class Proxy(NamedTuple):
    host: str
    port: int
    headers: dict[str, str]


class Wire:
    """The socket that urllib3 talks through.

    It blocks without a timeout, which halves the system calls. Deadlines are kept by another thread, through `abort`.
    """

    def __init__(self) -> None:
        self.allowance = 0  # bytes that may yet be received
        self.aborted: str | None = None
        self._socket: socket.socket | None = None
        self._lookups: SimpleQueue[list[str] | Exception] = SimpleQueue()
        self._lock = threading.Lock()  # so that `abort` never hits a descriptor that was closed and given out again

    def open(self, url: str, guard: AddressGuard, proxy: Proxy | None, verify: bool, deadline: float) -> None:
        host, port, secure = host_of(url), port_of(url), url.startswith("https:")
        addresses = self._look_up(host)
        allowed = [address for address in addresses if guard.allows(address, port)]
        # A proxy picks among the addresses for itself, so there all of them must be allowed.
        if not allowed or (proxy and allowed != addresses):
            refused = next(address for address in addresses if address not in allowed)
            raise FetchError(NOT_ALLOWED, f"{refused} is outside fetch.networks")
        if proxy:
            self._connect_proxy(proxy, f"{host}:{port}" if secure else None, deadline)
        else:
            self._connect(allowed, port, deadline)
        if secure:
            self._start_tls(host, verify)

    def abort(self, cause: str) -> None:
        """Wake the thread that waits on this wire, whatever it waits for."""
        with self._lock, suppress(OSError):
            self.aborted = cause
            self._lookups.put(InterruptedError())
            if self._socket:
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # SSLSocket's own would tear down its state

    def hang_up(self) -> None:
        with self._lock:
            if self._socket:
                self._socket.close()

    # What http.client and urllib3 ask of a socket.

    def sendall(self, data: bytes) -> None:
        self._open_socket().sendall(data)

    def makefile(self, mode: str = "rb") -> io.BufferedReader:
        return io.BufferedReader(_Incoming(self), _BUFFER)

    def recv_into(self, buffer: Any) -> int:
        received = self._open_socket().recv_into(buffer)
        self.allowance -= received
        if self.allowance < 0:
            raise FetchError(TOO_LARGE, "above fetch.max_megabytes")
        return received

    def fileno(self) -> int:
        return self._open_socket().fileno()

    def settimeout(self, timeout: float | None) -> None:
        """See the class."""

    def close(self) -> None:
        """http.client closes a last response's socket before its body is read. `hang_up` is what closes."""

    def _open_socket(self) -> socket.socket:
        if self.aborted or self._socket is None:
            raise ConnectionAbortedError
        return self._socket

    def _look_up(self, host: str) -> list[str]:
        if (literal := parse_address(host)) is not None:
            return [str(literal)]
        # getaddrinfo can be neither timed nor interrupted, so it runs where it can be left behind.
        threading.Thread(target=self._ask_resolver, args=(host,), daemon=True).start()
        if isinstance(answer := self._lookups.get(), Exception):
            raise answer
        return answer

    def _ask_resolver(self, host: str) -> None:
        try:
            found = socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
            self._lookups.put(list(dict.fromkeys(str(entry[4][0]) for entry in found)))
        except OSError as error:
            self._lookups.put(error)

    def _connect(self, addresses: list[str], port: int, deadline: float) -> None:
        # IPv4 first, as many networks hand out IPv6 addresses that lead nowhere.
        waiting = sorted(addresses, key=lambda address: ":" in address)[:_MAX_ADDRESSES]
        faults = []
        for index, address in enumerate(waiting):
            try:
                self.hang_up()
                self._socket = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
                connection = self._open_socket()
                # One dead address must leave time for the next.
                connection.settimeout(max(deadline - time.monotonic(), 0.001) / (len(waiting) - index))
                connection.connect((address, port))
            except OSError as fault:
                faults.append(fault)
            else:
                connection.settimeout(None)
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return
        raise faults[0]

    def _connect_proxy(self, proxy: Proxy, tunnel_to: str | None, deadline: float) -> None:
        try:
            self._connect(self._look_up(proxy.host), proxy.port, deadline)
            if tunnel_to is None:
                return
            lines = [f"{name}: {value}\r\n" for name, value in ({"Host": tunnel_to} | proxy.headers).items()]
            self.sendall(f"CONNECT {tunnel_to} HTTP/1.1\r\n{''.join(lines)}\r\n".encode())
            status = read_head(self.makefile()).status
        except (OSError, HTTPException) as error:
            raise FetchError(PROXY_FAILED, str(error)) from None
        if status != 200:
            raise FetchError(PROXY_FAILED, f"it answered CONNECT with {status}")

    def _start_tls(self, host: str, verify: bool) -> None:
        with _CONTEXT_LOCK:  # loading the authorities takes 20 ms, and every thread would do it at the start
            context = _verifying_context(ca_bundle()) if verify else _lenient_context()
        with self._lock:
            self._socket = secured = context.wrap_socket(
                self._open_socket(), server_hostname=host.strip("[]"), do_handshake_on_connect=False
            )
        secured.do_handshake()


class _Incoming(io.RawIOBase):
    def __init__(self, wire: Wire) -> None:
        self.readinto = wire.recv_into  # type: ignore[method-assign]

    def readable(self) -> bool:
        return True


def ca_bundle() -> str:
    """A file or folder of certificate authorities."""
    named = (os.environ.get(name) for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"))
    return next(filter(None, named), DEFAULT_CA_BUNDLE_PATH)


@cache
def _verifying_context(bundle: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(**{"capath" if os.path.isdir(bundle) else "cafile": bundle})  # noqa: PTH112
    # Python's own list lacks the RSA and CBC suites that browsers still accept, and that old servers offer alone.
    context.set_ciphers("HIGH:!aNULL:!PSK:!SRP:@SECLEVEL=2")
    return context


@cache
def _lenient_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
    context.options |= _OP_LEGACY_SERVER_CONNECT
    context.set_ciphers("ALL:!aNULL:@SECLEVEL=0")
    return context
