"""`llm:MODEL` in each command that takes a BOT."""

import csv
import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import msgspec
import pytest

from tests.client.llm.stand_in import KEY, choose, completion, failure, section
from tests.support.server import PATIENCE, TURNHALL, environment, wait_until
from turnhall.catalog import load_game
from turnhall.engine.export import ExportedMatch
from turnhall.engine.log import from_description
from turnhall.engine.rules_text import rules_text
from turnhall.runner.entrants import Settings, prepare
from turnhall.runner.errors import BotNotLoaded

USE = ["tokens_in", "tokens_out", "retries", "defaults"]
DUEL = "simulate outbid llm:m house:random --matches 1 --seed 1 --json"


def bots(result):
    return json.loads(result.stdout)["bots"]


def exported(path):
    return msgspec.json.decode(Path(path).read_bytes(), type=ExportedMatch)


def commands(path):
    return [from_description(entry)[1] for entry in exported(path).log]


def notes(path):
    return [command.note for command in commands(path) if getattr(command, "note", None)]


def wants_a_draw(api):
    return len(api.requests) > 6 and "/1 " in api.prompts[-1]


@pytest.mark.parametrize(
    ("game", "others", "options"),
    [
        ("bomberman", 1, "rounds=3"),
        ("hangman", 1, "setter=player"),
        ("memory", 1, "side=2"),
        ("nope", 1, ""),
        ("werewolf", 2, "talk_rounds=1"),
        ("ascent", 1, ""),
        ("chess", 1, ""),
        ("outbid", 1, ""),
        ("poker", 1, "hands=2"),
        ("whist", 3, ""),
        ("fleet", 0, ""),
    ],
)
def test_a_model_plays_every_game_from_its_prompt_alone(run, api, game, others, options):
    if game == "chess":  # Random chess is long, so two models agree on a draw.
        api.respond = lambda body: "MOVE: /1" if wants_a_draw(api) else choose(body["messages"])
    rivals = ["llm:other" if game == "chess" else "house:random"] * others
    matches = 2 if game == "hangman" else 1
    given = ["--option", options] if options else []
    result = run(
        f"simulate {game} llm:org/m:1b --matches {matches} --seed 1 --json --save .", *rivals, *given
    )
    own, asked = bots(result)[0], [body for body in api.requests if body["model"] == "org/m:1b"]
    assert [own[name] for name in USE] == [100 * len(asked), 7 * len(asked), 0, 0]
    assert (own["forfeits"], own["timeouts"]) == (0, 0)
    assert {(*body, body["messages"][0]["role"]) for body in asked} == {("model", "messages", "user")}
    assert rules_text(load_game(game)) in api.prompts[0]
    assert notes(f"{game}-1.json")[0].startswith("This looks best of")
    assert exported(f"{game}-1.json").result.ending == "played"
    assert api.keys == {f"Bearer {KEY}"}


def test_a_model_sees_only_its_own_seat_of_its_own_match(run, api):
    def respond(body):
        asked = section(body["messages"][0]["content"], "Your turn")
        return (
            f"Secret plan.\nMOVE: word{len(api.requests)}x"
            if "What you say" in asked
            else choose(body["messages"])
        )

    api.respond = respond
    line = "simulate werewolf llm:a llm:b llm:c --matches 2 --llm-requests 1 --option talk_rounds=1 --seed 1"
    run(line, "--save", ".")
    matches = [[one.move for one in commands(f"werewolf-{n}.json") if hasattr(one, "move")] for n in (1, 2)]
    said = [{move for move in moves if isinstance(move, str)} for moves in matches]
    heard = [{word for word in said[0] | said[1] if f'says "{word}"' in prompt} for prompt in api.prompts]
    assert said[0] in heard
    assert said[1] in heard
    assert not any(words & said[0] and words & said[1] for words in heard)
    assert {prompt.count("You were dealt") for prompt in api.prompts} == {1}
    assert not any("Secret plan" in prompt or "llm:" in prompt for prompt in api.prompts)


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        ("Hm.", "no line that begins with MOVE:"),
        ("MOVE: 999", '"999": you hold no 999'),
        (completion("MOVE: 1", "length"), "cut off"),
        (completion(None, "length", reasoning_content="Well"), "cut off"),
        (completion(None, "content_filter"), "content filter"),
        (completion(None, refusal="I cannot."), "refusal"),
        (completion(None), "no line"),
        (completion("half an emoji \ud83d"), "no line"),
        (failure(400, code="content_filter"), "content filter"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_answer_that_will_not_do_is_asked_for_again_with_the_reason(run, api, response, reason):
    api.script = [response]
    own = bots(run(DUEL))[0]
    first, again, later = api.prompts[:3]
    assert again.startswith(first.rpartition("\n\n")[0])
    assert reason in section(again, "Your answers that did not count")
    assert ("only one line" in again) == (response != "MOVE: 999")
    assert "did not count" not in later
    assert (own["retries"], own["defaults"], own["forfeits"]) == (1, 0, 0)


def test_after_three_answers_a_default_is_played_and_counted(run, api, caplog):
    api.script = ["MOVE: 999", "Hm.", "MOVE: 998"]
    api.respond = lambda body: completion(
        choose(body["messages"]).split("\n")[1], reasoning_content="Low first."
    )
    own = bots(run(DUEL, "--save", "."))[0]
    assert (own["retries"], own["defaults"], own["forfeits"], own["timeouts"]) == (2, 1, 0, 0)
    default, reasoned = notes("outbid-1.json")[:2]
    assert default.startswith("A default, after 3 answers. The last: you hold no 998")
    assert reasoned == "Low first."
    assert "A default is played for llm:m, whose last answer was: MOVE: 998 [you hold no" in caplog.text


@pytest.mark.parametrize(
    ("response", "tries", "message"),
    [
        (
            failure(401, f"Incorrect API key provided: {KEY}"),
            1,
            "provided: [OPENAI_API_KEY]\nCheck OPENAI_API",
        ),
        (failure(404, "No such model.", code="model_not_found"), 1, "No such model.\nCheck the model's name"),
        (failure(400, "Bad \x1b[2J request"), 1, "400 Bad Request: Bad ?[2J request"),
        (failure(400, code="context_length_exceeded"), 1, "too long for this model"),
        (failure(429, "No credit.", type="insufficient_quota"), 1, "Check the account's credit"),
        (failure(429, code="project_spend_limit_exceeded"), 1, "Check the account's credit"),
        (failure(429, headers={"Retry-After": "86400"}), 1, "a wait of 86400 s"),
        (failure(429, headers={"Retry-After": "Fri, 31 Dec 2100 23:59:59 GMT"}), 1, "asks for a wait of"),
        (failure(503, "Overloaded."), 6, "503 Service Unavailable (tried 6 times): Overloaded."),
        ((200, {}, {"error": {"code": 402, "message": "Pay."}}), 1, "402 Payment Required: Pay."),
        ((200, {}, "<html>Welcome</html>"), 1, "no chat completion: <html>Welcome</html>"),
        ((200, {}, {"choices": []}), 6, "failed in the middle of an answer"),
        ((307, {"Location": "/elsewhere"}, ""), 1, "Check that OPENAI_BASE_URL is that of a chat API"),
        (None, 6, "broke off the connection"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failing_endpoint_stops_the_run_and_is_nobodys_loss(run, api, response, tries, message):
    api.respond = lambda body: response
    result = run(DUEL, status=1)
    assert f"llm:m cannot play: {api.url}/chat/completions" in result.stderr
    assert message in result.stderr
    assert (len(api.requests), result.stdout, KEY in result.output) == (tries, "", False)


def test_a_failure_that_passes_costs_nothing(run, api):
    api.script = [*[failure(429, headers={"Retry-After": "0.01"})] * 7, failure(500), None]
    own = bots(run(DUEL, "--option", "move_seconds=0.01"))[0]
    assert (own["retries"], own["timeouts"], own["tokens_in"]) == (0, 0, 100 * (len(api.requests) - 9))


def test_an_endpoint_that_hangs_or_is_not_there_stops_the_run(run, api, monkeypatch):
    api.respond = api.hang
    assert "gave no answer within 0.05 s (tried 2 times)" in run(DUEL, "--llm-seconds", 0.05, status=1).stderr
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "OPENAI_BASE_URL", f"http://me:hidden@127.0.0.1:{closed.getsockname()[1]}/?k=hidden"
        )
        said = run(DUEL, status=1).stderr
    assert "cannot be reached" in said
    assert "hidden" not in said


def test_what_is_missing_is_named(run, api, monkeypatch):
    assert "needs the name of a model" in run("simulate outbid llm: llm:m", status=2).stderr
    monkeypatch.setenv("OPENAI_API_KEY", "sk-one\nsk-two")
    assert "OPENAI_API_KEY has a line break" in run(DUEL, status=2).stderr
    monkeypatch.delenv("OPENAI_API_KEY")
    run(DUEL)
    assert api.keys == {None}
    api.script = [failure(401)]
    assert "OPENAI_API_KEY is not set" in run(DUEL, status=1).stderr
    monkeypatch.setenv("OPENAI_BASE_URL", KEY)
    assert run(DUEL, status=2).stderr.endswith("is not an address, such as http://127.0.0.1:8080/v1\n")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "llm: needs OPENAI_BASE_URL" in run(DUEL, status=2).stderr


@pytest.mark.parametrize(
    "line",
    [
        "simulate outbid llm:a house:random --matches 13",
        "tournament run outbid llm:a house:random --best-of 23",
        "tournament run outbid llm:a --against house:random --best-of 13",
    ],
)
def test_matches_run_side_by_side_up_to_the_cap(run, api, line):
    full = threading.Event()

    def respond(body):
        if api.in_flight == 12:
            full.set()
        assert full.wait(PATIENCE)
        return choose(body["messages"])

    api.respond = respond
    run(line, "--llm-requests", 12, "--cores", 1, "--option", "hand=2", "--seed", 1)
    assert api.most_in_flight == 12


def test_a_wrong_key_stops_a_tournament_before_the_other_bots_have_played(run, api):
    api.respond = lambda body: failure(401)
    stopped = run("tournament run memory house:random house:strong llm:a --seed 1 --cores 1", status=1)
    assert "Check OPENAI_API_KEY" in stopped.stderr
    assert stopped.stdout == ""


def test_a_tournament_is_resumed_after_its_endpoint_failed(run, api):
    line = (
        "tournament run memory llm:a house:random house:strong --best-of 3 --option side=2 --seed 1 --cores 1"
    )
    whole = json.loads(run(line, "--json").stdout)["standings"]
    api.requests.clear()
    held = []

    def respond(body):
        """The first leg to ask never ends, so that later ones are kept before it."""
        with api.lock:
            held.append(body)
            is_first = len(held) == 1
        if is_first:
            wait_until(lambda: any(file.stat().st_size for file in Path("out").glob("results.jsonl")))
            return failure(401, KEY)
        return "MOVE: " + KEY if len(held) == 2 else choose(body["messages"])

    api.respond = respond
    stopped = run(line, "--out", "out", status=1)
    assert "The same command goes on from here." in stopped.stderr
    api.respond = lambda body: choose(body["messages"])
    resumed = run(line, "--out", "out")
    assert "Resuming after" in resumed.stderr
    assert resumed.stdout.split("\n")[0].split()[-5:] == ["tier", *USE]
    rows = list(csv.DictReader(Path("out/standings.csv").read_text("utf-8-sig").splitlines()))
    assert list(rows[0])[-5:] == ["score_high", *USE] == list(whole[0])[-5:]
    same = ("name", "points", "legs", "legs_won", "moves", "forfeits", "timeouts")
    assert [[row[name] for name in same] for row in rows] == [[str(row[n]) for n in same] for row in whole]
    assert [row["name"] for row in rows if int(row["tokens_in"])] == ["llm:a"]
    assert '"tokens_in":' in Path("out/report.html").read_text("utf-8")
    assert not any(KEY.encode() in file.read_bytes() for file in Path("out").rglob("*") if file.is_file())


def test_no_bot_beside_a_model_gets_the_key(run, api):
    source = "import os, sys\nprint('has', [n for n in os.environ if 'OPENAI' in n], file=sys.stderr)\n"
    Path("spy.py").write_text(source + "def play(turn):\n    return turn.moves[0]\n")
    Path("program.py").write_text(source + "input()\n")
    program = f"exec:{shlex.quote(sys.executable)} program.py"
    result = run("simulate memory llm:m spy.py --matches 1 --option side=2", program)
    assert result.stderr.count("has []") == 2
    with prepare(["spy.py"], None, Settings()) as (alone,):
        assert alone.environment["OPENAI_API_KEY"] == KEY  # A bot of one's own may call a model itself.


def test_only_a_typed_name_becomes_a_model(run, api):
    with pytest.raises(BotNotLoaded, match="cannot play here"), prepare(["llm:m"], None, Settings()):
        pass
    for name in ("llm:m", "exec:true", "house:random"):
        Path(name).mkdir()
        said = run("tournament run outbid house:search --trust", name, status=2).stderr
        assert f"is also a file or folder here; give that as './{name}'" in said
    Path("llm:m/bot.toml").write_text('run = "llm:m"')
    rows = json.loads(run("tournament run outbid ./llm:m house:search --trust --json").stdout)["standings"]
    assert [(row["name"], row["forfeits"]) for row in rows][-1] == ("./llm:m", 1)
    assert api.requests == []


def test_a_replay_asks_a_model_once_and_tells_it_what_it_was_told_then(run, api):
    run("simulate outbid llm:m house:random --matches 1 --seed 1 --save .")
    live, steps = api.prompts, commands("outbid-1.json")
    step = [number for number, one in enumerate(steps, 1) if one.note][2]
    result = run(f"replay outbid-1.json --step {step} --bot llm:m")
    assert api.prompts[len(live) :] == [live[2]]
    assert f"The bot plays {steps[step - 1].move} (This looks best" in result.stdout


@pytest.mark.skipif(os.name == "nt", reason="it sends a signal")
def test_ctrl_c_waits_for_no_request_and_shows_what_was_paid_for(api, tmp_path):
    def respond(body):
        return api.hang(body) if [*tmp_path.iterdir()] else choose(body["messages"])

    api.respond = respond
    line = f"simulate memory llm:m house:random --option side=2 --llm-requests 1 --json --save {tmp_path}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*TURNHALL, *line.split()], env=environment(), **pipes) as process:
        try:
            wait_until(lambda: [*tmp_path.iterdir()] and api.in_flight)
            process.send_signal(signal.SIGINT)
            printed, said = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    assert json.loads(printed)["matches"] == len([*tmp_path.iterdir()])
    assert "In all, answers:" in said
    assert (process.returncode, "Traceback" in said) == (1, False)


def test_on_a_server_matches_run_side_by_side_and_an_illegal_move_is_asked_again(run, api, server):
    both, hosts = threading.Barrier(2), [server.guest(name) for name in ('A "B"', "Student Two")]

    def respond(body):
        if len(api.requests) in (2, 3):
            both.wait(PATIENCE)
            return "MOVE: 12345"
        return "Only one.\nMOVE: a"

    def set_words():
        for host in hosts:
            host.expect("update", lambda update: "prompt" in update)
            host.move("aaa")

    for host in hosts:
        host.ask("create", "room", game="hangman", seats=2, auto_start=True, options={"setter": "player"})
    api.respond = respond
    (setting := threading.Thread(target=set_words)).start()
    result = run(
        f"bot llm:org/m-0.5b --url {server.url} --matches 1 --join {hosts[0].code} --join {hosts[1].code}"
    )
    setting.join()
    assert "Connected as m-0.5b" in result.stderr
    assert "answers: 5, retries: 2, defaults: 0" in result.stderr
    assert any('from seat 0 on: "A \\"B\\"", "m-0.5b".' in prompt for prompt in api.prompts)
    assert section(api.prompts[-1], "Your answers that did not count").startswith('"12345": ')
    for match in re.findall(r"Match (\S+): seat 1, rank 1", result.stdout):
        assert server.get(f"/api/matches/{match}").json()["log"][-1]["note"] == "Only one."
    assert result.stdout.count("rank 1") == 2


def test_on_a_server_a_failing_endpoint_resigns_nothing(run, api, server):
    line = f"bot llm:m --url {server.url} --create memory --seats 1 --option side=2"
    api.script = [failure(401)]
    assert "Connected" not in run(line, status=1).stderr
    api.script = ["OK", failure(401)]
    token = re.search(r"--token (\S+)", run(line, status=1).stderr)[1]
    player = server.guest(token=token)
    update = player.expect("update")
    assert "result" not in update
    assert update["prompt"]["ms"] > 200_000


def test_on_a_server_a_late_model_has_one_request_at_a_time_and_its_user_is_told(run, api, server, caplog):
    def respond(body):
        if len(api.requests) == 2:
            wait_until(lambda: "too slow for the server" in caplog.text)
        return choose(body["messages"])

    def hurry():
        host.expect("update", lambda update: "prompt" in update)
        wait_until(lambda: len(api.requests) > 2)
        host.send("abort", code=host.code)

    host, api.respond = server.guest(), respond
    host.ask("create", "room", game="bomberman", auto_start=True, options={"move_seconds": 0.1})
    (hosting := threading.Thread(target=hurry)).start()
    assert "was aborted" in run(f"bot llm:m --url {server.url} --matches 1 --join {host.code}").stdout
    hosting.join()
    assert api.most_in_flight == 1
