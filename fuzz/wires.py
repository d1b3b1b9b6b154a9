"""The native protocol and the gateways that need no event loop, each from a client's bytes to the store."""

import json
from types import SimpleNamespace
from unittest.mock import patch

from fuzz.harness import ADDRESS, Client, SocketlessServices, converse, fresh_hall, open_gateway
from fuzz.target import Target
from turnhall import limits
from turnhall.cli.host import bomberman, hangman, memory
from turnhall.cli.settings import GatewaySettings
from turnhall.gateways.bomberman import console
from turnhall.gateways.bomberman.gateway import BombermanGateway
from turnhall.gateways.native.connection import NativeConnection
from turnhall.gateways.services import Port
from turnhall.gateways.werewolf.gateway import WerewolfGateway
from turnhall.hall.policy import WalkIn


def _ignore(*_arguments, **_named):
    pass


class StreamClient(Client):
    """It is its own transport."""

    set_write_buffer_limits = pause_reading = resume_reading = staticmethod(_ignore)

    def __init__(self, protocol, loop, names=()):
        super().__init__(dict(names))
        self._protocol, self._loop = protocol, loop
        self.send, self.write = protocol.data_received, self.heard.extend
        protocol.connection_made(self)

    def get_extra_info(self, name, default=None):
        address = (ADDRESS, 1)
        socket = SimpleNamespace(setsockopt=_ignore, getpeername=lambda: address, getsockname=lambda: address)
        return {"peername": address, "sockname": address, "socket": socket}.get(name, default)

    def get_write_buffer_size(self):
        return 0

    def can_write_eof(self):
        return False

    def is_closing(self):
        return self.closed

    def close(self):
        if not self.closed:
            self.closed = True
            self._loop.call_soon(self._protocol.connection_lost, None)

    abort = hang_up = close


class FrameClient(Client):
    def __init__(self, socket, loop, names):
        super().__init__(names)
        self._socket, self._loop = socket, loop
        transport = SimpleNamespace(send=self._hear, send_close=_ignore, send_ping=_ignore)
        transport.underlying_transport = SimpleNamespace(set_write_buffer_limits=_ignore)
        transport.disconnect = self.hang_up
        socket.on_ws_connected(transport)

    def _hear(self, _kind, frame):
        json.loads(frame.decode(), parse_constant=_not_json)
        self.heard += frame

    def send(self, text):
        self._socket.on_text(text[: limits.MESSAGE_BYTES])

    def hang_up(self, graceful=True):
        if not self.closed:
            self.closed = True
            self._loop.call_soon(self._socket.on_ws_disconnected, None)


def _not_json(constant):
    raise AssertionError(f"{constant} was sent, which is not JSON")


_NATIVE_NAMES = {
    "CODE": rb'"type":"room",[^{]*?"code":"(\w+)"',
    "MATCH": rb'"match":"(\w+)"',
    "PROMPT": rb'"prompt":\{"id":(\d+)',
    "MOVE": rb'"moves":\[(\d+|"\w+")',
    "TOKEN": rb'"token":"([^"]+)"',
    "PLAYER": rb'"id":"(\w+)","name"',
    "TOURNAMENT": rb'"type":"tournament",[^{]*?"id":"(\w+)"',
}


def _native(data):
    with fresh_hall() as local:
        services = SocketlessServices(local)

        def connect(_number):
            socket = NativeConnection(services.hall, services.sockets, services.admission.admit(ADDRESS))
            return FrameClient(socket, services.loop, _NATIVE_NAMES)

        return b'"ack"' in converse(services, data, connect)


def _native_seeds():
    move = '{"type":"move","match":"$MATCH","prompt":$PROMPT,"move":%s,"note":"why","ref":1.5}'
    room = """\
@0 {"type":"hello","name":"Zoë","history":true}
@1 [{"type":"hello","name":"Yan","batch":true,"concurrency":2},{"type":"list_rooms","game":"GAME"}]
@0 {"type":"create","game":"GAME","seats":2,"options":OPTIONS,"name":"Den","password":"sesame","ref":"a"}
@0 {"type":"configure","code":"$CODE","options":{"move_seconds":10}}
@1 [{"type":"join","code":"$CODE","password":"sesame"},{"type":"ready","code":"$CODE","ready":true}]
@0 [{"type":"ready","code":"$CODE"},{"type":"start","code":"$CODE"}]
@0 PLAY
@1 PLAY
@1 {"type":"chat","code":"$CODE","text":"hello"}
@0 [{"type":"pause","code":"$CODE"},{"type":"extend","code":"$CODE","seconds":5}]
@0 {"type":"resume","code":"$CODE"}
@x 1
@1 {"type":"hello","token":"$TOKEN"}
@1 {"type":"resign","match":"$MATCH"}
@0 [{"type":"rematch","code":"$CODE"},{"type":"kick","code":"$CODE","player":"$PLAYER"}]
@0 [{"type":"add_bot","code":"$CODE","level":"random"},{"type":"abort","code":"$CODE"}]
@0 [{"type":"leave","code":"$CODE"},{"type":"enter","game":"GAME","numbered":true},{"type":"ping"}]"""
    contest = """\
@0 {"type":"hello","token":"turnhall_organiser"}
@1 [{"type":"hello","token":"turnhall_ada"},{"type":"follow","game":"memory"}]
@2 {"type":"hello","token":"turnhall_bob"}
@0 {"type":"create_tournament","terms":{"game":"memory","name":"Cup","format":"swiss","best_of":1,\
"rounds":1,"seats":2,"options":{"side":2},"start_at":9000000000,"no_show_seconds":5,"pause_seconds":0}}
@1 ACT"join"}
@0 ACT"enrol","particulars":{"names":["bob"]}}
@0 ACT"start","particulars":{"at":8000000000}}
@0 ACT"start"}
@w
@1 PLAY
@2 PLAY
@3 [{"type":"hello","name":"Fan"},{"type":"follow","tournament":"$TOURNAMENT"}]
@3 {"type":"watch","code":"$CODE"}
@0 ACT"void","particulars":{"match":"$MATCH","pairing":0,"leg":0,"reason":"a test"}}
@0 ACT"disqualify","particulars":{"names":["ada"],"reason":"a test"}}
@2 {"type":"ladder","game":"memory","queued":true}"""
    act = '{"type":"tournament","tournament":"$TOURNAMENT","action":'
    games = [
        ("memory", '{"side":2,"faces":2}', "$MOVE"),
        ("hangman", '{"language":"pl","lives":3}', '"żółw"'),
        ("bomberman", '{"width":7,"height":7,"rounds":3}', '"b1d"'),
        ("parrot", "{}", '{"say":[1,"two"]}'),
    ]
    return [
        *(
            room.replace("GAME", g).replace("OPTIONS", o).replace("PLAY\n", move % m + "\n")
            for g, o, m in games
        ),
        contest.replace("ACT", act).replace("PLAY\n", move % "$MOVE" + "\n"),
    ]


def _port(module, port, sign, names=()):
    """A target's `feed` for a gateway's TCP port. An input has got through if `sign` is heard."""

    def feed(data):
        with open_gateway(module.for_serve(GatewaySettings())) as services:
            return sign in converse(
                services, data, lambda _: StreamClient(services.ports[port](), services.loop, names)
            )

    return feed


def _hangman_seeds():
    script = """\
@0 WISIELEC|HELLO||
@1 WISIELEC|HELLO||
@0 >CREATE|NAME: den|PASSWORD: sesame||
@1 >ROOMLIST||
@1 >JOIN|NAME: den|PASSWORD: sesame||
@0 >SETGAMEKEY|GAMEKEY: żab||
@1 >PLAY|LETTER: x||
@1 >PLAY|LETTER: Ż||>PLAY|LETTER: a||
@1 >PLAY|LETTER: b||
@0 >WANTNEXT|VALUE: Y||
@1 >WANTNEXT|VALUE: Y||
@1 >SETGAMEKEY|GAMEKEY: two words||
@0 >CLOSED||
@1 >WANTNEXT|VALUE: N||"""
    return [script.replace(">", "WISIELEC|SESSIONID: $SESSION|").replace("|", "\r\n")]


def _memory_seeds():
    picks = ["0 0", "0 1\n", "1", " 2", "3 3 and more", "9 9", "2 2\n2 3\n"]
    return ["@0\n@1\n@w\n@w" + "".join(f"\n@0 {pick}\n@1 {pick}\n@w" for pick in picks)]


def _bomberman_seeds():
    return ["@0 name:Zoë\n\n@1 n\r\n\n@w\n@0 b3d\n\n@1 w\n\n@w\n@0 name:Yan\n\n@1 b\nl\n\n@w\n@0 q\n"]


class _Typist(Client):
    def __init__(self, obey):
        super().__init__({})
        self.send = lambda line: obey(line.decode(errors="replace"), _ignore)
        self.hang_up = _ignore


def _console(data):
    """Client 0 types at the console, and the others are players."""
    printed, obeyers = [], []
    printer = SimpleNamespace(print=printed.append, coloured=True)
    tables = WalkIn(2, {"width": 7, "height": 7}, auto_start=False, only_one=True)
    gateway = BombermanGateway(Port(0, ""), Port(0, ""), tables, console=True)
    with (
        patch.multiple(
            console, Printer=lambda _: printer, read_commands=lambda _, obey: obeyers.append(obey)
        ),
        open_gateway(gateway) as services,
    ):
        player = services.ports["Bomberman"]
        converse(
            services,
            data,
            lambda number: StreamClient(player(), services.loop) if number else _Typist(*obeyers),
        )
    assert "\x1b[2J" not in "".join(printed), "a player can steer the operator's terminal"
    return "Kicked." in printed


def _console_seeds():
    return [
        "@0 help\n@1 name:Zoë\n\n@2 name:Yan\n\n@0 players\n@0 start\n@w\n@1 b\n\n@0 pause\n@0 resume\n"
        "@0 kick Zoë\n@0 stop\n@0 stop"
    ]


def _werewolf(data):
    """The last client names a room in its query string."""
    with open_gateway(WerewolfGateway({"step_seconds": 1, "confirm_seconds": 1})) as services:

        def connect(number):
            query = data.partition(b"\n")[0].decode("latin-1") if number == 3 else ""
            socket = services.websockets["/werewolf"](query, services.admission.admit(ADDRESS))
            return FrameClient(
                socket, services.loop, {"TOKEN": rb'"token":"([^"]+)"', "TURN": rb'"turn":(\d+)'}
            )

        return b"GAME_RESULT" in converse(services, data, connect)


def _werewolf_seeds():
    def from_all(message):
        return [f"@{number} " + message.replace("#", str(number)) for number in range(3)]

    night = [*from_all('{"type":"FINISH_SELECTION","selectedIndexes":[3,null],"turn":$TURN}'), "@w"]
    steps = [
        "room=ABCD",
        *from_all('{"type":"DO_ENTER","name":"Player #"}'),
        '@3 {"type":"DO_ENTER","name":"Late"}',
        *from_all('{"type":"SET_READY","ready":true}'),
        '@0 {"type":"RESTART_GAME"}',
        *night,
        *from_all('{"type":"CONFIRM_ACTION_END","turn":$TURN}'),
        "@w",
        *night,
        "@x 1",
        '@1 {"type":"DO_ENTER","token":"$TOKEN"}',
        "@W",
        *from_all('{"type":"VOTE","index":1}'),
        '@1 {"type":"VOTE","index":2}',
        '@0 {"type":"RETURN_TO_LOBBY"}',
    ]
    return ["\n".join(steps)]


_SESSION = {"SESSION": rb"HELLO\r\n SESSIONID: (\S+)"}
TARGETS = {
    "native": Target(_native, _native_seeds),
    "bomberman": Target(_port(bomberman, "Bomberman", b"good bye"), _bomberman_seeds),
    "console": Target(_console, _console_seeds),
    "hangman": Target(_port(hangman, "Hangman", b"NEXTGAME", _SESSION), _hangman_seeds),
    "memory": Target(_port(memory, "Memory", b"PLACAR"), _memory_seeds),
    "werewolf": Target(_werewolf, _werewolf_seeds),
}
