"""Who sits where in a room's next match, and so who plays with whom.

Seats rotate by one for each match. Where that would keep the same partners, as it does when they sit
opposite, the partners rotate too. Once the host has fixed the teams, partners stay together, and the teams
take turns at each side of the table.
"""

from collections.abc import Sequence
from typing import TypeVar

from turnhall.room.settings import RoomSettings
from turnhall.room.state import Room

T = TypeVar("T")
Table = list[str | None]
"""Members' ids by seat. A seat that the match still needs filled is None."""


def seat_order(room: Room) -> list[str]:
    """The members' ids by seat, for a match that begins with those who are here."""
    assert isinstance(room.settings, RoomSettings)
    return [one for one in _table(room, _sides(room.settings.teams(len(room.members)))) if one]


def _table(room: Room, sides: list[list[int]]) -> Table:
    played = room.facts.played
    table: Table = [*room.members, *[None] * (sum(map(len, sides)) - len(room.members))]
    if sides and room.has_fixed_teams:
        return _seated(sides, _fixed_teams(room, sides), played // len(sides))
    if len({len(seats) for seats in sides}) != 1:
        return _rotated(table, played)
    teams = _rotated(_changed_partners(table, sides, played), played)
    return _seated(sides, teams, played // len(sides))


def team_seats(room: Room) -> list[list[int]]:
    """The seats of each team in the next match. It is empty unless teams will play against each other."""
    return _sides(room.next_teams)


def _sides(teams: list[int] | None) -> list[list[int]]:
    if not teams or max(teams) == 0:
        return []
    return [[seat for seat, its in enumerate(teams) if its == team] for team in range(max(teams) + 1)]


def next_teams(room: Room) -> dict[str, int]:
    """Each member's team in the next match, by id."""
    sides = team_seats(room)
    table = _table(room, sides) if sides else []
    return {one: team for team, seats in enumerate(sides) for seat in seats if (one := table[seat])}


def with_member_in(room: Room, player_id: str, team: int) -> dict[str, int]:
    """The teams after a move to another. If that is full, a bot or else its newest member swaps over."""
    teams = next_teams(room)
    others = [one for one in reversed(room.members) if teams[one] == team and one != player_id]
    if len(others) == len(team_seats(room)[team]):
        teams[min(others, key=lambda one: not room.members[one].player.bot)] = teams[player_id]
    return teams | {player_id: team}


def changed_sides(room: Room) -> dict[str, int]:
    """The fixed teams for the match after the next. Each takes the seats of another of its size."""
    sizes = [len(seats) for seats in team_seats(room)]

    def following(team: int) -> int:
        alike = [other for other, size in enumerate(sizes) if size == sizes[team]]
        return alike[alike.index(team) - 1]

    return {one: following(team) for one, team in next_teams(room).items()}


def partners(room: Room, player_id: str) -> list[str]:
    """The members of the player's team, with the player. It is empty for somebody who has no partner.

    Between matches only fixed teams count, or a word for the last partner would go to the last rival.
    """
    if room.running and room.last:
        teams = dict(zip(room.last.seated, room.last.teams or (), strict=False))
    else:
        teams = next_teams(room) if room.has_fixed_teams else {}
    own = [one for one, team in teams.items() if team == teams.get(player_id)]
    return [one for one in own if one in room.members] if len(own) > 1 else []


def _fixed_teams(room: Room, sides: list[list[int]]) -> list[Table]:
    """Whoever has no team, or one that has no seat left, fills in where most seats are free."""
    teams: list[Table] = [[] for _ in sides]
    spare = []
    for player_id, member in room.members.items():
        team = member.team
        if team is not None and team < len(sides) and len(teams[team]) < len(sides[team]):
            teams[team].append(player_id)
        else:
            spare.append(player_id)
    for player_id in spare:
        teams[min(range(len(sides)), key=lambda team: len(teams[team]) - len(sides[team]))].append(player_id)
    return [team + [None] * (len(seats) - len(team)) for team, seats in zip(teams, sides, strict=True)]


def _changed_partners(table: Table, sides: list[list[int]], played: int) -> list[Table]:
    """This is the circle method of a round robin, so in teams of two everybody partners everybody once."""
    first, *others = [table[seat] for seats in sides for seat in seats]
    # Partners face each other across the circle, at the places 1 and -1, 2 and -2, and so on.
    places = [(n + 1) // 2 if n % 2 else -n // 2 for n in range(len(others))]
    circle = {place % len(others): one for place, one in zip(places, others, strict=True)}
    row, size = [first, *[circle[(place + played) % len(others)] for place in places]], len(sides[0])
    return [row[start : start + size] for start in range(0, len(row), size)]


def _seated(sides: list[list[int]], teams: Sequence[Table], turn: int) -> Table:
    by_seat = {
        seat: one
        for seats, team in zip(sides, teams, strict=True)
        for seat, one in zip(seats, _rotated(team, turn), strict=True)
    }
    return [by_seat[seat] for seat in range(len(by_seat))]


def _rotated(row: list[T], steps: int) -> list[T]:
    first = steps % len(row)
    return row[first:] + row[:first]
