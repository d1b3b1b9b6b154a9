"""Whatever a hall does that, in a cluster, another node may have to do.

Each room has one owner, and one node is the office, which keeps accounts, tournaments and the ladder.
`Peers` is the hall that is alone, and so is every owner and the office itself.
"""

from collections.abc import Awaitable, Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from turnhall.hall.ids import random_code
from turnhall.store.records import Outcome, RoomRecord, Ruling

T = TypeVar("T")
P = ParamSpec("P")

Errand = partial[Coroutine[Any, Any, T]]
"""A call of a marked method, whose arguments and result are plain data."""


class RoomOwner(Protocol):
    def seat(self, record: RoomRecord) -> None: ...

    def obey(self, ruling: Ruling) -> bool: ...


class Referee(Protocol):
    def settle(self, outcome: Outcome) -> None: ...


class Peers:
    owner: RoomOwner
    referee: Referee

    @property
    def nodes(self) -> int:
        return 1

    def new_code(self) -> str:
        """One that no other node is using."""
        return random_code()

    def place(self, record: RoomRecord) -> None:
        """Find an owner for a rated room."""
        self.owner.seat(record)

    def rule(self, ruling: Ruling) -> None:
        self.owner.obey(ruling)

    def report(self, outcome: Outcome) -> None:
        self.referee.settle(outcome)

    def share_wrong_code(self, address: str) -> None:
        """So that the address has one allowance of wrong room codes, and not one on each node."""

    async def room_of(self, match_id: str) -> str | None:
        """If the match is running on another node."""
        return None

    async def has_room(self, code: str) -> bool:
        """Whether a cluster's store has it."""
        return False

    async def spread_accounts(self) -> None:
        """Return once the other nodes have acted on the accounts and bans that have been saved."""

    async def at_office(self, errand: Errand[T]) -> T:
        return await errand()

    async def everywhere(self, errand: Errand[list[T]]) -> list[T]:
        """The lists of all nodes that answer, joined."""
        return await errand()


class Part(Protocol):
    @property
    def peers(self) -> Peers: ...


PartT = TypeVar("PartT", bound=Part)

ERRANDS: dict[str, Callable[..., Awaitable[Any]]] = {}
"""The marked methods, by qualified name."""


def at_office(
    method: Callable[Concatenate[PartT, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate[PartT, P], Coroutine[Any, Any, T]]:
    ERRANDS[method.__qualname__] = method

    @wraps(method)
    async def send(part: PartT, /, *arguments: P.args, **named: P.kwargs) -> T:
        return await part.peers.at_office(partial(method, part, *arguments, **named))

    return send


def everywhere(
    method: Callable[Concatenate[PartT, P], Coroutine[Any, Any, list[T]]],
) -> Callable[Concatenate[PartT, P], Coroutine[Any, Any, list[T]]]:
    ERRANDS[method.__qualname__] = method

    @wraps(method)
    async def send(part: PartT, /, *arguments: P.args, **named: P.kwargs) -> list[T]:
        return await part.peers.everywhere(partial(method, part, *arguments, **named))

    return send


async def oldest_first(
    peers: Peers, fetch: Callable[[int, int], Awaitable[list[tuple[float, T]]]], offset: int, limit: int
) -> list[T]:
    """One page of all nodes' lists. `fetch` gives a slice of each, with the times of creation."""
    start = offset if peers.nodes == 1 else 0
    found = sorted(await fetch(start, offset + limit), key=lambda dated: dated[0])
    return [item for _, item in found[offset - start : offset - start + limit]]
