"""The contract between a game and everything else.

An instance of a Game is the private state of one match. Its code must be deterministic: no I/O, no
clock, no randomness but `self.rng`, and no result that depends on the order of a set.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast, get_args, get_origin

import msgspec

from turnhall.engine.commands import Control
from turnhall.engine.forms import Described
from turnhall.engine.numbering import Numbering
from turnhall.engine.options import Options, OptionsT
from turnhall.engine.rng import Rng
from turnhall.engine.stage import Clock, Prompt, Stage
from turnhall.engine.text import TextBoard

if TYPE_CHECKING:  # A bot plays on in games of its own, so these import this module.
    from turnhall.engine.bots import Bot
    from turnhall.engine.seen import Seen

MoveT = TypeVar("MoveT")

_encode = msgspec.json.Encoder().encode


def snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name.rpartition(".")[2]).lower()


class Event(msgspec.Struct, tag_field="type", tag=snake_case):
    """Base for typed events: `BombLaid(x=1)` is sent as `{"type":"bomb_laid","x":1}`."""


class Game(ABC, Generic[OptionsT, MoveT]):
    """Subclass as `Game[YourOptions, YourMove]`. A move of another type never reaches the rules."""

    name: ClassVar[str]
    """The name on the wire. The entry point must have the same one."""
    title: ClassVar[str] = ""
    version: ClassVar[int] = 1
    """Raise it whenever a stored log would play out differently."""
    min_seats: ClassVar[int] = 2
    max_seats: ClassVar[int] = 2
    usual_seats: ClassVar[int] = 2
    """The size of table when nobody names one."""
    quorum: ClassVar[int] = 2
    """When departures leave fewer seats than this, the match is scored as it stands."""
    patience: ClassVar[int | None] = 3
    """A seat that times out this many times running has left. None where silence is a move."""
    one_view: ClassVar[bool] = False
    """Whether every seat sees what a spectator does. The view is then made once for all."""
    secret_timing: ClassVar[bool] = False
    """Whether it is a secret that somebody has moved at all. The server then disguises its disk writes."""
    cooperative: ClassVar[bool] = False
    """Whether all seats play together. Their score is then compared with other tables' scores."""
    bots: ClassVar[Mapping[str, "Bot"]] = {}
    """House bots by level. `random` is supplied, unless free text needs one of the game's own."""
    text_board: ClassVar[type[TextBoard]] = TextBoard
    numbering: ClassVar[type[Numbering] | None] = None
    contest_options: ClassVar[Mapping[str, Any]] = {}
    """Options that make the game fair and quick between bots."""
    contest_seats: ClassVar[int | None] = None
    """The size of table in a tournament of bots, if the usual one does not tell good bots apart."""
    check_options: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    """The sets of options that the conformance check plays. Keep their matches short."""
    check_reveals: ClassVar[Sequence[str]] = ()
    """Where the rules give secrets away on purpose, as in `event showdown.hands`. The check prints these."""

    options_type: ClassVar[type[Options]] = Options
    move_type: ClassVar[Any] = Any

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for base in cls.__dict__.get("__orig_bases__", ()):
            if get_origin(base) is Game:
                cls.options_type, cls.move_type = get_args(base)
        # A variant of a whole game would inherit worlds of the wrong shape, or with the wrong rules.
        own = vars(cls).keys()
        is_variant = any(issubclass(base, Game) and not base.__abstractmethods__ for base in cls.__bases__)
        if is_variant and "imagine" not in own and own & {"setup", "play", "view"}:
            cls.imagine = Game.imagine  # type: ignore[method-assign]

    def __init__(self, options: OptionsT, seats: int, rng: Rng, drawn: Any, stage: Stage) -> None:
        self.options = options
        self.seats = seats
        self.rng = rng
        self.drawn = drawn
        self._stage = stage

    # What a game must define.

    @abstractmethod
    def setup(self) -> None:
        """Make the opening state, and ask for the first move."""

    @abstractmethod
    def moves(self, seat: int) -> Sequence[MoveT]:
        """The legal answers to this seat's open prompt. This list is the rule: others are refused."""

    @abstractmethod
    def play(self, seat: int, move: MoveT) -> None:
        """Apply a legal move, whose prompt is now closed. Leave a prompt or a wait open, or finish."""

    @abstractmethod
    def view(self, seat: int | None) -> Any:
        """All that this seat may see, or a spectator if None, as anything that encodes to JSON."""

    @abstractmethod
    def scores(self) -> Sequence[float]:
        """Each seat's score as the match stands. Higher is better."""

    # What a game may define.

    def refuse_move(self, seat: int, move: MoveT) -> str | None:
        """Say why a move that is not listed is illegal, without changing anything.

        At a free prompt this is the rule, and None accepts the move. Elsewhere it only words the refusal.
        """
        return None

    def described_moves(self, seat: int) -> Sequence[Described]:
        """More legal answers to this seat's open prompt, where `moves` would have too many to list."""
        return ()

    def optional_moves(self, seat: int) -> Sequence[MoveT]:
        """Moves that nobody waits for. `play` gets one like any other, but the seat's prompt stays open."""
        return ()

    def listed_form(self, move: MoveT) -> MoveT:
        """The spelling under which `moves` lists this move. `play` still gets the move as it was sent."""
        return move

    def timeout(self, seat: int) -> None:
        """Act for a seat whose prompt ran out, or which was asked after it had left."""
        self.play(seat, self.rng.choice(self.moves(seat)))

    def wake(self) -> None:
        """The wait is over. Prompts that shared its end have timed out already."""
        raise NotImplementedError("a game that calls wait() must define wake()")

    def leave(self, seat: int) -> None:
        """A seat has left, and the match goes on. If its prompt is still open, `timeout` follows."""

    def resignation(self, seat: int) -> None:
        """A seat gives up, or is out for another reason. Score that, and `finish` if it ends the match."""

    def refuse_control(self, command: Control) -> str | None:
        """Say why the match may not be paused, resumed or given more time just now."""
        return None

    def tiebreaks(self) -> Sequence[float]:
        """Orders seats with equal scores. Higher is better."""
        return [0] * self.seats

    def move_cap(self) -> int:
        """After this many moves, timeouts and waits, the match is scored as it stands."""
        return 10_000

    def secrets(self) -> Any:
        """What no view shows just now, as JSON. Only the replay of a finished match is given it."""
        return None

    def redeal(self, seat: int | None, rng: Rng) -> None:
        """Replace, in place, all that this viewer cannot know with something else that could be true."""
        raise NotImplementedError

    def imagine(self, seen: "Seen") -> None:
        """In place of `setup`: make a state that agrees with all that a seat has seen, and open its prompts.

        Deal the rest with `self.rng`. This runs on the bot's side, for `turn.imagine()`.
        """
        raise NotImplementedError(f"a bot cannot imagine {self.name}, whose rules define no imagine(seen)")

    def outlook(self) -> Sequence[float]:
        """How well each seat stands in an unfinished match, in points, so that a search need not play on."""
        return self.scores()

    @classmethod
    def seat_counts(cls, options: OptionsT) -> range:
        """How many seats these options allow."""
        return range(cls.min_seats, cls.max_seats + 1)

    @classmethod
    def seat_teams(cls, options: OptionsT, seats: int) -> Sequence[int] | None:
        """Each seat's team, which everybody knows from the start. Partners share a rank."""
        return None

    @classmethod
    def read_list(cls, name: str, text: str) -> Sequence[str]:
        """Parse a list that the server's operator supplies, such as words, or raise ValueError."""
        raise ValueError(f"{cls.name} takes no lists")

    @classmethod
    def draw(cls, options: OptionsT, lists: Mapping[str, Sequence[str]], rng: Rng) -> Any:
        """Pick what one match needs from lists, before it starts, as plain JSON values.

        It is stored with the match and becomes `self.drawn`, so replays outlive a change of list.
        """
        return None

    # What a game calls.

    def ask(
        self,
        seat: int,
        kind: str | None = None,
        seconds: float | None = None,
        *,
        until_wake: bool = False,
        free: bool = False,
        sealed: bool = False,
    ) -> None:
        """Open a prompt, in place of any that the seat has.

        `kind` tells clients what is asked. The time is `seconds`, or what is left of the wait with
        `until_wake`, or else the option `move_seconds`. The seat's time bank is added, but not to a wait.
        At a `free` prompt, `moves` only suggests and `refuse_move` decides. The answer to a `sealed` prompt
        updates nobody but its seat, unless it leads to an event, a prompt, a wait or the end.
        """
        stage = self._stage
        if not 0 <= seat < self.seats:
            raise ValueError(f"there is no seat {seat}")
        if kind is not None and not isinstance(kind, str):
            raise TypeError(f"a prompt's kind is a text, not {kind!r}")
        free = bool(free)
        stage.asked[seat] = number = stage.asked[seat] + 1
        if until_wake:
            if (wait := stage.wait) is None:
                raise ValueError("until_wake needs a running wait")
            stage.prompts[seat] = Prompt(
                wait.allowed, wait.seconds, wait.start, number, kind, free, sealed, True
            )
            return
        if seconds is None:
            seconds = self.options.move_seconds
        if seconds < stage.shortest:
            stage.shortest = seconds
        stage.prompts[seat] = Prompt(seconds, seconds, stage.start, number, kind, free, sealed)

    def withdraw(self, seat: int) -> None:
        """Close the seat's prompt unanswered, if it has one."""
        self._stage.prompts.pop(seat, None)

    def wait(self, seconds: float) -> None:
        """Call `wake` after a fixed time, in place of any earlier wait. Everyone sees the countdown."""
        stage = self._stage
        stage.wait, stage.shortest = Clock(seconds, seconds, stage.start), min(stage.shortest, seconds)

    def cancel_wait(self) -> None:
        self._stage.wait = None

    def announce(self, event: Event | Mapping[str, Any]) -> None:
        """Send an event to every seat and to spectators."""
        self._stage.events.append(_encode(event))

    def tell(self, seats: int | Iterable[int], event: Event | Mapping[str, Any]) -> None:
        """Send an event to these seats alone."""
        stage, audience = self._stage, (seats,) if isinstance(seats, int) else tuple(seats)
        self.announce(event)
        stage.public_from = len(stage.events)
        stage.audiences[stage.public_from - 1] = audience

    def retire(self, seat: int) -> None:
        """The seat has played its whole part, so its player may go without losing rank."""
        self._stage.retired += (seat,)

    def finish(self) -> None:
        """End the match, ranked by `scores`."""
        self._stage.finished = True

    @property
    def awaited(self) -> Sequence[int]:
        """The seats with an open prompt."""
        return list(self._stage.prompts)

    @property
    def waiting(self) -> bool:
        return self._stage.wait is not None

    @property
    def departed(self) -> Sequence[int]:
        """The seats that have left, in the order that they did."""
        return self._stage.departed

    @property
    def over(self) -> bool:
        """Whether the match has ended, in any way. Views may then reveal everything."""
        return self._stage.finished


AnyGame = Game[Any, Any]
GameType = type[AnyGame]


def can_imagine(rules: GameType) -> bool:
    return rules.imagine is not Game.imagine


def house_levels(rules: GameType) -> list[str]:
    """The names of the game's house bots. Its own come last, and a lobby takes the last by default."""
    return list(dict.fromkeys(["random", *(["search"] if can_imagine(rules) else []), *rules.bots]))


NO_RULES = cast(GameType, Game)
"""Stands in for rules that are not installed. It has the default attributes, and is never run."""
