"""What clients were told, and the checks of it against what a store holds."""

import json
from collections import defaultdict

import msgspec

from tests.support.local import GAMES
from turnhall.engine.commands import Move
from turnhall.engine.log import read_log
from turnhall.engine.match import Match


class Witness:
    """Each move carries a note of its own, by which it can be found in a log."""

    def __init__(self):
        self.sent = {}
        self.refused = set()
        self.acknowledged = defaultdict(set)
        self.views = defaultdict(lambda: defaultdict(list))
        self.results = {}
        self._prompts = {}
        self._acks = {}

    def note_for(self, match, seat, prompt):
        note = f"move {len(self.sent)}"
        self.sent[note] = (match, seat, prompt)
        return note

    def hear(self, listener, message):
        if message["type"] == "error":
            assert message["code"] != "server_error", message
            self.refused.add(message.get("ref"))
        elif message["type"] == "update":
            self._hear_update(listener, message)

    def _hear_update(self, listener, update):
        match, seat = viewer = update["match"], update.get("seat")
        self.views[match][listener, seat].append(update["view"])
        ack = update.get("ack", 0)
        assert ack >= self._acks.get(viewer, 0), "an acknowledgement was taken back"
        self._acks[viewer] = ack
        if ack:
            self.acknowledged[match].add((seat, ack))
        if "prompt" in update:
            asked = update["prompt"]["id"]
            assert asked > ack, "an answered prompt is open again"
            assert asked >= self._prompts.get(viewer, 0), "a prompt's id fell"
            self._prompts[viewer] = asked
        if "result" in update:
            assert self.results.setdefault(match, update["result"]) == update["result"], "a result changed"

    def check_log(self, record):
        match, players = record.summary.id, record.summary.players
        moves = [command for _, command in read_log(record.log) if isinstance(command, Move)]
        answered = [(move.seat, move.prompt) for move in moves]
        assert len(set(answered)) == len(answered), "a move was applied twice"
        assert self.acknowledged[match] <= set(answered), "an acknowledged move is not stored"
        for move in moves:
            if not players[move.seat].bot:
                assert self.sent[move.note] == (match, move.seat, move.prompt), "a move went astray"
                assert move.note not in self.refused, "a refused move was applied"
        if match in self.results:
            assert self.results[match] == _plain(record.summary.result), "a result is not stored"

    def check_replay(self, record):
        """The log leads to the stored result, through every view that was shown, in their order."""
        match = Match(GAMES[record.setup.game], record.setup)
        unmet = {viewer: views[::-1] for viewer, views in self.views[record.summary.id].items()}

        def tick_off():
            for (_, seat), views in unmet.items():
                view = views and json.loads(bytes(match.view(seat)))
                while views and views[-1] == view:
                    views.pop()

        match.begin(0)
        tick_off()
        for _, command in read_log(record.log):
            match.apply(command, 0)
            tick_off()
        assert not any(unmet.values()), "a view was shown that the stored match never had"
        assert match.result == record.summary.result


def _plain(value):
    return json.loads(msgspec.json.encode(value))
