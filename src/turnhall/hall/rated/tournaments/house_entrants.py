"""House bots as entrants: which may be asked for, what they are called, and how many play at once.

A house entrant has no account and no rating. Its id is its name, such as `house:strong #2`, and means
something only within its tournament.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count

import msgspec

from turnhall import limits
from turnhall.engine.bots import AnytimeBot
from turnhall.engine.errors import Code, Refused
from turnhall.engine.game import GameType, house_levels
from turnhall.hall.sessions.players import Player, Session, Traits
from turnhall.house_bots import house_bots
from turnhall.store.records import PlayerRecord, TournamentRecord

HOUSE = "house:"
_IN_SEAT = " in seat "
_OTHER_BOT = re.compile(r"^(exec|llm):|[/\\]|\.(py|zip|jar|js)(:\w+)?$")

_TABLES = 16
_TABLES_WITH_SEARCH = 2
"""A search plays worse when it has to share its time, and a result must not depend on that."""
_PLAYERS_PAUSE_SECONDS = 1
"""In a player's own tournament, house bots among themselves rest so long, or they would fill the disk."""


def is_house(spec: str) -> bool:
    return spec.startswith(HOUSE)


def names_another_bot(name: str) -> bool:
    """Whether it is a file, a command or a language model, as a local tournament would take."""
    return bool(_OTHER_BOT.search(name))


def not_a_house_bot(spec: str) -> Refused:
    why = f"a server runs only house bots, such as house:random, and not {spec!r:.60}"
    return Refused(Code.BAD_OPTIONS, f"{why}; connect any other with `turnhall bot`", "not_a_house_bot")


def house_entrants(
    rules: GameType, specs: Sequence[str], is_taken: Callable[[str], bool] = lambda _: False
) -> list[PlayerRecord]:
    """One entrant for each `house:LEVEL`. A level that comes again is numbered."""
    if len(specs) > limits.ENTRANTS:
        raise Refused(
            Code.ROOM_FULL, f"a tournament has at most {limits.ENTRANTS} entrants", "tournament_full"
        )
    levels, made = house_levels(rules), []
    names = {spec: chain([spec], map(f"{spec} #".__add__, map(str, count(2)))) for spec in specs}
    for spec in specs:
        if not is_house(spec):
            raise not_a_house_bot(spec)
        if (level := spec.removeprefix(HOUSE)) not in levels:
            why = f"{rules.name} has no house bot {level!r:.40}; there are: {', '.join(sorted(levels))}"
            raise Refused(Code.BAD_OPTIONS, why)
        name = next(name for name in names[spec] if not is_taken(name))
        made.append(PlayerRecord(name, name, level))
    return made


def check_players_share(entrants: Sequence[PlayerRecord]) -> None:
    """Call it for anybody but an organiser, since house bots think on the server's own processor."""
    if sum(bool(entrant.bot) for entrant in entrants) > limits.HOUSE_ENTRANTS:
        why = f"only an organiser may put more than {limits.HOUSE_ENTRANTS} house bots in a tournament"
        raise Refused(Code.OVER_LIMIT, why, "too_many_house_bots")


def house_player(entrant: PlayerRecord) -> Player:
    """What a schedule sees of a house entrant: always there, and always free. Each room makes its own bot."""
    player = Player(entrant, 0)
    player.session = Session(lambda _: None, None, Traits())
    player.session.concurrency = sys.maxsize
    return player


def for_each_seat(seated: Sequence[PlayerRecord]) -> list[PlayerRecord]:
    """A house bot may fill several seats, and a room needs an id for each."""
    return [
        msgspec.structs.replace(player, id=f"{player.id}{_IN_SEAT}{seat}")
        if player.bot and player in seated[:seat]
        else player
        for seat, player in enumerate(seated)
    ]


def entrant_id(seat_id: str) -> str:
    return seat_id.partition(_IN_SEAT)[0]


class HouseTables:
    """Limits the pairings that the server's own processor would otherwise have to play all at once.

    Those are the pairings of house bots alone, and those in which one searches against a connected bot.
    """

    def __init__(self, record: TournamentRecord, rules: GameType | None) -> None:
        bots = house_bots(rules) if rules else {}
        searching = {
            name for name, bot in bots.items() if isinstance(bot, type) and issubclass(bot, AnytimeBot)
        }
        self._house = {number for number, entrant in enumerate(record.entrants) if entrant.bot}
        searchers = {number for number in self._house if record.entrants[number].bot in searching}
        self._searchers = set() if record.for_people else searchers  # People would hold a table for hours.
        self._official = record.official
        self._tables = 1 if not record.official else _TABLES_WITH_SEARCH if searchers else _TABLES
        self._taken: set[int] = set()
        self._queue: dict[int, None] = {}

    def _needs_table(self, entrants: Sequence[int]) -> bool:
        return self.are_alone(entrants) or not self._searchers.isdisjoint(entrants)

    def are_alone(self, entrants: Sequence[int]) -> bool:
        return self._house.issuperset(entrants)

    def pause_seconds(self, entrants: Sequence[int]) -> float:
        return _PLAYERS_PAUSE_SECONDS if not self._official and self.are_alone(entrants) else 0

    def has_room(self, pairing: int, entrants: Sequence[int]) -> bool:
        """If not, the pairing queues for a table."""
        if len(self._taken) < self._tables or not self._needs_table(entrants):
            return True
        self._queue[pairing] = None
        return False

    def take(self, pairing: int, entrants: Sequence[int]) -> None:
        if self._needs_table(entrants):
            self._taken.add(pairing)

    def give_back(self, pairing: int) -> None:
        self._taken.discard(pairing)

    def next_in_queue(self) -> Iterator[int]:
        """Yields for as long as a table is free."""
        while self._queue and len(self._taken) < self._tables:
            del self._queue[pairing := next(iter(self._queue))]
            yield pairing
