"""The guard is a pure function: nothing here connects."""

import pickle

import pytest

from thresher.errors import ThresherError
from thresher.web.guard import AddressGuard

PUBLIC = AddressGuard(["public"], [])


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.100.100.200", "0.0.0.0"),
        *("224.0.0.1", "255.255.255.255", "192.0.0.192", "198.18.0.1", "168.63.129.16"),
        *("0x7f.1", "0177.0.0.1", "2130706433", "127.1", "0"),
        *("::", "::1", "[::1]", "fe80::1%eth0", "fd00:ec2::254", "fec0::1", "ff02::1", "2001:db8::1"),
        *("::ffff:127.0.0.1", "::ffff:a00:1", "::127.0.0.1", "::ffff:0:10.0.0.1"),
        *("64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:7f00:1::", "2001:0:808:808::1"),
        *("", "example.com", "localhost", "\0"),
    ],
)
def test_what_is_not_public(address):
    assert not PUBLIC.allows(address, 80)


@pytest.mark.parametrize("address", ["1.2.3.4", "172.32.0.1", "2400:3200::1", "::ffff:1.2.3.4", "64:ff9b::1.2.3.4"])
def test_what_is_public(address):
    assert PUBLIC.allows(address, 8080)


def test_ranges_replace_public_unless_it_is_listed():
    intranet = pickle.loads(pickle.dumps(AddressGuard(["10.0.0.0/8", "fd00::/8", "192.168.1.5"], [])))
    addresses = ("10.9.9.9", "::ffff:10.9.9.9", "fd00::1", "192.168.1.5", "192.168.1.6", "1.2.3.4")
    assert [intranet.allows(address, 80) for address in addresses] == [True, True, True, True, False, False]
    assert AddressGuard(["Public", "10.0.0.0/8"], []).allows("1.2.3.4", 80)


def test_a_literal_seed_opens_its_own_address_and_port_only():
    guard = AddressGuard(["public"], ["http://10.0.0.5:8080/", "https://localhost/", "http://intranet.example/"])
    assert all(guard.allows(*endpoint) for endpoint in [("10.0.0.5", 8080), ("127.0.0.1", 443), ("::1", 443)])
    assert not any(guard.allows(*endpoint) for endpoint in [("10.0.0.5", 80), ("10.0.0.6", 8080), ("127.0.0.1", 80)])


@pytest.mark.parametrize("networks", [["10.0.0.0/33"], ["private"], []])
def test_a_bad_range_names_the_setting(networks):
    with pytest.raises(ThresherError, match=r"fetch\.networks"):
        AddressGuard(networks, [])
