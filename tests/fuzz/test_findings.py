"""What fuzzing has found."""

import json
import unicodedata

import httpx
import pytest
from click.testing import CliRunner

from fuzz.harness import SCRATCH, fresh_hall
from fuzz.targets import TARGETS
from tests.hall.test_roster import parse_roster
from turnhall import OfflineMatch, limits
from turnhall.cli import main
from turnhall.engine.errors import Refused
from turnhall.games.nope import Nope
from turnhall.gateways.native.parsing import Malformed, parse
from turnhall.hall.api.directory import Directory
from turnhall.protocol.nesting import is_too_deep

TOO_DEEP = f"at most {limits.JSON_DEPTH} levels"


def nested(levels):
    return "[" * levels + "]" * levels


def move_request(move, match="", ref=1):
    return f'{{"type":"move","match":"{match}","prompt":1,"ref":{ref},"move":{move}}}'


def refusal_of(*arguments):
    ran = CliRunner().invoke(main, map(str, arguments), catch_exceptions=False)
    assert ran.exit_code
    assert "Traceback" not in ran.output
    return ran.output


# Nesting.


def test_no_depth_of_move_can_abort_a_match():
    """Just short of Python's own limit, a move could be read, and then not written inside a view."""
    with fresh_hall() as local:
        mover, _ = local.table("parrot")
        for levels in range(1_100, limits.JSON_DEPTH - 1, -1):
            request = parse(move_request(nested(levels), mover.update["match"]).encode())
            assert isinstance(request, Malformed), levels
            assert TOO_DEEP in request.refusal.message
        deepest = json.loads(nested(limits.JSON_DEPTH - 1))
        assert mover.move(deepest)["view"] == {"said": [deepest]}


def test_a_deep_request_fails_alone_in_its_batch():
    moves = [nested(limits.JSON_DEPTH - 1), nested(limits.JSON_DEPTH), "0"]
    requests = parse(f"[{','.join(move_request(move, ref=at) for at, move in enumerate(moves))}]".encode())
    assert [(isinstance(each, Malformed), each.ref) for each in requests] == [
        (False, 0),
        (True, 1),
        (False, 2),
    ]


def test_brackets_in_text_neither_count_nor_hide_any():
    assert not is_too_deep(json.dumps(['"' + "[" * 100, "\\", "{" * 100]).encode())
    assert is_too_deep(b'["]",' * 100 + b"0" + b"]" * 100)


def test_a_bot_that_prints_a_deep_move_loses_and_aborts_nothing():
    assert not TARGETS["bot-lines"].run(b'parrot\n{"move":%b}' % nested(limits.JSON_DEPTH).encode())


# Sizes.


def test_a_refusal_does_not_repeat_a_long_move():
    offline = OfflineMatch(Nope)
    with pytest.raises(Refused, match=r"^not a move of this game: .{,200}$"):
        offline.move(offline.awaited[0], {"type": "x" * 60_000})


def test_a_roster_has_a_limit_on_its_lines():
    with pytest.raises(Refused, match=f"at most {limits.ROSTER_LINES} lines"):
        parse_roster("username\nada" + "\n" * limits.ROSTER_LINES)


def test_a_long_username_in_a_roster_is_not_normalised_whole(monkeypatch):
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text)
    )
    with pytest.raises(Refused, match="must have from 1 up to"):
        parse_roster("username\na" + "\u0301" * 5_000)
    assert max(lengths) < 1_000


# The command line and its files.


@pytest.mark.parametrize(
    ("option", "said"),
    [
        (f"side={nested(5_000)}", TOO_DEEP),
        ("side=\udcff", "is not UTF-8"),
        ("\udcff=1", "is not UTF-8"),
        ('side="\\ud800"', "must be a whole number"),
        ("move_seconds=NaN", "must be a number"),
    ],
    ids=range(5),
)
def test_a_bad_option_is_refused_plainly(option, said):
    assert said in refusal_of("simulate", "memory", "house:random", "house:random", "--option", option)


@pytest.mark.parametrize(
    "line",
    [f"port = {nested(5_000)}", 'host = "a\\u0000"', 'data = "\\u0000"', 'data = "~no such user"'],
    ids=range(4),
)
def test_a_bad_settings_file_is_refused_plainly(line):
    assert not TARGETS["config"].run(line.encode())


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"log":[', f'"log":[{nested(5_000)},', TOO_DEEP),
        ('"lives":3', '"lives":[]', "option lives must be"),
        ('"drawn":', '"drawn":{},"unknown":', "cannot be set up"),
    ],
    ids=range(3),
)
def test_an_edited_replay_is_refused_plainly(old, new, said):
    (exported,) = (seed for seed in TARGETS["replay"].seeds() if '"hangman"' in seed)
    (SCRATCH / "edited").write_text(exported.replace(old, new), "utf-8")
    assert said in refusal_of("replay", SCRATCH / "edited")


# HTTP.


@pytest.mark.parametrize(
    ("target", "status"),
    [
        ("/api/matches/a%00", 400),
        ("/api/matches?before=%00", 400),
        ("/api/matches?game=a&game=%00", 400),
        ("/api/tournament/%00", 400),
        ("/static/%00", 400),
        ("/static/" + "x" * 300, 404),
        ("/static/index.html/x", 404),
    ],
    ids=range(7),
)
def test_an_odd_address_reaches_neither_store_nor_disk(server, target, status):
    assert httpx.get(server.url + target, trust_env=False, timeout=30).status_code == status


def test_a_deep_body_is_refused(server):
    answer = httpx.post(
        f"{server.url}/api/qr", content=f'{{"x":{nested(5_000)}}}', trust_env=False, timeout=30
    )
    assert answer.status_code == 400
    assert TOO_DEEP in answer.json()["detail"]


def test_a_handler_that_fails_is_logged(monkeypatch):
    monkeypatch.setattr(Directory, "games", lambda _: 1 / 0)
    with pytest.raises(AssertionError, match="logged: An HTTP request failed"):
        TARGETS["http"].run(b"GET /api/games HTTP/1.1\r\n\r\n")


def test_the_schema_says_what_the_api_does(server):
    answer = server.get("/schema/openapi.json")
    assert '"oneOf"' not in answer.text
    assert '"minItems":2,"maxItems":2' in answer.text
    paths = answer.json()["paths"]
    assert all("4XX" in operation["responses"] for path in paths.values() for operation in path.values())
    assert (
        "text/csv" in paths["/api/tournaments/{tournament}/standings"]["get"]["responses"]["200"]["content"]
    )
    assert "text/plain" in paths["/metrics"]["get"]["responses"]["200"]["content"]
    body = paths["/api/auth/login"]["post"]["requestBody"]["content"]["application/json"]
    assert body["schema"]["required"] == ["username", "password"]
