"""The unfinished Nope tournaments as the hall last reported them. Nothing here decides anything."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from turnhall.contest.pairing_rows import PairingRow, Pairings
from turnhall.hall.api.reports import RunningLeg
from turnhall.hall.hall import AnyHall
from turnhall.protocol.replies import Entrant, PairingNews, TournamentState

GAME = "nope"


@dataclass
class FollowedTournament:
    """The gateway's copy of one tournament, with the facts that only this wire keeps."""

    state: TournamentState
    players_by_id: dict[str, Entrant] = field(default_factory=dict)
    """The players are in the order of registration, in which the wire lists them."""
    pairings: dict[int, PairingNews] = field(default_factory=dict)
    """The last news of each pairing that is under way."""
    withdrawn: set[str] = field(default_factory=set)
    left: set[str] = field(default_factory=set)
    """Those who stay listed, but have left a tournament in which they had no more to play."""

    @property
    def over(self) -> bool:
        return self.state.status in ("finished", "cancelled")

    @property
    def players(self) -> Collection[Entrant]:
        return self.players_by_id.values()

    @property
    def members(self) -> list[str]:
        return [player.id for player in self.players if player.id not in self.left]


class TournamentCache:
    """Holds the unfinished tournaments, so that the wire can list them without asking the hall."""

    def __init__(self, hall: AnyHall) -> None:
        self.tournaments: dict[str, FollowedTournament] = {}
        self._hall = hall

    def update(self, state: TournamentState) -> FollowedTournament:
        followed = self.tournaments.setdefault(state.id, FollowedTournament(state))
        followed.state = state
        followed.players_by_id = {each.id: each for each in sorted(state.entrants, key=self._registered)}
        if state.started and state.about and state.news in ("leave", "disqualify"):
            followed.withdrawn.add(state.about.id)
        if followed.over:
            del self.tournaments[state.id]
        return followed

    def _registered(self, entrant: Entrant) -> float:
        account = self._hall.api.accounts.account(entrant.id)
        return account.created if account else 0

    def joinable(self) -> list[FollowedTournament]:
        return [f for f in self.tournaments.values() if f.state.status == "waiting" and f.state.open]

    def tournament_of(self, account_id: str) -> FollowedTournament | None:
        """Find the player's tournament. One that they were enrolled in counts only once it starts.

        Otherwise a student could not practise before the contest, or would leave it by accident.
        """
        entered = (f for f in self.tournaments.values() if f.state.open or f.state.started)
        return next((followed for followed in entered if account_id in followed.members), None)

    def pairings(self) -> list[PairingNews]:
        return [news for followed in self.tournaments.values() for news in followed.pairings.values()]

    def pairing_playing(self, match_id: str) -> PairingNews | None:
        return next((n for n in self.pairings() if n.match == match_id and n.stage == "playing"), None)

    async def catch_up(self) -> None:
        """Fetch the pairings that a restart has brought back, whose news came before this gateway opened."""
        for followed in [followed for followed in self.tournaments.values() if followed.state.started]:
            board = await self._hall.api.reports.board(followed.state.id, None)
            state, rows = await self._hall.api.reports.pairings(
                followed.state.id, partial(_under_way, board.live)
            )
            followed.withdrawn |= {
                state.entrants[row["entrant"]].id for row in board.standings if row["status"]
            }
            for live, row in rows:
                played = {leg.leg for leg in row.legs}
                news = PairingNews(
                    tournament=state.id,
                    pairing=row.pairing,
                    round=row.round,
                    leg=next(leg for leg in count() if leg not in played),
                    stage="playing",
                    entrants=[state.entrants[entrant] for entrant in row.entrants],
                    leg_wins=row.leg_wins,
                    decided=False,
                    winners=[],
                    match=live.match,
                )
                followed.pairings.setdefault(live.pairing, news)


def _under_way(
    matches: list[RunningLeg], state: TournamentState, pairings: Pairings
) -> tuple[TournamentState, list[tuple[RunningLeg, PairingRow]]]:
    return state, [(live, row) for live in matches if (row := pairings.numbered(live.pairing))]
