"""Clients of the wire in rooms with native players."""

import pytest

from tests.gateways import hangman_client
from tests.gateways.hangman_client import Parlour, fresh_name
from tests.support.server import Server, wait_until

hangman_server, parlour = hangman_client.hangman_server, hangman_client.parlour


def visit(parlour, **options):
    """A native host and a guesser from the wire, at the start of their match."""
    native, guest = parlour.native_room(auto_start=True, seats=2, options=options), parlour.player()
    assert guest.join(native.room["name"], "anything") == "200 OK"
    assert guest.await_round() == "guesser"
    native.expect("update")
    return native, guest


def visit_with_secret(parlour, secret="ab"):
    native, guest = visit(parlour)
    native.move(secret)
    assert "|PLAY|" in guest.hear()
    return native, guest


def await_ready(native, ready):
    native.expect("room", lambda room: [member["ready"] for member in room["members"][1:]] == [ready])


def test_a_native_player_joins_a_room_of_the_wire(parlour):
    host, native, name = parlour.player(), parlour.native(), fresh_name()
    host.create(name)
    (room,) = [room for room in native.ask("list_rooms", "rooms")["rooms"] if room["name"] == name]
    assert native.ask("join", "room", code=room["code"], password="pw")["options"]["move_seconds"] == 300
    host.await_guest()
    assert host.await_round() == "setter"
    host.set("Ó")
    native.expect("update", lambda update: "prompt" in update)
    native.send("chat", code=native.code, text="WIN")
    assert native.move("ó")["result"]["ranks"] == [2, 1]
    assert host.hear() == "GAMEOVER|LIFES: 10 +NEXTGAME"
    native.send("rematch", code=native.code)
    host.say("WANTNEXT|VALUE: Y")
    assert host.await_round() == "guesser"


def test_a_native_host_can_start_only_while_the_guest_listens(parlour):
    native, guest = parlour.native_room(password="pw", options={"lives": 1}), parlour.player()
    assert native.room["name"] in guest.rooms()
    assert guest.join(native.room["name"]) == "200 OK"
    await_ready(native, True)
    native.ask("start", "update", code=native.code)
    assert guest.await_round() == "guesser"
    await_ready(native, False)
    native.move("a")
    assert "LIFES: 1|" in guest.hear()
    assert "LOSE" in guest.guess("b")
    assert native.refused("start", code=native.code)["code"] == "not_allowed"
    guest.say("WANTNEXT|VALUE: Y")
    await_ready(native, True)
    native.send("start", code=native.code)
    assert guest.await_round() == "setter"


def test_a_match_that_begins_before_the_vote_is_given_up(parlour):
    native, guest = parlour.native_room(), parlour.player()
    guest.join(native.room["name"])
    await_ready(native, True)
    steps = ",".join(f'{{"type":"{kind}","code":"{native.code}"}}' for kind in ("start", "abort", "start"))
    native.send_text(f"[{steps}]")
    guest.await_round()
    assert "WIN" in guest.hear()
    native.expect("update", lambda update: update.get("result", {}).get("ending") == "abandoned")
    assert guest.vote("Y") == "END GAME"


@pytest.mark.parametrize("how", ["leave", "kick"])
def test_a_guest_who_waits_in_vain_returns_to_the_menu(parlour, how):
    native, guest = parlour.native_room(), parlour.player()
    guest.join(native.room["name"])
    await_ready(native, True)
    native.send(how, code=native.code, player=native.room["members"][1]["id"])
    assert guest.hear() == "END GAME"
    assert guest.join(native.room["name"]) == ("401 UNAUTHORIZED" if how == "kick" else "400 Bad Request")


def test_a_kick_ends_the_round_without_showing_the_secret(parlour):
    native, guest = visit_with_secret(parlour)
    native.send("kick", code=native.code, player=native.room["members"][1]["id"])
    assert guest.hear() == "SESSIONID: ME|LOSE|GAMEKEY: _ _ |GAMEKEYTRUE: _ _ "
    guest.say("PLAY|LETTER: a")
    assert guest.vote("Y") == "END GAME"


@pytest.mark.parametrize("how", ["abort", "resign"])
def test_a_round_that_is_cut_short_may_be_followed_by_another(parlour, how):
    native, guest = visit_with_secret(parlour)
    native.send(how, code=native.code, match=native.update["match"])
    assert guest.hear() == "SESSIONID: ME|WIN|LIFES: 10|GAMEKEY: a b "
    guest.say("PLAY|LETTER: a")
    guest.say("WANTNEXT|VALUE: Y")
    native.send("rematch", code=native.code)
    assert guest.await_round() == "setter"


def test_a_guess_made_during_a_pause_counts_after_it(parlour):
    native, guest = visit_with_secret(parlour)
    native.ask("extend", "update", code=native.code, seconds=5)
    native.ask("pause", "update", code=native.code)
    guest.socket.sendall(guest.request("DANCE") + guest.request("PLAY|LETTER: a"))
    assert guest.hear() == "400 Bad Request"
    native.send("resume", code=native.code)
    assert guest.hear() == "SESSIONID: ME|PLAY|LIFES: 10|GAMEKEY: a _ "


def test_a_timeout_is_leaving(parlour):
    native, guest = visit(parlour, setter="server", move_seconds=0.01)
    guest.hear()
    assert "LOSE" in guest.hear()
    native.expect("room", lambda room: len(room["members"]) == 1)
    guest.say("PLAY|LETTER: a")
    assert guest.vote("Y") == "END GAME"


@pytest.mark.parametrize(
    ("native_letters", "own_letters", "verdict"),
    [("xab", "ab", "WIN"), ("ab", "ab", "WIN"), ("ab", "xab", "LOSE"), ("xy", "xy", "LOSE")],
    ids=["ahead", "tie", "behind", "both hanged"],
)
def test_a_race_for_the_servers_word_is_played_as_a_guesser(racing, native_letters, own_letters, verdict):
    native, guest = visit(racing, setter="server", lives=2)
    assert guest.hear().endswith("|PLAY|LIFES: 2|GAMEKEY: _ _ ")
    for letter in own_letters[:-1]:
        assert "PLAY" in guest.guess(letter)
    guest.say(f"PLAY|LETTER: {own_letters[-1]}")
    guest.rooms()
    for letter in native_letters:
        native.move(letter)
    answer = guest.hear()
    assert answer.startswith(f"SESSIONID: ME|{verdict}|")
    assert answer.endswith(": a b ")


@pytest.fixture(scope="module")
def racing(tmp_path_factory):
    """The whole hall, with a word list of one."""
    folder = tmp_path_factory.mktemp("server")
    (folder / "words").write_text("ab")
    parlour = Parlour(Server(folder, "--list", f"hangman.en={folder / 'words'}"))
    yield parlour
    parlour.close()
    parlour.server.close()
    assert "Traceback" not in parlour.server.log


def test_every_name_is_one_entry_that_leads_to_its_room(parlour):
    names = ["a,b", "LISTOFROOMS: x", "twin", "twin", "WIN; 409 Conflict", "LISTOFROOMS:", "LISTOFROOMS:"]
    hosts = [parlour.native_room(name) for name in names]
    hosts.append(parlour.native_room(f"twin #{hosts[3].code}"))
    parlour.native_room("crowd", options={"setter": "server"})
    parlour.native_room("hidden", private=True)
    codes = [host.code for host in hosts]
    entries = [entry for entry in parlour.player().rooms() if not entry.startswith("room ")]
    assert entries == [
        f"a;b #{codes[0]}",
        f"listofrooms: x #{codes[1]}",
        "twin",
        f"twin #{codes[3]}",
        "WIN; 409 Conflict",
        "LISTOFROOMS:",
        f"listofrooms: #{codes[6]}",
        f"twin #{codes[3]} #{codes[7]}",
    ]
    assert parlour.player().create("twin") == "409 Conflict"
    for entry, host in zip(entries, hosts, strict=True):
        assert parlour.player().join(entry, "") == "200 OK"
        await_ready(host, True)


@pytest.mark.parametrize(("last", "listed"), [(56, 4), (57, 3)])
def test_the_list_stops_at_1024_bytes(parlour, last, listed):
    client = parlour.player()
    wait_until(lambda: not client.rooms(), "earlier rooms to close")
    names = [face * 64 for face in "🙂🙃😀"] + ["🙂" * last + "x"]
    for name in names:
        parlour.native_room(name)
    assert client.rooms() == names[:listed]
    assert client.join(names[3]) == "200 OK"
