"""One client's way from the menu to a room, through rounds and votes, and back.

The original client listens only for what its present step expects, and spins if the link closes while it
listens. So the phase follows the client and not the room: whatever becomes of the room, the client is led
through the steps that remain.
"""

import secrets
import ssl
from collections.abc import Callable
from enum import Enum, auto
from uuid import uuid4

from turnhall import limits
from turnhall.common.user_text import clean_name
from turnhall.engine.errors import Code, Refused
from turnhall.engine.updates import Update
from turnhall.games.hangman import Hangman, as_letter, clean_secret, refuse_secret
from turnhall.gateways.hall_client import Answered
from turnhall.gateways.hangman import messages as wire
from turnhall.gateways.hangman.names import SEATS, RoomNames, is_listable, keys_for
from turnhall.gateways.hangman.round import Round
from turnhall.gateways.services import Services
from turnhall.gateways.tcp import TcpLink
from turnhall.hall.sessions.players import Traits
from turnhall.net.tls import OptionalTls
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Error, Left, Reply, RoomInfo, RoomList, RoomState

MOVE_SECONDS = 300
"""Rooms made on this wire allow this long, since the client shows no clock and a timeout counts as leaving.
"""

_JOIN_REFUSALS = {
    Code.ROOM_FULL: wire.ROOM_FULL,
    Code.WRONG_PASSWORD: wire.WRONG_PASSWORD,
    Code.BAD_MESSAGE: wire.WRONG_PASSWORD,  # The password is too long to be right.
    Code.NOT_ALLOWED: wire.WRONG_PASSWORD,  # The player was kicked earlier.
}


class Phase(Enum):
    """The step that the client has reached, which decides what it is listening for."""

    GREETING = auto()
    MENU = auto()
    HOSTING = auto()
    """The client is listening for a guest."""
    WAITING = auto()
    """The client is listening for the start of a round, or for the end of the room."""
    PLAYING = auto()
    VOTING = auto()


class HangmanLink(OptionalTls, TcpLink):
    """One client of the WISIELEC protocol."""

    traits = Traits(cannot_reconnect=True, timeout_leaves=True)
    terminator = wire.TERMINATOR

    def __init__(
        self, services: Services, context: ssl.SSLContext, creating: dict[str, "HangmanLink"]
    ) -> None:
        """`creating` is shared by all links. It holds the names of the rooms that are about to exist."""
        super().__init__(services)
        self.tls_context = context
        self._creating = creating
        self._id = str(uuid4())
        self._other_id = str(uuid4())  # This stands in for every opponent's id.
        self._phase = Phase.GREETING
        self._on_admission = Phase.MENU
        self._listed = RoomList([])
        self._code: str | None = None
        """The code of the client's room, until it has left or begun to."""
        self._company: set[str] = set()
        self._round: Round | None = None
        self._paused = False
        self._ready = False
        self._guest = False

    def on_opened(self) -> None:
        """The client speaks first, and is closed if it has not greeted in time."""
        assert self.permit is not None
        self.permit.set_deadline(
            limits.OPENING_SECONDS, lambda: None if self.hall_client.id else self.close()
        )

    def on_closed(self) -> None:
        self._release_name()

    def on_too_long(self) -> None:
        self._end_round(won=False)
        self.write(wire.BAD_GREETING if self._phase is Phase.GREETING else wire.BAD_REQUEST)

    def on_stopping(self) -> None:
        """Send what the client will read next: the end of its round, and then a reply that makes it exit."""
        self._end_round(won=True)
        if self._phase is Phase.MENU:
            self.write(RoomNames([]).listing())
        elif self._phase is not Phase.GREETING:
            self.write(wire.NOT_ON)
        self.close()

    # From the client.

    def on_request(self, request: bytes) -> None:
        if self._phase is Phase.GREETING:
            self._greet(request)
        elif (command := wire.parse(request)) is None:
            self.write(wire.BAD_REQUEST)
        elif command.session != self._id:
            self.write(wire.WRONG_SESSION)
        else:
            self._obey(command)

    def _greet(self, request: bytes) -> None:
        def welcome(error: Error | None) -> None:
            if error:  # The hall is full, or the address is barred.
                self.write(wire.BAD_GREETING)
                self.close()
            else:
                self._phase = Phase.MENU
                self.write(wire.message("HELLO", f" SESSIONID: {self._id}"))

        if request == wire.GREETING:
            self._ask(ask.Hello(f"Wisielec {secrets.token_hex(2)}"), welcome)
        else:
            self.write(wire.BAD_GREETING)

    def _obey(self, command: wire.Command) -> None:
        match command.verb, command.values:
            case "PLAY", [letter]:
                self._move(letter, setting=False)
            case "SETGAMEKEY", [secret]:
                self._move(secret, setting=True)
            case "WANTNEXT", [vote]:
                self._vote(vote)
            case "ROOMLIST", []:
                self._find("waiting", self._list)
            case "CREATE", [name, password] if self._phase is Phase.MENU:
                self._create(name, password)
            case "CREATE", _:
                self.write(wire.BAD_ROOM)
            case "JOIN", [name, password] if self._phase is Phase.MENU:
                self._look_up([name, _room_name(name)], lambda names: self._join(names, name, password))
            case "CLOSED", []:
                self.close()
            case _:
                self.write(wire.BAD_REQUEST)

    def _list(self, waiting: list[RoomInfo]) -> None:
        """Whether a room can go by its name depends on its namesakes, which may be playing."""
        self._look_up([room.name for room in waiting], lambda names: self.write(names.listing()))

    def _create(self, typed: str, password: str) -> None:
        def create_if_free(names: RoomNames) -> None:
            if names.find(name):
                self._release_name()
                self.write(wire.NAME_TAKEN)
            else:
                self._on_admission, options = Phase.HOSTING, {"move_seconds": MOVE_SECONDS}
                self._ask(ask.Create(Hangman.name, SEATS, options, name, password, auto_start=True), created)

        def created(error: Error | None) -> None:
            self._release_name()
            if error:
                self.write(wire.BAD_ROOM)

        name = _room_name(typed)
        if not (name and password):
            self.write(wire.BAD_ROOM)
        elif self._creating.setdefault(name, self) is not self:
            self.write(wire.NAME_TAKEN)
        else:
            self._look_up([name], create_if_free)

    def _release_name(self) -> None:
        for name in [name for name, link in self._creating.items() if link is self]:
            del self._creating[name]

    def _join(self, names: RoomNames, name: str, password: str) -> None:
        def joined(error: Error | None) -> None:
            if error:
                self.write(_JOIN_REFUSALS.get(error.code, wire.BAD_REQUEST))

        if room := names.find(name) or names.find(_room_name(name)):
            self._on_admission = Phase.WAITING
            self._ask(ask.Join(room.code, password), joined)
        else:
            self.write(wire.BAD_REQUEST)

    def _move(self, text: str, setting: bool) -> None:
        current = self._round
        if current and self._phase is Phase.VOTING and current.prompt and setting == current.setting:
            # It was typed before the client could read that the round is over, and an answer would
            # be taken for that of the vote.
            current.prompt = None
        elif not current or self._phase is not Phase.PLAYING or not (setting or current.view.mask):
            self.write(wire.NOT_ON)
        elif setting != current.setting or current.prompt is None:
            self.write(wire.BAD_REQUEST)
        elif setting:
            self._set_secret(current, current.prompt, clean_secret(text))
        else:
            self._guess(current, current.prompt, text)

    def _set_secret(self, current: Round, prompt: int, secret: str) -> None:
        current.prompt = None
        # The client cannot be asked for another.
        unusable = refuse_secret(secret)
        self._ask(ask.Resign(current.match) if unusable else ask.Move(current.match, prompt, secret))

    def _guess(self, current: Round, prompt: int, text: str) -> None:
        def judged(error: Error | None) -> None:
            if error and error.code is Code.ILLEGAL_MOVE:  # The player has used up the repeats.
                current.prompt = prompt
                self.write(current.ask_letter())

        if as_letter(text):
            current.prompt = None
            self._ask(ask.Move(current.match, prompt, text), judged)
            return
        self.write(wire.BAD_REQUEST)
        if len(text) == 1 and text.isalpha():  # The original client lets this through, and ignores errors.
            self.write(current.ask_letter())

    def _vote(self, vote: str) -> None:
        if self._phase is not Phase.VOTING:
            self.write(wire.NO_VOTE)
        elif vote not in ("Y", "N"):
            self.write(wire.BAD_REQUEST)
        elif vote == "Y" and self._code:
            self._phase = Phase.WAITING
            self._declare_ready()
            self._ask(ask.Rematch(self._code))
        else:
            self._phase = Phase.WAITING
            self._part()

    # From the hall.

    def on_reply(self, reply: Reply) -> None:
        match reply:
            case Update(seat=int()) if self._code:
                self._on_update(reply)
            case RoomState() if self._phase is Phase.MENU and self._on_admission is not Phase.MENU:
                self._on_admitted(reply)
            case RoomState() if reply.code == self._code:
                self._review_room()
            case RoomList():
                self._listed = reply
            case Left() if reply.code == self._code:
                self._code = None
                self._end_round(won=reply.reason != "kicked")
                self._part()

    def _on_admitted(self, room: RoomState) -> None:
        self._phase, self._on_admission = self._on_admission, Phase.MENU
        self._code, self._company, self._ready = room.code, set(), False
        self._guest = self._phase is Phase.WAITING
        self.write(wire.OK)
        self._declare_ready()
        self._review_room()

    def _on_update(self, update: Update) -> None:
        if self._round is None or self._round.match != update.match:
            # The match has begun without this client, which is not listening.
            if self._phase is Phase.VOTING:
                self._part()
                return
            self._round = Round(update, self._id, self._other_id)
            self._end_waiting(wire.START_GAME, Phase.PLAYING)
            self.write(self._round.roles())
            self._declare_ready()
        if self._phase is not Phase.PLAYING:
            return
        for news in self._round.follow(update):
            self.write(news)
        self._paused = update.paused
        if update.result and update.seat is not None:
            self._end_round(won=update.result.ranks[update.seat] == 1)
            self._review_room()
        if self._round.timed_out:
            self._end_round(won=False)
            self._part()

    def _review_room(self) -> None:
        """Leave a room in which no further round can begin with the same opponent."""
        room = self.hall_client.room
        if room is None or room.code != self._code:
            return
        present = {member.id for member in room.members}
        self._company |= present
        # A host who was away has passed the role to this client, whose wire has no commands for it.
        in_charge = self._guest and room.host == self.hall_client.id
        if self._phase is Phase.PLAYING:
            if in_charge and self._paused:
                self._ask(ask.Resume(room.code))
        elif present != self._company or (in_charge and not room.auto_start):
            self._part()

    def _declare_ready(self) -> None:
        """Be ready only while the client listens for a start, so that a host cannot begin without it."""
        room, ready = self.hall_client.room, self._phase is Phase.WAITING
        if room and self._ready != ready:
            self._ready = ready
            self._ask(ask.Ready(room.code, ready))

    def _end_round(self, won: bool) -> None:
        if self._round and self._phase is Phase.PLAYING:
            self._phase = Phase.VOTING
            self.write(self._round.ending(won))

    def _part(self) -> None:
        """Give up the seat now. A client that has yet to vote is told when it has."""
        if self._code:
            code, self._code = self._code, None
            # By the time of the answer an opponent on this wire has left too, so the name is free again.
            self._ask(ask.Leave(code), lambda _error: self._part())
        elif self._phase in (Phase.HOSTING, Phase.WAITING):
            self._end_waiting(wire.END_GAME, Phase.MENU)

    def _end_waiting(self, outcome: bytes, phase: Phase) -> None:
        if self._phase is Phase.HOSTING:
            self.write(wire.message("223 NEWPLAYER", f"SESSIONID: {self._other_id}"))
        self._phase = phase
        self.write(outcome)

    # To the hall.

    def _look_up(self, names: list[str], then: Callable[[RoomNames], None]) -> None:
        self._find(keys_for(names), lambda rooms: then(RoomNames(rooms)))

    def _find(self, sought: ask.Sought, then: Callable[[list[RoomInfo]], None]) -> None:
        def listed(_error: Error | None) -> None:
            rooms, self._listed = self._listed.rooms, RoomList([])
            then(rooms)

        self._ask(ask.FindRooms(Hangman.name, sought), listed)

    def _ask(self, request: ask.Request, then: Answered | None = None) -> None:
        """Retry whatever the hall refuses only for now, since the wire cannot tell a client to try later."""
        self.hall_client.ask_with_retries(self.services.loop, request, then)


def _room_name(typed: str) -> str:
    """Return the name as the hall would keep it, or "" if no room made on this wire may have it."""
    try:
        name = clean_name(typed, "a room's name", limits.ROOM_NAME_CHARACTERS)
    except Refused:
        return ""
    return name if is_listable(name) else ""
