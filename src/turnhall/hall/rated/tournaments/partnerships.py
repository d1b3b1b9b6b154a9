"""Teams that enter together. A team is one entrant, under the id of its first player.

Nobody is entered by another player: each joins for themselves, and may name their partners. Those whose
team is still short at the start are put together by lot. A house bot on its own plays a whole team.
"""

import secrets
from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

from turnhall.engine.errors import Code, Refused
from turnhall.engine.rng import Rng
from turnhall.store.records import PlayerRecord, TournamentRecord

Team = list[PlayerRecord]
JOINED_BY = " + "


def teams_in(record: TournamentRecord) -> list[Team]:
    """Each entrant's players. Unless they entered together, that is one."""
    return [record.players_of(entrant) for entrant in record.entrants]


def as_fields(teams: Sequence[Team]) -> dict[str, Any]:
    """The fields of a record that has these entrants."""
    partners = {team[0].id: team[1:] for team in teams if len(team) > 1}
    return {"entrants": [team[0] for team in teams if team], "partners": partners}


def team_name(team: Team) -> str:
    return JOINED_BY.join(player.name for player in team)


def named_entrants(record: TournamentRecord) -> list[PlayerRecord]:
    """The entrants, each under the names of all its players."""
    return [
        msgspec.structs.replace(team[0], name=team_name(team)) if team[1:] else team[0]
        for team in teams_in(record)
    ]


def seated_players(record: TournamentRecord, seating: Sequence[int]) -> list[PlayerRecord]:
    """Who has each seat. An entrant with fewer players than seats is a bot, which has them all."""
    teams = [record.players_of(record.entrants[entrant]) for entrant in seating]
    return [team[seating[:seat].count(seating[seat]) % len(team)] for seat, team in enumerate(teams)]


def team_size(record: TournamentRecord) -> int:
    return max(Counter(record.plan.teams).values()) if record.plan.together else 1


def check_team(record: TournamentRecord, players: int) -> None:
    if players > 1 and not record.plan.together:
        why = "nobody names a partner in this tournament; that needs one whose teams enter together"
        raise Refused(Code.NOT_ALLOWED, why, "no_partners")
    if players > team_size(record):
        raise Refused(Code.NOT_ALLOWED, f"a team has only {team_size(record)} players", "team_full")


def with_player(record: TournamentRecord, player: PlayerRecord, named: Sequence[str]) -> list[Team]:
    """The entrants once the player has joined, naming the partners with these ids.

    If one of those has entered, the player joins their team, unless it waits for others. An entrant who
    is still alone may join again, to name a partner after all.
    """
    check_team(record, 1 + len(named))
    teams = [team for team in teams_in(record) if [one.id for one in team] != [player.id]]
    wanted = [team for team in teams if any(one.id in named for one in team)]
    if not named:
        short = (team for team in teams if len(team) < team_size(record))
        wanted = [team for team in short if player.id in record.invited.get(team[0].id, ())][:1]
    if not wanted:
        teams.insert(len(teams) - record.plan.baselines, [player])
        return teams
    team = wanted[0]
    promised = {player.id, *(one.id for one in team), *record.invited.get(team[0].id, ())}
    if team[0].bot or len(wanted) > 1 or len(promised) > team_size(record):
        raise Refused(Code.NOT_ALLOWED, f"the team of {team_name(team)} has no place free", "team_full")
    team.append(player)
    return teams


def with_enrolled(record: TournamentRecord, asked: Sequence[Team]) -> tuple[list[Team], list[PlayerRecord]]:
    """The entrants once an organiser has enrolled these, and the players for whom that is news.

    A team takes its players from wherever they were. One who is named alone, and has entered, stays put.
    """
    teams, news = teams_in(record), list[PlayerRecord]()
    entered = {player.id for player in record.players}
    partnered = Counter(player.id for team in asked if len(team) > 1 for player in team)
    for team in asked:
        if twice := next((one for one in team if partnered[one.id] > 1), None):
            raise Refused(Code.BAD_MESSAGE, f"{twice.name} is named twice, and can be in only one team")
        if len(team) > 1:
            teams = [[one for one in other if all(one.id != own.id for own in team)] for other in teams]
        elif team[0].id in entered or team[0].id in partnered:
            continue
        entered.add(team[0].id)
        teams.insert(len(teams) - record.plan.baselines, team)
        news += team
    return teams, news


def full_teams(record: TournamentRecord) -> list[Team]:
    """The entrants at the start. Raises Refused if some player would be left without a whole team."""
    teams, size = teams_in(record), team_size(record)
    short = [team for team in teams if len(team) < size and not team[0].bot and not record.assignment]
    formed: list[Team] = []
    for team in sorted(Rng(secrets.token_hex(16)).shuffled(short), key=len, reverse=True):
        if own := next((other for other in formed if len(other) + len(team) <= size), None):
            own += team
            team.clear()
        else:
            formed.append(team)
    if any(len(team) < size for team in formed):
        count = sum(map(len, formed))
        who = "1 player" if count == 1 else f"{count} players"
        why = f"teams of {size} cannot be made of the {who} without one; let somebody join or leave"
        raise Refused(Code.BAD_OPTIONS, f"{why}, or enrol NAME+house:LEVEL", "team_short")
    return [team for team in teams if team]
