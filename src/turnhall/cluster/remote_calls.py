"""Calls of the hall's marked methods on other nodes."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from itertools import count
from typing import Any, TypeVar, get_type_hints

import msgspec

from turnhall.cluster.messages import Answer, Call
from turnhall.cluster.nodes import Nodes
from turnhall.common.tasks import Tasks
from turnhall.engine.errors import Code, Refused
from turnhall.hall.context import store_away
from turnhall.hall.peers import ERRANDS, Errand
from turnhall.store.postgres.lease import LEASE_SECONDS
from turnhall.store.records import StoreError

log = logging.getLogger(__name__)

T = TypeVar("T")

_OFFICE_SECONDS = 3 * LEASE_SECONDS
_GATHER_SECONDS = 3
_FINISH_SECONDS = 2
_RETRY_SECONDS = 0.05


class _Declined(Exception):
    pass


class Errands:
    def __init__(self, nodes: Nodes) -> None:
        self.office: int | None = None
        self.parts: dict[str, object] = {}
        """This node's objects with marked methods, by the name of their class."""
        self.after_office_work: Callable[[], Awaitable[None]]
        self._nodes = nodes
        self._numbers = count(1)
        self._awaited: dict[int, tuple[int, asyncio.Future[Answer | None]]] = {}
        self._running = Tasks()
        self._stopping = False

    async def at_office(self, errand: Errand[T]) -> T:
        for _ in range(round(_OFFICE_SECONDS / _RETRY_SECONDS)):
            if self.office == self._nodes.me:
                return await self._run(errand())
            if self.office is not None and not self._nodes.is_silent(self.office):
                with suppress(_Declined):
                    return await self._call(self.office, errand)
            await asyncio.sleep(_RETRY_SECONDS)
        raise Refused(
            Code.UNAVAILABLE, "the node that keeps accounts and tournaments is away; try again shortly"
        )

    async def everywhere(self, errand: Errand[list[T]]) -> list[T]:
        async def ask(node: int) -> list[T]:
            if node == self._nodes.me:
                return await errand()
            try:
                return await asyncio.wait_for(self._call(node, errand), _GATHER_SECONDS)
            except (TimeoutError, _Declined):
                return []
            except Refused:
                if node in self._nodes.peers:
                    raise
                return []

        return [item for found in await asyncio.gather(*map(ask, self._nodes.working())) for item in found]

    async def _call(self, node: int, errand: Errand[T]) -> T:
        if node not in self._nodes.peers:
            raise _Declined
        name, number = errand.func.__qualname__, next(self._numbers)
        _, *arguments = (
            inspect.signature(errand.func).bind(*errand.args, **errand.keywords).arguments.values()
        )
        _, answered = self._awaited[number] = node, asyncio.get_running_loop().create_future()
        self._nodes.send(node, Call(number, name, msgspec.json.encode(arguments)))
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
        result: T = msgspec.json.decode(answer.result, type=_types(name)[-1])
        return result

    async def _run(self, work: Awaitable[T]) -> T:
        result = await work
        if self.office == self._nodes.me:
            await self.after_office_work()
        return result

    # From other nodes.

    def take_call(self, node: int, call: Call) -> None:
        if self._stopping:
            self._nodes.send(node, Answer(call.number, declined=True))
            return
        self._running.spawn(self._answer(node, call))

    async def _answer(self, node: int, call: Call) -> None:
        answer = Answer(call.number)
        try:
            given = msgspec.json.decode(call.arguments, type=list[msgspec.Raw])
            kinds = _types(call.errand)
            arguments = [
                msgspec.json.decode(text, type=kind) for text, kind in zip(given, kinds, strict=False)
            ]
            part = self.parts[call.errand.partition(".")[0]]
            answer.result = msgspec.json.encode(await self._run(ERRANDS[call.errand](part, *arguments)))
        except Refused as refusal:
            answer.refusal = refusal.code, refusal.message
        except StoreError:
            answer.refusal = Code.UNAVAILABLE, store_away().message
        except Exception:
            log.exception("%s failed", call.errand)
            answer.refusal = Code.SERVER_ERROR, "the server failed; see the log"
        self._nodes.send(node, answer)

    def take_answer(self, answer: Answer) -> None:
        if (awaited := self._awaited.get(answer.number)) and not awaited[1].done():
            awaited[1].set_result(answer)

    def lose(self, node: int) -> None:
        if self.office == node:
            self.office = None
        for asked, answered in self._awaited.values():
            if asked == node and not answered.done():
                answered.set_result(None)

    async def finish(self) -> None:
        self._stopping = True
        if self._running:
            await asyncio.wait(self._running, timeout=_FINISH_SECONDS)


@cache
def _types(name: str) -> list[Any]:
    """Of the arguments in order, and last of the result."""
    return list(get_type_hints(ERRANDS[name]).values())
