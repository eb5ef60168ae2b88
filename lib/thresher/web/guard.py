"""Which addresses may be connected to, so that no link or redirect can lead the crawler into a private network."""

import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from thresher.errors import ThresherError
from thresher.web.urls import host_of, normalize, port_of

Address = IPv4Address | IPv6Address

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Not the web, though `is_global` says so in some versions of Python. The single address is Azure's host agent.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "3fff::/20")))


class AddressGuard:
    def __init__(self, networks: Sequence[str], seed_urls: Iterable[str]) -> None:
        if not networks:
            raise ThresherError("fetch.networks is empty: give `public`, or ranges such as 10.0.0.0/8")
        ranges = [network for network in networks if network.lower() != "public"]
        self._public = len(ranges) < len(networks)
        self._ranges = [_parse_range(network) for network in ranges]
        self._seeds = {endpoint for url in seed_urls for endpoint in literal_endpoints(url)}

    def allows(self, address: str, port: int) -> bool:
        if (parsed := parse_address(address)) is None:
            return False
        if (parsed, port) in self._seeds or any(parsed in network for network in self._ranges):
            return True
        return self._public and _is_public(parsed)


def parse_address(text: str) -> Address | None:
    """The address that a socket would reach, however it is spelled. None for a name."""
    try:
        address = ip_address(text.strip("[]").partition("%")[0])
    except ValueError:
        with suppress(OSError, ValueError):
            return IPv4Address(socket.inet_aton(text))  # 0x7f.1, 0177.0.0.1, 2130706433
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return _is_public(IPv4Address(address.packed[-4:]))
        if address.sixtofour is not None:
            return _is_public(address.sixtofour)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in network for network in _SPECIAL)


def _parse_range(text: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(text, strict=False)
    except ValueError:
        raise ThresherError(
            "fetch.networks takes `public` or ranges such as 10.0.0.0/8, not {text!r}", text=text
        ) from None


def literal_endpoints(seed_url: str) -> list[tuple[Address, int]]:
    if (url := normalize(seed_url)) is None:
        return []
    hosts = ("127.0.0.1", "::1") if host_of(url) == "localhost" else (host_of(url),)
    return [(address, port_of(url)) for host in hosts if (address := parse_address(host)) is not None]
