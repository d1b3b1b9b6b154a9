"""Another site's users, who come by ticket."""

import json
import time
from base64 import urlsafe_b64encode
from unittest.mock import patch

import msgspec
import pytest

from tests.hall.test_cups import CUP, answer_of
from tests.support.local import LocalHall
from tests.support.tokens import TICKET_KEY, signed, ticket
from turnhall import limits
from turnhall.engine.errors import Refused
from turnhall.store.records import AccountRecord, BanRecord, PlayerRecord

USER = "one@example.org"
ORGANISER = AccountRecord("0" * 16, "Teacher", 0, organiser=True)


@pytest.fixture
def local(tmp_path):
    hall = LocalHall(tmp_path, ticket_key=TICKET_KEY)
    yield hall
    hall.store.close()


def arrive(local, sub=USER, name="Student One", **more):
    return local.connect().hello(ticket=ticket(sub, name, **more))


def name_of(client):
    return client.heard[0]["player"]["name"]


def start_match(local, host, **options):
    other = local.guest("Guest")
    code = host.ask("create", "room", game="tictactoe", auto_start=True, options=options)["code"]
    other.ask("join", "update", code=code)
    host.expect("update")
    return other


def test_each_refusal_of_a_ticket_names_its_cause(local):
    now, (_, claims, _) = time.time(), ticket(USER, "A").split(".")
    unsigned = urlsafe_b64encode(b'{"alg":"none"}').decode().rstrip("=") + f".{claims}."
    cases = [
        ("", "not a JSON Web Token"),
        (urlsafe_b64encode(b"[" * 3000).decode() + "..", "not a JSON Web Token"),
        ("x" * 5000, "more than 4096 characters"),
        (unsigned, "not signed with HS256"),
        (ticket(USER, "A", key="another" * 6), "not signed with this server's ticket key"),
        (local.guest().token, "not signed with this server's ticket key"),
        (arrive(local).token, "not signed with this server's ticket key"),
        (signed({"sub": USER, "name": "A"}, TICKET_KEY), "missing required field `exp`"),
        (signed([], TICKET_KEY), "Expected `object`"),
        (ticket(7, "A"), "Expected `str`, got `int` - at `$.sub`"),
        (ticket("", "A"), "length >= 1 - at `$.sub`"),
        (ticket("x" * 256, "A"), "length <= 255 - at `$.sub`"),
        (ticket("a\0", "A"), "control character in its `sub`"),
        (ticket(USER, " "), "its `name` must have from 1"),
        (ticket(USER, "A\u202eB"), "U+202E"),
        (ticket(USER, "A", exp=now - 60), "has expired"),
        (ticket(USER, "A", exp=now + 3600), "lives too long"),
        (ticket(USER, "A", exp=now * 1000), "in seconds"),
        (ticket(USER, "A", nbf=now + 120), "not valid yet"),
        (ticket(USER, "A", aud="billing"), "`aud` is not 'turnhall'"),
    ]
    client = local.connect()
    for bad, cause in cases:
        error = local.connect().refused("hello", ticket=bad, name="Guest")
        assert (error["code"], cause in error["message"]) == ("bad_token", True), error
    assert "did not issue" in client.refused("hello", token=ticket(USER, "A"))["message"]
    client.hello(ticket=ticket(USER, "A", exp=now + 620, nbf=now + 20, iat=now + 20, aud=["turnhall"]))


def test_a_user_keeps_their_id_but_not_their_token_when_the_key_changes(local, tmp_path):
    first, new_key = arrive(local), "new" * 11
    assert arrive(local, USER.upper()).id != first.id
    local.restart(ticket_key=TICKET_KEY)
    assert local.rejoin(first).id == first.id
    local.restart(ticket_key=new_key)
    assert "no longer in use" in local.connect().refused("hello", token=first.token)["message"]
    assert arrive(local, key=new_key).id == first.id
    local.restart()
    assert "no longer in use" in local.connect().refused("hello", token=first.token)["message"]
    assert "no --ticket-key" in local.connect().refused("hello", ticket=ticket(USER, "A"))["message"]
    elsewhere = LocalHall(tmp_path / "other", ticket_key=TICKET_KEY)
    assert arrive(elsewhere).id != first.id
    elsewhere.store.close()


def test_only_a_ticket_renews_the_token(local):
    def arrive_ago(seconds):
        with patch("time.time", return_value=time.time() - seconds):
            return arrive(local)

    nearly_spent = arrive_ago(limits.SITE_TOKEN_SECONDS - 60)
    assert local.rejoin(nearly_spent).token == nearly_spent.token
    spent = arrive_ago(limits.SITE_TOKEN_SECONDS + 1)
    assert "expired" in local.connect().refused("hello", token=spent.token)["message"]


def test_no_ticket_becomes_an_account_a_guest_or_an_organiser(local):
    local.hall.accounts.save(ORGANISER)
    guest, claims = local.guest(), {"userId": ORGANISER.id, "username": "Teacher", "organiser": True}
    for sub in (ORGANISER.id, "Teacher", "operator", guest.id):
        user = arrive(local, sub, "teacher", guest=guest.id, **claims)
        assert user.id not in (sub, ORGANISER.id, guest.id)
        assert name_of(user) == "teacher (guest)"
        assert user.refused("ladder", game="tictactoe")["cause"] == "needs_account"
        with pytest.raises(Refused, match="not an account's"):
            local.hall.api.accounts.authenticate(user.token)


def test_only_the_site_names_its_user(local):
    user = arrive(local)
    assert name_of(local.rejoin(user, new_name="Mine")) == "Student One"
    assert name_of(local.connect().hello(ticket=ticket(USER, "Renamed"), new_name="Mine")) == "Renamed"
    assert name_of(arrive(local, name="x" * 31 + "\U0001f1f5\U0001f1f1 and more")) == "x" * 31


def test_a_slow_match_waits_across_a_restart_for_the_next_ticket(local):
    user = arrive(local)
    other = start_match(local, user, move_seconds=3 * 86_400)
    for client in (user, other):
        client.close()
    local.restart(ticket_key=TICKET_KEY)
    local.skip(86_400)
    assert local.hall.players[user.id].site_user == USER
    assert "prompt" in arrive(local).expect("update")


def test_the_sites_id_is_stored_but_shown_to_nobody_and_erasure_takes_it(local):
    api, user = local.hall.api, arrive(local)
    local.hall.accounts.save(ORGANISER)
    other = start_match(local, user)
    match = user.update["match"]
    user.ask("resign", "update", match=match)
    cups = [user.ask("create_tournament", "tournament", terms=CUP)["id"] for _ in range(2)]
    for cup, action in [(cups[0], "join"), (cups[1], "join"), (cups[1], "leave")]:
        user.ask("tournament", "tournament", tournament=cup, action=action)
    other.ask("tournament", "tournament", tournament=cups[0], action="join")
    user.ask("tournament", "tournament", tournament=cups[0], action="start")
    calls = [
        api.directory.finished_matches(None, None, 9),
        api.directory.matches_of(user.token, None, 9),
        api.directory.finished_match(match),
        api.reports.board(cups[0], ORGANISER),
        api.moderation.rooms(ORGANISER, None, 0, 9),
        api.moderation.ban(ORGANISER, "Student One", "", False),
    ]
    shown = [msgspec.json.encode(answer_of(local, call)).decode() for call in calls]
    other.drain()
    shown += [answer_of(local, api.directory.exported_match(match)).decode(), json.dumps(other.heard)]
    assert [("Student One" in text, USER in text) for text in shown] == [(True, False)] * len(shown)

    def stored():
        return repr([local.store.finished_match(match).summary, *map(local.store.tournament, cups)])

    assert stored().count(USER) == 5
    assert answer_of(local, api.moderation.erase(ORGANISER, f"site:{USER}")).tournaments == 2
    assert (USER in stored(), "Student One" in stored()) == (False, False)
    assert [file.name for file in local.folder.iterdir() if USER.encode() in file.read_bytes()] == []
    assert "erased" in local.connect().refused("hello", token=user.token)["message"]


def test_an_erased_user_whom_the_site_signs_in_again_is_a_new_player(local):
    def history(user):
        return answer_of(local, local.hall.api.directory.matches_of(user.token, None, 9))

    def erase():
        return answer_of(local, local.hall.api.moderation.erase(ORGANISER, f"site:{USER}"))

    ids = set()
    for _ in range(2):
        user = arrive(local)
        assert (user.id in ids, history(user)) == (False, [])
        ids.add(user.id)
        start_match(local, user)
        user.ask("resign", "update", match=user.update["match"])
        local.restart(ticket_key=TICKET_KEY)
        assert (arrive(local).id, len(history(user))) == (user.id, 1)
        erase()
        assert "erased" in local.connect().refused("hello", token=user.token)["message"]
    answer_of(local, local.hall.api.moderation.ban(ORGANISER, f"site:{USER}", "", False))
    assert "banned" in local.connect().refused("hello", ticket=ticket(USER, "A"))["message"]


def test_an_erasure_that_was_cut_short_is_finished_by_the_sites_id_even_without_a_key(tmp_path):
    local = LocalHall(tmp_path, ticket_key=TICKET_KEY)
    user = arrive(local)
    start_match(local, user)
    match = user.ask("resign", "update", match=user.update["match"])["match"]
    local.hall.accounts.save_ban(BanRecord(PlayerRecord(user.id, "Erased"), 0, erased=True))
    local.advance(0)
    local.store.close()
    local = LocalHall(tmp_path)
    assert answer_of(local, local.hall.api.moderation.erase(ORGANISER, f"site:{USER}")).matches == 1
    assert USER not in repr(local.store.finished_match(match).summary)
    local.store.close()


def test_a_user_who_has_never_come_is_banned_by_the_sites_id(local):
    moderation = local.hall.api.moderation
    answer_of(local, moderation.ban(ORGANISER, f"site:{USER}", "spam", False))
    assert "banned you: spam" in local.connect().refused("hello", ticket=ticket(USER, "A"))["message"]
    answer_of(local, moderation.lift_ban(ORGANISER, f"site:{USER}"))
    assert name_of(arrive(local)) == "Student One"
