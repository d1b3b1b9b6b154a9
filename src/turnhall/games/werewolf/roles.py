"""One class for each role, in waking order. An instance is one seat using that ability in one night step."""

from enum import Enum, auto
from itertools import combinations
from typing import TYPE_CHECKING, ClassVar, Literal

from msgspec import Struct

from turnhall.games.werewolf.cards import RoleName, Team
from turnhall.games.werewolf.operations import ActionKind, Operation, Positions, Question, Sighting, one_of

if TYPE_CHECKING:
    from turnhall.games.werewolf.deck import CardDeck


class Status(Enum):
    """Whether a role has finished its part of a night step."""

    OPERATING = auto()
    """The seat has a choice still to make."""
    END = auto()


class Outcome(Struct, frozen=True):
    """A handler's answer: its status, and what to tell the player, if anything happened."""

    status: Status
    kind: ActionKind | None = None
    seen: list[Sighting] = []
    swapped: Positions = []
    becomes: "Role | None" = None
    """The role in which the same seat goes on at once."""


class Role:
    """The base of the roles. One that has a choice to make defines `question` and `operate`."""

    name: ClassVar[RoleName]
    team: ClassVar[Team] = "village"
    seconds: ClassVar[float | None] = None
    """The length of the role's night step. None if it never wakes."""
    copy_acts: ClassVar[Literal["at_once", "with_group", "afterwards", "never"]] = "never"
    """When a Doppelganger who has copied this role uses it."""

    def __init__(self, seat: int) -> None:
        self.seat = seat

    def wake(self, deck: "CardDeck") -> Outcome:
        return Outcome(Status.OPERATING)

    def question(self, deck: "CardDeck") -> Question:
        """What the seat is asked while its status is OPERATING."""
        raise NotImplementedError

    def operate(self, deck: "CardDeck", operation: Operation) -> Outcome:
        """Handle one of the question's choices."""
        raise NotImplementedError

    def recognise(self, deck: "CardDeck", group: RoleName) -> list[Sighting]:
        """Players show themselves and not their cards, so a Doppelganger passes for a member."""
        return [Sighting(seat, group) for seat in deck.members(group) if seat != self.seat]


class Doppelganger(Role):
    """Looks at another player's card, and becomes that role."""

    name = "doppelganger"
    seconds = 30

    def question(self, deck: "CardDeck") -> Question:
        return Question("copy", one_of(deck.seats, but=self.seat), "one other seat")

    def operate(self, deck: "CardDeck", operation: Operation) -> Outcome:
        seen = deck.look(operation.targets)
        deck.copied = seen[0].role
        copy = ROLES[deck.copied]
        return Outcome(
            Status.END, "copy", seen, becomes=copy(self.seat) if copy.copy_acts == "at_once" else None
        )


class Wolf(Role):
    """Learns the other wolves. One who is alone may look at a centre card."""

    name = "werewolf"
    team = "werewolf"
    seconds = 15
    copy_acts = "with_group"

    def wake(self, deck: "CardDeck") -> Outcome:
        others = self.recognise(deck, "werewolf")
        return Outcome(Status.END if others else Status.OPERATING, "meet", others)

    def question(self, deck: "CardDeck") -> Question:
        return Question("peek", [[], *one_of(deck.centre)], "one centre card, or nothing")

    def operate(self, deck: "CardDeck", operation: Operation) -> Outcome:
        return Outcome(Status.END, "peek", deck.look(operation.targets))


class Minion(Role):
    """Learns the wolves, who do not learn him."""

    name = "minion"
    team = "werewolf"
    seconds = 15
    copy_acts = "at_once"

    def wake(self, deck: "CardDeck") -> Outcome:
        return Outcome(Status.END, "meet", self.recognise(deck, "werewolf"))


class Mason(Role):
    """Learns the other Masons."""

    name = "mason"
    seconds = 15
    copy_acts = "with_group"

    def wake(self, deck: "CardDeck") -> Outcome:
        return Outcome(Status.END, "meet", self.recognise(deck, "mason"))


class Seer(Role):
    """May look at another player's card, or at two centre cards."""

    name = "seer"
    seconds = 20
    copy_acts = "at_once"

    def question(self, deck: "CardDeck") -> Question:
        choices = [[], *one_of(deck.seats, but=self.seat), *map(list, combinations(deck.centre, 2))]
        return Question("see", choices, "one other seat, two centre cards, or nothing")

    def operate(self, deck: "CardDeck", operation: Operation) -> Outcome:
        return Outcome(Status.END, "see", deck.look(operation.targets))


class Robber(Role):
    """May swap cards with another player, and then sees his new card."""

    name = "robber"
    seconds = 20
    copy_acts = "at_once"

    def question(self, deck: "CardDeck") -> Question:
        return Question("rob", [[], *one_of(deck.seats, but=self.seat)], "one other seat, or nothing")

    def operate(self, deck: "CardDeck", operation: Operation) -> Outcome:
        if not operation.targets:
            return Outcome(Status.END, "rob")
        swapped = deck.swap(self.seat, *operation.targets)
        return Outcome(Status.END, "rob", deck.look([self.seat]), swapped)


class Witch(Role):
    """May look at a centre card, and must then swap it with a player's."""

    name = "witch"
    seconds = 20
    copy_acts = "at_once"
    inspected: int | None = None

    def question(self, deck: "CardDeck") -> Question:
        if self.inspected is None:
            return Question("inspect", [[], *one_of(deck.centre)], "one centre card, or nothing")
        if deck.witch_may_keep:
            return Question("plant", one_of(deck.seats), "one seat")
        return Question("plant", one_of(deck.seats, but=self.seat), "one other seat")

    def operate(self, deck: "CardDeck", operation: Operation) -> Outcome:
        if self.inspected is not None:
            return Outcome(Status.END, "plant", swapped=deck.swap(self.inspected, *operation.targets))
        if not operation.targets:
            return Outcome(Status.END, "inspect")
        (self.inspected,) = operation.targets
        return Outcome(Status.OPERATING, "inspect", deck.look(operation.targets))


class Troublemaker(Role):
    """May swap two other players' cards, without seeing them."""

    name = "troublemaker"
    seconds = 20
    copy_acts = "at_once"

    def question(self, deck: "CardDeck") -> Question:
        others = [seat for seat in deck.seats if seat != self.seat]
        return Question("swap", [[], *map(list, combinations(others, 2))], "two other seats, or nothing")

    def operate(self, deck: "CardDeck", operation: Operation) -> Outcome:
        return Outcome(Status.END, "swap", swapped=deck.swap(*operation.targets) if operation.targets else [])


class Drunk(Role):
    """Must swap his card with a centre card, without seeing it."""

    name = "drunk"
    seconds = 15
    copy_acts = "at_once"

    def question(self, deck: "CardDeck") -> Question:
        return Question("take", one_of(deck.centre), "one centre card")

    def operate(self, deck: "CardDeck", operation: Operation) -> Outcome:
        return Outcome(Status.END, "take", swapped=deck.swap(self.seat, *operation.targets))


class Insomniac(Role):
    """Sees the card that she holds at the end of the night."""

    name = "insomniac"
    seconds = 15
    copy_acts = "afterwards"

    def wake(self, deck: "CardDeck") -> Outcome:
        return Outcome(Status.END, "check", deck.look([self.seat]))


class Villager(Role):
    """Never wakes."""

    name = "villager"


class Tanner(Role):
    """Never wakes, and wins only by dying."""

    name = "tanner"
    team = "tanner"


class Hunter(Role):
    """Never wakes. If he dies, he takes another player with him."""

    name = "hunter"


ROLES: dict[RoleName, type[Role]] = {role.name: role for role in Role.__subclasses__()}
"""Every role, in waking order, which is the order of the classes above."""
