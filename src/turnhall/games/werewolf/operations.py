"""What a seat is asked, what it answers, and the record of what came of it.

A position is a place on the table: the seats from 0, then the three centre cards.
"""

from typing import Literal

from msgspec import Struct

from turnhall.games.werewolf.cards import RoleName

Positions = list[int]
ActionKind = Literal["copy", "meet", "peek", "see", "rob", "inspect", "plant", "swap", "take", "check"]


class Question(Struct, frozen=True):
    """What a seat is asked, with the answers that it may give."""

    kind: ActionKind | Literal["confirm", "vote", "shoot"]
    choices: list[Positions]
    wanted: str
    """The choices in words, for a refusal. Like them, it must not depend on a hidden card."""


class Operation(Struct, frozen=True):
    """Any request of a player: a night choice, a confirmation, a vote or a shot."""

    seat: int
    targets: Positions
    timed_out: bool = False


class Sighting(Struct, frozen=True):
    """The role that a seat has seen at one position."""

    position: int
    role: RoleName


class Action(Struct, frozen=True, omit_defaults=True):
    """One thing that a seat did or saw at night. All of it is known to that seat, and to no other."""

    step: int
    seat: int
    role: RoleName
    """The ability used, which for the Doppelganger may be the copied one."""
    kind: ActionKind
    targets: Positions
    seen: list[Sighting]
    swapped: Positions
    timed_out: bool = False


class History:
    """The night's actions in order. It is kept by seat too, since every view needs a seat's own."""

    def __init__(self, seats: int) -> None:
        self.actions: list[Action] = []
        self.by_seat: list[list[Action]] = [[] for _ in range(seats)]

    def record(self, action: Action) -> None:
        self.actions.append(action)
        self.by_seat[action.seat].append(action)


def one_of(positions: range, but: int | None = None) -> list[Positions]:
    return [[position] for position in positions if position != but]
