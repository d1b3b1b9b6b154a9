"""A client that is in a room: its messages become requests, and the hall's replies become frames."""

from collections.abc import Callable
from functools import partial

from turnhall.engine.errors import Code, Refused
from turnhall.engine.updates import Update
from turnhall.games.werewolf.cards import CENTRE_CARDS, MIN_SEATS
from turnhall.gateways.hall_client import HallClient
from turnhall.gateways.werewolf import frames, messages
from turnhall.gateways.werewolf.narrator import Narrator
from turnhall.gateways.werewolf.questions import Question
from turnhall.protocol.replies import Error, RoomState
from turnhall.protocol.requests import Configure, Ready, Resume, Start

_LONGEST_SELECTION = 2


class Seat:
    """Translates for one client while it is in a room."""

    def __init__(
        self, hall_client: HallClient, room: RoomState, token: str, send: Callable[[bytes], None]
    ) -> None:
        self.room = room
        self.narrator = Narrator(room.match)
        self._hall_client = hall_client
        self._send = send
        self._lobby = b""
        self._is_host = False
        send(frames.confirm_enter(room.host == hall_client.id, token))
        self.hear_room(room)

    def hear_room(self, room: RoomState) -> None:
        self.room, self._names = room, frames.wire_names(room, self._hall_client.is_name_taken)
        if (lobby := frames.lobby(room, self._names)) != self._lobby:
            self._lobby = lobby
            self._send(lobby)
        was_host, self._is_host = self._is_host, room.host == self._hall_client.id
        if self._is_host and not was_host:
            self._clear_deck()
            if room.match:  # This wire cannot resume, so a pause that its host inherits would never end.
                self._hall_client.tell(Resume(room.code))

    def hear_update(self, update: Update) -> None:
        seating = self.room.match
        if seating is None or seating.id != update.match:
            return
        for frame in self.narrator.tell(update, [self._names[player.id] for player in seating.players]):
            self._send(frame)
        if self.narrator.unspoken:
            # The client did not send it, and so is not told if it is refused.
            self._hall_client.ask(self.narrator.unspoken)
        if update.result:
            self._clear_deck()

    def handle(self, message: messages.Message, shown: Question | None) -> None:
        """`shown` is the question that was open when the message arrived. Raises Refused."""
        narrator, ask = self.narrator, partial(self._hall_client.ask, then=self._report)
        match message:
            case messages.DoEnter():
                raise Refused(Code.NOT_ALLOWED, "you have entered already")
            case messages.FinishSelection() if not self._is_deck(message, shown):
                ask(narrator.questions.select(message, shown))
            case messages.ConfirmActionEnd():
                # A dialog may be closed after the limit, or when none is awaited. That is no mistake.
                if move := narrator.questions.confirm(message, shown):
                    ask(move)
                elif not narrator.may_be_confirmed(message.turn):
                    raise Refused(Code.STALE_PROMPT, "there is no such ACTION_END to confirm")
            case messages.Vote():
                ask(narrator.questions.vote(message))
            case messages.SetReady():
                self._lobby = b""  # This makes sure of an answer, even if nothing changes.
                ask(Ready(self.room.code, message.ready))
            case _ if narrator.playing:
                raise Refused(Code.NOT_ALLOWED, "the game is not over")
            case messages.ReturnToLobby():
                narrator.questions.forget_missed()
                self._send(frames.lobby(self.room, self._names))
            case messages.FinishSelection():
                self._deal(message.selection)
            case messages.RestartGame():
                self._deal(narrator.deck if len(narrator.deck or ()) == self._cards_needed else None)

    def _is_deck(self, message: messages.FinishSelection, shown: Question | None) -> bool:
        """Tell a deck from a turn's selection. One that comes after its match is known by being too short."""
        late = self.narrator.has_ended(None) and len(message.selection) <= _LONGEST_SELECTION
        return not (self.narrator.playing or shown or message.turn or late)

    @property
    def _cards_needed(self) -> int:
        return len(self.room.members) + CENTRE_CARDS

    def _deal(self, deck: list[int] | None) -> None:
        def start(error: Error | None) -> None:
            if error:
                self._report(error)
            elif deck and len(self.room.members) >= MIN_SEATS and len(deck) != self._cards_needed:
                problem = (
                    f"the deck needs {self._cards_needed} cards, three more than players, not {len(deck)}"
                )
                started(Error(Code.BAD_OPTIONS, problem))
            elif not self.narrator.playing:
                # A room that starts when it is full may have been started by the deck.
                self.narrator.deck = deck or self.narrator.deck
                self._hall_client.ask(Start(self.room.code), started)

        def started(error: Error | None) -> None:
            if error:
                self._clear_deck()
                self._report(error)

        self.narrator.questions.forget_missed()
        self._hall_client.ask(Configure(self.room.code, {"deck": deck}), start)

    def _clear_deck(self) -> None:
        """Take the deck out of the room's options, where it would fix the number of seats and keep people
        out.
        """
        if self._is_host and (deck := self.room.options.get("deck")):
            self.narrator.deck = self.narrator.deck or sorted(deck)
            self._hall_client.tell(Configure(self.room.code, {"deck": None}))

    def _report(self, error: Error | None) -> None:
        if error:
            self._send(frames.error(error.code, error.message))
