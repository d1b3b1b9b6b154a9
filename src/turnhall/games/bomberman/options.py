"""The size, pace and durations of a match."""

from typing import Annotated

from msgspec import Meta

from turnhall import Options, Seconds

Side = Annotated[int, Meta(ge=5, le=99)]


class BombermanOptions(Options, frozen=True):
    """The options of a Bomberman match."""

    move_seconds: Annotated[Seconds, Meta(description="The longest that a round waits for moves.")] = 0.5
    min_round_seconds: Annotated[
        float, Meta(ge=0, le=60, description="The shortest that a round lasts, so that people can follow.")
    ] = 0.1
    rounds: Annotated[
        int, Meta(ge=1, le=10_000, description="Rounds in a game. There is one game for each player.")
    ] = 200
    width: Annotated[Side, Meta(description="Columns of the map, border included.")] = 20
    height: Annotated[Side, Meta(description="Rows of the map, border included.")] = 20
    # It takes two steps to get away from a bomb laid underfoot.
    fuse_rounds: Annotated[int, Meta(ge=2, le=30, description="Rounds until a bomb explodes.")] = 5
    stun_rounds: Annotated[
        int, Meta(ge=1, le=100, description="Rounds from being hit until the next step.")
    ] = 5
    hat_rounds: Annotated[
        int,
        Meta(ge=1, le=1000, description="Rounds for which a hat protects, counting the one it is taken in."),
    ] = 30
    countdown_seconds: Annotated[
        float, Meta(ge=0, le=60, description="Time for people to find themselves before the first round.")
    ] = 0

    def __post_init__(self) -> None:
        # A countdown marks a table for people. At others the pair is sound, as the original wire starts
        # a player's clock only after the shortest time, and stored matches have such pairs.
        if self.countdown_seconds and self.min_round_seconds > self.move_seconds:
            raise ValueError("the shortest round cannot be longer than the longest")
