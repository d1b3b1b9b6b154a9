"""What a host may choose."""

from typing import Annotated, Literal

from msgspec import Meta

from turnhall import Options, Seconds
from turnhall.games.werewolf.cards import CARDS, CENTRE_CARDS, MAX_SEATS, MIN_SEATS, check_deck

CardIndex = Annotated[int, Meta(ge=0, le=len(CARDS) - 1)]
Deck = Annotated[
    tuple[CardIndex, ...], Meta(min_length=MIN_SEATS + CENTRE_CARDS, max_length=MAX_SEATS + CENTRE_CARDS)
]


class WerewolfOptions(Options, frozen=True):
    """The options of a One Night Werewolf match."""

    move_seconds: Annotated[Seconds, Meta(description="Time to speak, and for a dead Hunter to choose.")] = 60
    deck: Annotated[
        Deck | None,
        Meta(description="Card indexes, three more than players. Without it, the recommended deck."),
    ] = None
    rules: Annotated[
        Literal["notes", "rulebook"],
        Meta(
            description="notes: a dead Hunter chooses his victim, and the Witch swaps with another player. "
            "rulebook: he takes the player he voted for, and she may pick herself."
        ),
    ] = "notes"
    reading_seconds: Annotated[
        float,
        Meta(ge=0, le=600, description="Time to read one's card before the night. With 0, there is none."),
    ] = 0
    step_seconds: Annotated[
        Seconds | None, Meta(description="Length of every night step. Without it, 15 to 30 by role.")
    ] = None
    confirm_seconds: Annotated[
        float,
        Meta(ge=0, le=600, description="Time to confirm the end of a night step. With 0, nobody is asked."),
    ] = 5
    day_seconds: Annotated[Seconds, Meta(description="Time to argue and vote.")] = 300
    talk_rounds: Annotated[
        int, Meta(ge=0, le=5, description="Rounds of talk before the vote. In each, all speak in turn.")
    ] = 0

    def __post_init__(self) -> None:
        if self.deck is not None:
            check_deck(self.deck)
