"""Drives a contest as the hall does, with outcomes that come from a seed."""

from turnhall.contest.contest import Contest, walkover
from turnhall.contest.model import Conduct, Plan, Played
from turnhall.engine.result import rank
from turnhall.engine.rng import Rng


def plan_for(format, seats=2, *, min_seats=2, best_of=1, rounds=None, seed="draw"):
    return Plan(format, seats, min_seats, best_of, rounds, seed)


def drawn(format, entrants, seats=2, **options):
    contest = Contest(plan_for(format, seats, **options), entrants)
    contest.apply(contest.draw())
    return contest


def play(contest, pairing, *ranks, **fields):
    """Record the pairing's next leg, with ranks in the order of its entrants."""
    fixture = contest.fixture(pairing)
    by_entrant = dict(zip(contest.pairings[pairing].entrants, ranks, strict=True))
    by_seat = tuple(by_entrant[entrant] for entrant in fixture.seating)
    contest.apply(Played(pairing, fixture.leg, fixture.seating, by_seat, **fields))


def random_result(fixture, rng, absent=()):
    missing = tuple(entrant for entrant in fixture.seating if entrant in absent)
    if len(fixture.seating) - len(missing) < 2:
        return walkover(fixture, absent)
    scores = tuple(rng.below(3) - 1 for _ in fixture.seating)
    return Played(
        fixture.pairing,
        fixture.leg,
        fixture.seating,
        tuple(rank(scores, [0] * len(scores), [])),
        scores,
        tuple(Conduct(rng.below(30), rng.below(2), rng.below(3), rng.below(900)) for _ in scores),
        f"m{fixture.pairing}-{fixture.leg}",
        "played" if rng.below(12) else "aborted",
        missing,
    )


def play_round(contest, result):
    for pairing in contest.open_pairings():
        while fixture := contest.fixture(pairing):
            contest.apply(result(fixture))


def finish(contest, result=None):
    rng = Rng(f"results of {contest.plan.seed}")
    while not contest.finished:
        if contest.needs_draw:
            contest.apply(contest.draw())
        play_round(contest, result or (lambda fixture: random_result(fixture, rng, contest.withdrawn)))
    return contest


def lowest_number_wins(fixture):
    ranks = tuple(sorted(fixture.seating).index(entrant) + 1 for entrant in fixture.seating)
    return Played(fixture.pairing, fixture.leg, fixture.seating, ranks)
