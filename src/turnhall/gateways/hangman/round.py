"""One seat's updates from one match, as the messages of a round.

Clients look for keywords anywhere in a message, so a secret only ever travels with a space after each
character. At its longest it then fits twice in one message.
"""

from collections.abc import Sequence

import msgspec

from turnhall.engine.updates import Update
from turnhall.games.hangman import HangmanView
from turnhall.gateways.hangman.messages import NEXT_GAME, message

_LETTER_CODE_POINTS = 32
"""A letter under a longer pile of accents is cut, to leave room for the mask."""
_NO_LETTER = "-"


class _Event(msgspec.Struct, gc=False):
    """The fields of any event that this wire can pass on."""

    type: str
    seat: int | None = None
    reason: str | None = None
    letter: str = _NO_LETTER


_decode_view = msgspec.json.Decoder(HangmanView | None).decode
_decode_events = msgspec.json.Decoder(list[_Event]).decode


class Round:
    """Turns one seat's updates into messages. The wire's round is the hall's match."""

    def __init__(self, opening: Update, own_id: str, other_id: str) -> None:
        self.match = opening.match
        self.prompt: int | None = None
        """The prompt that the client has been shown and has not answered."""
        self.timed_out = False
        self.view: HangmanView = _decode_view(opening.view) or HangmanView("setting", [], 0, [], [], None)
        self.setting = self.view.setter == opening.seat
        self._own_id = own_id
        self._setter_id = own_id if self.setting else other_id
        self._last_prompt = 0

    def roles(self) -> bytes:
        return message("200 OK", f"SESSIONID: {self._setter_id}")

    def follow(self, update: Update) -> list[bytes]:
        """Return the messages for an update, apart from those that end the round."""
        self.view = _decode_view(update.view) or self.view
        news = []
        for event in _decode_events(update.events):
            if event.type == "left" and (event.seat, event.reason) == (update.seat, "timeout"):
                self.timed_out = True
            elif self.setting and event.type == "secret_set":
                news.append(message("200 OK", self._mask()))
            elif self.setting and event.type in ("guessed", "stalled") and not update.result:
                letter = f"LETTER: {event.letter[:_LETTER_CODE_POINTS]}"
                news.append(message("201 OK", self._mask(), letter, self._lives()))
        # A pause repeats the open prompt, and the client would ask its player once for each repeat.
        if update.prompt and update.prompt.id != self._last_prompt:
            if not self.setting:
                news.append(self.ask_letter() if self._last_prompt else self._ask_first_letter())
            self.prompt = self._last_prompt = update.prompt.id
        return news

    def ask_letter(self) -> bytes:
        return message(f"SESSIONID: {self._own_id}", "PLAY", self._lives(), self._mask())

    def ending(self, won: bool) -> bytes:
        if self.setting:
            # On its own NEXTGAME would make the original client exit. In the same record it is ignored.
            return (message("WIN", self._mask()) if won else message("GAMEOVER", self._lives())) + NEXT_GAME
        session, solution = f"SESSIONID: {self._own_id}", _spaced(self.view.solution or self.view.mask)
        if won and self.view.status != "hanged":
            return message(session, "WIN", self._lives(), f"GAMEKEY: {solution}")
        return message(session, "LOSE", self._mask(), f"GAMEKEYTRUE: {solution}")

    def _ask_first_letter(self) -> bytes:
        return message("200 OK", f"SESSIONID: {self._setter_id}", "PLAY", self._lives(), self._mask())

    def _mask(self) -> str:
        return f"GAMEKEY: {_spaced(self.view.mask)}"

    def _lives(self) -> str:
        return f"LIFES: {self.view.lives}"


def _spaced(characters: Sequence[str | None]) -> str:
    return "".join([f"{character or '_'} " for character in characters])
