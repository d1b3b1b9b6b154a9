"""Going over a finished match: to see it, to verify it, or to ask a bot about one position."""

from collections.abc import Iterator
from concurrent.futures import Future
from pdb import Pdb
from typing import Any

import msgspec

from turnhall.client.terminal.narration import tell, tell_result, tell_teams
from turnhall.engine.bots import Bot, BotSeat, Turn
from turnhall.engine.commands import Command, Leave, Move, Timeout
from turnhall.engine.errors import GameFault, Refused, RulesChanged
from turnhall.engine.export import ExportedMatch
from turnhall.engine.feed import Feed
from turnhall.engine.fingerprint import check_fingerprint
from turnhall.engine.game import GameType
from turnhall.engine.log import from_description
from turnhall.engine.match import Match
from turnhall.engine.offline import bots_rng, seat_bot, teams_in
from turnhall.engine.options import parse_options
from turnhall.engine.out_of_turn import OptionalNews, check_out_of_turn, is_optional
from turnhall.engine.setup import check_seats, plain_options
from turnhall.engine.text import spell
from turnhall.engine.updates import NO_MOVES, Update
from turnhall.protocol.model_player import ModelPlayer, await_answer
from turnhall.runner.match import explain_forfeit


class Unfaithful(Exception):
    """The match cannot be replayed as it is stated, or as it is asked for. The message says why."""


class Review:
    """Plays an exported match again, step by step. Each public method yields the lines to print."""

    def __init__(self, rules: GameType, exported: ExportedMatch) -> None:
        setup = exported.setup
        if rules.version != setup.version:
            raise Unfaithful(
                f"it was played by version {setup.version} of the rules, and these are {rules.version}"
            )
        if {len(exported.players), len(exported.result.ranks), len(exported.result.scores)} != {setup.seats}:
            raise Unfaithful("its players, seats and result do not agree in number")
        try:
            self._log = [from_description(entry)[1] for entry in exported.log]
        except ValueError as error:
            raise Unfaithful(f"its log cannot be read: {error}") from None
        self._exported = exported
        self._names = [player.name for player in exported.players]
        try:
            options = parse_options(rules.options_type, setup.options)
            check_seats(rules, options, setup.seats)
            self._match = Match(rules, setup)
            self._match.begin(0)
        except (Refused, GameFault) as error:
            raise Unfaithful(f"it cannot be set up: {error.__cause__ or error}") from None
        self._fingerprints = {fingerprint.step: fingerprint for fingerprint in exported.fingerprints}
        self._check_position(0)
        self._board = rules.text_board(self._names, plain_options(options))

    def verify(self) -> Iterator[str]:
        for step in range(1, len(self._log) + 1):
            self._apply(step)
        self._check_result()
        yield f"Verified: {len(self._log)} steps give the stated result."

    def show(self, seat: int | None) -> Iterator[str]:
        feed, drawn = self._feed(seat), ""
        if teams := tell_teams(teams_in(self._match), self._names):
            yield teams
        for step in range(len(self._log) + 1):
            if step:
                self._apply(step)
                yield f"\nStep {step}: {self._describe(self._log[step - 1])}"
            if update := feed.next(0):
                yield from filter(None, (tell(self._board, event) for event in update.plain_events()))
                if (drawing := self._board.draw(update.plain_view(), seat)) != drawn:
                    yield (drawn := drawing)
        self._check_result()
        yield "\n" + tell_result(self._exported.result, self._names, seat)

    def position(
        self, step: int, seat: int | None, bot: Bot | None, debug: bool, model: ModelPlayer | None = None
    ) -> Iterator[str]:
        """A bot is first taken through the seat's earlier turns, so that it remembers what it did then.

        A `model` answers in its place. It is only told of the earlier turns, so they cost no requests.
        """
        if step > len(self._log):
            raise Unfaithful(f"--step must be from 1 up to {len(self._log)}")
        command = self._log[step - 1]
        seat = getattr(command, "seat", None) if seat is None else seat
        feed = self._feed(seat)
        # This is the randomness that the bot had in a simulation.
        rng = bots_rng(self._match).fork(str(seat))
        seated = None if bot is None else seat_bot(self._match, bot, rng)
        news = OptionalNews() if seated and seated.plays_out_of_turn and self._match.optional else None
        for earlier in range(1, step):
            asked = self._log[earlier - 1]
            is_own = isinstance(asked, Move | Timeout) and asked.seat == seat
            if seated and (is_own or news):
                update = feed.current(0)
                seated.observe(update.events)
                optional = update.optional.moves if update.optional else NO_MOVES
                is_news = news and news.is_news(optional)
                if model and isinstance(asked, Move) and update.prompt:
                    model.recall(seated.turn(update), asked.move)
                elif not model and (is_own if update.prompt else is_news):
                    self._answer(seated, seated.turn(update), earlier)
                    if news:
                        news.note_shown(optional)
            self._apply(earlier)
        update = feed.current(0)
        yield self._board.draw(update.plain_view(), seat)
        yield f"Step {step}: {self._describe(command)}"
        if seated and seat is not None and (update.prompt or (news and update.optional)):
            seated.observe(update.events)
            turn = seated.turn(update)
            move, note = _ask_model(model, turn, update) if model else self._answer(seated, turn, step, debug)
            passes = move is None and turn.out_of_turn
            deed, objection = (
                ("passes", "") if passes else (f"plays {spell(move)}", self._objection(seat, update, move))
            )
            yield f"The bot {deed}{f' ({note})' if note else ''}{objection}"
        elif seated:
            raise Unfaithful(f"that seat is not asked for a move before step {step}")

    def _answer(self, seated: BotSeat, turn: Turn, step: int, debug: bool = False) -> tuple[Any, str | None]:
        try:
            # The debugger skips Turnhall's own frames, and so stops as the bot is called.
            answer = Pdb(skip=["turnhall.*"]).runcall(seated.answer, turn) if debug else seated.answer(turn)
        except Exception as error:
            raise Unfaithful(f"the bot fails at step {step}: {explain_forfeit(error)}") from None
        if answer is None:
            raise Unfaithful("the debugger was quit before the bot had answered")
        return answer

    def _objection(self, seat: int, update: Update, move: Any) -> str:
        prompt, optional = update.prompt, update.optional
        try:
            if optional and prompt is None:
                check_out_of_turn(move, optional.moves)
            elif prompt and not (optional and is_optional(move, optional.moves, prompt.moves)):
                self._match.apply(Move(seat, prompt.id, move), 0)
        except Refused as refusal:
            return f", which is illegal: {refusal}"
        return ""

    def _feed(self, seat: int | None) -> Feed:
        if seat not in (None, *range(len(self._names))):
            raise Unfaithful(f"--seat must be from 0 up to {len(self._names) - 1}")
        return Feed(self._match, seat)

    def _apply(self, step: int) -> None:
        command = self._log[step - 1]
        if getattr(command, "seat", 0) not in range(len(self._names)):
            raise Unfaithful(f"step {step} names a seat that there is not")
        try:
            self._match.apply(msgspec.structs.replace(command), 0)
        except (Refused, GameFault) as error:
            raise Unfaithful(f"step {step} cannot be played: {error.__cause__ or error}") from None
        if self._match.result is not None and step == len(self._log):
            self._check_result()
        self._check_position(step)

    def _check_position(self, step: int) -> None:
        try:
            check_fingerprint(self._match, self._fingerprints.get(step))
        except RulesChanged:
            raise Unfaithful(
                f"the position after step {step} is not the one that was played; "
                "the game's code has changed, or the log has"
            ) from None

    def _check_result(self) -> None:
        if self._match.result != self._exported.result:
            raise Unfaithful(
                f"the moves give {self._match.result}, and not the stated {self._exported.result}"
            )

    def _describe(self, command: Command) -> str:
        who = f"{self._names[command.seat]} " if hasattr(command, "seat") else ""
        if isinstance(command, Move):
            verb = "plays" if command.prompt > 0 else "makes the optional move"
            move = spell(command.move)
            # Free text may be empty, or have line breaks that would pass for steps of their own.
            shown = move if move and move.isprintable() else repr(move)
            return f"{who}{verb} {shown}{f' ({command.note})' if command.note else ''}"
        if isinstance(command, Leave) and command.reason == "forfeit":
            return f"{who}resigns"
        return f"{who}{type(command).__name__.lower()}"


def _ask_model(model: ModelPlayer, turn: Turn, update: Update) -> tuple[Any, str | None]:
    assert update.prompt is not None
    return await_answer(model.answer(turn, update.prompt.id, update.prompt.free), Future.exception)
