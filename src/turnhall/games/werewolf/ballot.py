"""The day, with no clock: who dies by votes and by Hunters' shots, and who wins."""

from collections import Counter

from turnhall.games.werewolf.cards import RoleName, Team
from turnhall.games.werewolf.operations import Operation
from turnhall.games.werewolf.roles import ROLES


class Ballot:
    """The votes and the Hunters' shots of one match."""

    def __init__(self, seats: int) -> None:
        self.votes: list[int | None] = [None] * seats
        self.shots: dict[int, int | None] = {}

    def vote(self, operation: Operation) -> None:
        self.votes[operation.seat] = operation.targets[0] if operation.targets else None

    def shoot(self, operation: Operation) -> None:
        """A Hunter who names nobody takes the player that he voted for, if any."""
        seat = operation.seat
        self.shots[seat] = operation.targets[0] if operation.targets else self.votes[seat]

    def dead(self) -> list[int]:
        tally = Counter(vote for vote in self.votes if vote is not None)
        fatal = max([2, *tally.values()])
        return [
            seat for seat in range(len(self.votes)) if tally[seat] == fatal or seat in self.shots.values()
        ]

    def shooters(self, roles: list[RoleName]) -> list[int]:
        """The dead Hunters who have still to shoot."""
        return [seat for seat in self.dead() if roles[seat] == "hunter" and seat not in self.shots]

    def winners(self, roles: list[RoleName]) -> list[int]:
        dead = self.dead()
        team = _winning_team(roles, [roles[seat] for seat in dead])
        return [
            seat
            for seat, role in enumerate(roles)
            if ROLES[role].team == team or (role == "tanner" and seat in dead)
        ]


def _winning_team(roles: list[RoleName], killed: list[RoleName]) -> Team | None:
    """Tanners are no team here: each wins by his own death, whoever else does."""
    if "werewolf" in killed:
        return "village"
    if "tanner" in killed:
        return None
    if "werewolf" in roles:
        return "werewolf"
    if not killed:
        return "village"
    # With no wolf at the table, the werewolf team is the Minions, if there are any.
    return "werewolf" if any(role != "minion" for role in killed) else None
