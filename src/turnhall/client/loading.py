"""Offers the bot that a command line names as an ordinary `Bot`, for a server's matches and for replays."""

import weakref
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from math import inf
from typing import Any

import msgspec

from turnhall.catalog import installed_games
from turnhall.engine.bots import Bot, Explained, Turn, random_bot
from turnhall.engine.extras import Extras
from turnhall.engine.updates import NO_MOVES
from turnhall.house_bots import check_level, house_bots
from turnhall.runner.bot_process import BotProcess, Conversation
from turnhall.runner.entrants import Settings, prepare
from turnhall.runner.errors import BotNotLoaded
from turnhall.runner.program import Broken, House, Model
from turnhall.runner.python_bots import import_bot

_encode = msgspec.json.Encoder().encode


class LoadedBot:
    """A bot for each game. A server keeps its time, so one that is merely late is waited for."""

    def __init__(self, bots: Mapping[str, Bot], process: BotProcess | None = None, model: str = "") -> None:
        self.by_game = bots
        self.model = model
        """The name of the language model that plays in their place, if one does."""
        self._process = process

    def recover(self) -> None:
        """Between matches, replace a process that has failed, so that the next match need not wait for it."""
        if self._process:
            with suppress(BotNotLoaded):  # Its next turn tries again, and reports it.
                self._process.start()


@contextmanager
def load_bot(spec: str, settings: Settings, debugged: bool = False) -> Iterator[LoadedBot]:
    """Start the bot, and wait until it has loaded. A Python bot that is `debugged` runs in this process."""
    with prepare([spec], None, settings) as (entrant,):
        if isinstance(entrant, Broken):
            raise BotNotLoaded(f"{spec}: {entrant.reason}")
        if isinstance(entrant, House):
            yield LoadedBot(_HouseBots(entrant.level))
        elif isinstance(entrant, Model):
            yield LoadedBot(defaultdict(lambda: random_bot), model=entrant.name)
        elif debugged and entrant.hosted:
            bot = import_bot(entrant.hosted.file, entrant.hosted.own_folder)
            yield LoadedBot(defaultdict(lambda: bot))
        else:
            process = BotProcess(entrant, "all")
            try:
                process.start()
                yield LoadedBot(defaultdict(lambda: as_bot(process)), process)
                process.stop(gently=True)
            finally:
                process.stop()


def as_bot(process: BotProcess) -> Bot:
    class InOneMatch:
        """The process as the bot of one match."""

        _conversation: Conversation | None = None

        def play(self, turn: Turn) -> Any:
            if self._conversation is None:
                version = turn.moment.history.version if turn.moment else None
                self._conversation = process.join(
                    turn.game, version, turn.options, turn.seats, turn.seat, turn.rng, turn.teams
                )
                # Bots are not told that a match is over; they are dropped.
                weakref.finalize(self, process.leave, self._conversation)
            conversation = self._conversation
            conversation.events += map(_encode, turn.events)
            # A fault after another match's turn is not this match's.
            if not process.last_asked_in(conversation):
                process.start()
            view, moves = _encode(turn.view), _encode(turn.moves)
            answer = process.ask(
                conversation, view, moves, turn.kind, turn.seconds, turn.bank_seconds, _extras(turn)
            )
            if answer is None and turn.out_of_turn:
                process.drop_call_out_of_turn()
                return None
            answer = answer or process.catch_up(inf)
            assert answer is not None
            return answer.move if answer.note is None else Explained(answer.move, answer.note)

    class AlsoOutOfTurn(InOneMatch):
        """The process of a bot that opts in to calls out of turn."""

        out_of_turn = InOneMatch.play

    return AlsoOutOfTurn if process.plays_out_of_turn else InOneMatch


def _extras(turn: Turn) -> Extras:
    forms, optional = (
        msgspec.Raw(_encode(each)) if each else NO_MOVES for each in (turn.forms, turn.optional_moves)
    )
    return Extras(forms, optional, turn.clocks, turn.out_of_turn)


class _HouseBots(dict[str, Bot]):
    """The house bots of one level, by game."""

    def __init__(self, level: str) -> None:
        by_game = {name: house_bots(rules) for name, rules in installed_games().items()}
        check_level(level, {"random"}.union(*by_game.values()), BotNotLoaded)
        super().__init__({name: bots[level] for name, bots in by_game.items() if level in bots})
        self._level = level

    def __missing__(self, game: str) -> Bot:
        if self._level != "random":  # The random bot needs no rules, so it plays any server's game.
            raise BotNotLoaded(f"no house bot {self._level!r} is installed here for {game}")
        return random_bot
