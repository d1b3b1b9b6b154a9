"""Handing in, and looking at what was handed in. A student sees their own team's, and an organiser all."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256

import msgspec

from turnhall import limits
from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.registry import Accounts
from turnhall.hall.api.accounts import Account, check_organiser
from turnhall.hall.api.remote import Remote, on_coordinator
from turnhall.hall.assignments.coursework import Coursework
from turnhall.hall.assignments.senders import Sender, Senders
from turnhall.hall.assignments.views import hand_in_info, played_match, versions_of
from turnhall.protocol.assignments import HandInInfo, Imported, PlayedMatch, Upload
from turnhall.runner.course_downloads import split_download
from turnhall.runner.errors import BotNotLoaded
from turnhall.runner.packing import pack_files
from turnhall.store.coursework import HandInMatch
from turnhall.store.interface import Store


@dataclass(eq=False)
class HandInsApi:
    """Takes and shows versions, their matches and their code."""

    remote: Remote
    _accounts: Accounts
    _coursework: Coursework
    _store: Store
    _is_withheld: Callable[[str], Awaitable[bool]]

    @on_coordinator("hand_ins.check")
    async def check_may_hand_in(self, asker: Account, assignment_id: str, student: str | None) -> None:
        """Call it before reading an upload, so that no stranger can make the server hold one."""
        self._coursework.assignments.find(assignment_id).teams.acted_for(asker, student)

    async def hand_in(
        self, asker: Account, assignment_id: str, student: str | None, upload: Upload
    ) -> HandInInfo:
        code = await asyncio.to_thread(_as_zip, upload)
        return await self._add(asker, assignment_id, student, code, False)

    @on_coordinator("hand_ins.add")
    async def _add(
        self, asker: Account, assignment_id: str, student: str | None, code: bytes, from_download: bool
    ) -> HandInInfo:
        """No deadline stops an organiser who hands in for a student."""
        assignment = self._coursework.assignments.find(assignment_id)
        owner, team = assignment.teams.acted_for(asker, student)
        if len(code) > limits.UPLOAD_BYTES:
            why = f"a hand-in may be {limits.UPLOAD_BYTES // 2**20} MiB at most, as a zip"
            raise Refused(Code.BAD_MESSAGE, why, "upload_too_large")
        # A second download has the old files too, and they must not displace what has come since.
        known = assignment.with_code(team, code) if from_download else None
        added = known or assignment.add(team, owner.id, code, imported=student is not None)
        self._coursework.jobs.wake()
        return hand_in_info(team, added, added is assignment.counting(team))

    async def import_all(self, asker: Account, assignment_id: str, upload: Upload) -> list[Imported]:
        """What cannot be given to exactly one student is left out, and the rest goes in."""
        check_organiser(asker)
        try:
            downloads = await asyncio.to_thread(lambda: split_download(_as_zip(upload)))
        except BotNotLoaded as error:
            raise Refused(Code.BAD_MESSAGE, str(error), "bad_download") from None
        senders = [Sender(d.label, d.site, d.names, d.numbers, sha256(d.code).hexdigest()) for d in downloads]
        rows = await self._identify(assignment_id, senders)
        for row, download in zip(rows, downloads, strict=True):
            row.late = download.late
            try:
                if row.username and not row.problem:
                    row.hand_in = await self._add(asker, assignment_id, row.username, download.code, True)
            except Refused as refusal:
                row.problem, row.cause = refusal.message, refusal.cause
        return rows

    @on_coordinator("hand_ins.identify")
    async def _identify(self, assignment_id: str, senders: list[Sender]) -> list[Imported]:
        teams = self._coursework.assignments.find(assignment_id).teams
        roster, rows = Senders(teams), []
        by_team = defaultdict[str, list[tuple[Sender, Imported]]](list)
        for sender in senders:
            try:
                account = roster.find(sender)
            except Refused as refusal:
                rows.append(Imported(sender.label, problem=refusal.message, cause=refusal.cause))
            else:
                rows.append(Imported(sender.label, account.username))
                by_team[teams.of(account.id)[0].id].append((sender, rows[-1]))
        for rivals in by_team.values():
            if len({sender.sha256 for sender, _ in rivals}) > 1:  # Nothing says which of them is meant.
                for _, row in rivals:
                    row.problem = "the download has differing hand-ins for this student or team"
                    row.cause = "senders_differ"
        return rows

    @on_coordinator("hand_ins.list")
    async def versions(self, asker: Account, assignment_id: str, student: str | None) -> list[HandInInfo]:
        assignment = self._coursework.assignments.find(assignment_id)
        return versions_of(assignment, assignment.teams.acted_for(asker, student)[1])

    @on_coordinator("hand_ins.find")
    async def find(self, asker: Account, hand_in: str) -> HandInInfo:
        """Somebody else's looks the same as one that does not exist."""
        for assignment in self._coursework.assignments.by_id.values():
            if record := assignment.hand_ins.get(hand_in):
                team = assignment.teams.of(record.owner)
                if asker.organiser or asker.id in (member.id for member in team):
                    return hand_in_info(team, record, record is assignment.counting(team))
        raise Refused(Code.NO_SUCH_ASSIGNMENT, f"you have no hand-in {hand_in!r:.40}")

    async def code(self, asker: Account, hand_in: str) -> bytes:
        await self.find(asker, hand_in)
        return await asyncio.to_thread(self._store.hand_in_code, hand_in) or b""

    async def matches(
        self, asker: Account, hand_in: str, before: str | None, limit: int
    ) -> list[PlayedMatch]:
        """While a gauntlet runs, its matches are listed without what the bot said."""
        await self.find(asker, hand_in)
        rows = await asyncio.to_thread(self._store.hand_in_matches, hand_in, before, limit)
        withheld = await self._withheld(asker, rows)
        shown = (
            msgspec.structs.replace(row, error="") if row.tournament in withheld else row for row in rows
        )
        return [played_match(self._accounts, row) for row in shown]

    async def match(self, asker: Account, hand_in: str, match_id: str) -> PlayedMatch:
        await self.find(asker, hand_in)
        if (found := await asyncio.to_thread(self._store.hand_in_match, hand_in, match_id)) is None:
            raise Refused(Code.NO_SUCH_ASSIGNMENT, f"this hand-in has no match {match_id!r:.40}")
        if await self._withheld(asker, found[:1]):
            raise Refused(Code.NOT_ALLOWED, "a bot's output is withheld until the gauntlet ends", "withheld")
        return played_match(self._accounts, *found)

    async def _withheld(self, asker: Account, rows: Sequence[HandInMatch]) -> set[str]:
        tournaments = () if asker.organiser else {row.tournament for row in rows if row.tournament}
        return {tournament for tournament in tournaments if await self._is_withheld(tournament)}


def _as_zip(upload: Upload) -> bytes:
    try:
        return pack_files(upload.files)
    except BotNotLoaded as error:
        raise Refused(Code.BAD_MESSAGE, str(error), "bad_upload") from None
