"""What an entrant, a tournament's host and an organiser may each do to it. Every act is recorded."""

import time
from itertools import chain
from math import inf

import msgspec

from turnhall import limits
from turnhall.catalog import find_game
from turnhall.common.user_text import clean_line
from turnhall.contest.model import Status, Withdrawn
from turnhall.engine.commands import Pause, Resume
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import OPERATOR_ID
from turnhall.hall.rated.tournaments.actor import Actor
from turnhall.hall.rated.tournaments.house_entrants import (
    check_players_share,
    house_entrants,
    is_house,
    names_another_bot,
    not_a_house_bot,
)
from turnhall.hall.rated.tournaments.partnerships import (
    Team,
    as_fields,
    check_team,
    named_entrants,
    with_enrolled,
    with_player,
)
from turnhall.hall.rated.tournaments.registry import Tournaments
from turnhall.hall.rated.tournaments.schedule import Schedule
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.rated.tournaments.voiding import Voiding
from turnhall.protocol.tournament_terms import Action, Particulars
from turnhall.room.names import distinct_names
from turnhall.store.records import PlayerRecord

_UNDER_WAY: tuple[Status, ...] = ("running", "paused")
_WHEN: dict[Action, tuple[Status, ...]] = {
    "join": ("waiting",),
    "leave": ("waiting", *_UNDER_WAY),
    "start": ("waiting",),
    "cancel": ("waiting", *_UNDER_WAY),
    "enrol": ("waiting",),
    "pause": ("running",),
    "resume": ("paused",),
    "void": (*_UNDER_WAY, "finished"),
    "restore": _UNDER_WAY,
    "walkover": ("running",),
    "disqualify": ("waiting", *_UNDER_WAY, "finished"),
    "remove": ("waiting", *_UNDER_WAY),
    "ready": ("waiting", *_UNDER_WAY),
    "unready": ("waiting", *_UNDER_WAY),
}
_OWN_ACTS: tuple[Action, ...] = ("join", "leave", "ready", "unready")
_HOSTING_PEOPLE: tuple[Action, ...] = ("start", "cancel", "pause", "resume", "remove")


def perform(
    registry: Tournaments, tournament: Tournament, actor: Actor, action: Action, given: Particulars
) -> None:
    record = tournament.record
    if not record.guests:
        actor.check_has_account()
    if not (actor.organiser or (action in _OWN_ACTS and not record.assignment)):
        _check_may_host(tournament, actor, action, given)
    if record.status not in _WHEN[action]:
        why = f"cannot {action}: the tournament is {record.status}"
        raise Refused(Code.NOT_ALLOWED, why, f"tournament_{record.status}")
    if given.reason:
        clean_line(given.reason, "a reason", limits.NOTE_CHARACTERS)
    getattr(_Act(registry, tournament, actor, given), action)()


def _check_may_host(tournament: Tournament, actor: Actor, action: Action, given: Particulars) -> None:
    """People wait for each other without end, so their host has the means to end a wait."""
    record, player = tournament.record, actor.player
    if action == "enrol" and given.names and all(is_house(name) and "+" not in name for name in given.names):
        actor.check_has_account()
        is_for_host = not record.official
    elif record.for_people and not record.official:
        is_for_host = action in _HOSTING_PEOPLE
    else:
        is_for_host = action in ("start", "cancel") and not record.started
    may = player.id == record.host.id if action == "cancel" else tournament.is_hosted_by(player.id)
    if not is_for_host:
        raise Refused(Code.NOT_ALLOWED, "only an organiser may do that", "needs_organiser")
    if not may:
        raise Refused(Code.NOT_ALLOWED, "only its host or an organiser may do that", "needs_tournament_host")


class _Act:
    """One act on one tournament. Each action is the method of the same name."""

    def __init__(
        self, registry: Tournaments, tournament: Tournament, actor: Actor, given: Particulars
    ) -> None:
        self.registry = registry
        self.tournament = tournament
        self.record = tournament.record
        self.actor = actor
        self.by = actor.player
        self.given = given

    @property
    def schedule(self) -> Schedule:
        return self.registry.schedules[self.tournament.id]

    @property
    def _first_baseline(self) -> int:
        return len(self.record.entrants) - self.record.plan.baselines

    def join(self) -> None:
        names = self.given.names if self.record.plan.teams else []
        number = self.tournament.number_of(self.by.id)
        if number is not None and (not names or self.record.entrants[number].id in self.record.partners):
            return
        if self.by.id in self.record.barred:
            raise Refused(Code.NOT_ALLOWED, "you have been disqualified", "disqualified")
        if (number is None and not self.record.open) or self.by.id == OPERATOR_ID:
            raise Refused(Code.NOT_ALLOWED, "entrants are enrolled by an organiser", "by_enrolment")
        check_team(self.record, 1 + len(names))
        named = [one.id for one in map(self._partner, names) if one.id != self.by.id]
        teams = with_player(self.record, self.by, named)
        invited = self.record.invited | ({self.by.id: named} if named else {})
        self._set_entrants(teams, "join", self.by, invited=invited)

    def _partner(self, name: str) -> PlayerRecord:
        """An account can be named before it has joined, and a guest only afterwards."""
        return self._entered(name) or self.registry.accounts.find(name).player

    def enrol(self) -> None:
        given = [sorted(self._team_names(name), key=is_house) for name in self.given.names]
        people = [[self._account(name) for name in names if not is_house(name)] for names in given]
        bots = iter(self._house_bots([*filter(is_house, chain.from_iterable(given))]))
        asked = [
            own + [next(bots) for _ in names[len(own) :]] for own, names in zip(people, given, strict=True)
        ]
        # They are sorted by name, since the order of the class list would give pseudonyms away.
        asked.sort(key=lambda team: (bool(team[0].bot), "" if team[0].bot else team[0].name))
        teams, newcomers = with_enrolled(self.record, asked)
        self._set_entrants(teams, "enrol")
        self.tournament.note(self.by, "enrol", about=newcomers)

    def _team_names(self, name: str) -> list[str]:
        """A username may have a plus sign in it, and then it is that account that is meant."""
        names = [name] if self.registry.accounts.named(name) else [one.strip() for one in name.split("+")]
        check_team(self.record, len(names))
        return names

    def _house_bots(self, specs: list[str]) -> list[PlayerRecord]:
        if not specs:
            return []
        rules, entrants = find_game(self.registry.games, self.record.game), self.record.players
        taken = {text for entrant in entrants for text in (entrant.id, entrant.name)}
        bots = house_entrants(rules, specs, taken.__contains__)
        if not self.actor.organiser:
            check_players_share([*entrants, *bots])
        return bots

    def leave(self) -> None:
        self._withdraw(self._player(self.by), "leave")

    def disqualify(self) -> None:
        self._withdraw(self._named_entrant(), "disqualify")

    def remove(self) -> None:
        self._withdraw(self._named_entrant(), "remove")

    def ready(self) -> None:
        self._set_ready(True)

    def unready(self) -> None:
        self._set_ready(False)

    def _set_ready(self, ready: bool) -> None:
        player, standing = self._player(self.by), self.record.always_ready
        if not self.record.for_people:
            raise Refused(Code.NOT_ALLOWED, "this tournament's matches begin without being asked for")
        if (always := ready and self.given.always) != (self.by.id in standing):
            others = [other for other in standing if other != self.by.id]
            self.tournament.change("ready", self.by, always_ready=[*others, self.by.id] if always else others)
        if self.record.started:
            self.schedule.set_ready(player.id, ready)

    def start(self) -> None:
        if self.given.at is None:
            self.registry.start(self.tournament, self.by)
        else:
            self.tournament.note(
                self.by, "schedule", time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.given.at))
            )
            self.tournament.change("schedule", self.by, start_at=self.given.at)

    def cancel(self) -> None:
        self._set_status("cancel", "cancelled", ended=time.time())
        if self.record.started:
            self.schedule.strike_all("the tournament was cancelled")

    def pause(self) -> None:
        self._set_status("pause", "paused")
        self.schedule.command_all(Pause())

    def resume(self) -> None:
        self._set_status("resume", "running")
        self.schedule.patience.restart()
        self.schedule.command_all(Resume())
        self.schedule.advance()

    def void(self) -> None:
        if not self._voiding.void_running():
            self._voiding.void()
            self._carry_on("void")
        elif self.record.held:  # To void a held match is to give up on the rules that it began with.
            self.tournament.take_installed_version()
            self.schedule.advance()

    def restore(self) -> None:
        self._voiding.restore()
        self._carry_on("restore")

    def walkover(self) -> None:
        self._voiding.walkover()
        self._carry_on("walkover")

    @property
    def _voiding(self) -> Voiding:
        return Voiding(self.schedule, self.registry.accounts, self.by, self.given)

    def _withdraw(self, player: PlayerRecord, act: str) -> None:
        """Before the start this takes out one player, and after it their whole team."""
        tournament, number = self.tournament, self.tournament.numbers[player.id]
        news = "leave" if act == "remove" else act
        if number >= self._first_baseline:
            raise Refused(Code.NOT_ALLOWED, f"{player.name} is a baseline, which every entrant must play")
        if not self.record.started:
            changes = tournament.without(player)
            # A player's leaving is logged once, or joining and leaving could make the log endless.
            if act != "leave" or not tournament.has_noted(act, player):
                tournament.note(self.by, act, self.given.reason, about=[player])
            if act == "disqualify":
                changes["barred"] = [*self.record.barred, player.id]
            if player.id == self.record.host.id and not (self.record.official or self.record.for_people):
                # A player's own tournament passes to the oldest account, or ends with its last entrant.
                heir = min((e for e in changes["entrants"] if not e.bot), key=self._registered, default=None)
                changes |= {"host": heir} if heir else {"status": "cancelled", "ended": time.time()}
            tournament.change(news, player, **changes)
            return
        team = self.record.players_of(self.record.entrants[number])
        tournament.note(self.by, act, self.given.reason, Withdrawn(number, act == "disqualify"), team)
        self.schedule.unseat([one.id for one in team], "kicked" if act == "disqualify" else "left")
        self._carry_on(news, player)

    def _registered(self, player: PlayerRecord) -> float:
        account = self.registry.accounts.by_id.get(player.id)
        return account.created if account else inf

    def _carry_on(self, news: str, about: PlayerRecord | None = None) -> None:
        """A finished tournament reopens, if only to be ranked again."""
        status = "running" if self.record.status == "finished" else self.record.status
        self.tournament.change(news, about, status=status, ended=None, winners=[])
        self.schedule.patience.restart()
        self.schedule.advance()

    def _set_entrants(
        self, teams: list[Team], news: str, about: PlayerRecord | None = None, **fields: object
    ) -> None:
        record, entrants = self.record, [*chain.from_iterable(teams)]
        most = limits.ENTRANTS_WITH_GUESTS if record.guests else limits.ENTRANTS
        if len(entrants) > most or len(record.former_guests) >= limits.ENTRANTS:
            raise Refused(Code.ROOM_FULL, f"a tournament has at most {most} entrants", "tournament_full")
        if record.guests:  # The host comes first, and so keeps their name even without taking part.
            given = {player.id: player.name for player in (record.host, *entrants)}
            names = distinct_names(given, self.registry.accounts.is_taken)
            teams = [[msgspec.structs.replace(one, name=names[one.id]) for one in team] for team in teams]
        self.tournament.change(news, about, **as_fields(teams), **fields)

    def _set_status(self, act: str, status: Status, **fields: float) -> None:
        self.tournament.note(self.by, act, self.given.reason)
        self.tournament.change(act, self.by, status=status, **fields)

    def _account(self, name: str) -> PlayerRecord:
        if names_another_bot(name) and not self.registry.accounts.named(name):
            raise not_a_house_bot(name)
        return self.registry.accounts.find(name).player

    def _entered(self, name: str) -> PlayerRecord | None:
        """The player with this id or name. The name of a team stands for its first player."""
        players = self.record.players
        by_name = (one for one in (*players, *named_entrants(self.record)) if one.name == name)
        return next(chain((one for one in players if one.id == name), by_name), None)

    def _named_entrant(self) -> PlayerRecord:
        if len(self.given.names) != 1:
            raise Refused(Code.BAD_MESSAGE, "name one entrant")
        (name,) = self.given.names
        bearer = self._entered(name)
        if (
            bearer is None
            and (self.record.guests or is_house(name))
            and not self.registry.accounts.named(name)
        ):
            raise Refused(Code.NOT_ALLOWED, f"{name!r:.40} is not an entrant", "not_an_entrant")
        return self._player(bearer or self.registry.accounts.find(name).player)

    def _player(self, player: PlayerRecord) -> PlayerRecord:
        """The player as this tournament names them."""
        number = self.tournament.number_of(player.id)
        if number is None:
            raise Refused(Code.NOT_ALLOWED, f"{player.name} is not an entrant", "not_an_entrant")
        team = self.record.players_of(self.record.entrants[number])
        return next(one for one in team if one.id == player.id)
