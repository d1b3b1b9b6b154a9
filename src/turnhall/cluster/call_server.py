"""Answers other nodes' calls of the hall's remote methods."""

import asyncio
import logging
from functools import cache
from typing import Any, get_type_hints

import msgspec

from turnhall.cluster.messages import Answer, Call
from turnhall.cluster.nodes import Nodes
from turnhall.common.tasks import Tasks
from turnhall.engine.errors import Code, Refused
from turnhall.hall.api.api import Api
from turnhall.hall.api.remote import REMOTE_METHODS
from turnhall.store.interface import StoreError, store_away

log = logging.getLogger(__name__)

_FINISH_SECONDS = 2


class CallServer:
    """Runs each call in a task of its own, on the part of the API that has a method of that name."""

    def __init__(self, nodes: Nodes, api: Api) -> None:
        self._nodes = nodes
        self._remote = api.remote
        self._parts = {
            method.remote_name: part
            for part in api
            for method in vars(type(part)).values()
            if hasattr(method, "remote_name")
        }
        self._running = Tasks()
        self._stopping = False

    def take_call(self, node: int, call: Call) -> None:
        if self._stopping:
            self._nodes.send(node, Answer(call.number, declined=True))
        else:
            self._running.spawn(self._answer(node, call))

    async def _answer(self, node: int, call: Call) -> None:
        answer = Answer(call.number)
        try:
            given, types = msgspec.json.decode(call.arguments, type=dict[str, msgspec.Raw]), _types(call.name)
            arguments = {name: msgspec.json.decode(text, type=types[name]) for name, text in given.items()}
            answer.result = msgspec.json.encode(
                await self._remote.perform(call.name, self._parts[call.name], arguments)
            )
        except Refused as refusal:
            answer.refusal = refusal.code, refusal.message, refusal.cause
        except StoreError:
            answer.refusal = Code.UNAVAILABLE, store_away().message, None
        except Exception:
            log.exception("The remote call %s failed", call.name)
            answer.refusal = Code.SERVER_ERROR, "the server failed; see the log", None
        self._nodes.send(node, answer)

    async def finish(self) -> None:
        self._stopping = True
        if self._running:
            await asyncio.wait(self._running, timeout=_FINISH_SECONDS)


def result_type(name: str) -> Any:
    return _types(name)["return"]


@cache
def _types(name: str) -> dict[str, Any]:
    return get_type_hints(REMOTE_METHODS[name].function)
