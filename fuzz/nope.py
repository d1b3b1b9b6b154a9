"""Nope's gateway, from the text of a WebSocket frame through Socket.IO to the store."""

import asyncio
from types import SimpleNamespace

from fuzz.harness import ADDRESS, Client, Script, fresh_hall
from fuzz.target import Target
from turnhall.gateways.nope.announcer import Announcer
from turnhall.gateways.nope.dialects import DIALECTS, NopeSettings
from turnhall.gateways.nope.link import SharedState
from turnhall.gateways.nope.transport import NopeServer
from turnhall.net.admission import Admission

_NAMES = {
    "TOURNAMENT": rb'"tournamentId":"(\w+)"',
    "ASKED": rb'42(\d+)\["game:makeMove"',
    "CARD": rb'"hand":\[(\{.*?\})',
}
_TICKS_TO_SETTLE = 12


class _SocketIoClient(Client):
    def __init__(self, transport):
        super().__init__(_NAMES)
        self._events = asyncio.Queue()
        self._events.put_nowait({"type": "websocket.connect"})
        scope = {
            "type": "websocket",
            "path": "/socket.io/",
            "query_string": b"EIO=4&transport=websocket",
            "headers": [(b"connection", b"Upgrade"), (b"upgrade", b"websocket")],
            "state": {"caller": SimpleNamespace(address=ADDRESS)},
        }
        self.task = asyncio.create_task(transport.serve(scope, self._events.get, self._hear))

    async def _hear(self, event):
        self.heard += (event.get("text") or "").encode()
        self.closed |= event["type"] == "websocket.close"

    def send(self, text):
        self._events.put_nowait({"type": "websocket.receive", "text": text.decode(errors="replace")})

    def hang_up(self):
        self._events.put_nowait({"type": "websocket.disconnect"})


async def _converse(local, data):
    async def settle():
        for _ in range(_TICKS_TO_SETTLE):
            await asyncio.sleep(0)
            local.advance(0)

    def connect(_number):
        clients.append(_SocketIoClient(transport))
        return clients[-1]

    setup, clients = NopeSettings(DIALECTS["deployed"], "boxed", 0, 0), []
    announcer = Announcer(local.hall, setup.dialect)
    await asyncio.gather(announcer.follow(), settle())
    transport = NopeServer(SharedState(local.hall, setup, announcer), Admission(local.loop))
    script = Script(data, connect)
    for seconds in script.play():
        local.advance(seconds)
        await settle()
    for client in clients:
        if client.task.done():
            client.task.result()
    return script.heard()


def _feed(data):
    with fresh_hall() as local:
        heard = asyncio.run(_converse(local, data))
    return b'"lastMove":{' in heard or b"for cheating" in heard  # the rules have judged an answer


def _seeds():
    opening = """\
@0 40{"token":"turnhall_ada"}
@1 40{"token":"turnhall_bob"}
@0 421["tournament:create",7]
@1 421["tournament:join","$TOURNAMENT"]
@1 422["tournament:leave"]
@1 423["tournament:join","$TOURNAMENT"]
@0 422["tournament:start"]
@w"""
    answers = [
        '{"type":"put","card1":$CARD,"card2":null,"card3":null,"reason":"it fits"}',
        '{"type":"take","reason":["no","cards"]}',
        '{"type":"nope","card1":null}',
        '{"type":"put","card1":{"type":"selection","color":"multi","value":null,"select":1,'
        '"selectValue":2,"selectedColor":"red"}}',
    ]
    turns = [f"\n@0 43$ASKED[{answer}]\n@1 43$ASKED[{answer}]" for answer in answers]
    # An illegal answer loses one game of the seven, so it takes a few to reach a legal one.
    return [opening + turns[1] * 6 + "".join(turns) + "\n@0 41", opening + "".join(turns[:3]) * 6]


TARGETS = {"nope": Target(_feed, _seeds)}
