"""What one core's process keeps, and what it reports."""

from pathlib import Path

import msgspec

from tests.support.jobs import CATALOG
from turnhall import Explained
from turnhall.protocol.jobs import HandInBot, Job, JobMatch, MatchReport
from turnhall.runner import workers
from turnhall.runner.entrants import Settings
from turnhall.runner.program import House
from turnhall.worker import child_main
from turnhall.worker.orders import JobFailed, Play, Start


def test_a_job_keeps_at_most_nine_processes_and_those_needed_soonest():
    matches = [JobMatch((0, bot), "") for bot in [*range(1, 30)] * 2]
    plans = child_main._plans(Job("j", "memory", 1, {}, [HandInBot("h", "")] * 30, matches))
    assert plans[0].keep == set(range(9))
    assert max(len(plan.keep) for plan in plans) == 9


def test_notes_cannot_keep_a_match_from_counting(monkeypatch):
    def talks(turn):
        return Explained(turn.rng.choice(turn.moves), "x" * 500)

    monkeypatch.setattr(workers, "house_bots", lambda rules: {"talks": talks})
    job = Job("j", "memory", 1, {"side": 4}, [House("talks")], [JobMatch((0, 0), "")])

    def answer(largest):
        monkeypatch.setattr(child_main, "_LARGEST_MATCH", largest)
        order = Play(CATALOG.games["memory"], job, [House("talks")], None)
        return next(child_main._Executor(Start(Settings(), Path("/staging"), 0)).answers(order))

    whole = answer(2**24)
    shortened = answer(len(whole) - 1)
    assert (b"xxx" in whole, b"xxx" in shortened) == (True, False)
    assert len({repr(msgspec.json.decode(each, type=MatchReport).result) for each in (whole, shortened)}) == 1
    assert isinstance(answer(10), JobFailed)
