"""Methods that, in a cluster, may have to run on another node. Alone, each is a plain call.

A marked method has a name of its own, and is sent with its arguments by name. Those names are the wire
format between nodes, so the Python method can be renamed or moved freely. Wherever it runs, it answers
only once all that it changed or saw is on disk.
"""

import inspect
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.durability.barrier import Barrier
from turnhall.hall.peers import Call, Peers


class Part(Protocol):
    """A class that has remote methods."""

    @property
    def remote(self) -> "Remote": ...


T = TypeVar("T")
P = ParamSpec("P")
PartT = TypeVar("PartT", bound=Part)
Method = Callable[Concatenate[PartT, P], Coroutine[Any, Any, T]]


class RemoteMethod(NamedTuple):
    """A marked method, as it was before it was marked."""

    function: Callable[..., Awaitable[Any]]
    on_coordinator: bool


REMOTE_METHODS: dict[str, RemoteMethod] = {}


def on_coordinator(name: str) -> Callable[[Method[PartT, P, T]], Method[PartT, P, T]]:
    """Run the method on the node that keeps accounts and tournaments."""
    return partial(_mark, name, True)


def on_every_node(name: str) -> Callable[[Method[PartT, P, list[T]]], Method[PartT, P, list[T]]]:
    """Run the method on all nodes, and join the lists of those that answer."""
    return partial(_mark, name, False)


def _mark(name: str, to_coordinator: bool, function: Any) -> Any:
    REMOTE_METHODS[name], signature = RemoteMethod(function, to_coordinator), inspect.signature(function)

    @wraps(function)
    async def send(part: Part, /, *given: Any, **named: Any) -> Any:
        _, *arguments = signature.bind(part, *given, **named).arguments.items()
        call = Call(name, dict(arguments), partial(part.remote.perform, name, part, dict(arguments)))
        peers = part.remote.peers
        return await (peers.on_coordinator(call) if to_coordinator else peers.on_every_node(call))

    vars(send)["remote_name"] = name
    return send


class Remote:
    """Runs remote methods on this node, and sends them to others."""

    def __init__(self, peers: Peers, barrier: Barrier, accounts: Accounts) -> None:
        self.remote = self
        self.peers = peers
        self.durably = barrier.durably
        self._accounts = accounts
        self._edits_spread = 0

    async def perform(self, name: str, part: Part, arguments: dict[str, Any]) -> Any:
        method = REMOTE_METHODS[name]
        async with self.durably():
            result = await method.function(part, **arguments)
        # A token that the coordinator hands out must work on every node at once.
        if method.on_coordinator and (edits := self._accounts.edits) > self._edits_spread:
            await self.spread_accounts()
            self._edits_spread = max(self._edits_spread, edits)
        return result

    @on_every_node("accounts.spread")
    async def spread_accounts(self) -> list[None]:
        """Return once every node has acted on the accounts and bans that have been saved."""
        await self.peers.read_accounts()
        return []

    async def oldest_first(
        self, fetch: Callable[[int, int], Awaitable[list[tuple[float, T]]]], offset: int, limit: int
    ) -> list[T]:
        """One page of all nodes' lists. `fetch` gives a slice of each, with the times of creation."""
        start = offset if self.peers.node_count == 1 else 0
        found = sorted(await fetch(start, offset + limit), key=lambda dated: dated[0])
        return [item for _, item in found[offset - start : offset - start + limit]]
