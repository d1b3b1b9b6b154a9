"""Rated play as the rest of the hall sees it: tournaments and the ladder."""

from collections.abc import Sequence

import msgspec

from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.rated.ladder import Ladder
from turnhall.hall.rated.legs import Legs
from turnhall.hall.rated.tournaments.actions import perform
from turnhall.hall.rated.tournaments.actor import Actor
from turnhall.hall.rated.tournaments.registry import Tournaments
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.sessions.players import Player, Session
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Pong, Reply
from turnhall.protocol.tournament_terms import OWN_TOURNAMENTS
from turnhall.store.interface import RatedSnapshot
from turnhall.store.records import Outcome, PlayerRecord


class Competition:
    """Takes sessions' requests about rated play, and each rated match's outcome to whoever planned it."""

    def __init__(self, accounts: Accounts, legs: Legs, tournaments: Tournaments, ladder: Ladder) -> None:
        self.is_open = False
        """Whether this node is the coordinator."""
        self.legs = legs
        self.tournaments = tournaments
        self._ladder = ladder
        self._accounts = accounts

    def open(self, stored: RatedSnapshot, rebuilt: Sequence[Tournament]) -> None:
        self.is_open = True
        for tournament in rebuilt:
            self.tournaments.add(tournament)
        for room in stored.fixtures:
            leg = self.legs.add(room)
            leg.struck = leg.match in stored.struck
            if leg.match in self.legs.holds:
                self.legs.count_held(leg, 1)
            if leg.fixture.tournament is None:
                self._ladder.adopt(leg)
            elif schedule := self.tournaments.schedules.get(leg.fixture.tournament):
                schedule.adopt(leg)

    def handle(self, session: Session, player: Player, request: ask.ContestRequest) -> list[Reply]:
        if isinstance(request, ask.Follow):
            self.tournaments.followers[session] = request
            if request.tournament == OWN_TOURNAMENTS:
                return [*self.tournaments.next_steps.of(player.id), Pong(request.ref)]
            followed = (t for t in self.tournaments.by_id.values() if t.is_followed_by(request))
            return [*(tournament.state() for tournament in followed), Pong(request.ref)]
        account = self._accounts.by_id.get(player.id)
        guest = PlayerRecord(player.id, player.name, site_user=player.site_user)
        actor = Actor.of(account) if account else Actor(guest, is_guest=True)
        if isinstance(request, ask.Ladder):
            actor.check_has_account()
            self._ladder.queue(player, request.game, request.queued)
            return [Pong(request.ref)]
        if isinstance(request, ask.CreateTournament):
            tournament = self.tournaments.create(actor, request.terms, session.address)
        else:
            tournament = self.tournaments.find(request.tournament)
            perform(self.tournaments, tournament, actor, request.action, request.particulars)
        return [msgspec.structs.replace(tournament.state(), ref=request.ref)]

    def sweep(self) -> None:
        if self.is_open:
            self.tournaments.sweep()
            self._ladder.sweep(self.tournaments.engages)

    def note_hold(self, match_id: str, reason: str | None) -> None:
        leg = self.legs.note_hold(match_id, reason)
        if leg and (schedule := self.tournaments.schedules.get(leg.fixture.tournament or "")):
            schedule.advance()

    def settle(self, outcome: Outcome) -> None:
        was_held = self.legs.note_hold(outcome.room.match or "", None)
        leg = self.legs.by_match.pop(outcome.room.match or "")
        if leg.fixture.tournament is None:
            for player in self._ladder.settle(leg, outcome):
                self.tournaments.offer(player)
        elif (schedule := self.tournaments.schedules.get(leg.fixture.tournament)) and schedule.awaits(leg):
            schedule.settle(leg, outcome)
            if was_held:
                schedule.advance()
