"""All that leaves the rules: the view, and the events."""

from enum import StrEnum

from msgspec import UNSET, Struct, UnsetType

from turnhall import Event
from turnhall.games.werewolf.cards import DeckWarning, RoleName, Team
from turnhall.games.werewolf.operations import Action


class Phase(StrEnum):
    """The part of the match that is under way."""

    READING = "reading"
    NIGHT = "night"
    CONFIRM = "confirm"
    TALK = "talk"
    DAY = "day"
    HUNT = "hunt"
    OVER = "over"


class Speech(Struct, frozen=True):
    """What a seat said in one round of talk, counted from 1."""

    round: int
    seat: int
    text: str


class Reveal(Struct):
    """Everything that was hidden, which all are shown at the end."""

    dealt: list[RoleName]
    final: list[RoleName]
    roles: list[RoleName]
    """What each final card counts as."""
    dealt_centre: list[RoleName]
    centre: list[RoleName]
    copied: RoleName | None
    votes: list[int | None]
    shots: list[int | None]
    dead: list[int]
    winners: list[int]
    teams: list[Team]
    history: list[Action]


class Secrets(Struct):
    """What a replay may reveal at each moment of the match."""

    cards: list[RoleName]
    """The cards by position, as they lie now."""
    history: list[Action]
    votes: list[int | None]


class WerewolfView(Struct, gc=False):
    """The match as one seat sees it. A spectator sees no cards until the end."""

    deck: list[int]
    roles: list[RoleName]
    warnings: list[DeckWarning]
    steps: int
    phase: Phase
    step: int | None = None
    called: RoleName | None = None
    for_copy: bool = False
    dealt: RoleName | None = None
    acting: RoleName | None = None
    actions: list[Action] = []
    vote: int | None = None
    shot: int | None = None
    reveal: Reveal | None = None
    talk: list[Speech] | UnsetType = UNSET
    """All that has been said. A match without rounds of talk has no such field."""


class StepBegan(Event):
    """A role is called. Everybody is told."""

    step: int
    role: RoleName
    for_copy: bool
    seconds: float


class Woken(Event):
    """The seat wakes in this role. Only that seat is told."""

    step: int
    role: RoleName


class Acted(Event):
    """The seat has chosen or seen something. Only that seat is told."""

    action: Action


class StepEnded(Event):
    """A night step's time is up."""

    step: int


class TalkBegan(Event):
    """The night is over, and the seats speak in turn."""

    rounds: int


class Said(Event):
    """A seat has had its turn to speak. Everybody is told."""

    round: int
    seat: int
    text: str


class DayBegan(Event):
    """The night and any talk are over, and voting is open."""

    seconds: float


class HuntBegan(Event):
    """The vote has killed a Hunter, who now chooses a victim."""


WerewolfEvent = StepBegan | Woken | Acted | StepEnded | TalkBegan | Said | DayBegan | HuntBegan
