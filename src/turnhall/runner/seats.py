"""The kinds of player in a match that `match.py` times, each in its seat."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from time import monotonic
from typing import Any

from turnhall import limits
from turnhall.engine.bots import OUT_OF_TURN_SECONDS, Answer, Bot, Turn, random_bot
from turnhall.engine.commands import Move
from turnhall.engine.extras import extras_of, may_have_extras
from turnhall.engine.offline import OfflineMatch, ask_out_of_turn, number_for, seat_bot, teams_in
from turnhall.engine.rng import Rng
from turnhall.engine.stage import Prompt
from turnhall.engine.updates import NO_MOVES
from turnhall.protocol.model_player import ModelPlayer, await_answer
from turnhall.runner.bot_process import BotProcess
from turnhall.runner.output import Output
from turnhall.runner.process import SLOW_SECONDS, Supervisor
from turnhall.runner.program import Broken


@dataclass(frozen=True)
class AwaitedModel:
    """A language model for one match, and how to wait for its requests."""

    player: ModelPlayer
    wait: Callable[[Future[Any]], None]


Player = Bot | BotProcess | Broken | AwaitedModel


class Seat:
    """A player's place in a match, with its time on the virtual clock."""

    def __init__(self, table: OfflineMatch[Any], seat: int) -> None:
        self.time = 0.0
        self.thought = 0.0
        self.timeouts = 0
        self.plays_out_of_turn = False
        self._table = table
        self._match = table.match
        self._has_extras = may_have_extras(table.match)
        self._feed = table.feeds[seat]
        self._seat = seat

    def reply(self, prompt: Prompt) -> Move | None:
        """Put the prompt to the bot, and move `time` on to when it replied."""
        raise NotImplementedError

    def reply_out_of_turn(self) -> Answer:
        raise NotImplementedError

    def leave(self) -> str:
        """Returns what the bot has printed."""
        return ""


class BrokenSeat(Seat):
    """The seat of a bot that did not load. It leaves before anybody is asked."""

    def __init__(self, table: OfflineMatch[Any], seat: int, broken: Broken) -> None:
        super().__init__(table, seat)
        self.broken = broken

    def leave(self) -> str:
        return self.broken.output


class HouseSeat(Seat):
    """The seat of a bot that runs in this process, and takes no time."""

    def __init__(
        self, table: OfflineMatch[Any], seat: int, bot: Bot, rng: Rng, supervisor: Supervisor
    ) -> None:
        super().__init__(table, seat)
        self._supervisor = supervisor
        self._slowest: float | None = None
        self._bot = seat_bot(table.match, bot, rng)
        self.plays_out_of_turn = self._bot.plays_out_of_turn

    def reply(self, prompt: Prompt) -> Move | None:
        match, seat, bot = self._match, self._seat, self._bot
        now = self.time = max(self.time, prompt.start.at)
        bot.observe(self._feed.take_events())
        view, moves = match.view(seat), match.listed_moves(seat)
        extras = extras_of(match, seat, now) if self._has_extras or prompt.free else None
        turn = bot.question(seat, view, moves, prompt.kind, prompt.left(now), prompt.bank_left(now), extras)
        move, note = self._answer(turn, prompt)
        return Move(seat, number_for(match, seat, move, moves, extras) if extras else prompt.id, move, note)

    def _answer(self, turn: Turn, prompt: Prompt) -> Answer:
        if self._slowest is None or self._slowest >= SLOW_SECONDS:
            self._supervisor.pause_all()
        began = monotonic()
        answer = self._bot.answer(turn)
        self._slowest = max(self._slowest or 0.0, monotonic() - began)
        return answer

    def reply_out_of_turn(self) -> Answer:
        self._supervisor.pause_all()
        return ask_out_of_turn(self._table, self._seat, self._bot)


class ModelSeat(HouseSeat):
    """The seat of a language model. Nobody can tell its time from its endpoint's, so none is charged."""

    def __init__(
        self, table: OfflineMatch[Any], seat: int, model: AwaitedModel, rng: Rng, supervisor: Supervisor
    ) -> None:
        super().__init__(table, seat, random_bot, rng, supervisor)
        self.player = model.player
        self._wait = model.wait

    def _answer(self, turn: Turn, prompt: Prompt) -> Answer:
        self._supervisor.pause_all()
        return await_answer(self.player.answer(turn, prompt.id, prompt.free), self._wait)

    def leave(self) -> str:
        self.thought, output = self.player.seconds, Output("none")
        output.add("\n".join(self.player.rejected).encode())
        return output.take()


class ProcessSeat(Seat):
    """The seat of a bot that runs in a process of its own, and is timed."""

    def __init__(self, table: OfflineMatch[Any], seat: int, bot: BotProcess, rng: Rng) -> None:
        super().__init__(table, seat)
        setup = table.match.setup
        self._bot = bot
        self._conversation = bot.join(
            setup.game, setup.version, setup.options, setup.seats, seat, rng, teams_in(table.match)
        )
        self._read = 0
        self.plays_out_of_turn = bot.plays_out_of_turn

    def reply(self, prompt: Prompt) -> Move | None:
        match, seat, bot, deadline = self._match, self._seat, self._bot, prompt.deadline
        if bot.overdue_seconds is not None:
            self._catch_up(deadline)
        owed = bot.take_owed_seconds()
        self.thought += owed
        now = self.time = max(self.time, prompt.start.at) + owed
        if now >= deadline or bot.overdue_seconds is not None:
            return None
        self._pass_on_events()
        view, moves = match.view(seat), match.listed_moves(seat)
        extras = extras_of(match, seat, now) if self._has_extras or prompt.free else None
        seconds, grace = prompt.left(now), bot.grace_seconds
        try:
            answer = bot.ask(
                self._conversation, view, moves, prompt.kind, seconds, prompt.bank_left(now), extras
            )
        finally:
            self.thought += bot.took
            self.time = min(now + max(bot.took - grace, 0.0), deadline)
        if answer is None:
            return None
        number = number_for(match, seat, answer.move, moves, extras) if extras else prompt.id
        return Move(seat, number, answer.move, answer.note and answer.note[: limits.NOTE_CHARACTERS])

    def reply_out_of_turn(self) -> Answer:
        match, seat, bot = self._match, self._seat, self._bot
        if bot.overdue_seconds is not None:  # It is still busy with a late answer.
            return None, None
        self._pass_on_events()
        view, extras = match.view(seat), extras_of(match, seat, self._table.now)
        try:
            answer = bot.ask(self._conversation, view, NO_MOVES, None, OUT_OF_TURN_SECONDS, 0.0, extras)
        finally:
            self.thought += bot.took
        if answer is None:
            self.plays_out_of_turn = False
            bot.drop_call_out_of_turn()
            return None, None
        return answer.move, answer.note and answer.note[: limits.NOTE_CHARACTERS]

    def _pass_on_events(self) -> None:
        stage = self._match.stage
        self._conversation.events += stage.events_for(self._seat, self._read)
        self._read = len(stage.events)

    def _catch_up(self, deadline: float) -> None:
        try:
            self._bot.catch_up(max(deadline - self.time, 0.0))
        finally:
            self.thought += self._bot.took
            self.time = min(self.time + self._bot.took, deadline)

    def leave(self) -> str:
        self.thought += self._bot.take_owed_seconds()
        self._bot.leave(self._conversation)
        return self._bot.output.take()
