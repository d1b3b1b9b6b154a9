"""Bots make optional moves by the same rules in this process, in the runner and as clients."""

import json
import sys
from textwrap import dedent

import msgspec
import pytest
from turnhall_chess import ACCEPT, DECLINE, OFFER, Chess

from turnhall import OfflineMatch, Refused, Rng, random_bot
from turnhall.engine import commands
from turnhall.engine.bots import OUT_OF_TURN_SECONDS
from turnhall.engine.log import read_log
from turnhall.engine.optional_moves import IN_A_ROW
from turnhall.protocol.autoplay import Autoplay
from turnhall.protocol.replies import Error, RoomState
from turnhall.protocol.requests import Resign
from turnhall.runner import seats as runner_seats
from turnhall.runner.entrants import Settings, prepare
from turnhall.runner.match import MatchPlan
from turnhall.runner.workers import Event, play_batches


class ShortChess(Chess):
    def move_cap(self):
        return 4


def first(turn):
    return turn.moves[0]


def offers(turn):
    return OFFER if OFFER in turn.optional_moves else turn.moves[0]


def listener(answers, calls):
    class Listener:
        play = staticmethod(first)

        def out_of_turn(self, turn):
            calls.append((turn.optional_moves, turn.moves, turn.seconds))
            return next((move for move in turn.optional_moves if move in answers), None)

    return Listener


def made(log):
    return [(c.seat, c.move) for _, c in read_log(log) if isinstance(c, commands.Move) and c.prompt < 0]


class Link:
    """Stands in for a server: it carries one match between the engine and a client for each bot."""

    def __init__(self, bots):
        self.table = OfflineMatch(ShortChess)
        self.clients = [
            Autoplay(lambda _, bot=bot: bot, Rng(""), lambda: self.table.now, lambda *_: Chess)
            for bot in bots
        ]
        seating = {"id": "offline", "players": [{"id": name, "name": name} for name in "ab"]}
        facts = {"code": "C", "game": "chess", "name": "", "host": "a", "seats": 2, "options": {}}
        room = RoomState(**dict.fromkeys(RoomState.__struct_fields__) | facts)
        room.match = msgspec.convert(seating, RoomState.__annotations__["match"])
        for seat, client in enumerate(self.clients):
            client.hear(room)
            self.table.feeds[seat].turns_only = True
        self.tell()

    def tell(self):
        for seat, client in enumerate(self.clients):
            if update := self.table.update(seat):
                client.hear(update)

    def deliver(self, seat, request):
        try:
            is_resign = isinstance(request, Resign)
            self.table.apply(
                commands.Leave(seat) if is_resign else commands.Move(seat, request.prompt, request.move)
            )
        except Refused as refusal:
            self.clients[seat].hear(Error(refusal.code, str(refusal), ref=request.ref))
        self.tell()

    def reconnect(self, seat):
        self.clients[seat].hear(self.table.feeds[seat].history(self.table.now))

    def play_out(self):
        """Whoever is not asked acts first, as offline."""
        while self.table.result is None:
            seat = min((s for s in (0, 1) if self.clients[s].busy), key=self.table.awaited.__contains__)
            if request := self.clients[seat].act():
                self.deliver(seat, request)
        return self.table


def offline(bots):
    table = OfflineMatch(ShortChess)
    table.play_out(bots, lambda *_: None)
    return table


either_way = pytest.mark.parametrize("play", [offline, lambda bots: Link(bots).play_out()], ids=["off", "on"])


@either_way
def test_a_bot_is_asked_again_after_an_optional_move_and_others_never_make_one(play):
    table = play([offers, random_bot])
    assert made(table.match.log.stored()) == [(0, OFFER)] * 2
    assert (table.match.moves_made, table.result.ending) == (4, "move_cap")


@either_way
def test_a_bot_that_opts_in_is_called_only_when_its_optional_moves_change(play):
    calls = []
    play([first, listener([], calls)])
    assert calls == [([OFFER], [], OUT_OF_TURN_SECONDS)]
    assert play([offers, listener([ACCEPT], [])]).view(None)["outcome"] == "Drawn by agreement"


@either_way
def test_bots_that_offer_and_decline_for_ever_still_finish(play):
    table = play([offers, listener([DECLINE], [])])
    assert made(table.match.log.stored())[: 2 * IN_A_ROW] == [(0, OFFER), (1, DECLINE)] * IN_A_ROW
    assert table.result.ending == "move_cap"


@either_way
def test_a_move_out_of_turn_that_is_not_listed_forfeits(play):
    class Wrong:
        play = staticmethod(first)

        def out_of_turn(self, turn):
            return "e5"

    assert play([first, Wrong]).result.ranks == [1, 2]


def test_an_optional_move_that_is_crossed_costs_nothing():
    link = Link([offers, first])
    offer = link.clients[0].act()
    link.table.move(1, OFFER)
    link.tell()
    assert not link.clients[0].busy
    link.deliver(0, offer)
    assert link.clients[0].act().move == link.table.moves(0)[0]


@pytest.mark.parametrize("arrived", [False, True])
def test_after_a_reconnection_an_optional_move_is_sent_again_only_if_it_was_lost(arrived):
    turns = []
    link = Link([lambda turn: turns.append(turn) or offers(turn), first])
    offer = link.clients[0].act()
    if arrived:
        link.table.move(0, OFFER)
    link.reconnect(0)
    assert (link.clients[0].act() == offer, len(turns)) == (not arrived, 1 + arrived)


def test_a_late_answer_out_of_turn_is_dropped_and_is_the_last_call():
    calls = []

    class Slow(listener([OFFER, ACCEPT], calls)):
        def out_of_turn(self, turn):
            link.table.now += 2
            return super().out_of_turn(turn)

    link = Link([offers, Slow])
    assert link.play_out().result.ending == "move_cap"
    assert len(calls) == 1


PROGRAM = """
    import json, sys
    for line in sys.stdin:
        turn = json.loads(line)
        if not turn.get("out_of_turn"):
            print(json.dumps({"move": turn["moves"][0]}), flush=True)
        elif sys.argv[1] == "accepts":
            print(json.dumps({"move": ([None] + turn["optional_moves"][:-1])[-1]}), flush=True)
"""
OFFERS = f"def play(turn):\n    return {OFFER!r} if {OFFER!r} in turn.optional_moves else turn.moves[0]\n"
ACCEPTS = f"""
    def play(turn):
        return turn.moves[0]
    def out_of_turn(turn):
        return {ACCEPT!r} if {ACCEPT!r} in turn.optional_moves else None
"""


def program(mode, opts_in):
    run = json.dumps([sys.executable, "-S", "main.py", mode])
    return {"main.py": PROGRAM, "bot.toml": f"run = {run}\nout_of_turn = {json.dumps(opts_in)}"}


def in_runner(folder, bots, **options):
    for number, files in enumerate(bots):
        (folder / str(number)).mkdir()
        for name, text in files.items():
            (folder / str(number) / name).write_text(dedent(text))
    records = []
    with prepare([str(folder / "0"), str(folder / "1")], None, Settings()) as entrants:
        batch = iter([[MatchPlan(0, (0, 1), "seed")]])
        play_batches(Event(ShortChess, options, entrants), [batch], 1, records.append)
    return records[0]


@pytest.mark.parametrize(
    ("second", "ending"),
    [
        ({"bot.py": ACCEPTS}, "played"),
        (program("accepts", True), "played"),
        (program("accepts", False), "move_cap"),
        (program("is silent", True), "move_cap"),
    ],
    ids=["python", "program", "not opted in", "silent"],
)
def test_in_the_runner_only_a_bot_that_opts_in_is_called_and_silence_is_no_fault(
    tmp_path, monkeypatch, second, ending
):
    if "is silent" in second.get("bot.toml", ""):
        monkeypatch.setattr(runner_seats, "OUT_OF_TURN_SECONDS", 0.05)
    record = in_runner(tmp_path, [{"bot.py": OFFERS}, second])
    assert record.result.ending == ending
    assert [(seat.fault, seat.timeouts) for seat in record.seats] == [(None, 0)] * 2


def test_in_the_runner_time_spent_on_an_optional_move_counts_towards_the_flag(tmp_path):
    dawdles = OFFERS.replace("    return", "    __import__('time').sleep(0.3)\n    return")
    bots = [{"bot.py": dawdles}, program("accepts", False)]
    record = in_runner(tmp_path, bots, bank_seconds=0.55, increment_seconds=0)
    assert (record.moves, record.result.scores, record.seats[0].timeouts) == (0, [0, 1], 1)
