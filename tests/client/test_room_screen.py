"""The terminal's room when a request is refused or lost, with the person and the server both scripted."""

from contextlib import nullcontext, suppress
from types import SimpleNamespace

from msgspec import Raw

from turnhall.client.terminal.console import Quit
from turnhall.client.terminal.room_screen import RoomScreen
from turnhall.engine.errors import Code
from turnhall.engine.text import TextBoard
from turnhall.engine.updates import NO_EVENTS, OpenPrompt, Update
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Error, Identity, Member, RoomState, Seating, Welcome

ME = Identity("one", "Student One")
ASKED = Update("match", Raw(b"{}"), NO_EVENTS, 0, OpenPrompt(7, 30_000, Raw(b'["left","right"]')))
LEAVE = ask.Leave("ROOM", ref="leave")


def unavailable(ref=None):
    return Error(Code.UNAVAILABLE, "the server cannot save just now; try again shortly", ref)


def requests_after(*arrivals, can=()):
    """What the screen sends, given these replies and typed lines."""
    sent, waiting = [], list(arrivals)

    def next_arrival(_takes):
        if not waiting:
            raise Quit
        return waiting.pop(0)

    console = SimpleNamespace(
        me=ME.id,
        next=next_arrival,
        echo=print,
        connection=SimpleNamespace(send=sent.append),
        keyboard=SimpleNamespace(by_key=False, single_keys=nullcontext),
    )
    room = RoomState(
        *("ROOM", "memory", "", ME.id, [Member(ME.id, ME.name, ready=True, connected=True, can=can)]),
        seats=1,
        min_seats=1,
        options={},
        match=Seating("match", [ME]),
        **dict.fromkeys(("locked", "private", "auto_start", "walk_in", "hosted"), False),
    )
    with suppress(Quit):
        RoomScreen(console, room, TextBoard, "random").run()
    return sent


def test_a_move_names_its_prompt_after_a_line_of_chat_was_refused():
    assert requests_after(ASKED, "/say hello", unavailable(), "left")[-1] == ask.Move("match", 7, "left")


def test_a_move_that_could_not_be_saved_is_asked_for_again():
    sent = requests_after(ASKED, "left", unavailable(), ASKED, "right")
    assert sent == [ask.Move("match", 7, "left"), ask.Move("match", 7, "right")]


def test_one_can_leave_again_when_the_server_could_not_save():
    assert requests_after(ASKED, "/leave", unavailable("leave"), "/leave") == [LEAVE, LEAVE]


def test_one_can_agree_to_a_rematch_again_when_the_server_could_not_save():
    sent = requests_after("y", unavailable("rematch"), "y", can=["rematch"])
    assert sent == [ask.Rematch("ROOM", ref="rematch")] * 2


def test_leaving_is_repeated_if_it_was_lost_with_the_connection():
    assert requests_after(ASKED, "/leave", Welcome(1, ME, "token", ["ROOM"])) == [LEAVE, LEAVE]
