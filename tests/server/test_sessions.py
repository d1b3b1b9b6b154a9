"""Logging out, changing a password and resetting one."""

import itertools
import sqlite3
import string
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import jwt
import pytest
import socketio
from websockets.exceptions import ConnectionClosed

from tests.gateways.nope_clients import http, sign_up
from tests.support.server import turnhall, wait_until
from tests.support.tokens import signed

OLD, NEW = "secret-word", "another word"
SERIAL = itertools.count()


def post(server, path, token=None, **body):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return http.post(f"{server.url}/api/{path}", json=body or None, headers=headers)


def statuses(server, *tokens):
    return [
        http.get(f"{server.url}/api/me", headers={"Authorization": f"Bearer {token}"}).status_code
        for token in tokens
    ]


def log_in(server, name, password=OLD):
    return (
        post(server, "auth/login", username=name, password=password).raise_for_status().json()["accessToken"]
    )


def log_out(server, token):
    assert post(server, "auth/logout", token).status_code == 204


def new_account(server, sessions=1):
    login = sign_up(server)
    name = login["user"]["username"]
    return name, login["accessToken"], *(log_in(server, name) for _ in range(sessions - 1))


def student(server):
    (row,) = server.operate("POST", "/roster", csv=f"username\nstudent{next(SERIAL)}").json()
    return row["username"], row["token"]


def session_of(server, bot_token):
    return post(server, "auth/session", bot_token).json()["token"]


def reset_secret(server, name):
    link = server.operate("POST", "/resets", username=name).raise_for_status().json()["link"]
    return link.removeprefix(f"{server.url}/account#reset=")


def plain_token(server, like, seconds):
    """One with Nope's claims and a bare header, as are those that were issued before sessions had ids."""
    with closing(sqlite3.connect(server.data / "turnhall.sqlite")) as db:
        (secret,) = db.execute("SELECT value FROM meta WHERE key = 'secret'").fetchone()
    claims = jwt.decode(like, options={"verify_signature": False})
    return signed(claims | {"exp": int(time.time()) + seconds}, secret)


def assert_ended(client):
    assert client.expect("error")["code"] == "bad_token"
    with pytest.raises(ConnectionClosed):
        client.next()


def test_logging_out_ends_that_session_on_every_wire_and_no_other(server):
    name, token, *others = new_account(server, sessions=3)
    connected = server.connect().hello(token=token)
    log_out(server, others.pop())
    assert connected.drain() == []
    log_out(server, token)
    assert_ended(connected)
    assert statuses(server, token, *others) == [401, 200]
    assert post(server, "tokens", token, username=name).status_code == 401
    assert post(server, "auth/logout", token).status_code == 401
    assert server.connect().refused("hello", token=token)["code"] == "bad_token"
    verified = http.post(f"{server.url}/api/verify-token", json={"token": token})
    assert (verified.status_code, verified.text) == (403, "Forbidden")
    # The last character of a signature has two bits to spare.
    assert set(statuses(server, token + "=", *(token[:-1] + c for c in string.ascii_letters))) == {401}


def test_logging_out_ends_a_socket_io_connection(server):
    _, token = new_account(server)
    client, errors = socketio.Client(reconnection=False), []
    client.on("connect_error", errors.append)
    client.connect(server.url, auth={"token": token}, transports=["websocket"])
    log_out(server, token)
    wait_until(lambda: not client.connected and client.eio.state == "disconnected")
    again = socketio.Client(reconnection=False)
    again.on("connect_error", errors.append)
    with pytest.raises(socketio.exceptions.ConnectionError):
        again.connect(server.url, auth={"token": token}, transports=["websocket"])
    assert errors == [{"message": "Authentication error"}]


def test_a_token_without_a_sessions_id_works_and_can_be_ended(server):
    _, token = new_account(server)
    first, second = plain_token(server, token, 600), plain_token(server, token, 900)
    assert statuses(server, first, second) == [200, 200]
    log_out(server, first)
    assert statuses(server, first, second, token) == [401, 200, 200]
    post(server, "auth/password", token, old_password=OLD, password=NEW)
    assert statuses(server, first, second, token) == [401, 401, 200]


def test_a_bot_tokens_session_ends_without_the_bot_and_with_the_token(server):
    name, token = student(server)
    bot = server.connect().hello(token=token)
    first, second = session_of(server, token), session_of(server, token)
    log_out(server, first)
    assert "revoke" in post(server, "auth/logout", token).json()["detail"]
    assert (statuses(server, first, second, token), bot.drain()) == ([401, 200, 200], [])
    assert post(server, "auth/session", second).status_code == 403
    page = server.connect().hello(token=second)
    server.operate("POST", "/tokens", username=name)
    assert_ended(page)
    assert statuses(server, second) == [401]


def test_a_new_password_ends_the_other_sessions_and_leaves_the_bot_token(server):
    name, own, other, gone = new_account(server, sessions=3)
    bot_token = post(server, "tokens", own, username=name).json()["token"]
    by_link, connected = session_of(server, bot_token), server.connect().hello(token=other)
    log_out(server, gone)
    for token, body, status in [
        (own, {"old_password": "not this", "password": NEW}, 401),
        (bot_token, {"password": NEW}, 401),
        (own, {"old_password": OLD, "password": "short"}, 400),
        (None, {"old_password": OLD, "password": NEW}, 401),
    ]:
        assert post(server, "auth/password", token, **body).status_code == status
    assert statuses(server, other) == [200]

    assert post(server, "auth/password", own, old_password=OLD, password=NEW).status_code == 204
    assert_ended(connected)
    assert statuses(server, own, bot_token, other, by_link, gone) == [200, 200, 401, 401, 401]
    assert post(server, "auth/login", username=name, password=OLD).status_code == 401
    later = log_in(server, name, NEW)
    post(server, "auth/password", later, old_password=NEW, password=OLD)
    assert statuses(server, own, later) == [401, 200]


def test_an_account_without_a_password_sets_its_first(server):
    name, token = student(server)
    assert post(server, "auth/password", session_of(server, token), password=NEW).status_code == 204
    assert statuses(server, log_in(server, name, NEW), token) == [200, 200]


def test_guesses_at_the_old_password_count_as_log_ins_until_a_reset(server):
    name, token = new_account(server)
    guesses = [post(server, "auth/password", token, old_password="a guess", password=NEW) for _ in range(11)]
    assert [guess.status_code for guess in guesses] == [401] * 10 + [429]
    assert post(server, "auth/login", username=name, password=OLD).status_code == 429
    post(server, "auth/reset", secret=reset_secret(server, name), password=NEW)
    log_in(server, name, NEW)


def test_a_reset_link_works_once_and_makes_no_organiser(server):
    name, token = new_account(server)
    assert post(server, "resets", token, username=name).status_code == 403
    replaced = reset_secret(server, name)
    link = turnhall("admin", "reset-password", name, "--data", server.data).stdout.strip()
    secret = link.removeprefix(f"{server.url}/account#reset=")
    assert statuses(server, token, log_in(server, name), secret) == [200, 200, 401]
    assert not any(secret.encode() in path.read_bytes() for path in server.data.glob("turnhall*"))
    for wrong in (replaced, secret[:-1], "", "é"):
        assert post(server, "auth/reset", secret=wrong, password=NEW).status_code == 401
    assert post(server, "auth/reset", secret=secret, password="short").status_code == 400
    assert post(server, "auth/reset/check", secret=secret).json() == {"username": name}

    with ThreadPoolExecutor() as pool:
        uses = list(pool.map(lambda _: post(server, "auth/reset", secret=secret, password=NEW), range(3)))
    assert sorted(use.status_code for use in uses) == [200, 401, 401]
    fresh = next(use.json()["token"] for use in uses if use.is_success)
    assert statuses(server, token, fresh, log_in(server, name, NEW)) == [401, 200, 200]
    assert post(server, "resets", fresh, username=name).status_code == 403


def test_a_reset_link_ends_with_a_new_password_a_promotion_or_an_erasure(server):
    name, token = new_account(server)
    for act in (
        lambda: post(server, "auth/password", token, old_password=OLD, password=NEW),
        lambda: server.operate("POST", "/organisers", username=name, existing=True),
        lambda: server.operate("POST", "/admin/erasures", player=name),
    ):
        secret = reset_secret(server, name)
        act().raise_for_status()
        assert post(server, "auth/reset", secret=secret, password=OLD).status_code == 401
    erased = f"Erased {secret.partition('-')[0]}"
    assert "erased" in server.operate("POST", "/resets", username=erased).json()["detail"]


def test_promoting_an_account_with_a_new_password_shuts_out_whoever_had_it(server):
    name, token = new_account(server)
    server.operate("POST", "/organisers", username=name, existing=True, password=NEW)
    assert statuses(server, token, log_in(server, name, NEW)) == [401, 200]


def test_during_a_ban_one_can_log_out_but_set_no_password(server):
    name, token, other = new_account(server, sessions=2)
    secret = reset_secret(server, name)
    server.operate("POST", "/admin/bans", player=name)
    assert post(server, "auth/reset", secret=secret, password=NEW).status_code == 403
    assert post(server, "auth/password", token, old_password=OLD, password=NEW).status_code == 403
    assert "lift the ban" in server.operate("POST", "/resets", username=name).json()["detail"]
    log_out(server, token)
    server.operate("DELETE", f"/admin/bans?player={name}")
    assert statuses(server, token, other) == [401, 200]


def test_what_has_ended_stays_so_after_a_crash_and_within_its_limits(start_server):
    server = start_server(limits={"LOGGED_OUT_SESSIONS": 2, "RESET_LINK_SECONDS": -1})
    name, *tokens = new_account(server, sessions=4)
    log_out(server, tokens[0])
    log_out(server, tokens[1])
    secret = reset_secret(server, name)
    server.restart()
    assert statuses(server, *tokens) == [401, 401, 200, 200]
    assert "expired" in post(server, "auth/reset", secret=secret, password=NEW).json()["detail"]
    log_out(server, tokens[2])
    assert statuses(server, *tokens, log_in(server, name)) == [401, 401, 401, 401, 200]


def test_every_node_of_a_cluster_knows_at_once(start_cluster):
    office, node = cluster = start_cluster(size=2)
    name, first, second, third = new_account(node, sessions=3)
    connected = node.connect().hello(token=first)
    log_out(office, first)
    assert statuses(node, first, second) == [401, 200]
    assert_ended(connected)

    connected = office.connect().hello(token=second)
    assert post(node, "auth/password", third, old_password=OLD, password=NEW).status_code == 204
    assert_ended(connected)
    fresh = post(node, "auth/reset", secret=reset_secret(node, name), password=OLD).json()["token"]
    for each in cluster:
        assert statuses(each, first, second, third, fresh) == [401, 401, 401, 200]
