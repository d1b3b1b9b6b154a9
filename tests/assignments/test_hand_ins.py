"""Who may hand in and see what, and which version counts."""

import io
import time
import zipfile
from base64 import b64encode
from itertools import count

import pytest

from tests.assignments.course import RAISES, WORKS, Course, upload
from tests.support.sandbox import needs_bubblewrap
from tests.support.server import wait_until

pytestmark = needs_bubblewrap
_numbers = count()


@pytest.fixture
def course(server):
    """Students a and b are alone, and c and d are a team. Each test has its own four."""
    n = next(_numbers)
    roster = f"username,team\na{n},\nb{n},\nc{n},Team {n}\nd{n},Team {n}"
    made = Course(server, roster)
    made.names = [f"{letter}{n}" for letter in "abcd"]
    return made


def test_a_student_sees_their_own_code_and_output_and_a_teammates_but_no_others(course):
    a, _, c, d = course.names
    hand_in = course.hand_in(c, RAISES)
    own = f"/hand-ins/{hand_in['id']}"
    trial = f"{own}/matches/{hand_in['trial']}"
    assert f"secret_of_{c}" in course.call(d, "GET", trial).json()["error"]
    with zipfile.ZipFile(io.BytesIO(course.call(d, "GET", f"{own}/code").content)) as code:
        assert code.read("bot.py").decode() == RAISES.format(c)
    for path in (own, f"{own}/code", f"{own}/matches", trial):
        assert course.call(a, "GET", path).status_code == 404
    assert course.call(a, "GET", f"{course.path}/hand-ins", student=c).status_code == 403
    assert course.entry(a)["versions"] == 0
    assert "secret_of" not in course.server.get(f"/api/matches/{hand_in['trial']}").text
    assert course.server.get(f"/api/matches/{hand_in['trial']}/replay").json()["frames"]


def test_only_the_rosters_accounts_take_part_and_only_organisers_decide(course):
    names = {"username": "walk-in", "firstname": "Walk", "lastname": "In"}
    signed_up = course.server.operate("POST", "/auth/signup", **names, password="long enough")
    outsider, student = signed_up.json()["token"], course.names[0]
    assert course.call(outsider, "GET", "/assignments").json() == []
    assert course.call(outsider, "GET", course.path).json()["cause"] == "not_on_roster"
    assert course.send(outsider).json()["cause"] == "not_on_roster"
    assert course.server.get(f"/api{course.path}").status_code == 401
    for method, path, body in [
        ("POST", "/assignments", {"game": "memory"}),
        ("POST", f"{course.path}/deadline", {"at": None}),
        ("POST", f"{course.path}/final", {}),
        ("POST", f"{course.path}/import", upload(bot_py="")),
        ("GET", f"{course.path}/grades", None),
        ("DELETE", course.path, None),
        ("POST", "/admin/workers", {"name": "mine"}),
    ]:
        assert course.call(student, method, path, body).status_code == 403, path


@pytest.mark.parametrize("bot", ["/etc/bot.py", "exec:touch x", "llm:model", "house:none"])
def test_a_server_runs_nothing_that_a_request_names_but_house_bots(server, bot):
    refused = server.operate("POST", "/assignments", game="memory", against=[bot])
    assert (refused.status_code, "house" in refused.json()["detail"]) == (400, True)


def test_the_last_working_version_in_time_counts_and_an_extension_is_for_the_team(course):
    a, _, c, d = course.names
    first = course.hand_in(c)
    assert course.send(c).json()["id"] == first["id"]  # An upload that is repeated is no new version.
    between = time.time()
    second = course.hand_in(d)
    assert (second["number"], course.entry(c)["counting"]["id"]) == (2, second["id"])

    def move(**deadline):
        return course.server.operate("POST", f"{course.path}/deadline", **deadline)

    move(at=between)
    assert course.entry(d)["counting"]["id"] == first["id"]
    assert course.send(d, WORKS + "#").json()["cause"] == "deadline_passed"
    assert move(at=between - 1, student=c).json()["cause"] == "not_an_extension"
    move(at=time.time() + 600, student=c)
    assert course.hand_in(d, WORKS + "#")["counts"]
    assert course.send(a).status_code == 403


def test_a_final_waits_for_trials_freezes_the_versions_and_can_be_played_again(course):
    a, b, c, d = course.names
    assert course.server.operate("POST", f"{course.path}/final").json()["cause"] == "no_hand_ins"
    course.send(a).raise_for_status()
    course.send(c).raise_for_status()
    grades = course.play_final(until_sure=False, best_of=3)
    assert grades[c]["entrant"] == grades[d]["entrant"] != grades[a]["entrant"]
    assert (grades[b]["hand_in"], grades[b]["rank"]) == ("none", None)
    assert course.send(a, WORKS + "#").json()["cause"] == "deadline_passed"

    first = course.board()["assignment"]["final"]
    course.server.operate("POST", f"{course.path}/deadline", at=time.time() + 600, student=b)
    course.hand_in(b)
    assert course.play_final()[b]["hand_in"] == "not in the final"
    assert course.board()["assignment"]["final"] == first
    assert course.play_final("?again=true")[b]["legs"] >= 4


def test_a_download_is_given_only_to_those_whose_it_surely_is(server):
    roster = "username,firstname,lastname,ID\nm1,Zoë,Same,71\nm2,Zoë,Same,72\nm3,Łucja,Other-Name,73"
    course, code = Course(server, roster), b64encode(WORKS.encode()).decode()
    moodle = ["Zoë Same_71", "Łucja Other-Name_902", "Not Listed_903"]
    files = {f"{name}_assignsubmission_file_/bot.py": code for name in moodle} | {"samezoe_72_5_bot.py": code}
    rows = server.operate("POST", f"{course.path}/import", files=files).json()
    assert {row["label"]: row["username"] or row["cause"] for row in rows} == {
        "Zoë Same_71": "sender_ambiguous",
        "Łucja Other-Name_902": "m3",
        "Not Listed_903": "sender_unknown",
        "samezoe_72": "m2",
    }


def test_a_bot_that_fails_only_in_the_second_seat_does_not_displace_one_that_works(course):
    a = course.names[0]
    sound = course.hand_in(a)
    assert (
        course.hand_in(a, "def play(turn):\n    return turn.moves[0] // (1 - turn.seat)")["verdict"]
        == "broken"
    )
    assert course.entry(a)["counting"]["id"] == sound["id"]


def test_what_is_no_bot_or_too_large_is_told_so(course):
    a = course.names[0]
    path = f"{course.path}/hand-ins"
    damaged = course.tried(course.call(a, "POST", path, {"files": {"bot.zip": "UEsDBA=="}}).json())
    trial = course.call(a, "GET", f"/hand-ins/{damaged['id']}/matches/{damaged['trial']}").json()
    assert (damaged["verdict"], "zip cannot be read" in trial["error"]) == ("broken", True)
    for size in (17, 24):
        large = {"files": {"bot.zip": b64encode(bytes(size * 2**20)).decode()}}
        assert course.call(a, "POST", path, large).json()["cause"] == "upload_too_large"
    assert course.call(a, "POST", path, {"files": {"bot.py": "not base64!"}}).status_code == 400
    assert course.entry(a)["versions"] == 1


def test_a_workers_token_is_good_for_nothing_else_and_ends_when_revoked(course):
    hand_in, server = course.hand_in(course.names[0]), course.server
    token = server.operate("POST", "/admin/workers", name="lab").json()["token"]
    for path in ("/assignments", "/accounts", f"/hand-ins/{hand_in['id']}/code", "/me/matches"):
        assert course.call(token, "GET", path).status_code == 401
    assert server.connect().refused("hello", token=token)["code"] == "bad_token"
    assert course.call(token, "GET", f"/worker/jobs/any/code/{hand_in['id']}").status_code == 403
    assert course.call(course.names[0], "POST", "/worker/jobs", {"games": {}}).status_code == 401
    assert course.call(token, "POST", "/worker/jobs/any", {}).json() is False
    server.operate("DELETE", "/admin/workers?name=lab").raise_for_status()
    assert course.call(token, "POST", "/worker/jobs/any", {}).status_code == 401


def test_code_and_output_are_erased_with_their_owner(course):
    a, b, *_ = course.names
    course.hand_in(b)
    hand_in = course.hand_in(a, RAISES)

    def stored():
        return b"".join(file.read_bytes() for file in course.server.data.glob("turnhall.sqlite*"))

    code = course.call(a, "GET", f"/hand-ins/{hand_in['id']}/code").content
    assert (code in stored(), f"secret_of_{a}".encode() in stored()) == (True, True)
    course.server.operate("POST", "/admin/erasures", player=a).raise_for_status()
    wait_until(lambda: code not in stored() and f"secret_of_{a}".encode() not in stored(), "the erasure")
    assert course.entry(b)["counting"]


def test_hand_ins_are_shared_in_a_cluster_and_a_final_outlasts_its_coordinator(start_cluster):
    cluster = start_cluster("--hand-in-cores", 1, size=2)
    course = Course(cluster[1], "username\ns1\ns2", against=["house:random"])
    for student in course.tokens:
        course.send(student).raise_for_status()
    cluster[1].operate("POST", f"{course.path}/final", until_sure=False, best_of=10).raise_for_status()
    cluster[0].kill()
    assert [row["legs"] for row in course.await_final().values()] == [10, 10]


def test_a_hand_in_plays_with_the_servers_own_word_list(start_server, tmp_path):
    (tmp_path / "words").write_text("quixotry\n")
    server = start_server("--list", f"hangman.en={tmp_path / 'words'}")
    hand_in = Course(server, "username\nspeller", game="hangman").hand_in("speller")
    stored = server.get(f"/api/matches/{hand_in['trial']}").json()
    assert stored["setup"]["drawn"] == "quixotry"
