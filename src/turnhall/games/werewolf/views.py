"""All that leaves the rules: the view, and the events."""

from enum import StrEnum

from msgspec import Struct

from turnhall import Event
from turnhall.games.werewolf.cards import DeckWarning, RoleName, Team
from turnhall.games.werewolf.operations import Action


class Phase(StrEnum):
    NIGHT = "night"
    CONFIRM = "confirm"
    DAY = "day"
    HUNT = "hunt"
    OVER = "over"


class Reveal(Struct):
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
    cards: list[RoleName]
    """By position, as they lie now."""
    history: list[Action]
    votes: list[int | None]


class WerewolfView(Struct, gc=False):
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


class StepBegan(Event):
    step: int
    role: RoleName
    for_copy: bool
    seconds: float


class Woken(Event):
    step: int
    role: RoleName


class Acted(Event):
    action: Action


class StepEnded(Event):
    step: int


class DayBegan(Event):
    seconds: float


class HuntBegan(Event):
    pass


WerewolfEvent = StepBegan | Woken | Acted | StepEnded | DayBegan | HuntBegan
