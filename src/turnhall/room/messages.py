"""A room as its viewers and the list of rooms see it."""

from itertools import islice

from turnhall.engine.errors import Code, Refused
from turnhall.protocol.replies import ChatHistory, Identity, Member, RoomInfo, RoomState, Watchers
from turnhall.protocol.requests import ReadChat, RoomQuestion
from turnhall.room import seating
from turnhall.room.offers import Waiting, offers, waiting
from turnhall.room.state import Room

LISTED_WATCHERS = 20


def invitation(room: Room) -> str | None:
    return f"{room.facts.code}-{room.facts.secret}" if room.facts.secret else None


def room_info(room: Room) -> RoomInfo:
    facts, playing = room.facts, bool(room.running or room.held_match)
    seats, locked = (len(room.members), room.capacity), facts.password is not None
    return RoomInfo(facts.code, facts.game, facts.name, *seats, locked, playing, facts.walk_in)


def answer(room: Room, player_id: str, question: RoomQuestion) -> ChatHistory | Watchers:
    """Watchers are told on request, since to announce each of a crowd to all would cost its square."""
    code = room.facts.code
    if not room.has(player_id):
        raise Refused(Code.NOT_ALLOWED, f"you are not in room {code}")
    if isinstance(question, ReadChat):
        return ChatHistory(code, room.chat.lines_for(player_id) if room.chat else [], question.ref)
    first = [Identity(one.id, room.free_name(one)) for one in islice(room.watchers.values(), LISTED_WATCHERS)]
    return Watchers(code, len(room.watchers), first, question.ref)


def room_state(room: Room) -> RoomState:
    """It is the same for every viewer, so that it is encoded once."""
    facts, phase = room.facts, room.phase
    wait = Waiting(phase, []) if phase else waiting(room)
    has_teams = bool(room.next_teams or (room.last and room.last.teams))
    teams = seating.next_teams(room) if has_teams else {}
    members = [
        Member(
            id=player_id,
            name=room.names[player_id],
            ready=member.ready,
            connected=player_id not in room.away_since,
            rematch=member.rematch,
            bot=member.player.bot,
            can=() if member.player.bot else offers(room, member, phase, has_teams),
            team=teams.get(player_id),
        )
        for player_id, member in room.members.items()
    ]
    return RoomState(
        code=facts.code,
        game=facts.game,
        name=facts.name,
        host=facts.host,
        members=members,
        seats=room.capacity,
        min_seats=room.min_seats,
        options=facts.options,
        locked=facts.password is not None,
        private=facts.private,
        auto_start=facts.auto_start,
        walk_in=facts.walk_in,
        hosted=room.policy.has_host,
        rated=room.policy.one_match,
        match=room.last.seating if room.last else None,
        held=room.hold.reason if room.hold else None,
        invitation=invitation(room),
        status=wait.status,
        waiting_for=wait.players,
        missing=wait.missing,
        tournament=facts.fixture.tournament if facts.fixture else None,
        slow=room.slow,
        team_sizes=[len(seats) for seats in seating.team_seats(room)] if teams else [],
        fixed_teams=bool(teams) and room.has_fixed_teams,
    )
