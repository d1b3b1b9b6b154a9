"""The three moves, and the one spelling under which each is listed."""

from msgspec import Struct

from turnhall.games.nope.cards import Card, Choice, Color, Count, Direction, sort_key


class _Move(Struct, frozen=True, gc=False, omit_defaults=True, rename="camel", tag_field="type"):
    """The base of the moves, which are told apart by `type`."""

    cards: tuple[Card, ...] = ()
    """The cards are in the order in which they land. Only a put may name any."""


class Take(_Move, frozen=True, tag="take"):
    """Draws a card, after which the same player is asked again."""


class SayNope(_Move, frozen=True, tag="nope"):
    """Passes the turn after a take."""


class Put(_Move, frozen=True, tag="put"):
    """Lays cards on the discards. The other fields are the choices for a lone selection card."""

    select: Direction | None = None
    select_value: Count | None = None
    selected_color: Color | None = None

    @property
    def selects(self) -> bool:
        return len(self.cards) == 1 and self.cards[0].type == "selection"

    @property
    def choice(self) -> Choice | None:
        """The choices that take effect: none, unless this is a lone selection card with all that it needs."""
        if not (self.selects and self.select and self.select_value):
            return None
        if self.cards[0].color != "multi":
            return Choice(self.select, self.select_value)
        return Choice(self.select, self.select_value, self.selected_color) if self.selected_color else None

    def without_idle_choices(self) -> "Put":
        if choice := self.choice:
            return Put(self.cards, choice.select, choice.select_value, choice.selected_color)
        return Put(self.cards)


Move = Put | Take | SayNope


def listed_form(move: Move) -> Move:
    """Sort the cards under the top, whose order has no effect unless a see-through card is on top."""
    if not isinstance(move, Put):
        return move
    if len(move.cards) == 3 and move.cards[-1].type != "see-through":
        return Put((*sorted(move.cards[:-1], key=sort_key), move.cards[-1]))
    return move.without_idle_choices()
