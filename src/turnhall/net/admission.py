"""Limits on connections and requests, shared by every port and wire.

Whatever the server keeps open for a client holds a Permit. Once a second, a sweep finds the permits that are
past a deadline, stuck or holding too much memory, so no check has to run for each message. Deadlines are
counted in sweeps and not in seconds, so that a stall of the server is not charged to its clients.
"""

import asyncio
import sys
from collections import defaultdict
from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Protocol

from turnhall import limits
from turnhall.common.allowance import Allowance
from turnhall.engine.errors import Code, Refused

_FORGET_EVERY_SWEEPS = 60


def plain_address(host: str) -> IPv4Address | IPv6Address:
    """Parse an IP address, dropping its zone and any IPv6 mapping. Raises ValueError if it is none."""
    address = ip_address(host.partition("%")[0])
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def address_key(address: IPv4Address | IPv6Address) -> str:
    """Return the key under which limits are counted. For IPv6 it is the /64, which one subscriber has."""
    return sys.intern(str(address if address.version == 4 else ip_network((address, 64), strict=False)))


class AbortableTransport(Protocol):
    """The two methods of a transport that are needed to find a stuck client and drop it."""

    def get_write_buffer_size(self) -> int: ...

    def abort(self) -> None: ...


class _AddressUsage:
    """How many connections one address has open, and what is left of its allowances."""

    __slots__ = ("open", "openings", "requests")

    def __init__(self, now: float) -> None:
        self.open = 0
        self.openings = Allowance(limits.NEW_CONNECTIONS, limits.NEW_CONNECTIONS_PER_SECOND, now)
        self.requests = Allowance(limits.HTTP_REQUESTS, limits.HTTP_REQUESTS_PER_SECOND, now)


class Permit:
    """The record of one admitted connection: its address, its deadline and the memory that it holds."""

    __slots__ = (
        "_admission",
        "_due",
        "_on_late",
        "_stuck_sweeps",
        "_unsent",
        "address",
        "transport",
        "unread",
    )

    def __init__(self, admission: "Admission") -> None:
        self.address = ""
        """The client's address. It is empty for a proxy's connection until the proxy names its client."""
        self.transport: AbortableTransport | None = None
        self.unread: Callable[[], int] = int
        """This returns how many bytes are held for input that is not whole yet."""
        self._admission = admission
        self._on_late: Callable[[], None] | None = None
        self._due = self._unsent = self._stuck_sweeps = 0

    def set_deadline(self, seconds: int, on_late: Callable[[], None]) -> None:
        """Call `on_late` after this many seconds. This replaces any earlier deadline."""
        self._due, self._on_late = self._admission.sweeps + seconds, on_late

    def cancel_deadline(self) -> None:
        self._on_late = None

    def release(self) -> None:
        """Stop counting the connection. This may be called more than once."""
        self._admission.release(self)
        self.transport, self.unread, self._on_late = None, int, None  # These would make reference cycles.

    def drop(self) -> None:
        if self.transport:
            self.transport.abort()

    def inspect(self) -> int:
        """Enforce the deadlines, and say how many bytes it holds."""
        unsent = self.transport.get_write_buffer_size() if self.transport else 0
        self._stuck_sweeps = self._stuck_sweeps + 1 if unsent >= self._unsent > 0 else 0
        self._unsent = unsent
        if self._stuck_sweeps >= limits.STUCK_SECONDS:
            self.drop()
        elif (on_late := self._on_late) and self._admission.sweeps >= self._due:
            self._on_late = None
            on_late()
        return unsent + self.unread()


class Admission:
    """Decides which connections and requests are let in, and drops the clients that break a limit."""

    def __init__(
        self, loop: asyncio.AbstractEventLoop, capacity: int = limits.CONNECTIONS, by_address: bool = True
    ) -> None:
        self.by_address = by_address
        """Whether the limits for one address apply."""
        self.permits: set[Permit] = set()
        self.sweeps = 0
        self.held_bytes = 0
        self.refusals = 0
        self._loop = loop
        self._capacity = capacity
        self._uses: defaultdict[str, _AddressUsage] = defaultdict(lambda: _AddressUsage(loop.time()))
        self._explanations = Allowance(limits.EXPLAINED_REFUSALS, limits.EXPLAINED_REFUSALS // 2, loop.time())
        self._timer = loop.call_later(1, self._sweep)

    def admit(self, address: str) -> Permit:
        """Give a new connection its permit. Raises Refused."""
        if len(self.permits) >= self._capacity:
            raise self._refusal(Code.UNAVAILABLE, "the server has too many connections")
        permit = Permit(self)
        self._check_open_connections(address)
        self.count_opening(address)
        self._assign(permit, address)
        self.permits.add(permit)
        return permit

    def hand_over(self, permit: Permit, address: str) -> None:
        """Count a proxy's connection against the client that it now serves. Raises Refused."""
        self._assign(permit, "")
        self._check_open_connections(address)
        self._assign(permit, address)

    def release(self, permit: Permit) -> None:
        self._assign(permit, "")
        self.permits.discard(permit)

    def count_opening(self, address: str) -> None:
        if self._limited(address) and not self._uses[address].openings.spend_one(self._loop.time()):
            raise self._refusal(Code.RATE_LIMITED, "too many new connections from your address")

    def refund_opening(self, address: str) -> None:
        if self._limited(address):
            self._uses[address].openings.refund_one()

    def count_request(self, address: str) -> None:
        if self._limited(address) and not self._uses[address].requests.spend_one(self._loop.time()):
            raise self._refusal(Code.RATE_LIMITED, "too many requests from your address")

    def may_explain(self) -> bool:
        """Whether a refused client may be told why.

        That costs a descriptor and perhaps a TLS handshake, so a flood is not told.
        """
        return self._explanations.spend_one(self._loop.time())

    def close(self) -> None:
        self._timer.cancel()
        for permit in list(self.permits):
            permit.drop()

    def _limited(self, address: str) -> bool:
        return self.by_address and address != ""

    def _check_open_connections(self, address: str) -> None:
        if self._limited(address) and self._uses[address].open >= limits.CONNECTIONS_FROM_ONE_ADDRESS:
            raise self._refusal(Code.RATE_LIMITED, "too many open connections from your address")

    def _assign(self, permit: Permit, address: str) -> None:
        if self._limited(permit.address):
            self._uses[permit.address].open -= 1
        if self._limited(address):
            self._uses[address].open += 1
        permit.address = address

    def _refusal(self, code: Code, problem: str) -> Refused:
        self.refusals += 1
        return Refused(code, f"{problem}; try again later")

    def _sweep(self) -> None:
        self._timer = self._loop.call_later(1, self._sweep)
        self.sweeps += 1
        held = {permit: size for permit in list(self.permits) if (size := permit.inspect())}
        self.held_bytes = sum(held.values())
        if self.held_bytes > limits.HELD_BYTES:
            for permit in sorted(held, key=held.__getitem__, reverse=True):
                permit.drop()
                self.held_bytes -= held[permit]
                if self.held_bytes <= limits.HELD_BYTES:
                    break
        if self.sweeps % _FORGET_EVERY_SWEEPS == 0:
            now = self._loop.time()
            for address, use in list(self._uses.items()):
                if not use.open and use.openings.is_full(now) and use.requests.is_full(now):
                    del self._uses[address]
