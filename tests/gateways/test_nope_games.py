"""Moves, absences, an organiser's acts, native company and the read-only routes."""

import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from tests.gateways.nope_clients import (
    FAST,
    HOST,
    Wire,
    colors,
    first_prompt,
    gather,
    http,
    legal_move,
    sign_up,
)
from tests.support.server import Server
from turnhall.games.nope.cards import Card
from turnhall.games.nope.moves import Put, Take
from turnhall.gateways.nope.cards import read_move, read_reason, write_move
from turnhall.gateways.nope.dialects import DIALECTS

RED_1, RED_2 = Card("number", "red", 1), Card("number", "red", 2)
PAIR, JOKER, REBOOT = Card("number", "red-blue", 3), Card("joker", "multi", 1), Card("reboot", "multi", None)
SELECTION = Card("selection", "multi", None)
HAND = [RED_1, RED_2, PAIR, JOKER, REBOOT, SELECTION]
CHOICE = {"select": -1, "selectValue": 2, "selectedColor": "blue"}


@pytest.fixture(scope="module")
def module_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("nope"), *FAST, command=HOST)
    yield server
    server.close()


def put(*cards):
    return {"type": "put"} | {f"card{n}": card for n, card in enumerate(cards, 1)}


def plain(card, **changes):
    return msgspec.to_builtins(card) | changes


@pytest.mark.parametrize(
    ("answer", "move"),
    [
        ({"type": "take", "card1": None, "other": 1}, Take()),
        (put(plain(RED_2, value=2.0), plain(RED_1, **CHOICE, **{"select?": 1})), Put((RED_2, RED_1))),
        (put({"type": "joker"}, plain(REBOOT, color=None)), Put((JOKER, REBOOT))),
        (put(plain(PAIR, color=None), plain(PAIR, value=None)), Put((PAIR, PAIR))),
        (put(plain(SELECTION, **CHOICE)), Put((SELECTION,), -1, 2, "blue")),
        (put(plain(SELECTION, **CHOICE), plain(RED_1)), Put((SELECTION, RED_1))),
        (put(plain(SELECTION)), None),
        (put(plain(RED_1, value=None)), None),
        (put(plain(RED_1, value="1")), None),
        (put(plain(RED_1, value=True)), None),
        (put(plain(PAIR, color="blue-red")), None),
        (put(plain(RED_1), None, plain(RED_2)), None),
        ({"type": "take", "card1": {}}, None),
        ({"type": "TAKE"}, None),
        ({"type": "\ud800", "\ud800": 1}, None),
        ('{"type":"take"}', None),
        (None, None),
    ],
)
def test_moves_are_read_generously_but_never_guessed(answer, move):
    assert read_move(answer, HAND) == move


def test_a_move_is_echoed_clean():
    move = Put((SELECTION,), -1, 2, "blue")
    echo = put(plain(SELECTION, **CHOICE), None, None) | {"reason": "why"}
    assert write_move(move, "why", DIALECTS["documented"]) == echo
    assert [read_reason({"reason": r}) for r in (["a", "b"], 5, "x" * 600)] == ["a b", "", "x" * 500]


def started(server):
    wires, tournament = gather(server)
    wires[0].call("tournament:start")
    return *first_prompt(*wires), tournament


def organise(server, names, **terms):
    tournament = server.operate("POST", "/tournaments", game="nope", open=False, **terms).json()["id"]
    act(server, tournament, "enrol", names=names)
    act(server, tournament, "start")
    return tournament


def act(server, tournament, action, **particulars):
    response = server.operate("POST", f"/tournaments/{tournament}/actions/{action}", **particulars)
    assert response.is_success, response.text


def finish(*wires, choose=legal_move):
    with ThreadPoolExecutor(len(wires)) as threads:
        return list(threads.map(lambda wire: wire.play_until("tournament:info", "ended", choose), wires))


def matches(server, tournament):
    return server.get(f"/api/tournaments/{tournament}/matches").json()


def test_the_reason_reaches_the_opponent_and_an_illegal_move_is_counted(server):
    mover, other, tournament = started(server)
    mover.answer(legal_move(mover.last["game:state"]) | {"reason": ["Half a pair:", "\ud800"], "extra": 1})
    echo = other.expect("game:state")["lastMove"]
    assert list(echo) == ["type", "card1", "card2", "card3", "reason"]
    assert echo["reason"] == "Half a pair: ?"
    cheat = mover if echo["type"] == "take" else other
    cheat.expect("game:makeMove")
    cheat.answer({"type": "nope", "card1": cheat.last["game:state"]["hand"][0]})
    for wire in (mover, other):
        assert wire.expect("game:status")["message"].startswith(
            f"{cheat.name} is disqualified from the game for"
        )
    assert {row["name"]: row["illegal"] for row in matches(server, tournament) if row["illegal"]} == {
        cheat.name: 1
    }


@pytest.mark.parametrize("hangs_up", [False, True])
def test_silence_loses_that_game_only(server, hangs_up):
    wires = [Wire(server), Wire(server)]
    organise(server, [wire.name for wire in wires], best_of=3, options={"move_seconds": 0.5})
    mover, other = first_prompt(*wires)
    if hangs_up:
        mover.close()
    assert other.expect("game:status")["message"] == (
        f"{mover.name} is disqualified from the game, because he did not answer in time."
        f" This means that {other.name} won this game"
    )
    assert other.expect("game:state")["lastMove"] is None
    assert other.expect("match:info")["match"]["round"] == 2


def test_a_cancelled_tournament_ends_for_its_players(server):
    _, other, tournament = started(server)
    act(server, tournament, "cancel")
    assert other.expect("tournament:info", "cancelled")["status"] == "FINISHED"
    assert other.expect("game:status")["winner"] is None
    assert other.call("tournament:leave")["success"]


def test_an_enrolment_does_not_keep_a_player_from_practising(server):
    wire = Wire(server)
    contest = server.operate("POST", "/tournaments", game="nope", open=False).json()["id"]
    act(server, contest, "enrol", names=[wire.name])
    assert wire.call("tournament:create", 3)["success"]
    assert wire.call("tournament:leave")["success"]
    assert wire.refusal("tournament:leave") == "Your currently not in a tournament"
    assert contest not in str(wire.last["list:tournaments"])
    assert server.get(f"/api/tournaments/{contest}").json()["tournament"]["size"] == 1


def test_a_player_who_reconnects_is_prompted_again(server):
    mover, other, _ = started(server)
    mover.close()
    back = Wire(server, mover.login)
    assert back.expect("match:info")["match"] == mover.last["match:info"]["match"]
    assert back.expect("game:state") == mover.last["game:state"]
    assert finish(back, other)[0]["winner"]["score"] == 1


def test_a_restart_loses_nothing(start_server):
    server = start_server(*FAST, "--dialect", "deployed", command=HOST)
    mover, other, tournament = started(server)
    assert 0 < mover.last["game:makeMove"]["timeout"] / 1000 - time.time() + 30 <= 40
    mover.answer(None)
    for wire in (mover, other):
        wire.expect("match:info", "Round 2")
    first_prompt(mover, other)
    server.restart()
    wires = [Wire(server, wire.login) for wire in (mover, other)]
    for before, after in zip((mover, other), wires, strict=True):
        assert after.expect("match:info")["match"] == before.last["match:info"]["match"]
        assert after.expect("game:state") == before.last["game:state"]
    finish(*wires)
    assert sum(row["illegal"] for row in matches(server, tournament)) == 1


def test_a_move_made_in_a_pause_is_kept_and_a_void_game_is_played_again(server):
    mover, other, tournament = started(server)
    act(server, tournament, "pause")
    mover.answer(legal_move(mover.last["game:state"]))
    assert [body["message"] for _, body in mover.drain()] == ["The tournament is paused"]
    act(server, tournament, "resume")
    state = other.expect("game:state")
    assert state["prevPlayer"]["id"] == mover.id

    act(server, tournament, "void", match=state["gameId"])
    for wire in (mover, other):
        assert wire.expect("game:status", "was stopped")["winner"] is None
        assert wire.expect("match:info")["match"]["round"] == 1
    assert server.get(f"/api/game/{state['gameId']}").json()["matchId"] is None
    finish(mover, other)


def test_a_disqualified_player_may_leave_and_the_absent_give_walkovers(server):
    wires = [Wire(server) for _ in range(3)]
    absent = sign_up(server)["user"]["username"]
    tournament = organise(server, [absent, *(wire.name for wire in wires)], best_of=2, no_show_seconds=0.1)
    act(server, tournament, "disqualify", names=[wires[0].name])
    wires[0].expect("tournament:info", f"{wires[0].name} is disqualified from the tournament")
    assert wires[0].call("tournament:leave")["success"]
    final, _ = finish(*wires[1:])
    assert final["winner"]["id"] in (wires[1].id, wires[2].id)
    assert any("by walkover" in body.get("message", "") for _, body in wires[1].heard)


def play_natively(client):
    while "result" not in (update := client.expect("update")):
        if "prompt" in update:
            client.answer(update["prompt"]["moves"][-1], note="native")


def test_a_table_of_three_is_shared_with_a_native_client(server):
    wires, login = [Wire(server), Wire(server)], sign_up(server)
    native = server.connect().hello(token=login["accessToken"])
    tournament = organise(
        server, [login["user"]["username"], *(w.name for w in wires)], seats=3, format="knockout"
    )
    with ThreadPoolExecutor(1) as thread:
        playing = thread.submit(play_natively, native)
        finish(*wires)
        playing.result()
    assert len(wires[0].last["game:state"]["players"]) == 3
    assert {(row["illegal"], row["timeouts"], row["ending"]) for row in matches(server, tournament)} == {
        (0, 0, "played")
    }


def test_seats_taken_over_are_played_one_at_a_time_and_other_games_are_not_shown(server):
    login = sign_up(server)
    native = server.connect().hello(token=login["accessToken"])
    for game in ("memory", "nope", "nope"):
        code = native.ask("create", "room", game=game, seats=2, auto_start=True)["code"]
        native.send("add_bot", code=code)
        native.expect("update")
        native.drain()
    wire = Wire(server, login)
    for _ in range(2):
        assert "disqualified" not in wire.play_until("game:status")["message"]
    games = [body["gameId"] for name, body in wire.heard if name == "game:state"]
    assert len(set(games)) == 2
    assert games == sorted(games, key=games.index)


def test_the_read_only_routes_keep_secrets(server):
    mover, other, tournament = started(server)
    state = mover.last["game:state"]
    running = server.get(f"/api/game/{state['gameId']}")
    assert (running.json()["status"], running.json()["matchId"]) == ("IN_PROGRESS", state["matchId"])
    assert "color" not in running.text + server.get(f"/api/match/{state['matchId']}").text
    opening = legal_move(state)
    mover.answer(opening)
    winner = finish(mover, other)[0]["winner"]

    match = server.get(f"/api/match/{state['matchId']}").json()
    assert (match["status"], match["winnerId"], match["tournamentId"]) == (
        "FINISHED",
        winner["id"],
        tournament,
    )
    game = server.get(f"/api/game/{state['gameId']}").json()
    assert game == match["games"][0]
    assert opening.items() <= game["moveHistory"][0]["move"].items()
    player, played = f"/api/player/{winner['username']}", len(match["games"])
    counters = {"matchesPlayed": 1, "wonMatches": 1, "lostMatches": 0}
    counters |= {"gamesPlayed": played, "wonGames": 2, "lostGames": played - 2}
    assert server.get(f"{player}/stats").json() == {"stats": counters}
    for path, key in (("tournaments", "tournaments"), ("tournaments/won", "wonTournaments")):
        assert [each["id"] for each in server.get(f"{player}/{path}").json()[key]] == [tournament]
    hosted = [server.get(f"/api/player/{w.name}/tournaments/hosted").json() for w in (mover, other)]
    assert sorted(len(each["hostedTournaments"]) for each in hosted) == [0, 1]
    rows = server.get(f"/api/tournament/{tournament}/statistic").json()["tournamentStatistic"]
    assert server.get(f"{player}/tournaments/statistics").json()["tournamentStatistic"][0] in rows

    path = f"/tournament/{tournament}"
    assert "Firstly" not in server.get(f"/api{path}").text + server.get(player).text + running.text
    own = http.get(
        f"{server.url}/api{path}", headers={"Authorization": f"Bearer {mover.login['accessToken']}"}
    )
    assert {each["id"]: each["firstname"] for each in own.json()["players"]} == {
        mover.id: "Firstly",
        other.id: None,
    }
    assert [each["lastname"] for each in server.operate("GET", path).json()["players"]] == ["Lastly"] * 2
    for kind in ("Player", "Tournament", "Match", "Game"):
        missing = server.get(f"/api/{kind.lower()}/{tournament}m9")
        assert (missing.status_code, missing.json()) == (404, {"message": f"{kind} not found"})
    for number in ("00", "-1", "", "\u0660", "9" * 5000):
        assert server.get(f"/api/match/{tournament}m{number}").json() == {"message": "Match not found"}


def test_a_pseudonym_hides_a_username_from_all_but_its_owner(server):
    roster = "username,firstname,lastname\nhidden,Ada,Byron\n"
    (row,) = server.operate("POST", "/roster", csv=roster, pseudonyms=True).json()
    user = http.post(f"{server.url}/api/verify-token", json={"token": row["token"]}).json()["user"]
    masked, other = Wire(server, {"accessToken": row["token"], "user": user}), Wire(server)
    tournament = organise(server, ["hidden", other.name])
    finish(masked, other)
    assert "hidden" in [player["username"] for player in masked.last["game:state"]["players"]]
    paths = [f"tournament/{tournament}", f"player/{row['pseudonym']}/tournaments", f"match/{tournament}m0"]
    public = "".join([*other.frames, *(server.get(f"/api/{path}").raise_for_status().text for path in paths)])
    assert row["pseudonym"] in public
    assert not any(secret in public for secret in ("hidden", "Byron"))
    assert server.get("/api/player/hidden").status_code == 404


def boxed_move(state):
    """Plays a selection card whenever one fits."""
    demand = state["lastTopCard"] if state["topCard"]["type"] == "see-through" else state["topCard"]
    count = demand.get("selectValue") or demand["value"] or 1
    asked = colors({"color": demand.get("selectedColor") or demand["color"]})
    for card in state["hand"]:
        if card["type"] == "selection" and colors(card) & asked:
            return put(card | CHOICE)
    for color in asked:
        if len(cards := [card for card in state["hand"] if color in colors(card)]) >= count:
            return put(*cards[:count])
    actions = [card for card in state["hand"] if card["type"] in ("reboot", "see-through")]
    fitting = [card for card in actions if colors(card) & asked]
    return put(fitting[0]) if fitting else legal_move(state | {"hand": []})


def test_a_selection_card_sets_the_demand_under_the_boxed_rules(start_server):
    server = start_server(*FAST, "--rules", "boxed", command=HOST)
    chosen = []
    while not chosen:  # the deal is the server's secret, and may hold no such card
        wires, tournament = gather(server, best_of=7)
        wires[0].call("tournament:start")
        finish(*wires, choose=boxed_move)
        assert {(row["illegal"], row["ending"]) for row in matches(server, tournament)} == {(0, "played")}
        chosen = [body["topCard"] for _, body in wires[0].heard if "select" in body.get("topCard", ())]
    for card in chosen:
        color = "blue" if card["color"] == "multi" else None
        assert card == plain(SELECTION, color=card["color"]) | CHOICE | {"selectedColor": color}
