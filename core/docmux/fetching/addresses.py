"""The rule for an address that the user did not type: it must be public."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from docmux.errors import DocmuxError

# These carry an IPv4 address in their last bytes: NAT64, and the old compatible form.
_CARRIERS = (ip_network("64:ff9b::/96"), ip_network("::/96"))


class UnreachableError(DocmuxError, ConnectionError):
    """The host did not answer. Unlike a refusal under the rules, a later try may work."""


class RefusedError(DocmuxError, PermissionError):
    """The rules forbid the address, so no later try will work."""


def public_addresses(host: str, proxied: bool = False) -> list[str]:
    """Where to connect for `host`, or a `RefusedError` if any address of it is not public.

    Connect to these and not to the name, which may resolve otherwise the next time.
    If `proxied`, a name that only the proxy can resolve gives none.
    """
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        if proxied and "." in host.strip("."):
            return []
        raise UnreachableError(
            f"the host {host!r} cannot be found; check the address and the connection"
        ) from None
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not all(_is_public(ip_address(each)) for each in addresses):
        raise RefusedError(
            f"{host} is not a public address, and you did not name it; to fetch from it, give it as a `url`"
        )
    return addresses


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRIERS):
            return _is_public(IPv4Address(address.packed[-4:]))
        if inner := address.ipv4_mapped or address.sixtofour:
            return _is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)
