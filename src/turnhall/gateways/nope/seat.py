"""One player's seat in one game: the hall's updates go out as events, and answers come back as moves."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

import msgspec

from turnhall.engine.errors import Code
from turnhall.engine.result import Result
from turnhall.engine.updates import OpenPrompt, Update
from turnhall.games.nope.moves import Move
from turnhall.games.nope.views import NopeView
from turnhall.gateways.hall_client import HallClient
from turnhall.gateways.nope.cards import Json, read_move, read_reason, write_card, write_laid, write_move
from turnhall.gateways.nope.dialects import NopeSettings
from turnhall.gateways.nope.payloads import match_id, person
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Error, PairingNews, RoomState

_decode_view: Callable[[msgspec.Raw], NopeView | None] = msgspec.json.Decoder(NopeView | None).decode


@dataclass
class GameNotes:
    """What this gateway's players at one table are told of each other, and the game's views do not hold."""

    last: tuple[int, Move | None, str] = (-1, None, "")
    """The seat that answered last, its move and its reason."""
    cheats: set[int] = field(default_factory=set)


class Client(Protocol):
    """What a seat needs of its connection."""

    hall_client: HallClient

    def emit(self, event: str, body: object) -> None: ...

    def call(self, event: str, body: object, answered: Callable[..., None]) -> None: ...


@dataclass(eq=False)
class Seat:
    """Shows one game to one client. A game outside a tournament has no pairing, and is a match of its own."""

    _client: Client
    _settings: NopeSettings
    _room: RoomState
    pairing: PairingNews | None
    _notes: GameNotes

    def __post_init__(self) -> None:
        assert self._room.match is not None
        self.id = self._room.match.id
        self._players = self._room.match.players
        self._order = list(range(len(self._players)))
        self._points: dict[str, int] = {}
        if pairing := self.pairing:
            self._points = {e.id: wins for e, wins in zip(pairing.entrants, pairing.leg_wins, strict=True)}
            # Seats rotate from game to game, but bots expect to keep their index through a match.
            if len(self._order) == 2 and self._players[0].id != pairing.entrants[0].id:
                self._order.reverse()
        self._view: NopeView | None = None
        self._asked: int | None = None
        # This sends again an answer that the hall could not take at the time.
        self._held: Callable[[], None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    def show(self, update: Update) -> None:
        assert update.seat is not None
        self.cancel_prompt()
        for event in update.plain_events():
            if event["type"] == "left":
                self._report_departure(event["seat"], event["reason"], update.result)
        view = _decode_view(update.view)
        if view and (view != self._view or update.result):
            self._view = view
            self._client.emit("game:state", self._state(view))
        if update.result:
            self._report_result(update.result)
        elif update.prompt and not update.paused:
            # Bots answer from the last state, which another of their threads may still be storing.
            self._timer = asyncio.get_running_loop().call_later(
                self._settings.move_pause, self._prompt, update.seat, update.prompt
            )

    def cancel_prompt(self) -> None:
        if self._timer:
            self._timer.cancel()

    # Moves.

    def _prompt(self, seat: int, prompt: OpenPrompt) -> None:
        """After a pause or a failure of the store, the hall repeats a prompt that the client has had."""
        self._client.hall_client.tell(ask.Delivered(self.id, prompt.id))
        held, self._held = self._held, None
        if prompt.id != self._asked:
            self._asked = prompt.id
            allowed = self._room.options["move_seconds"] + prompt.bank_ms / 1000
            running = prompt.ms < round(allowed * 1000)
            deadline = time.time() + (prompt.ms / 1000 - self._settings.move_pause if running else allowed)
            body = {
                "message": f"It's your turn {self._players[seat].name}!",
                "timeout": int(deadline * self._settings.dialect.ticks_per_second),
            }
            self._client.call("game:makeMove", body, partial(self._answered, seat, prompt.id))
        elif held:
            held()

    def _answered(self, seat: int, prompt: int, answer: object = None, *_more: object) -> None:
        def judged(error: Error | None) -> None:
            if error and error.code is Code.ILLEGAL_MOVE:
                self._notes.cheats.add(seat)
                self._client.hall_client.tell(ask.Resign(self.id))
            elif error and error.code in (Code.PAUSED, Code.UNAVAILABLE):
                self._held = partial(self._answered, seat, prompt, answer)

        # What is no move at all goes to the hall too, which counts it as illegal.
        move = read_move(answer, (self._view and self._view.hand) or ())
        reason = read_reason(answer)
        self._notes.last = seat, move, reason
        self._client.hall_client.ask(
            ask.Move(self.id, prompt, msgspec.to_builtins(move), reason or None), judged
        )

    # Events.

    def _state(self, view: NopeView) -> Json:
        dialect, players = self._settings.dialect, self._players
        move, previous = view.last_move, view.previous
        hand = [write_card(card, dialect) for card in view.hand or ()]
        reason = self._notes.last[2] if self._notes.last[:2] == (previous, move) else ""
        return {
            "matchId": match_id(self.pairing.tournament, self.pairing.pairing) if self.pairing else self.id,
            "gameId": self.id,
            "topCard": write_card(view.top, dialect, view.top_choice),
            "lastTopCard": view.under and write_card(view.under, dialect, view.under_choice),
            "drawPileSize": view.pile,
            "players": [person(players[seat], handSize=view.hand_sizes[seat]) for seat in self._order],
            "hand": hand,
            "handSize": len(hand),
            "currentPlayer": person(players[view.turn]),
            "currentPlayerIdx": self._order.index(view.turn),
            "prevPlayer": None if previous is None else person(players[previous]),
            "prevPlayerIdx": None if previous is None else self._order.index(previous),
            "prevTurnCards": write_laid(move, dialect) if move else [],
            "lastMove": move and write_move(move, reason, dialect),
        }

    def _winner(self, result: Result | None, gained: int) -> Json | None:
        if result is None or result.ranks.count(1) != 1:
            return None
        player = self._players[result.ranks.index(1)]
        return person(player, points=self._points.get(player.id, 0) + gained)

    def _report_departure(self, seat: int, reason: str, result: Result | None) -> None:
        if reason == "timeout":
            what = "is disqualified from the game, because he did not answer in time"
        elif seat in self._notes.cheats:
            what = "is disqualified from the game for cheating"
        else:
            what = "is disqualified from the game" if reason == "kicked" else "has left the game"
        message = f"{self._players[seat].name} {what}"
        if winner := self._winner(result, gained=0):
            message += f". This means that {winner['username']} won this game"
        self._client.emit("game:status", {"message": message, "winner": winner})

    def _report_result(self, result: Result) -> None:
        game = f"game of round {self.pairing.leg + 1 if self.pairing else 1}"
        if winner := self._winner(result, gained=1):
            message = f"{winner['username']} won the {game}"
        else:
            message = f"The {game} was stopped: {result.reason}" if result.reason else f"The {game} is a draw"
        self._client.emit("game:status", {"message": message, "winner": winner})
