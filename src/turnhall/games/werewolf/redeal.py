"""Other matches that one viewer could not tell from the real one.

Each function makes one guess, by playing from a fresh deal with the viewer's own choices and random ones
for everybody else. `undecided` are the other seats that have not yet answered what is being asked now.
"""

from collections.abc import Mapping, Sequence

from turnhall import Rng
from turnhall.games.werewolf.ballot import Ballot
from turnhall.games.werewolf.cards import RoleName
from turnhall.games.werewolf.deck import CardDeck
from turnhall.games.werewolf.operations import Operation, one_of


def guess_night(
    real: CardDeck, viewer: int | None, undecided: Sequence[int], left_in: Mapping[int, int], rng: Rng
) -> CardDeck | None:
    """A night up to the same step, or None if the viewer would have seen something else in it."""
    deck = CardDeck(real.registry, _guess_deal(real, viewer, rng), real.witch_may_keep)
    known, retold = (
        ([], []) if viewer is None else (real.history.by_seat[viewer], deck.history.by_seat[viewer])
    )
    while deck.step < real.step:
        deck.begin_step()
        while actor := deck.actor:
            choices = actor.question(deck).choices
            if actor.seat != viewer:
                if deck.step == real.step and actor.seat in undecided:
                    break
                silent = left_in.get(actor.seat, deck.step) < deck.step
                deck.operate(
                    Operation(actor.seat, [] if silent and [] in choices else rng.choice(choices), silent)
                )
            elif len(retold) < len(known) and (action := known[len(retold)]).targets in choices:
                deck.operate(Operation(actor.seat, action.targets, action.timed_out))
            else:
                break
        if retold != known[: len(retold)]:
            return None
    return deck if retold == known else None


def _guess_deal(real: CardDeck, viewer: int | None, rng: Rng) -> list[RoleName]:
    rest = list(real.registry.roles)
    placed: dict[int, RoleName] = {}
    if viewer is not None:
        placed[viewer] = real.dealt[viewer]
        rest.remove(placed[viewer])
        # Most cards are seen where they were dealt. Assuming so, though not always, saves many guesses.
        for action in real.history.by_seat[viewer]:
            for card in action.seen:
                if card.position not in placed and card.role in rest and rng.below(4):
                    placed[card.position] = card.role
                    rest.remove(card.role)
    rng.shuffle(rest)
    return [placed.get(position) or rest.pop() for position in range(len(real.dealt))]


def guess_votes(real: Ballot, viewer: int | None, undecided: Sequence[int], rng: Rng) -> Ballot:
    seats = range(len(real.votes))
    ballot = Ballot(len(seats))
    for seat in seats:
        if seat == viewer:
            ballot.votes[seat] = real.votes[seat]
        elif seat not in undecided:
            ballot.vote(Operation(seat, rng.choice([[], *one_of(seats, but=seat)])))
    return ballot


def guess_hunt(
    real: Ballot,
    roles: list[RoleName],
    viewer: int | None,
    undecided: Sequence[int],
    voteless: Sequence[int],
    rng: Rng,
) -> Ballot | None:
    """Votes and shots, or None if they would not have let the viewer fire the shot that it did."""
    ballot = guess_votes(real, viewer, voteless, rng)
    waiting = undecided if viewer in real.shots else [*undecided, viewer]
    while ready := [seat for seat in ballot.shooters(roles) if seat not in waiting]:
        for seat in ready:
            if seat == viewer:
                ballot.shots[seat] = real.shots[seat]
            else:
                ballot.shoot(Operation(seat, rng.choice([[], *one_of(range(len(roles)), but=seat)])))
    return ballot if (viewer in ballot.shots) == (viewer in real.shots) else None
