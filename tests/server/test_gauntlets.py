"""A gauntlet on a real server: what each route shows of it, and to whom."""

import csv
import io

import httpx

from tests.support.server import turnhall, wait_until

ROSTER = "username,firstname,lastname,Section\ns1,Student,One,A\n"


def test_a_gauntlet_withholds_its_matches_on_every_route_until_it_ends(start_server):
    server = start_server()

    def run(*arguments):
        done = turnhall("tournament", *arguments, "--data", server.data)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def get(path, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.get(f"{server.url}/api{path}", headers=headers, trust_env=False, verify=False)

    (student,) = server.operate("POST", "/roster", csv=ROSTER, pseudonyms=True).json()
    flags = "--format", "gauntlet", "--against", "house:random", "--best-of", 2, "--no-show-seconds", 600
    tournament = run("create", "nope", *flags).strip()
    path = f"/tournaments/{tournament}"
    server.operate("POST", f"{path}/actions/enrol", names=["s1", "house:strong"]).raise_for_status()
    server.operate("POST", f"{path}/actions/start").raise_for_status()
    wait_until(lambda: server.get(f"/api{path}").json()["matches"] == 2)  # The student is waited for.

    played = next(row for row in server.get(f"/api{path}/matches").json())
    match, pairing = played["match"], f"{tournament}m{played['pairing']}"
    routes = f"/matches/{match}", f"/matches/{match}/replay?seat=0", f"/game/{match}", f"/match/{pairing}"
    tokens = None, student["token"], server.guest().token
    for route in routes:
        assert server.operate("GET", route).status_code == 200
        assert [get(route, token).json().get("cause") for token in tokens[:2]] == ["withheld"] * 2
    assert get(routes[0], tokens[2]).status_code == 403
    seed = server.operate("GET", routes[0]).json()["setup"]["seed"]
    reports = [f"{path}{end}" for end in ("", "/standings", "/matches", "/pairings", "/acts", "/ratings")]
    for route in (
        *reports,
        "/tournaments",
        "/matches",
        "/rooms",
        "/ratings/nope",
        f"/tournament/{tournament}",
    ):
        text = get(route, None).raise_for_status().text
        assert [secret for secret in (seed, "Student", "Section", '"s1"') if secret in text] == []

    status = run("status", tournament)
    assert "2 entrants against house:random\n2 of 4 matches played" in status
    assert f"Offline: {student['pseudonym']} (Student One, s1)\n" in status
    assert "rank_low  rank_high  tier\n" in status
    for table in ("standings", "matches"):
        public = server.get(f"/api{path}/{table}", format="csv").content.decode("utf-8-sig")
        rows = csv.DictReader(
            io.StringIO(server.operate("GET", f"{path}/{table}?format=csv").content.decode("utf-8-sig"))
        )
        own = [column for column in rows.fieldnames if column not in ("username", "firstname", "lastname")]
        assert own == [*next(csv.reader(io.StringIO(public))), "Section"]
    sections = {row["name"]: row["Section"] for row in server.operate("GET", f"{path}/standings").json()}
    assert sections == {student["pseudonym"]: "A", "house:strong": ""}

    server.operate("POST", f"{path}/actions/cancel").raise_for_status()
    assert [get(route, None).status_code for route in routes] == [200] * 4
    assert get(routes[0], tokens[2]).status_code == 200
    assert server.log == server.banner
