"""What an entrant, a tournament's host and an organiser may each do to it. Every act is recorded."""

import time
from typing import Any

from turnhall import limits
from turnhall.common.user_text import clean_line
from turnhall.contest.model import Status, Withdrawn
from turnhall.engine.commands import Pause, Resume
from turnhall.engine.errors import Code, Refused
from turnhall.hall.rated.tournaments.registry import Tournaments
from turnhall.hall.rated.tournaments.schedule import Schedule
from turnhall.hall.rated.tournaments.tournament import Tournament
from turnhall.hall.rated.tournaments.voiding import Voiding
from turnhall.protocol.tournament_terms import Action, Particulars
from turnhall.store.records import AccountRecord, PlayerRecord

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
}


def perform(
    registry: Tournaments, tournament: Tournament, actor: AccountRecord, action: Action, given: Particulars
) -> None:
    record = tournament.record
    is_host = actor.id == record.host.id and record.status == "waiting"
    if not (actor.organiser or action in ("join", "leave") or (is_host and action in ("start", "cancel"))):
        who = (
            "its host or an organiser"
            if action in ("start", "cancel") and not record.started
            else "an organiser"
        )
        raise Refused(Code.NOT_ALLOWED, f"only {who} may do that")
    if record.status not in _WHEN[action]:
        raise Refused(Code.NOT_ALLOWED, f"cannot {action}: the tournament is {record.status}")
    if given.reason:
        clean_line(given.reason, "a reason", limits.NOTE_CHARACTERS)
    getattr(_Act(registry, tournament, actor.player, given), action)()


class _Act:
    """One act on one tournament. Each action is the method of the same name."""

    def __init__(
        self, registry: Tournaments, tournament: Tournament, by: PlayerRecord, given: Particulars
    ) -> None:
        self.registry = registry
        self.tournament = tournament
        self.record = tournament.record
        self.by = by
        self.given = given

    @property
    def schedule(self) -> Schedule:
        return self.registry.schedules[self.tournament.id]

    def join(self) -> None:
        if self.tournament.number_of(self.by.id) is not None:
            return
        if self.by.id in self.record.barred:
            raise Refused(Code.NOT_ALLOWED, "you have been disqualified")
        if not self.record.open or self.by.id not in self.registry.accounts.by_id:
            raise Refused(Code.NOT_ALLOWED, "entrants are enrolled by an organiser")
        self._add([self.by], "join", self.by)

    def enrol(self) -> None:
        # In the order of a class list, pseudonyms would be none.
        named = {player.id: player for player in sorted(self._named(), key=lambda player: player.name)}
        for entrant in self.record.entrants:
            named.pop(entrant.id, None)
        self._add(list(named.values()), "enrol")
        self.tournament.note(self.by, "enrol", about=named.values())

    def leave(self) -> None:
        self._withdraw(self._number(self.by), "leave")

    def disqualify(self) -> None:
        if len(self.given.names) != 1:
            raise Refused(Code.BAD_MESSAGE, "name one entrant")
        self._withdraw(self._number(self._named()[0]), "disqualify")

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
        for pairing in list(self.schedule.active) if self.record.started else ():
            self.schedule.strike(pairing, "the tournament was cancelled")

    def pause(self) -> None:
        self._set_status("pause", "paused")
        self.schedule.command_all(Pause())

    def resume(self) -> None:
        self._set_status("resume", "running")
        self.schedule.restart_absence_clock()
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

    def _withdraw(self, number: int, act: str) -> None:
        player, tournament = self.record.entrants[number], self.tournament
        if not self.record.started:
            accounts, staying = (
                self.registry.accounts.by_id,
                [e for e in self.record.entrants if e is not player],
            )
            changes: dict[str, Any] = {"entrants": staying}
            if act == "disqualify":
                tournament.note(self.by, act, self.given.reason, about=[player])
                changes["barred"] = [*self.record.barred, player.id]
            if player.id == self.record.host.id and not self.record.official:
                # A player's own tournament passes to the oldest account, or ends with its last entrant.
                heir = min(staying, key=lambda entrant: accounts[entrant.id].created, default=None)
                changes |= {"host": heir} if heir else {"status": "cancelled", "ended": time.time()}
            tournament.change(act, player, **changes)
            return
        tournament.note(self.by, act, self.given.reason, Withdrawn(number, act == "disqualify"), [player])
        self.schedule.unseat([number], "kicked" if act == "disqualify" else "left")
        self._carry_on(act, player)

    def _carry_on(self, news: str, about: PlayerRecord | None = None) -> None:
        """A finished tournament reopens, if only to be ranked again."""
        status = "running" if self.record.status == "finished" else self.record.status
        self.tournament.change(news, about, status=status, ended=None, winners=[])
        self.schedule.restart_absence_clock()
        self.schedule.advance()

    def _add(self, players: list[PlayerRecord], news: str, about: PlayerRecord | None = None) -> None:
        if len(self.record.entrants) + len(players) > limits.ENTRANTS:
            raise Refused(Code.ROOM_FULL, f"a tournament has at most {limits.ENTRANTS} entrants")
        self.tournament.change(news, about, entrants=[*self.record.entrants, *players])

    def _set_status(self, act: str, status: Status, **fields: float) -> None:
        self.tournament.note(self.by, act, self.given.reason)
        self.tournament.change(act, self.by, status=status, **fields)

    def _named(self) -> list[PlayerRecord]:
        return [self.registry.accounts.find(name).player for name in self.given.names]

    def _number(self, player: PlayerRecord) -> int:
        number = self.tournament.number_of(player.id)
        if number is None:
            raise Refused(Code.NOT_ALLOWED, f"{player.name} is not an entrant")
        return number
