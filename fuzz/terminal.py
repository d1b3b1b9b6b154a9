"""What a person types into `turnhall play`, from the bytes of standard input to a hall and back."""

import io
import re
from collections import deque
from contextlib import redirect_stdout
from types import SimpleNamespace
from unittest.mock import Mock, patch

import msgspec

from fuzz.harness import GAMES, fresh_hall
from fuzz.target import Target
from turnhall.client.terminal import console, keyboard
from turnhall.client.terminal.menu import Menu, Presets
from turnhall.engine.errors import Refused
from turnhall.gateways.native.parsing import Malformed, parse
from turnhall.protocol.replies import Error, decode_reply

_MOST_WAITS = 60


class _Inbox(deque):
    """The console's queue. Where that would block, the hall's time passes, until the person gives up."""

    put = deque.append

    def __init__(self, local):
        super().__init__()
        self._local, self._waits = local, 0

    def empty(self):
        return not self

    def get(self):
        while not self:
            self._waits += 1
            if self._waits > _MOST_WAITS:
                raise console.Quit
            self._local.advance(0.5)
        return self.popleft()


class _Connection:
    """A connection straight to the hall, whose replies go to the console's queue without a thread."""

    def __init__(self, local, inbox, hello):
        self._local, self._hello = local, hello
        self._inbox, self._replies = inbox, []
        self._session = local.hall.connect(
            lambda reply: self._replies.append(decode_reply(reply)), lambda: None
        )

    def receive(self):
        """The console calls this only to sign in."""
        self.send(self._hello)
        greeting, self._replies = self._replies, self._inbox
        if isinstance(greeting[0], Error):
            raise Refused(greeting[0].code, greeting[0].message)
        return greeting

    def send(self, request):
        parsed = parse(msgspec.json.encode(request))
        if isinstance(parsed, Malformed):
            self._local.hall.refuse(self._session, *parsed)
        else:
            self._local.hall.handle(self._session, parsed)
        self._local.advance(0)


def _keyboard(data, deliver, by_key=False):
    """It has read all its input, in small pieces, by the time that it is returned."""
    pieces = io.BytesIO(data)
    with (
        patch.object(keyboard, "threading"),
        patch("sys.stdin", SimpleNamespace(isatty=lambda: False, encoding="utf-8")),
    ):
        typed = keyboard.Keyboard(deliver)
        typed.by_key, typed._next_bytes = by_key, lambda: pieces.read(max(7, len(data) // 50))
        typed._read()
    typed.by_key = False
    return typed


def _feed(data):
    keys = []
    _keyboard(data[:1_000], keys.append, by_key=True)
    assert all(len(key.text) == 1 or key.text in ("up", "down", "left", "right") for key in keys[:-1])
    with (
        fresh_hall() as local,
        patch.multiple(
            console,
            SimpleQueue=Mock(return_value=(inbox := _Inbox(local))),
            threading=Mock(),
            Connection=lambda _url, hello, *_: _Connection(local, inbox, hello),
            Keyboard=lambda deliver: _keyboard(data, deliver),
        ),
        redirect_stdout(io.StringIO()) as screen,
    ):
        offered = [{"name": name, "title": name, "bots": ["random"]} for name in sorted(GAMES)]
        Menu("", offered, GAMES, Presets()).run()
    assert not re.search("[\x00-\x09\x0b-\x1f]", screen.getvalue()), "typed text can steer the terminal"
    return "<Zoë> hello" in screen.getvalue()


def _seeds():
    typed = {
        "bomberman": "w b b3d n",
        "hangman": "żółw a ż",
        "memory": "a1 b2 c3 d4",
        "nope": "1 a,b 2 c",
        "tictactoe": "4 0 8",
        "werewolf": "1 2 1",
    }
    room = "Zoë\n3\n1\nABCD\n2\n{}\nDen\nsesame\n\n/say hello\n/bot random\n/bot\n/start\n"
    room += "{}\n/resign\ny\n/leave\nq\n"
    return [room.format(sorted(GAMES).index(game) + 1, "\n".join(typed[game].split())) for game in typed]


TARGETS = {"terminal": Target(_feed, _seeds)}
