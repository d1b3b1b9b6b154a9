"""Which of a simulation's bots has which seat, in each of its matches."""

from dataclasses import dataclass

from turnhall.contest.contest import check_table, table_seats
from turnhall.contest.partners import rotated
from turnhall.engine.errors import Code, Refused
from turnhall.engine.game import GameType
from turnhall.engine.options import Options
from turnhall.engine.teams import teams_of


@dataclass(frozen=True)
class LineUps:
    """Seats rotate, and so do partners.

    Bots at one table of a cooperative game all get the same score. So to compare them, each match of all
    together is followed by one for each bot with copies of itself, and those are on one deal.
    """

    bots: int
    teams: tuple[int, ...] = ()
    together: bool = False
    """Whether each bot plays a whole team."""
    has_own_tables: bool = False

    @property
    def cooperative(self) -> bool:
        return bool(self.teams) and not any(self.teams)

    @property
    def seats(self) -> int:
        return len(self.teams) or self.bots

    @property
    def turn(self) -> int:
        """After so many matches, every bot has had the same chances."""
        return self.bots + self.has_own_tables

    def seating(self, match: int) -> tuple[int, ...]:
        if self.has_own_tables:
            match, own = divmod(match, self.turn)
            if own:
                return (own - 1,) * self.seats
        if any(self.teams) and not self.together:
            return rotated(range(self.bots), self.teams, match)
        return tuple([(at + match) % self.bots for at in (self.teams if self.together else range(self.bots))])

    def deal(self, match: int) -> str:
        """Return the label from which to derive the match's seed."""
        return f"own {match // self.turn}" if self.has_own_tables and match % self.turn else str(match)


def line_ups(rules: GameType, options: Options, specs: tuple[str, ...], together: bool) -> LineUps:
    """Raises Refused if the bots do not fit the game."""
    seats = table_seats(rules, options, None)[0] if together else len(specs)
    check_table(rules, options, seats)
    teams = tuple(teams_of(rules, options, seats) or ())
    if together and not any(teams):
        raise Refused(Code.BAD_OPTIONS, f"--together needs rival teams, and {rules.name} has none")
    if together and len(specs) != max(teams) + 1:
        why = f"--together needs a bot for each of {rules.name}'s {max(teams) + 1} teams, not {len(specs)}"
        raise Refused(Code.BAD_OPTIONS, why)
    return LineUps(len(specs), teams, together, rules.cooperative and len(set(specs)) > 1)
