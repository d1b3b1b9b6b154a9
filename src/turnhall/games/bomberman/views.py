"""What players and spectators are shown: the view and the events."""

from msgspec import Struct

from turnhall import Event


class PlayerView(Struct, frozen=True, gc=False):
    """One player, as everybody sees them."""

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
    """One bomb, as everybody sees it."""

    x: int
    y: int
    owner: int
    fuse: int
    """This is 1 if it explodes in the round being played."""
    reach: int


class LastRound(Struct, frozen=True, gc=False):
    """The round that led to this board. A new game changes the fox and the count, and nothing else."""

    game: int
    round: int
    fox: int
    blasts: list[tuple[int, int]]


class BombermanView(Struct, frozen=True, gc=False):
    """The board as a player or a spectator sees it."""

    game: int
    games: int
    round: int
    """The round being played, or the final one once the match is over. It is 0 during the countdown."""
    rounds: int
    fox: int
    map: list[str]
    """This has walls and specials only, since players, bombs and blasts can share a cell with them."""
    players: list[PlayerView]
    bombs: list[BombView]
    last: LastRound | None
    sealed: str | None = None
    """The move that the viewer has made in this round."""


class BuriedSpecial(Struct, frozen=True, gc=False):
    """A special that is hidden under a breakable wall."""

    x: int
    y: int
    special: str


class Secrets(Struct, frozen=True, gc=False):
    """What a replay may reveal: the specials that are still under breakable walls."""

    buried: list[BuriedSpecial]


class GameBegan(Event):
    """A game has begun, with this seat as the fox."""

    game: int
    fox: int


class RoundEnded(Event):
    """A round has been resolved."""

    game: int
    round: int


class Collected(Event):
    """A player has taken a special."""

    seat: int
    special: str


class Caught(Event):
    """A hunter has caught the fox on this cell."""

    fox: int
    hunter: int
    x: int
    y: int


class Hit(Event):
    """A blast has hit a player who had no hat."""

    seat: int


class FoxReplaced(Event):
    """The fox has left the match, and this seat has taken over."""

    fox: int


class OutOfBombs(Event):
    """The seat's bomb was not laid, as it had none in stock."""


class CellHasBomb(Event):
    """The seat's bomb was not laid, as the cell already had one."""


BombermanEvent = GameBegan | RoundEnded | Collected | Caught | Hit | FoxReplaced | OutOfBombs | CellHasBomb
