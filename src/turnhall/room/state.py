"""What a room holds, and what follows from that. Only the machine changes it."""

from collections.abc import Callable, Collection, Mapping

import msgspec

from turnhall.common.user_text import appearance
from turnhall.engine.game import NO_RULES, GameType
from turnhall.engine.match import Match
from turnhall.engine.setup import allowed_count, plain_options
from turnhall.protocol.replies import Identity, Phase, Seating
from turnhall.room.chat import Chat
from turnhall.room.names import distinct_names, numbered_name
from turnhall.room.policies import RoomPolicy, is_slow
from turnhall.room.settings import Hold, RoomSettings
from turnhall.store.records import MatchRecord, MemberRecord, PlayerRecord, RoomRecord


class RoomMatch:
    """A room's running or last match, with its players. The room only reads it."""

    __slots__ = ("match", "record", "seated", "teams")

    def __init__(self, record: MatchRecord, match: Match | None) -> None:
        """`match` is None while the room is held."""
        self.record = record
        self.match = match
        self.seated = tuple([player.id for player in record.summary.players])
        """The players' ids, by seat."""
        self.teams = record.summary.result.teams if record.summary.result else None
        """Their teams, by seat."""

    @property
    def seating(self) -> Seating:
        summary, teams = self.record.summary, self.teams
        players = [
            Identity(player.id, player.name, player.bot, teams[seat] if teams else None)
            for seat, player in enumerate(summary.players)
        ]
        return Seating(summary.id, players, self.record.setup.version)

    def is_playing(self, player_id: str) -> bool:
        """Whether the player still has a part in the match."""
        if player_id not in self.seated:
            return False
        return self.match is None or self.match.is_playing(self.seated.index(player_id))

    def is_deserted(self, present: Collection[str]) -> bool:
        """Whether every person who was dealt in has left the match, or is not among the present.

        In a tournament, house bots have a result of their own to play for, and so count as people.
        """
        departed, summary = self.match.stage.departed if self.match else (), self.record.summary
        return all(
            (player.bot and not summary.tournament) or seat in departed or player.id not in present
            for seat, player in enumerate(summary.players)
        )


class Room:
    """The state of one room. A person is any member who is not a house bot."""

    __slots__ = (
        "away_since",
        "capacity",
        "chat",
        "closed",
        "counting_down",
        "facts",
        "is_account_name",
        "last",
        "members",
        "min_seats",
        "names",
        "policy",
        "settings",
        "slow",
        "usual_policy",
        "watchers",
        "witnesses",
    )

    def __init__(
        self,
        record: RoomRecord,
        policy: RoomPolicy,
        settings: RoomSettings | Hold,
        last: RoomMatch | None,
        away_since: dict[str, float],
        is_account_name: Callable[[str], bool],
    ) -> None:
        self.facts = msgspec.structs.replace(record, members=[])
        """The room as it is stored, apart from its members. It has a host while any person could be one."""
        self.usual_policy = policy
        self.members = {member.player.id: member for member in record.members}
        """In the order of their arrival."""
        self.watchers: dict[str, PlayerRecord] = {}
        self.away_since = away_since
        """When each member who is not connected lost their connection."""
        self.last = last
        """The running match, or else the last one."""
        self.witnesses: set[str] = set()
        """The watchers who saw that match, and so are shown its end if they come back."""
        self.chat: Chat | None = None
        self.counting_down = False
        self.closed = False
        self.is_account_name = is_account_name
        self.use(settings)
        if last and self.running:
            self.seat(last)
        self.names = self.distinct_names()
        """What each member is called here, by id."""

    @property
    def phase(self) -> Phase | None:
        """None between matches."""
        match = self.last.match if self.last else None
        if match and match.result is None:
            return "paused" if match.paused else "playing"
        return "held" if isinstance(self.settings, Hold) else None

    @property
    def running(self) -> Match | None:
        match = self.last.match if self.last else None
        return match if match and match.result is None else None

    @property
    def rules(self) -> GameType:
        return self.settings.rules if isinstance(self.settings, RoomSettings) else NO_RULES

    @property
    def hold(self) -> Hold | None:
        return self.settings if isinstance(self.settings, Hold) else None

    @property
    def held_match(self) -> RoomMatch | None:
        return self.last if self.last and self.last.match is None else None

    def use(self, settings: RoomSettings | Hold) -> None:
        """Without its rules, a room keeps its options, and seats those who are in it."""
        self.settings, seats = settings, self.facts.seats
        if isinstance(settings, Hold):
            self.min_seats = self.capacity = seats or max(len(self.members), 1)
        else:
            self.facts.options, self.min_seats = plain_options(settings.options), settings.counts[0]
            self.capacity = allowed_count(settings.counts, seats or settings.counts[-1])
        slow_policy = self.usual_policy.when_slow if is_slow(self.facts.options) else None
        self.policy: RoomPolicy = slow_policy or self.usual_policy
        self.slow: bool = self.policy.slow

    def would_turn_slow(self, changes: Mapping[str, object]) -> bool:
        return not self.slow and self.usual_policy.when_slow is not None and is_slow(changes)

    def seat(self, match: RoomMatch) -> None:
        """Take a match that is played with the room's present settings."""
        assert isinstance(self.settings, RoomSettings)
        self.last, match.teams = match, self.settings.teams(len(match.seated))

    @property
    def next_teams(self) -> list[int] | None:
        """Each seat's team, at the smallest table with which the next match could begin."""
        settings = self.settings
        if isinstance(settings, Hold) or self.policy.one_match:
            return None
        starts_when_full = self.facts.auto_start and not self.facts.played
        least = max(self.capacity if starts_when_full else 0, len(self.members))
        for seats in settings.counts:
            if seats >= least:
                return settings.teams(seats)
        return None

    @property
    def has_fixed_teams(self) -> bool:
        return any(member.team is not None for member in self.members.values())

    @property
    def full(self) -> bool:
        return len(self.members) >= self.capacity

    @property
    def people(self) -> list[MemberRecord]:
        return [member for member in self.members.values() if not member.player.bot]

    @property
    def attended(self) -> bool:
        """Whether it is worth listing: somebody is connected, or a match is running that is not slow."""
        is_lively = self.running is not None and not self.slow
        return not self.hold and (is_lively or len(self.people) > len(self.away_since))

    def has(self, player_id: str) -> bool:
        return player_id in self.members or player_id in self.watchers

    def shows_match_to(self, player_id: str) -> bool:
        """Whoever played or watched the last match is shown its end again, since they may have missed it."""
        member, seated = self.members.get(player_id), self.last.seated if self.last else ()
        was_there = (member and (member.latecomer or player_id in seated)) or player_id in self.witnesses
        return bool(self.running or was_there)

    def away_for(self, player_id: str, now: float) -> float:
        return now - self.away_since.get(player_id, now)

    def all_away_for(self, now: float) -> float:
        """For how long no person has been connected."""
        return min([self.away_for(person.player.id, now) for person in self.people], default=0.0)

    def has_name(self, name: str, but: str = "") -> bool:
        return appearance(name) in {appearance(shown) for other, shown in self.names.items() if other != but}

    def numbered_name(self, stem: str) -> str:
        """The stem with the lowest number that makes it neither a member's name nor an account's."""
        return numbered_name(stem, lambda name: self.has_name(name) or self.is_account_name(name))

    def free_name(self, player: PlayerRecord) -> str:
        """The player's name, with a number if another member or a seat in the running match has it."""
        seats = self.last.record.summary.players if self.running and self.last else []
        in_match = {appearance(seat.name) for seat in seats if seat.id != player.id}

        def is_taken(name: str) -> bool:
            return self.has_name(name, but=player.id) or appearance(name) in in_match

        if not is_taken(player.name):
            return player.name
        return numbered_name(player.name, lambda name: is_taken(name) or self.is_account_name(name), first=2)

    def distinct_names(self) -> dict[str, str]:
        given = {player_id: member.player.name for player_id, member in self.members.items()}
        return distinct_names(given, self.is_account_name)

    def players(self) -> list[PlayerRecord]:
        """The members, under the names that they have here."""
        return [
            msgspec.structs.replace(m.player, name=self.names[m.player.id]) for m in self.members.values()
        ]

    def record(self) -> RoomRecord | None:
        """What is to be stored, which for a closed room is nothing."""
        return None if self.closed else msgspec.structs.replace(self.facts, members=[*self.members.values()])
