"""Who plays together, and the result that follows from a game's scores."""

from collections.abc import Sequence
from statistics import fmean

from turnhall.engine.errors import GAME_ERRORS, GameFault
from turnhall.engine.game import AnyGame, GameType
from turnhall.engine.options import Options
from turnhall.engine.result import Ending, Result, checked_scores, rank


def teams_of(rules: GameType, options: Options, seats: int) -> list[int] | None:
    """Each seat's team, numbered from 0 in the order of the seats. None if everybody plays alone."""
    if rules.cooperative:
        return [0] * seats
    try:
        given = rules.seat_teams(options, seats)
        if given is None:
            return None
        if len(given) != seats:
            raise ValueError(f"seat_teams() must give a team for each of the {seats} seats, not {given!r}")
        order = list(dict.fromkeys(given))
    except GAME_ERRORS as error:
        raise GameFault(f"{rules.name} failed in seat_teams") from error
    return [order.index(team) for team in given] if len(order) < seats else None


def can_go_on(game: AnyGame) -> bool:
    """Whether enough seats are left, and of more than one team if there were several."""
    staying = [seat for seat in range(game.seats) if seat not in game.departed]
    teams = teams_of(type(game), game.options, game.seats)
    has_rivals = teams is None or max(teams) == 0 or len({teams[seat] for seat in staying}) > 1
    return has_rivals and len(staying) >= min(game.quorum, game.seats)


def result_of(game: AnyGame, ending: Ending) -> Result:
    """A team stands by the mean of its seats. Whoever has left is last, but their partners are not."""
    scores, tiebreaks = checked_scores(game.scores(), game.seats), game.tiebreaks()
    teams = teams_of(type(game), game.options, game.seats)
    if teams is None:
        return Result(rank(scores, tiebreaks, game.departed), scores, ending)
    ranks = rank(_team_means(scores, teams), _team_means(tiebreaks, teams), game.departed)
    return Result(ranks, scores, ending, teams=teams)


def _team_means(figures: Sequence[float], teams: Sequence[int]) -> list[float]:
    return [fmean(f for f, other in zip(figures, teams, strict=True) if other == team) for team in teams]
