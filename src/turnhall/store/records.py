"""The stored form of rooms, matches, accounts and tournaments.

These structs are the data format: a field may be added with a default, but never renamed or removed
without a migration.
"""

from typing import Any

import msgspec

from turnhall.contest.model import Conduct, Plan, Status, Step
from turnhall.contest.ratings import Rating
from turnhall.engine.commands import Abort, Departure, Pause, Resume
from turnhall.engine.fingerprint import Fingerprint
from turnhall.engine.result import Result
from turnhall.engine.setup import Setup
from turnhall.store.coursework import FIRST_CLASS, Version


class PlayerRecord(msgspec.Struct, omit_defaults=True, gc=False):
    """A player as rooms, matches and tournaments name them. `bot` is the level of a house bot."""

    id: str
    name: str
    bot: str | None = None
    cannot_reconnect: bool = msgspec.field(default=False, name="fleeting")
    """Whether the player came by a protocol that has no way to reconnect."""
    site_user: str = ""
    """Another site's id for a player who came by its ticket. Only that site may be told it."""

    def public(self) -> "PlayerRecord":
        """The player without `site_user`, as any answer or export must have them."""
        return msgspec.structs.replace(self, site_user="") if self.site_user else self


class MemberRecord(msgspec.Struct, omit_defaults=True):
    """A player's place in a room."""

    player: PlayerRecord
    ready: bool = False
    rematch: bool = False
    companion: bool = False
    """They play only for the others' sake, so they never become host and do not keep the room open."""
    latecomer: bool = False
    """They joined during the room's last match, so they are shown its end although they had no seat."""
    team: int | None = None
    """Their team in the next match, if the host has fixed the teams."""


class FixtureRecord(msgspec.Struct, omit_defaults=True):
    """What a rated room's match is for: a leg of a tournament, or without one, the ladder."""

    tournament: str | None = None
    pairing: int = 0
    leg: int = 0
    absent: list[int] = []
    game_version: int | None = None
    """A tournament's matches are all played by one version of the rules."""
    private: bool = False
    for_people: bool = False
    seed: str | None = None
    """The seed of its deal and of its house bots' luck, if they are not left to chance."""
    withheld: bool = False
    """Whether only its players and organisers may see it."""
    yields: bool = False
    """Whether it is in a player's own tournament, whose house bots must not slow an organiser's."""


class Unseat(msgspec.Struct, tag="unseat", array_like=True):
    """An order to take a player out of a match, which finds their seat when it is carried out."""

    player: str
    reason: Departure


class ClockReading(msgspec.Struct, frozen=True, omit_defaults=True):
    """The seconds that a match's clocks had left when its log had `step` entries."""

    match: str
    step: int
    prompts: dict[int, float]
    """By seat."""
    wait: float | None = None


class RoomRecord(msgspec.Struct, omit_defaults=True):
    """All that is needed to restore a room. Its match is stored separately."""

    code: str
    game: str
    name: str
    created: float
    options: dict[str, Any]
    seats: int | None = None
    password: str | None = None
    """The password is stored as a salted hash."""
    private: bool = False
    auto_start: bool = False
    host: str = ""
    members: list[MemberRecord] = []
    kicked: list[str] = []
    played: int = 0
    match: str | None = None
    walk_in: bool = False
    fixture: FixtureRecord | None = None
    deferred: list[Pause | Resume | Unseat] = []
    """What was decided about its match while that was held, to be applied when it goes on."""
    secret: str = ""
    """The secret in the room's invitation link, if the room is private or has a password."""
    clocks: ClockReading | None = None
    """The latest reading of its match's clocks, if a restart must not refill them."""
    hours_away: dict[str, int] = {}
    """In a slow room, for how long each member has been away while a server was running."""
    origin: str = ""
    """In a slow room, a keyed hash of the address whose quota it counts towards."""


class Ruling(msgspec.Struct):
    """A command from the coordinator to the node that owns a rated match."""

    match: str
    command: Pause | Resume | Abort | Unseat


class Outcome(msgspec.Struct):
    """How a rated match went. Its lists are by seat, and are empty if the match could not be dealt."""

    room: RoomRecord
    players: list[str] = []
    result: Result | None = None
    conduct: list[Conduct] = []
    deserted: bool = False
    """None of its players was connected as it ended."""


class MatchSummary(msgspec.Struct, omit_defaults=True):
    """What a list of matches shows. Times are Unix seconds."""

    id: str
    game: str
    players: list[PlayerRecord]
    started: float
    ended: float | None = None
    result: Result | None = None
    tournament: str | None = None
    versions: list[Version | None] = []
    """By seat, the hand-ins that played, if a worker played the match."""

    def public(self) -> "MatchSummary":
        """What an answer or an export may hold."""
        return msgspec.structs.replace(self, players=[player.public() for player in self.players])


class MatchRecord(msgspec.Struct):
    """A live or finished match, with all that is needed to play it again from the start."""

    summary: MatchSummary
    room: str
    listed: bool
    setup: Setup
    log: msgspec.Raw = msgspec.Raw(b"[]")
    """A JSON array of entries."""
    illegal: list[int] = []
    """How many illegal moves each seat has tried, in a rated match."""
    fingerprints: list[Fingerprint] = []


class ResetRecord(msgspec.Struct, frozen=True):
    """A link with which to set an account's password, once."""

    hash: str
    expires: float


class TableScore(msgspec.Struct, frozen=True):
    """What some players scored together in a cooperative game."""

    at: float
    terms: str
    """The game, seats and options. Only scores on the same terms are compared."""
    players: list[str]
    score: float


class AccountRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """A registered player, with their credentials and ratings."""

    id: str
    username: str
    created: float
    firstname: str = ""
    lastname: str = ""
    password: str | None = None
    """The password is stored as an argon2 hash."""
    token: str | None = None
    """The hash of its bot token."""
    pseudonym: str = ""
    organiser: bool = False
    rostered: bool = False
    ratings: dict[str, Rating] = {}
    login_generation: int = 0
    """Sessions from any other generation have ended, except `kept_session`."""
    kept_session: str = ""
    logged_out: dict[str, int] = {}
    """When each session that was logged out expires, by its id."""
    reset: ResetRecord | None = None
    columns: dict[str, str] = {}
    """The other cells of its row in the roster, by heading. Only organisers see them."""
    group: str = ""
    """Its team in the class of its latest roster."""
    token_used: bool = True
    """False only for a roster's token that has yet to be used."""
    last_tables: dict[str, TableScore] = {}
    """Its latest rated table in each cooperative game, with which scores are compared after a restart."""
    classes: dict[str, str] = {}
    """Its team in each class. Accounts from before there were classes lack it, so read `teams_by_class`."""
    class_columns: dict[str, dict[str, str]] = {}
    """If it is in several classes, its `columns` in each, since their grade books may share a heading."""

    def columns_in(self, class_name: str) -> dict[str, str]:
        return self.class_columns.get(class_name, self.columns)

    @property
    def teams_by_class(self) -> dict[str, str]:
        """Each class that it is in, with the name of its team there, which is empty if it has none."""
        return self.classes or ({FIRST_CLASS: self.group} if self.rostered else {})

    @property
    def shown_name(self) -> str:
        return self.pseudonym or self.username

    @property
    def player(self) -> PlayerRecord:
        return PlayerRecord(self.id, self.shown_name)


class BanRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """The latest decision about a player's ban. An erased player stays banned for good."""

    player: PlayerRecord
    at: float
    reason: str = ""
    address: str = ""
    """New guests and accounts from this address are turned away."""
    erased: bool = False
    lifted: bool = False


class TournamentRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """A tournament's terms, entrants and status. Its pairings and results are in its log."""

    id: str
    game: str
    name: str
    host: PlayerRecord
    plan: Plan
    options: dict[str, Any]
    created: float
    no_show_seconds: float
    pause_seconds: float
    open: bool
    official: bool = False
    """Whether an organiser made it. If so it is rated, and its matches are played before any others."""
    barred: list[str] = []
    status: Status = "waiting"
    entrants: list[PlayerRecord] = []
    start_at: float | None = None
    started: float | None = None
    ended: float | None = None
    winners: list[str] = []
    rules_version: int = 1
    """The version of the rules for byes and ranking under which it is played."""
    game_version: int | None = None
    """The version of the game at its start. Without one, its matches are played by the newest."""
    held: str | None = None
    """Why the installed games cannot play it."""
    for_people: bool = False
    guests: bool = False
    private: bool = False
    sequel_to: str | None = None
    always_ready: list[str] = []
    """The ids of the entrants whose bots play for them, in a tournament for people."""
    former_guests: list[PlayerRecord] = []
    """The guests who left before the start. The log names them, and they have no account to look up."""
    deals: str = ""
    """The secret from which the seeds of its deals are made, if they are not left to chance."""
    assignment: str | None = None
    """The assignment whose final it is. Then workers play it, and nobody needs to be connected."""
    hand_ins: dict[str, Version] = {}
    """In a final, the hand-in that plays for each entrant, by the entrant's id."""
    until_sure: bool = False
    """If its plan has no budget, it gets the default one at the start, when its size is known."""
    partners: dict[str, list[PlayerRecord]] = {}
    """Where teams enter together: each entrant's further players, by the entrant's id."""
    invited: dict[str, list[str]] = {}
    """The ids of the partners whom an entrant has named, and for whom its team keeps a place."""
    ready: list[str] = []
    """In a slow tournament, the ids of those who have agreed to their next match."""

    def players_of(self, entrant: PlayerRecord) -> list[PlayerRecord]:
        return [entrant, *self.partners.get(entrant.id, ())]

    @property
    def players(self) -> list[PlayerRecord]:
        """The entrants and their partners."""
        return [player for entrant in self.entrants for player in self.players_of(entrant)]

    @property
    def people(self) -> list[PlayerRecord]:
        """Everybody whose name is stored here."""
        return [*self.former_guests, self.host, *self.players]

    @property
    def live(self) -> bool:
        return self.status not in ("finished", "cancelled")


class TournamentEntry(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """An entry of a tournament's log: a step of the contest, an act (what somebody did), or both."""

    at: float
    step: Step | None = None
    by: str = ""
    act: str = ""
    detail: str = ""
    ratings: tuple[tuple[float, float, float], ...] = ()
    """After a rated leg, by seat: the mean, its uncertainty, and what the mean gained."""
    about: tuple[str, ...] | None = None
    """The ids of those whom an act concerns, and then `by` is an id too. An act without it has names
    in `by` and `detail`."""


StoredTournament = tuple[TournamentRecord, list[TournamentEntry]]
