"""What a hall asks of the other nodes of its cluster.

Each room has one owner, and one node is the coordinator, which keeps accounts, tournaments and the ladder.
"""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from turnhall.hall.ids import random_code


class Call(NamedTuple):
    """A call of a remote method, whose arguments and result are plain data."""

    name: str
    arguments: dict[str, Any]
    run_here: Callable[[], Awaitable[Any]]


class Peers:
    """The peers of a hall that is alone, and so is every room's owner and the coordinator itself."""

    @property
    def node_count(self) -> int:
        return 1

    def new_code(self) -> str:
        """A room's code that no other node is using."""
        return random_code()

    async def room_of(self, match_id: str) -> str | None:
        """The room's code, if the match is running on another node."""
        return None

    async def has_room(self, code: str) -> bool:
        """Whether any node of a cluster has a room with this code."""
        return False

    async def read_accounts(self) -> None:
        """Return once this node has acted on the accounts and bans that the coordinator has saved."""

    async def on_coordinator(self, call: Call) -> Any:
        return await call.run_here()

    async def on_every_node(self, call: Call) -> Any:
        """Run a call that returns a list on each node, and join the lists of those that answer."""
        return await call.run_here()
