"""Rated play as the rest of the hall sees it: tournaments and the ladder, behind one door."""

import msgspec

from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts import Accounts
from turnhall.hall.context import Context
from turnhall.hall.ladder import Ladder
from turnhall.hall.lobby import Lobby
from turnhall.hall.players import Player, Session
from turnhall.hall.room import Room
from turnhall.hall.tournaments.actions import perform
from turnhall.hall.tournaments.registry import Tournaments
from turnhall.protocol import requests as ask
from turnhall.protocol.replies import Pong, Reply


class Competition:
    def __init__(self, context: Context, lobby: Lobby, accounts: Accounts) -> None:
        self.tournaments = Tournaments(context, lobby, accounts)
        self._ladder = Ladder(context, lobby, accounts)
        self._accounts = accounts
        self._lobby = lobby

    def handle(self, session: Session, player: Player, request: ask.ContestRequest) -> list[Reply]:
        if isinstance(request, ask.Follow):
            self.tournaments.followers[session] = request
            followed = (t for t in self.tournaments.by_id.values() if t.is_followed_by(request))
            return [*(tournament.state() for tournament in followed), Pong(request.ref)]
        account = self._accounts.by_id.get(player.id)
        if account is None:
            raise Refused(Code.NOT_ALLOWED, "rated play needs an account; say hello with an account's token")
        if isinstance(request, ask.Ladder):
            self._ladder.queue(player, request.game, request.queued)
            return [Pong(request.ref)]
        if isinstance(request, ask.CreateTournament):
            tournament = self.tournaments.create(account, request.terms)
        else:
            tournament = self.tournaments.find(request.tournament)
            perform(self.tournaments, tournament, account, request.action, request.particulars)
        return [msgspec.structs.replace(tournament.state(), ref=request.ref)]

    def sweep(self) -> None:
        self.tournaments.sweep()
        self._ladder.sweep(self.tournaments.engages)

    # For the lobby.

    def adopt(self, room: Room) -> None:
        fixture = room.facts.fixture
        assert fixture is not None
        if fixture.tournament is None:
            self._ladder.adopt(room)
        else:
            self.tournaments.schedules[fixture.tournament].adopt(room, fixture)

    def match_ended(self, room: Room) -> None:
        fixture = room.facts.fixture
        assert fixture is not None
        if fixture.tournament is None:
            self._ladder.match_ended(room)
            assert room.table is not None
            for player_id in room.table.seats:  # not only its members: one may have left it
                self.tournaments.offer(self._lobby.players[player_id])
        else:
            self.tournaments.schedules[fixture.tournament].match_ended(room, fixture)
