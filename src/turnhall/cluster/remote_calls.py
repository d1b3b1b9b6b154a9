"""Sends calls of the hall's remote methods to other nodes. `call_server.py` answers theirs."""

import asyncio
from contextlib import suppress
from itertools import count
from typing import Any

import msgspec

from turnhall.cluster import messages as say
from turnhall.cluster.call_server import result_type
from turnhall.cluster.nodes import Nodes
from turnhall.engine.errors import Code, Refused
from turnhall.hall.peers import Call
from turnhall.store.postgres.lease import LEASE_SECONDS

_COORDINATOR_SECONDS = 3 * LEASE_SECONDS
_GATHER_SECONDS = 3
_RETRY_SECONDS = 0.05


class _Declined(Exception):
    """The other node has done nothing, so the call may be sent again."""


class RemoteCalls:
    """The calls that are waiting for another node's answer."""

    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes
        self._numbers = count(1)
        self._awaited: dict[int, tuple[int, asyncio.Future[say.Answer | None]]] = {}

    async def on_coordinator(self, call: Call) -> Any:
        nodes = self._nodes
        for _ in range(round(_COORDINATOR_SECONDS / _RETRY_SECONDS)):
            if nodes.coordinator == nodes.me:
                return await call.run_here()
            if nodes.coordinator is not None and not nodes.is_silent(nodes.coordinator):
                with suppress(_Declined):
                    return await self._send(nodes.coordinator, call)
            await asyncio.sleep(_RETRY_SECONDS)
        raise Refused(
            Code.UNAVAILABLE, "the node that keeps accounts and tournaments is away; try again shortly"
        )

    async def on_every_node(self, call: Call) -> list[Any]:
        async def ask(node: int) -> Any:
            if node == self._nodes.me:
                return await call.run_here()
            try:
                return await asyncio.wait_for(self._send(node, call), _GATHER_SECONDS)
            except (TimeoutError, _Declined):
                return []
            except Refused as refusal:
                if refusal.code is not Code.UNAVAILABLE:
                    raise
                return []

        return [item for found in await asyncio.gather(*map(ask, self._nodes.working())) for item in found]

    async def _send(self, node: int, call: Call) -> Any:
        if node not in self._nodes.peers:
            raise _Declined
        number = next(self._numbers)
        _, answered = self._awaited[number] = node, asyncio.get_running_loop().create_future()
        self._nodes.send(node, say.Call(number, call.name, msgspec.json.encode(call.arguments)))
        try:
            answer = await answered
        finally:
            del self._awaited[number]
        if answer is None:
            raise Refused(Code.UNAVAILABLE, "the node that was doing this is gone; see whether it was done")
        if answer.declined:
            raise _Declined
        if answer.refusal:
            raise Refused(*answer.refusal)
        return msgspec.json.decode(answer.result, type=result_type(call.name))

    def take_answer(self, answer: say.Answer) -> None:
        if (awaited := self._awaited.get(answer.number)) and not awaited[1].done():
            awaited[1].set_result(answer)

    def lose(self, node: int) -> None:
        for asked, answered in self._awaited.values():
            if asked == node and not answered.done():
                answered.set_result(None)
