"""What players are shown: the view and the events."""

from msgspec import Struct

from turnhall import Event
from turnhall.games.nope.cards import Card, Choice, Demand
from turnhall.games.nope.moves import Move


class NopeView(Struct, gc=False, omit_defaults=True):
    hand: list[Card] | None
    """In the order dealt and drawn. None for a spectator."""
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
    seat: int
    cards: tuple[Card, ...]
    choice: Choice | None = None


class Took(Event):
    seat: int
    count: int
    """0 if there was no card left to draw."""


class Drew(Event):
    """Told to the seat that took the card, and to nobody else."""

    card: Card


class Noped(Event):
    seat: int


class Reshuffled(Event):
    pile: int


class WentOut(Event):
    seat: int


NopeEvent = Laid | Took | Drew | Noped | Reshuffled | WentOut
