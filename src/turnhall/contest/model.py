"""A contest is a plan, a number of entrants and a log of steps. Entrants are numbered from 0.

A pairing is a table of entrants who play a series; each match of the series is a leg. These structs
are stored, so a field may be added with a default, but never renamed or removed. What every leg has is
in tuples, as the garbage collector would stop play to go through millions of lists.
"""

from typing import Literal

import msgspec

Format = Literal["round-robin", "swiss", "knockout", "gauntlet"]
Status = Literal["waiting", "running", "paused", "finished", "cancelled"]
Stop = Literal["settled", "budget", "withdrawals"]
"""Why an until-sure contest ended: no rank is in doubt, the budget is spent, or too few are left to play."""

RULES_VERSION = 2
"""This numbers the rules for byes and ranking. A contest keeps the version that it was created with."""


class Plan(msgspec.Struct, frozen=True):
    """The settings that decide how a contest is drawn."""

    format: Format
    seats: int
    """The size of a table, in entrants."""
    min_seats: int
    """The smallest table that the game allows, for when the entrants do not divide evenly."""
    best_of: int
    """In a gauntlet, the number of deals against each baseline, all of which are played."""
    rounds: int | None
    """Only a Swiss has this. None picks enough rounds to find a winner."""
    seed: str
    """This seeds the draw alone. Deals never depend on it."""
    baselines: int = 0
    """In a gauntlet, the last so many entrants are the baselines. They have no row in the standings."""
    budget: int | None = None
    """With this, the contest plays on until its order is sure, but at most so many matches in all."""
    teams: tuple[int, ...] = ()
    """Each seat's team, if seats play together. Then every table is full."""
    together: bool = False
    """Whether an entrant is a whole team, and has all its seats. Otherwise partners rotate."""

    @property
    def cooperative(self) -> bool:
        return bool(self.teams) and not any(self.teams)

    @property
    def match_seats(self) -> int:
        """The seats of a match at a full table."""
        return len(self.teams) or self.seats


class Conduct(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """How one seat behaved in one match."""

    moves: int = 0
    timeouts: int = 0
    illegal: int = 0
    thinking_ms: int = 0
    forfeits: int = 0
    """1 if the seat was out before the end: its bot crashed, resigned or fell silent, or it was taken out."""


class ModelUse(msgspec.Struct, gc=False):
    """What a language model has used."""

    tokens_in: int = 0
    tokens_out: int = 0
    retries: int = 0
    """Answers that were asked for again."""
    defaults: int = 0
    """Moves that were played for it, since none of its answers would do."""

    def __add__(self, other: "ModelUse") -> "ModelUse":
        return ModelUse(*map(sum, zip(*map(msgspec.structs.astuple, (self, other)), strict=True)))


class _Step(msgspec.Struct, frozen=True, tag_field="type", tag=str.lower, omit_defaults=True, gc=False):
    """The base of the entries in a contest's log."""


class Drawn(_Step, frozen=True):
    """New pairings, numbered on from the last.

    They are stored, so that a new way to draw cannot change them.
    """

    rounds: list[list[list[int]]]
    """Each round is a list of tables, and each table a list of entrants. A table of one is a bye."""
    offline: tuple[int, ...] = ()
    """These had a bye and were not connected. If one never has a leg, this decides whether they came."""
    stop: Stop | None = None
    """This ends an until-sure contest, and `rounds` is then empty."""


class Played(_Step, frozen=True):
    """The outcome of one leg. Every tuple but `absent` is by seat."""

    pairing: int
    leg: int
    seating: tuple[int, ...]
    """The entrant in each seat. A baseline may have several, and so has a team that entered together."""
    ranks: tuple[int, ...]
    scores: tuple[int | float, ...] = ()
    conduct: tuple[Conduct, ...] = ()
    match: str | None = None
    """This is None for a walkover, which has no scores or conduct."""
    ending: str = "played"
    """The match's ending, or "walkover"."""
    absent: tuple[int, ...] = ()
    """The entrants who did not turn up. They get nothing, whatever `ranks` says."""
    model_use: tuple[ModelUse, ...] = ()
    """Only a leg of a local tournament in which a language model played has this."""

    def conduct_at(self, seat: int) -> Conduct:
        """Not turning up is a forfeit too, so a bot that stays down after a crash has one for each leg."""
        conduct = self.conduct[seat] if self.conduct else Conduct()
        return msgspec.structs.replace(conduct, forfeits=1) if self.seating[seat] in self.absent else conduct


class Voided(_Step, frozen=True):
    """The leg's outcome is struck out, and it is played again if the series still needs it."""

    pairing: int
    leg: int


class Withdrawn(_Step, frozen=True):
    """The entrant plays no more. A disqualified one also loses what they have played."""

    entrant: int
    disqualified: bool = False


Step = Drawn | Played | Voided | Withdrawn


class Fixture(msgspec.Struct, frozen=True):
    """A leg that is due."""

    pairing: int
    leg: int
    seating: tuple[int, ...]
