"""Follows the hall's Nope tournaments, and tells each connected player the news that concerns them."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

import msgspec

from turnhall.gateways.hall_client import HallClient
from turnhall.gateways.nope import payloads
from turnhall.gateways.nope.dialects import Dialect
from turnhall.gateways.nope.payloads import versus
from turnhall.gateways.nope.tournament_cache import GAME, FollowedTournament, TournamentCache
from turnhall.hall.hall import AnyHall
from turnhall.hall.sessions.players import Traits
from turnhall.protocol.replies import PairingNews, Reply, TournamentState
from turnhall.protocol.requests import Follow, Hello

_TURNS = {
    "running": "The tournament goes on",
    "paused": "The tournament is paused",
    "finished": "The tournament ended",
    "cancelled": "The tournament was cancelled",
}


class Listener(Protocol):
    """What the announcer needs of a connected player."""

    ended: FollowedTournament | None
    """A tournament that is over, and that the player has yet to leave."""

    def emit(self, event: str, body: object) -> None: ...


class Announcer:
    """Turns the hall's news of tournaments into Nope's events, for the players whom each concerns."""

    def __init__(self, hall: AnyHall, dialect: Dialect) -> None:
        self.cache = TournamentCache(hall)
        self.listeners: dict[str, Listener] = {}
        """The connected players, by account id."""
        self._dialect = dialect
        self._hall_client = HallClient(hall, Traits(operator=True), self._hear)

    async def follow(self) -> None:
        followed = asyncio.Event()
        self._hall_client.tell(Hello(name="Nope gateway"))
        self._hall_client.ask_with_retries(
            asyncio.get_running_loop(), Follow(game=GAME), lambda _error: followed.set()
        )
        await followed.wait()
        await self.cache.catch_up()

    def welcome(self, account_id: str, listener: Listener) -> None:
        self.listeners[account_id] = listener
        self.send_list()
        for news in self.cache.pairings():
            if any(entrant.id == account_id for entrant in news.entrants):
                best_of = self.cache.tournaments[news.tournament].state.best_of
                message = f"You are back in the match {versus(news.entrants)}"
                listener.emit("match:info", payloads.match_info(news, best_of, "IN_PROGRESS", message))

    def send_list(self) -> None:
        if self.listeners:
            body = payloads.tournament_list(self.cache.joinable(), self._dialect)
            self._tell(self.listeners, "list:tournaments", body)

    def tell_of_player(self, followed: FollowedTournament, name: str, verb: str) -> None:
        if audience := self._audience(followed):
            body = {"message": f"{name} has {verb} the tournament", **payloads.line_up(followed)}
            self._tell(audience, "tournament:playerInfo", body)

    def _audience(self, followed: FollowedTournament) -> list[str]:
        return [member for member in followed.members if member in self.listeners] if self.listeners else []

    def _tell(self, accounts: Iterable[str], event: str, body: object) -> None:
        encoded = msgspec.Raw(msgspec.json.encode(body))
        for account_id in accounts:
            if listener := self.listeners.get(account_id):
                listener.emit(event, encoded)

    def _inform(self, followed: FollowedTournament, message: str, but: str | None = None) -> None:
        if audience := [member for member in self._audience(followed) if member != but]:
            self._tell(audience, "tournament:info", payloads.tournament_info(followed, message))

    def _hear(self, reply: Reply) -> None:
        if isinstance(reply, TournamentState):
            self._tournament_changed(reply)
        elif isinstance(reply, PairingNews) and (followed := self.cache.tournaments.get(reply.tournament)):
            if reply.stage == "played":
                self._game_played(followed, reply)
                return
            if reply.stage == "due":
                self._game_due(followed, reply)
            followed.pairings[reply.pairing] = reply

    def _tournament_changed(self, state: TournamentState) -> None:
        known = self.cache.tournaments.get(state.id)
        before = replace(known) if known else None
        followed = self.cache.update(state)
        was = before.state.status if before else "finished" if state.started else "waiting"
        if before and not state.started:
            self._entrants_changed(before, followed)
        elif state.about and state.news in ("leave", "disqualify"):
            how = "has withdrawn" if state.news == "leave" else "is disqualified"
            self._inform(followed, f"{state.about.name} {how} from the tournament")
        if state.status != was:
            started = (was, state.status) == ("waiting", "running")
            self._inform(followed, "Tournament started" if started else _TURNS[state.status])
            for member in self._audience(followed):
                self.listeners[member].ended = followed if followed.over else None
        if was == "waiting" and state.open:
            self.send_list()

    def _entrants_changed(self, before: FollowedTournament, followed: FollowedTournament) -> None:
        state, earlier, present = followed.state, set(before.members), set(followed.members)
        if state.host.id != before.state.host.id:
            message = f"{state.host.name} is the new host of the tournament"
            self._inform(replace(before, state=state), message, but=before.state.host.id)
        for player in before.players:
            if player.id not in present:
                self.tell_of_player(followed, player.name, "left")
        newcomers = [player.name for player in followed.players if player.id not in earlier]
        if newcomers:
            self.tell_of_player(followed, ", ".join(newcomers), "joined")

    def _match_info(self, followed: FollowedTournament, news: PairingNews, status: str, message: str) -> None:
        if audience := [entrant.id for entrant in news.entrants if entrant.id in self.listeners]:
            body = payloads.match_info(news, followed.state.best_of, status, message)
            self._tell(audience, "match:info", body)

    def _game_due(self, followed: FollowedTournament, news: PairingNews) -> None:
        if news.pairing not in followed.pairings:
            self._match_info(followed, news, "PENDING", "Please wait for the match to start")
        when = f"will start in {followed.state.pause_seconds:g} seconds"
        message = f"Round {news.leg + 1} in the match {versus(news.entrants)} {when}"
        self._match_info(followed, news, "IN_PROGRESS", message)

    def _game_played(self, followed: FollowedTournament, news: PairingNews) -> None:
        if news.match:
            self._inform(followed, _game_result(news))
        for entrant in news.entrants:
            followed.players_by_id[entrant.id].wins = entrant.wins
        if not news.decided:
            if news.pairing in followed.pairings:
                followed.pairings[news.pairing] = news
            return
        winners = " and ".join(entrant.name for entrant in news.entrants if entrant.id in news.winners)
        message = f"{winners or 'Nobody'} won the match {versus(news.entrants)}"
        # A match that never began can be awarded while its winner plays another, which it must not disturb.
        if followed.pairings.pop(news.pairing, None):
            self._match_info(followed, news, "FINISHED", message)
        if not news.match:
            self._inform(followed, f"{message} by walkover")


def _game_result(news: PairingNews) -> str:
    order = sorted(range(len(news.entrants)), key=news.ranks.__getitem__)
    players = [news.entrants[index] for index in order]
    winner = players[0].name if news.ranks.count(1) == 1 else "Nobody"
    score = " to ".join(str(news.leg_wins[index]) for index in order)
    return f"{winner} won a game in the match between {versus(players)}. The score is now {score}."
