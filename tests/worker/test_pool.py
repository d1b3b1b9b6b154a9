"""A pool plays jobs in confined children, and blames a bot only for its own faults."""

import asyncio
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from functools import wraps
from inspect import signature
from pathlib import Path
from uuid import uuid4

import msgspec
import pytest

from tests.support.jobs import RANDOM, Desk
from tests.support.sandbox import needs_bubblewrap
from tests.support.server import PATIENCE
from turnhall.engine.errors import Code, Refused
from turnhall.runner.entrants import Settings
from turnhall.runner.errors import CannotConfine
from turnhall.runner.sandbox.confiner import SandboxSettings
from turnhall.worker import builds, check_confinement, pool, reporter
from turnhall.worker.equipment import equipment_of

pytestmark = needs_bubblewrap


def on_a_loop(test):
    @wraps(test)
    def run(**fixtures):
        asyncio.run(test(**fixtures))

    run.__signature__ = signature(test)
    return run


@pytest.fixture
def staging(tmp_path, monkeypatch):
    (folder := tmp_path / "staging").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def desk(staging, monkeypatch):
    monkeypatch.setattr(reporter, "REPORT_SECONDS", 0.05)
    return Desk()


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def processes_with(word, file="cmdline"):
    found = []
    for path in Path("/proc").glob(f"[0-9]*/{file}"):
        with suppress(OSError):
            if word.encode() in path.read_bytes():
                found.append(int(path.parent.name))
    return found


def children(staging):
    return set(processes_with("turnhall.worker.child_main")) & set(processes_with(f"={staging}\0", "environ"))


def silent_bot(mark):
    return {"bot.toml": f'run = "read turn; sleep 600; : {mark}"'}


@on_a_loop
async def test_each_hand_in_plays_or_forfeits_in_the_students_own_words(desk, staging):
    unsafe = io.BytesIO()
    with zipfile.ZipFile(unsafe, "w") as archive:
        archive.writestr("../bot.py", RANDOM)
    broken = [
        ({"bot.py": "import helper", "helper.py": "1 / 0"}, 'File "helper.py", line 1'),
        ({"my bot.py": "def play(turn"}, 'File "my bot.py", line 1'),
        ({"bot.py": RANDOM, "bot.toml": 'build = "ls $PWD/gone.c"'}, "'gone.c': No such file"),
        ({"a.py": RANDOM, "b.py": RANDOM}, "neither bot.py nor bot.toml, but a.py, b.py"),
        (unsafe.getvalue(), "would write outside its folder"),
        (b"no zip", "the zip cannot be read"),
    ]
    async with desk.pool():
        bots = ["random", desk.hand_in({"random.py": "import random\nprint(random.random)\n" + RANDOM})]
        bots += [desk.hand_in(files) for files, _ in broken]
        house, sound, *forfeited = await desk.play(bots, [(bot, 0) for bot in range(len(bots))])
    assert [seat.fault for seat in (*house.seats, *sound.seats)] == [None] * 4
    assert sound.seats[0].conduct.moves > 0
    assert "built-in method random" in sound.seats[0].output
    for match, (_, words) in zip(forfeited, broken, strict=True):
        seat = match.seats[0]
        assert (seat.fault, seat.absent, match.result.ranks[0]) == ("load", True, 2)
        assert words in seat.error
        assert str(staging) not in seat.error + seat.output
    assert not list(staging.iterdir())


@on_a_loop
async def test_a_hand_in_sees_no_data_no_rival_and_no_token(desk, staging, tmp_path, monkeypatch):
    monkeypatch.setenv("TURNHALL_TOKEN", "secret")
    (data := tmp_path / "shared" / "data").mkdir(parents=True)
    (data / "hall.db").touch()
    looks = f"""
        import glob, os
        print(glob.glob("{tmp_path}/**/*.*", recursive=True), "secret" in str(os.environ))
        def play(turn): return turn.moves[0]
    """
    async with desk.pool(settings=Settings(sandbox=SandboxSettings(shared=[data.parent], private=[data]))):
        (match,) = await desk.play([desk.hand_in({"rival.py": RANDOM}), desk.hand_in({"bot.py": looks})])
        assert not children(staging) & set(processes_with("secret", "environ"))
    assert match.seats[1].output == "['bot.py'] False\n"


@on_a_loop
async def test_a_build_is_kept_until_it_is_crowded_out_and_a_process_for_one_job(desk, staging, monkeypatch):
    monkeypatch.setattr(builds, "MOST_BUILDS", 1)
    files = {"bot.toml": 'build = "cp main.txt bot.py"', "bot.py": "", "main.txt": "print('up')\n" + RANDOM}
    bot = desk.hand_in(files)
    async with desk.pool(cores=2):
        jobs = [desk.add([bot, "random"], [(0, 1), (1, 1), (0, 1)]) for _ in range(3)]
        for job in jobs:
            matches, _ = await desk.outcome(job)
            assert [match.seats[0].output for match in matches] == ["up\n", "", ""]
        assert desk.fetches[bot.id] == 1
        await desk.play([desk.hand_in(b"no zip"), "random"])
        await until(lambda: not list(staging.glob("*/*/*/main.txt")))
        await desk.play([bot, "random"])
        assert desk.fetches[bot.id] == 2


@on_a_loop
async def test_a_fault_of_the_machine_or_the_game_is_no_bots(desk, staging):
    async with desk.pool():
        altered = msgspec.structs.replace(desk.hand_in({"bot.py": RANDOM}), sha256="0" * 64)
        assert "does not have its hash" in (await desk.outcome(desk.add([altered, "random"])))[1]
        matches, failure = await desk.outcome(desk.add(["random"], [(0, 0), (0,) * 99]))
        assert (len(matches), "seats" in failure) == (1, True)
        job = desk.add([desk.hand_in(silent_bot(mark := uuid4().hex)), "random"])
        await until(lambda: processes_with(mark))
        os.kill(*children(staging), 9)
        matches, failure = await desk.outcome(job)
        assert (matches, "has been killed" in failure) == ([], True)
        assert len(await desk.play(["random", "random"])) == 1


@on_a_loop
async def test_a_job_that_is_taken_back_stops_in_mid_match_and_idle_children_go(desk, staging, monkeypatch):
    async with desk.pool():
        await asyncio.sleep(0.2)
        assert not children(staging)
        job = desk.add([desk.hand_in(silent_bot(mark := uuid4().hex)), "random"], move_seconds=600)
        await until(lambda: processes_with(mark) and desk.reports[job])
        desk.taken_back.add(job)
        assert await desk.outcome(job) == ([], "")
        await until(lambda: not processes_with(mark))
        await desk.play(["random", "random"])
        assert children(staging)
        monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
        await until(lambda: not children(staging))


@on_a_loop
async def test_a_source_that_is_away_loses_no_match_and_gets_small_reports(desk, monkeypatch):
    def fails_twice(call, error):
        errors = [error, error]

        async def failing(*arguments):
            if errors and getattr(arguments[-1], "matches", True):
                raise errors.pop()
            return await call(*arguments)

        return failing

    desk.claim = fails_twice(desk.claim, Refused(Code.UNAVAILABLE, "starting"))
    desk.code = fails_twice(desk.code, ConnectionError("away"))
    desk.report = fails_twice(desk.report, ConnectionError("away"))
    bot = desk.hand_in({"bot.py": RANDOM.replace("return", "print('x' * 60_000); return")})
    async with desk.pool():
        matches = await desk.play([bot, "random"], [(0, 1)] * 30, side=4)
    assert [match.number for match in matches] == list(range(30))
    assert max(len(msgspec.json.encode(report)) for report in desk.reports["j0"]) < 2**20


@on_a_loop
async def test_nothing_outlives_a_killed_pool_and_the_next_clears_its_folder(desk, staging):
    program = """if True:
        import uvloop
        from tests.support.jobs import Desk
        async def main():
            desk = Desk()
            desk.add([desk.hand_in(eval(input())), "random"], move_seconds=600)
            async with desk.pool() as running:
                await running
        uvloop.run(main())
    """
    mark, root = uuid4().hex, Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, cwd=root) as killed:  # noqa: ASYNC220
        try:
            killed.stdin.write(f"{silent_bot(mark)}\n".encode())
            killed.stdin.close()
            await until(lambda: processes_with(mark))
            (folder,) = staging.iterdir()
            async with desk.pool():
                await desk.play(["random", "random"])
            assert folder.exists()
        finally:
            killed.kill()
    await until(lambda: not (processes_with(mark) or children(staging)))
    async with desk.pool():
        await until(lambda: not folder.exists())


@on_a_loop
async def test_a_report_that_is_refused_for_good_gives_the_job_back(desk):
    async def refuses(job_id, report, accept=desk.report):
        if report.matches:
            raise Refused(Code.BAD_MESSAGE, "too large")
        return await accept(job_id, report)

    desk.report = refuses
    async with desk.pool():
        assert await desk.outcome(desk.add(["random"], [(0, 0)])) == ([], "its report was refused: too large")


@on_a_loop
async def test_no_hand_in_forfeits_for_want_of_what_the_server_has(desk, caplog, monkeypatch):
    monkeypatch.setattr(pool, "STAND_BACK_SECONDS", 0)
    own = equipment_of(Settings())
    assert "msgspec" in own.modules
    desk.equipment = msgspec.structs.replace(own, modules=[*own.modules, "rare"], programs=["rarec"])
    async with desk.pool():
        for files, lacking in (
            ({"bot.py": "def play(turn): import rare.part"}, "rare"),
            ({"bot.toml": 'build = "rarec bot.r"\nrun = "./bot"'}, "rarec"),
        ):
            matches, failure = await desk.outcome(desk.add([desk.hand_in(files), "random"]))
            assert (matches, f"needs {lacking}," in failure) == ([], True)
        (match,) = await desk.play([desk.hand_in({"bot.py": "import nowhere"}), "random"])
    assert match.seats[0].fault == "load"
    assert caplog.text.count("what this worker lacks: rarec, rare") == 1


def test_a_machine_without_bubblewrap_is_told_the_remedy(monkeypatch):
    check_confinement(Settings())
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CannotConfine, match=r"not installed.*RestrictNamespaces.*Docker.*AppArmor"):
        check_confinement(Settings())
