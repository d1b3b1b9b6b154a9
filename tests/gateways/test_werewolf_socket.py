"""The Werewolf gateway of a real server process."""

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from tests.gateways.werewolf_pages import NAMES, SocketPage, gather
from tests.support.server import Server, turnhall, wait_until

HOST = ("host", "werewolf")


@pytest.fixture(scope="module")
def quick_server(tmp_path_factory):
    flags = ["--step-seconds", "0.02", "--confirm-seconds", "600", "--day-seconds", "600"]
    server = Server(tmp_path_factory.mktemp("werewolf"), *flags, command=HOST)
    yield server
    server.close()


@pytest.fixture
def new_page(quick_server):
    """Each test leaves the default room empty, and the log as it was."""
    logged, pages = len(quick_server.log), []

    def connect(query=""):
        pages.append(SocketPage(quick_server.port, query))
        return pages[-1]

    yield connect
    for page in pages:
        page.close()
    native = quick_server.guest()
    wait_until(lambda: not any(room["walk_in"] for room in native.ask("list_rooms", "rooms")["rooms"]))
    assert quick_server.log[logged:] == ""


def sleep_through(pages, turns):
    """Returns the pages' own cards, by seat."""
    dealt = {}
    for page in pages:
        mine = page.expect("GAME_START")["myInfo"]
        page.seat, dealt[mine["index"]] = mine["index"], mine["role"]
    for turn in range(1, turns + 1):
        for page in pages:
            assert page.expect("ACTION_END")["turn"] == turn
            page.send("CONFIRM_ACTION_END")
    for page in pages:
        assert page.expect("NIGHT_END")["ms"] == 600_000
    return [role for _, role in sorted(dealt.items())]


def test_games_follow_one_another_to_a_win_a_loss_and_a_tie(new_page):
    pages = gather(new_page, 4)
    pages[0].select(1, 2, 3, 11, 12, 13, 15)
    for game in range(3):
        dealt = sleep_through(pages, turns=2)
        assert [page.seat for page in pages] == [(seat - game) % 4 for seat in range(4)]
        victim = next(seat for seat in range(game, game + 4) if dealt[seat % 4] != "猎人") % 4
        for page in pages:
            tie = game == 2 or page.seat == victim
            page.send("VOTE", index=(page.seat + 1) % 4 if tie else victim)
        result, *copies = [page.expect("GAME_RESULT") for page in pages]
        assert copies == [result] * 3
        dead = [] if game == 2 else [victim]
        killed = [dealt[seat] for seat in dead]
        village_wins = "狼人" in killed or not (killed or "狼人" in dealt)
        pack_wins = not village_wins and ("狼人" in dealt or killed != ["爪牙"])
        assert [(player["dealt"], player["dead"], player["won"]) for player in result["players"]] == [
            (role, seat in dead, pack_wins if role in ("狼人", "爪牙") else village_wins)
            for seat, role in enumerate(dealt)
        ]
        for page in pages:
            page.send("RETURN_TO_LOBBY")
            assert [player["name"] for player in page.next()["players"]] == NAMES[:4]
        if game < 2:
            pages[0].send("RESTART_GAME")


def test_a_page_shares_a_table_with_a_native_player_and_a_house_bot(quick_server, new_page):
    name = '狼"\\,;<b>' + "人" * 24
    native = quick_server.guest(name)
    native.ask("enter", "room", game="werewolf")
    native.ask("add_bot", "room", code=native.code)
    page = new_page(f"?room={native.code.lower()}").enter("Page")
    assert [player["name"] for player in page.lobby] == [name, "Strong bot 1", "Page"]
    page.get_ready("Page")
    native.send("configure", code=native.code, options={"confirm_seconds": 0})
    native.send("start", code=native.code)
    page.expect("NIGHT_END")
    page.send("VOTE", index=0)
    native.expect("update", lambda update: update["view"]["phase"] == "day")
    native.answer([2])
    players, reveal = page.expect("GAME_RESULT")["players"], native.until("result")["view"]["reveal"]
    assert [player["vote"] for player in players] == [2, reveal["votes"][1], 0] == reveal["votes"]
    assert [seat for seat, player in enumerate(players) if player["won"]] == reveal["winners"]
    native.send("leave", code=native.code)


def test_garbage_gets_an_error_and_leaves_the_link_open(new_page):
    page = new_page().enter("Ann")
    garbage = [
        "",
        "{",
        "[]",
        "[" * 4000,
        '{"name":"x"}',
        '{"type":"TOGGLE_SELECTION"}',
        '{"type":"VOTE","index":true}',
        '{"type":"SET_READY"}',
        '{"type":"FINISH_SELECTION","selectedIndexes":["1"]}',
        '{"type":"DO_ENTER","name":"\\ud800"}',
        '{"type":"RESTART_GAME","x":"' + "x" * 5000 + '"}',
        "x" * 300_000,
        b'{"type":"RESTART_GAME"}',
    ]
    for message in garbage:
        page.send_text(message)
    assert [page.next()["code"] for _ in garbage] == ["bad_message"] * len(garbage)
    page.socket.send(['{"type":"RETURN', '_TO_LOBBY","unknown":1}'])
    assert page.next()["type"] == "LOBBY"


def test_a_replaced_link_is_told_and_closed(new_page):
    first = new_page().enter("Ann")
    assert new_page().enter(token=first.token).welcome["isHost"]
    assert first.next()["code"] == "replaced"
    with pytest.raises(ConnectionClosed):
        first.next()


def test_a_client_that_never_reads_is_dropped_and_its_seat_freed(new_page):
    page, deaf = new_page().enter("Ann"), new_page().enter("Deaf")
    page.expect("LOBBY")
    # Holding the library's lock stops it from reading, while frames are written beneath it.
    noise = Frame(Opcode.TEXT, b'{"type":"?"}').serialize(mask=True) * 5000

    def flood():
        while True:
            deaf.socket.socket.sendall(noise)

    with deaf.socket.protocol_mutex, pytest.raises(ConnectionError):
        flood()
    assert [player["name"] for player in page.next()["players"]] == ["Ann"]


def test_a_game_outlasts_a_crash_of_the_server(start_server):
    server = start_server("--step-seconds", "600", command=HOST)
    pages = gather(lambda: SocketPage(server.port), 3)
    pages[0].select(1, 2, 6, 7, 8, 11)
    openings = [page.expect("GAME_START") for page in pages]
    server.restart()
    for page, opening in zip(pages, openings, strict=True):
        page.close()
        back = SocketPage(server.port).enter(token=page.token)
        assert back.next() == opening
        if opening["myInfo"]["role"] == "狼人":
            assert back.next()["type"] == "ACTION_INFO"
        back.close()


def test_serve_has_the_wire_unless_it_is_switched_off(server, start_server):
    page = SocketPage(server.port)
    assert page.enter("Ann").welcome["isHost"]
    page.close()
    without = start_server("--no-werewolf")
    with pytest.raises(InvalidStatus):
        SocketPage(without.port)
    room = without.guest().ask("enter", "room", game="werewolf")
    assert (room["seats"], room["auto_start"]) == (10, False)


def test_a_bad_time_is_refused_with_its_range(tmp_path):
    run = turnhall(*HOST, "--confirm-seconds", "601", "--port", "0", "--data", tmp_path)
    assert run.returncode == 2
    assert "confirm_seconds must be a number from 0 up to 600" in run.stderr
