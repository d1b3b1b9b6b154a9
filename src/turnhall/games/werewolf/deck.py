"""The night, with no clock: who wakes in which step, and what their operations do to the cards.

The card that a seat was dealt decides when it wakes. The card that it holds at dawn decides its role.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from turnhall.games.werewolf.cards import CENTRE_CARDS, RoleName, deck_warnings, roles_in
from turnhall.games.werewolf.operations import Action, History, Operation, Positions, Sighting
from turnhall.games.werewolf.roles import ROLES, Outcome, Role, Status
from turnhall.games.werewolf.views import Acted, Woken

Notices = list[tuple[int, Woken | Acted]]
"""Events, each with the one seat that may be told."""


class Step(Struct, frozen=True):
    """One step of the night: the role that is called, and for how long."""

    role: RoleName
    seconds: float
    for_copy: bool = False
    """Whether it calls the Doppelganger, if she copied the role, and not the role's own player."""


class RoleRegistry:
    """The roles selected for a match. It is all public, so the night's steps follow from it alone."""

    def __init__(self, deck: Sequence[int]) -> None:
        self.indexes = sorted(deck)
        self.roles = roles_in(self.indexes)
        self.warnings = deck_warnings(self.indexes)
        self.steps = list(self._steps())

    def _steps(self) -> Iterator[Step]:
        for name, role in ROLES.items():
            if name in self.roles and role.seconds is not None:
                yield Step(name, role.seconds)
                if role.copy_acts == "afterwards" and "doppelganger" in self.roles:
                    yield Step(name, role.seconds, for_copy=True)


class CardDeck:
    """One deal of a registry's cards, and the target of every night operation."""

    def __init__(self, registry: RoleRegistry, dealt: list[RoleName], witch_may_keep: bool) -> None:
        self.registry = registry
        self.dealt = dealt
        self.cards = list(dealt)
        self.witch_may_keep = witch_may_keep
        self.seats = range(len(dealt) - CENTRE_CARDS)
        self.centre = range(len(self.seats), len(dealt))
        self.copied: RoleName | None = None
        self.history = History(len(self.seats))
        self.step = 0
        """The number of the present step, from 1."""
        self.awake: dict[int, RoleName] = {}
        self.actor: Role | None = None
        """The role whose status is OPERATING. No step gives a choice to more than one seat."""

    @property
    def call(self) -> Step:
        return self.registry.steps[self.step - 1]

    def begin_step(self) -> Notices:
        self.step += 1
        self.awake = {}
        self.actor = None
        role = ROLES[self.call.role]
        if self.call.for_copy:
            seats = self._copier_of(role.name)
        elif role.copy_acts == "with_group":
            seats = self.members(role.name)
        else:
            seats = self._dealt_to(role.name)
        return [notice for seat in seats for notice in self._wake(role(seat))]

    def operate(self, operation: Operation) -> Notices:
        """Apply one of the actor's choices."""
        assert self.actor is not None
        return self._settle(self.actor, operation, self.actor.operate(self, operation))

    def _wake(self, role: Role) -> Notices:
        self.awake[role.seat] = role.name
        notices = self._settle(role, Operation(role.seat, []), role.wake(self))
        return [(role.seat, Woken(self.step, role.name)), *notices]

    def _settle(self, role: Role, operation: Operation, outcome: Outcome) -> Notices:
        self.actor = role if outcome.status is Status.OPERATING else None
        if outcome.kind is None:
            return []
        action = Action(
            self.step,
            role.seat,
            role.name,
            outcome.kind,
            operation.targets,
            outcome.seen,
            outcome.swapped,
            operation.timed_out,
        )
        self.history.record(action)
        return [(role.seat, Acted(action)), *(self._wake(outcome.becomes) if outcome.becomes else [])]

    def members(self, group: RoleName) -> list[int]:
        """The seats that were dealt this role or have copied it, whatever they hold by now."""
        return sorted(self._dealt_to(group) + self._copier_of(group))

    def _dealt_to(self, role: RoleName) -> list[int]:
        return [seat for seat in self.seats if self.dealt[seat] == role]

    def _copier_of(self, role: RoleName) -> list[int]:
        return self._dealt_to("doppelganger") if self.copied == role else []

    def look(self, positions: Positions) -> list[Sighting]:
        return [Sighting(position, self.cards[position]) for position in positions]

    def swap(self, first: int, second: int) -> Positions:
        self.cards[first], self.cards[second] = self.cards[second], self.cards[first]
        return [first, second]

    def final_roles(self) -> list[RoleName]:
        """A copied role travels with the Doppelganger card. If nothing was copied, it is a Villager."""
        copy = self.copied or "villager"
        return [copy if card == "doppelganger" else card for card in self.cards[: len(self.seats)]]
