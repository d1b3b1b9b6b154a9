"""Tournaments that were stored under version 1 of the rules keep their standings.

`version_1.json` has their records and logs, and the standings that they had then.
"""

from pathlib import Path

import msgspec
import pytest

from turnhall.contest.contest import Contest
from turnhall.contest.standings import champions, standings
from turnhall.hall.rated.tournaments.tournament import rebuild_contest
from turnhall.store.records import TournamentEntry, TournamentRecord


class Stored(msgspec.Struct):
    record: TournamentRecord
    log: list[TournamentEntry]
    standings: list[list[float]]


STORED = msgspec.json.decode(Path(__file__).with_name("version_1.json").read_bytes(), type=list[Stored])


def figures(contest):
    return [[row.entrant, row.rank, row.points, row.wins, row.share] for row in standings(contest)]


@pytest.mark.parametrize("stored", STORED, ids=["disqualified champion", "knockout bye", "swiss bye"])
def test_a_stored_tournament_ranks_as_it_did_and_not_as_a_new_one_would(stored):
    record, contest = stored.record, rebuild_contest(stored.record, stored.log)
    assert figures(contest) == stored.standings
    assert [record.entrants[one].id for one in champions(contest, standings(contest))] == record.winners
    steps = [entry.step for entry in stored.log if entry.step]
    assert figures(Contest(record.plan, contest.entrants, steps)) != stored.standings
