"""What players are shown: the view and the events."""

from msgspec import Struct

from turnhall import Event
from turnhall.games.nope.cards import Card, Choice, Demand
from turnhall.games.nope.moves import Move


class NopeView(Struct, gc=False, omit_defaults=True):
    """The table as one seat or a spectator sees it."""

    hand: list[Card] | None
    """The cards are in the order dealt and drawn. A spectator has None."""
    hand_sizes: list[int]
    top: Card
    under: Card | None
    demand: Demand
    pile: int
    """The size of the draw pile."""
    turn: int
    taken: bool
    """Whether the seat to move has used its take."""
    previous: int | None
    """The seat that made the last move."""
    last_move: Move | None
    out: list[int]
    """The seats that emptied their hands, earliest first."""
    left: list[int]
    top_choice: Choice | None = None
    under_choice: Choice | None = None


class Laid(Event, omit_defaults=True):
    """A player has put cards on the discards."""

    seat: int
    cards: tuple[Card, ...]
    choice: Choice | None = None


class Took(Event):
    """A player has used their take."""

    seat: int
    count: int
    """This is 0 if there was no card left to draw."""


class Drew(Event):
    """The card that was taken. Only the seat that took it is told."""

    card: Card


class Noped(Event):
    """A player has said nope."""

    seat: int


class Reshuffled(Event):
    """The discards have been shuffled into a new draw pile of this size."""

    pile: int


class WentOut(Event):
    """A player has no cards left, and is out."""

    seat: int


NopeEvent = Laid | Took | Drew | Noped | Reshuffled | WentOut
