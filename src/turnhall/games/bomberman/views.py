"""What players and spectators are shown: the view and the events."""

from msgspec import Struct

from turnhall import Event


class PlayerView(Struct, frozen=True, gc=False):
    x: int
    y: int
    score: int
    reach: int
    stock: int
    stun: int
    """Rounds, from the one being played, in which the player cannot step."""
    hat: int
    """Rounds, from the one being played, in which blasts do the player no harm."""
    present: bool
    """A player who has left is off the board."""


class BombView(Struct, frozen=True, gc=False):
    x: int
    y: int
    owner: int
    fuse: int
    """1 if it explodes in the round being played."""
    reach: int


class LastRound(Struct, frozen=True, gc=False):
    """The round that led to this board. A new game changes the fox and the count, and nothing else."""

    game: int
    round: int
    fox: int
    blasts: list[tuple[int, int]]


class BombermanView(Struct, frozen=True, gc=False):
    game: int
    games: int
    round: int
    """The round being played, or the final one once the match is over."""
    rounds: int
    fox: int
    map: list[str]
    """Walls and specials only, since players, bombs and blasts can share a cell with them."""
    players: list[PlayerView]
    bombs: list[BombView]
    last: LastRound | None
    sealed: str | None = None
    """The move that the viewer has made in this round."""


class BuriedSpecial(Struct, frozen=True, gc=False):
    x: int
    y: int
    special: str


class Secrets(Struct, frozen=True, gc=False):
    """What a replay may reveal: the specials that are still under breakable walls."""

    buried: list[BuriedSpecial]


class GameBegan(Event):
    game: int
    fox: int


class RoundEnded(Event):
    game: int
    round: int


class Collected(Event):
    seat: int
    special: str


class Caught(Event):
    fox: int
    hunter: int
    x: int
    y: int


class Hit(Event):
    seat: int


class FoxReplaced(Event):
    fox: int


class OutOfBombs(Event):
    pass


class CellHasBomb(Event):
    pass


BombermanEvent = GameBegan | RoundEnded | Collected | Caught | Hit | FoxReplaced | OutOfBombs | CellHasBomb
