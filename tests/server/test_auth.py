"""Register, log in and verify."""

import json
import socket

import jwt
import pytest

from tests.gateways.nope_clients import http, sign_up

ANNA = {"username": "Anna", "password": "secret-word", "firstname": "An", "lastname": "Na"}


def post(server, path, **arguments):
    return http.post(f"{server.url}/api/{path}", **arguments)


def outcome(response):
    return response.status_code, response.headers["content-type"].partition(";")[0], response.text


def test_the_three_calls_answer_to_the_byte(server):
    created = post(server, "auth/register", json=ANNA | {"unknown": 1})
    assert outcome(created) == (201, "application/json", '{"message":"New player created"}')
    again = post(server, "auth/register", json=ANNA | {"username": "aNNA"})
    assert outcome(again) == (409, "text/plain", "Conflict")

    login = post(server, "auth/login", json={"username": "anna", "password": "secret-word"})
    token, account = login.json()["accessToken"], login.json()["user"]["id"]
    user = f'"user":{{"id":"{account}","username":"Anna"'
    assert login.text == f'{{"accessToken":"{token}",{user},"firstname":"An","lastname":"Na"}}}}'
    assert list(jwt.decode(token, options={"verify_signature": False})) == [
        "username",
        "userId",
        "iat",
        "exp",
    ]
    verified = post(server, "verify-token", json={"token": token})
    assert outcome(verified) == (200, "application/json", f"{{{user}}}}}")
    assert server.connect().hello(token=token).id == account

    for wrong in ({"username": "nobody"}, {"password": "wrong"}):
        assert outcome(post(server, "auth/login", json=ANNA | wrong)) == (401, "text/plain", "Unauthorized")
    for bad in ("x", "é", token[:-3], server.guest().token):
        assert outcome(post(server, "verify-token", json={"token": bad})) == (403, "text/plain", "Forbidden")


def test_invalid_fields_get_the_recorded_errors(server, recordings):
    lines = (recordings / "nope/recordings/probe-rest-and-lobby.jsonl").read_text().splitlines()
    calls = [call for call in map(json.loads, lines) if call.get("body", "").startswith('{"errors"')]
    assert len(calls) == 4
    for call in calls:
        response = http.post(server.url + call["url"], json=call["req"])
        assert (response.status_code, response.text) == (call["status"], call["body"])


@pytest.mark.parametrize(
    ("field", "value", "problem"),
    [
        ("username", "x" * 33, "must have from 1 up to 32 characters"),
        ("username", "a\nb", "must not contain the control character U+000A"),
        ("username", " a ", "length must be at least 2 characters long"),
        ("password", "x" * 129, "length must be at most 128 characters long"),
        ("firstname", "", "is not allowed to be empty"),
        ("lastname", None, "must be a string"),
    ],
)
def test_a_bad_field_is_named(server, field, value, problem):
    response = post(server, "auth/register", json=ANNA | {"username": "Unused", field: value})
    assert response.status_code == 400
    assert response.json() == {
        "errors": [{"field": f"body, {field}", "message": f'"body.{field}" {problem}'}]
    }


@pytest.mark.parametrize("body", [b"{", b'{"token":"\xff"}', b'{"token":"\\ud800"}', b"[" * 100_000], ids=len)
def test_malformed_json_gets_a_page(server, body):
    assert outcome(post(server, "verify-token", content=body))[:2] == (400, "text/html")


def test_a_form_works_and_markup_stays_text(server):
    form = ANNA | {"username": "<b>Zoë & co"}
    assert post(server, "auth/register", data=form).status_code == 201
    assert post(server, "auth/login", data=form).json()["user"]["username"] == "<b>Zoë & co"


@pytest.mark.parametrize("chunked", [False, True])
def test_an_offer_of_h2c_does_not_lose_the_body(server, chunked):
    login = sign_up(server)
    body = json.dumps({"token": login["accessToken"]}).encode()
    head = b"POST /api/verify-token HTTP/1.1\r\nHost: here\r\nConnection: Upgrade, HTTP2-Settings\r\n"
    head += b"Upgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\nContent-Type: application/json\r\n"
    head += b"Transfer-Encoding: chunked\r\n\r\n" if chunked else b"Content-Length: %d\r\n\r\n" % len(body)
    body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body) if chunked else body
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as link:
        # The first answer shows that the second head was read before its body was sent.
        for part in (head + body + head, body):
            link.sendall(part)
            answer = b""
            while not answer.endswith(b"}"):
                answer += link.recv(4096) or pytest.fail("the server hung up")
            assert answer.startswith(b"HTTP/1.1 200")
            assert login["user"]["id"].encode() in answer


def test_a_page_on_another_site_may_log_in_and_no_more(server):
    origin = {"Origin": "http://example.test"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}
    preflight = http.options(f"{server.url}/api/auth/login", headers=origin | asking)
    assert preflight.is_success
    assert preflight.headers["access-control-allow-headers"] == "content-type"
    for response in (preflight, post(server, "auth/login", json={}, headers=origin)):
        assert response.headers["access-control-allow-origin"] == "http://example.test"
    assert "access-control-allow-origin" not in http.get(f"{server.url}/api/rooms", headers=origin).headers


def test_guessing_is_throttled(server):
    guess = {"username": sign_up(server)["user"]["username"], "password": "not-the-word"}
    assert [post(server, "auth/login", json=guess).status_code for _ in range(11)] == [401] * 10 + [429]


def test_the_calls_outlast_the_gateway_and_registration_can_be_closed(start_server):
    server = start_server("--no-nope", "--no-registration")
    assert server.get("/socket.io/", EIO=4, transport="polling").status_code == 404
    status, _, text = outcome(post(server, "auth/register", json=ANNA))
    assert (status, "registration is closed" in text) == (403, True)
