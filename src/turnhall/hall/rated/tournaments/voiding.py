"""Striking out a tournament's match, and the two ways to settle it if it cannot be played again."""

from collections.abc import Collection, Iterable
from copy import copy

from turnhall.contest.model import Played, Voided
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.rated.tournaments.partnerships import seated_players, teams_in
from turnhall.hall.rated.tournaments.schedule import Schedule
from turnhall.protocol.tournament_terms import Particulars
from turnhall.store.records import PlayerRecord, TournamentEntry


class Voiding:
    """One act of an organiser. Each method checks all that can refuse before it changes anything."""

    def __init__(self, schedule: Schedule, accounts: Accounts, by: PlayerRecord, given: Particulars) -> None:
        self._schedule = schedule
        self._tournament = schedule.tournament
        self._contest = schedule.contest
        self._accounts = accounts
        self._by = by
        self._given = given

    def void_running(self) -> bool:
        """Returns whether the match is one that is running."""
        for leg in self._schedule.running_legs():
            if leg.match == self._given.match:
                self._note("void", leg.fixture.pairing, f"match {leg.match}, as it ran")
                self._schedule.strike(leg.fixture.pairing, "an organiser voided the match")
                return True
        return False

    def void(self) -> None:
        played, contest = self._named_leg(), self._contest
        self._check_can_be_played_again(played)
        legs = contest.pairings[played.pairing].legs
        counted = self._entries_of(legs.values())
        self._note("void", played.pairing, _name(played), Voided(played.pairing, played.leg))
        # Extra legs that settled a tie go with it, the running one too.
        for number in counted.keys() - legs.keys():
            self._move_ratings(counted[number], -1)
        running = self._schedule.active.get(played.pairing)
        if running and running.fixture.leg >= contest.plan.best_of:
            self._schedule.strike(played.pairing, "an organiser voided an earlier match")
        self._schedule.wait_again(played.pairing)

    def restore(self) -> None:
        """Put the voided results back, the latest void first."""
        restorable = [pairing for pairing, legs in self._contest.voided.items() if legs]
        for pairing in self._chosen(restorable, "has a voided result that can be restored"):
            self._schedule.strike(pairing, "an organiser restored the earlier result")
            legs = [*reversed(self._contest.voided[pairing].values())]
            entries = self._entries_of(legs)
            for leg in legs:
                if self._contest.fixture(pairing):
                    self._note("restore", pairing, _name(leg))
                    self._move_ratings(entries[leg.leg], 1)
                    # It is copied, since `_entries_of` finds an entry of the log by the identity of its step.
                    self._tournament.add_result(copy(leg), entries[leg.leg].ratings)

    def walkover(self) -> None:
        attendance = self._schedule.attendance
        waiting = [pairing for pairing in self._contest.voided if attendance.awaited(pairing)]
        for pairing in self._chosen(waiting, "waits for somebody to come back after a void"):
            self._note("walkover", pairing, f"pairing {pairing}")
            attendance.give_up(pairing)

    def _chosen(self, pairings: Collection[int], that: str) -> list[int]:
        wanted = self._given.pairing
        if self._given.match:
            raise Refused(Code.BAD_MESSAGE, "name a pairing and not a match, or nothing for all of them")
        if chosen := [pairing for pairing in pairings if wanted in (None, pairing)]:
            return chosen
        which = "no pairing" if wanted is None else f"pairing {wanted} is not one that"
        raise Refused(Code.NOT_ALLOWED, f"{which} {that}", "settled_already")

    def _named_leg(self) -> Played:
        match, place = self._given.match, (self._given.pairing, self._given.leg)
        for pairing in self._contest.pairings:
            for leg in pairing.legs.values():
                if leg.match == match if match else (leg.pairing, leg.leg) == place:
                    return leg
        raise Refused(
            Code.BAD_MESSAGE,
            "that is not a match, or a pairing and leg, that counts in this tournament",
            "settled_already",
        )

    def _check_can_be_played_again(self, leg: Played) -> None:
        """A disqualified entrant has no result to lose, and so does not stand in the way."""
        withdrawn = self._contest.withdrawn.keys() - self._contest.disqualified
        for entrant in leg.seating:
            if entrant in withdrawn and entrant not in leg.absent:
                name = self._tournament.record.entrants[entrant].name
                raise Refused(
                    Code.NOT_ALLOWED,
                    f"{name} has withdrawn, so the match cannot be played again; "
                    "to take their results away, disqualify them",
                    "player_has_withdrawn",
                )

    def _entries_of(self, legs: Iterable[Played]) -> dict[int, TournamentEntry]:
        """Returns the pairing's entries in the log, by the number of their leg."""
        numbers = {id(leg): leg.leg for leg in legs}
        return {numbers[id(entry.step)]: entry for entry in self._tournament.log if id(entry.step) in numbers}

    def _move_ratings(self, entry: TournamentEntry, sign: int) -> None:
        assert isinstance(entry.step, Played)
        record = self._tournament.record
        for player, (_, _, gain) in zip(
            seated_players(record, entry.step.seating), entry.ratings, strict=False
        ):
            self._accounts.recount(record.game, player.id, gain, sign)

    def _note(self, act: str, pairing: int, what: str, step: Voided | None = None) -> None:
        reason, teams = self._given.reason, teams_in(self._tournament.record)
        players = [
            one for entrant in sorted(self._contest.pairings[pairing].entrants) for one in teams[entrant]
        ]
        self._tournament.note(self._by, act, f"{what}: {reason}" if reason else what, step, players)


def _name(leg: Played) -> str:
    return f"match {leg.match}" if leg.match else f"pairing {leg.pairing}, leg {leg.leg}"
