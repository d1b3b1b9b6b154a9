"""A contest on a real server, run as an organiser runs it."""

import csv
import json
import subprocess
from collections import Counter

from tests.support.rough_contest import check_recount, run_rough_contest
from tests.support.server import TURNHALL, turnhall, wait_until


def test_a_rough_round_robin_has_one_outcome_for_each_pairing(start_server):
    server = start_server()
    outcome = run_rough_contest(server, 12, 2, 2, 3, 2, {"move_seconds": 60}, patience=120)
    check_recount(outcome)
    assert len(outcome.matches) == 2 * 66
    assert not any(row["name"].startswith("bot") for row in outcome.standings + outcome.matches)
    assert "username" not in outcome.standings[0]
    played = {row["match"] for row in outcome.matches if row["match"]}
    assert {match["id"] for match in server.get("/api/matches", limit=200).json()} == played
    # Two quitters may meet, and a match that both vanish from is unrated.
    rated = Counter(row["name"] for row in outcome.matches if row["match"] and row["absent"] == "0")
    assert {row["name"]: row["matches"] for row in server.get("/api/ratings/memory").json()} == rated
    assert "Traceback" not in server.log


def test_the_command_line_runs_a_tournament_from_roster_to_export(start_server, tmp_path):
    server = start_server("--ladder-seconds", 0)

    def run(*arguments):
        done = turnhall(*arguments, cwd=tmp_path, TURNHALL_DATA=str(server.data))
        assert done.returncode == 0, done.stderr
        return done.stdout

    (tmp_path / "class.csv").write_text("username,lastname\ns1,@One\ns2,Two\ns3,Three\n")
    run("admin", "roster", "class.csv", "--out", "tokens.csv", "--pseudonyms")
    rows = list(csv.DictReader((tmp_path / "tokens.csv").read_text("utf-8-sig").splitlines()))
    command = [*TURNHALL, "bot", "house:strong", "--url", server.url, "--ladder", "nope", "--token"]
    bots = [subprocess.Popen([*command, row["token"]], stdout=subprocess.DEVNULL) for row in rows[:2]]
    try:
        wait_until(
            lambda: any(row["matches"] for row in server.get("/api/ratings/nope").json()), "a ladder match"
        )
        final = run("tournament", "create", "memory", "--best-of", 3, "--no-show-seconds", 0.5).strip()
        assert "3 entrants" in run("tournament", "enrol", final, "--roster", "class.csv")
        assert f"Offline: {rows[2]['pseudonym']} (Three, s3)\n" in run("tournament", "status", final)
        run("tournament", "start", final)
        assert "3 of 3 pairings decided" in run("tournament", "status", final, "--wait")

        before = json.loads(run("tournament", "export", final, "matches", "--json"))
        voided = next(row["match"] for row in before if row["match"])
        run("tournament", "void", final, voided, "--reason", "a power cut")
        run("tournament", "status", final, "--wait")
    finally:
        for bot in bots:
            bot.kill()
            bot.wait()
    assert voided not in run("tournament", "export", final, "matches")
    run("tournament", "disqualify", final, "s1")
    run("tournament", "export", final, "standings", "--out", "standings.csv")
    table = list(csv.DictReader((tmp_path / "standings.csv").read_text("utf-8-sig").splitlines()))
    assert [row["username"] for row in table] == ["s2", "s3", "s1"]
    assert table[2]["lastname"] == "'@One"
    run("tournament", "export", final, "standings", "--out", "standings.json")
    assert json.loads((tmp_path / "standings.json").read_text())[2]["lastname"] == "@One"
    assert f"match {voided}: a power cut\n" in run("tournament", "log", final)
    assert final in run("tournament", "list")
    pairings = server.get(f"/api/tournaments/{final}/pairings").json()
    assert [pairing["decided"] for pairing in pairings] == [True] * 3
    assert sorted(
        (bool(line) for line in server.get(f"/api/tournaments/{final}/ratings").json()), reverse=True
    ) == [
        True,
        True,
        False,
    ]
    assert server.log == server.banner


def test_bad_terms_are_refused_with_the_cause(server):
    def refusal(*arguments):
        done = turnhall("tournament", *arguments, "--data", server.data)
        assert done.returncode != 0
        return done.stderr

    assert "takes from 3 up to 10 players" in refusal("create", "werewolf", "--seats", 2)
    assert "best" in refusal("create", "memory", "--best-of", 0)
    assert "no_show_seconds" in refusal("create", "memory", "--no-show-seconds", 0)
    assert "there is no tournament" in refusal("status", "nonsense")
    made = server.operate("POST", "/tournaments", game="memory").json()["id"]
    assert "there is no account 'nobody'" in refusal("enrol", made, "nobody")
    assert "has passed" in refusal("start", made, "--at", "2001-01-01T00:00")
    assert "the tournament is waiting" in refusal("pause", made)
