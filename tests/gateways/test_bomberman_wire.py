"""Players and spectators on the Bomberman ports of one server, whose console starts each match."""

import socket

import pytest

from tests.gateways.bomberman_wire import (
    GAME_OVER,
    GREETING,
    PROMPT,
    Arena,
    Frame,
    host_arguments,
    outline,
    play_out,
)
from tests.support.server import Server, wait_until
from turnhall.limits import HALF_CLOSED_LINKS

ROUNDS = 12
AGAIN = "You already have send a message."
WAITING = "Game waiting for more players."
REFUSAL = [*GREETING, "Sorry, the player limit is reached.", None]


@pytest.fixture(scope="module")
def bomberman_host(tmp_path_factory):
    flags = f"--manual -players 3 -rounds {ROUNDS} -width 7 -height 5 -timeout 600 -mintimeout 0 -fuse 30"
    server = Server(tmp_path_factory.mktemp("server"), **host_arguments(flags))
    yield server
    server.close()


@pytest.fixture
def arena(bomberman_host):
    arena = Arena(bomberman_host)
    yield arena
    arena.close()
    wait_until(lambda: not arena.rooms(), "the table to be cleared")


@pytest.fixture
def pair(arena):
    """Two players at their first prompt."""
    players = arena.player(), arena.player()
    arena.begin(*players)
    return players


def round_of(pair, line):
    """What the first player hears between the echo of this line and the next prompt."""
    first, second = pair
    first.say(line)
    second.say("w")
    second.until(PROMPT)
    return first.until(PROMPT)


def native_player(arena, name):
    client = arena.server.guest(name)
    client.ask("enter", "room", game="bomberman")
    return client


def way(frame, name, target):
    """The steps of a shortest way from one player to another. Empty if there is none."""
    start = frame.players[name][1:]
    ways, queue = {start: ""}, [start]
    for x, y in queue:
        for step, near in zip("wasd", [(x, y - 1), (x - 1, y), (x, y + 1), (x + 1, y)], strict=True):
            if near not in ways and frame.rows[near[1]][near[0]] not in "WwB":
                ways[near] = ways[x, y] + step
                queue.append(near)
    return ways.get(frame.players[target][1:], "")


def hunt(frame, name):
    return way(frame, name, next(iter(frame.players)))[:1] or "n"


# The lobby.


def test_the_lobby_echoes_waits_and_turns_a_fourth_away(arena):
    players = [arena.player() for _ in range(3)]
    assert [player.name for player in players] == ["Player1", "Player2", "Player3"]
    players[0].say("w", WAITING)
    players[0].say("my name:Bob", WAITING)
    arena.connect().expect(*REFUSAL)


def test_a_match_in_play_turns_newcomers_away(arena, pair):
    arena.connect().expect(*REFUSAL)


def test_a_name_sent_before_reading_is_set_without_a_false_error(arena):
    eager = arena.connect()
    eager.send("name:Red Bot\r\n")
    eager.greeted().expect("name:Red Bot", f"YourID:{eager.id}", "YourName:Red Bot")
    eager.rename("Red Bot")
    other = arena.player()
    other.rename("狐" * 32)
    assert set(arena.begin(eager, other).players) == {"Red Bot", "狐" * 32}


@pytest.mark.parametrize("name", [b"", b" ", b"a,b", b"a;b", b"x" * 33, b"a\x1b[2J", b"a\rb", b"\xff"])
def test_a_name_that_the_wire_cannot_carry_is_refused(arena, name):
    player = arena.player()
    player.send(b"name:" + name + b"\n")
    player.expect("name:" + name.decode(errors="replace"), "E: invalid name")
    arena.type("players", "1 of 3 seats: Player1\n")


def test_names_are_unique_and_defaults_take_the_lowest_free_number(arena):
    first = arena.player()
    first.rename("Player2")
    second, third = arena.player(), arena.player()
    assert (second.name, third.name) == ("Player1", "Player3")
    third.say("name:Player2", "E: name already taken")
    arena.type("players", "Player2, Player1, Player3")


def test_quitting_or_dropping_in_the_lobby_frees_the_seat(arena):
    _, quitter, dropper = (arena.player() for _ in range(3))
    quitter.say("q", "good bye", None)
    dropper.close()
    wait_until(lambda: arena.rooms()[0]["players"] == 1)
    assert [arena.player().name for _ in range(2)] == ["Player2", "Player3"]


# Matches.


def test_a_whole_match_has_a_frame_before_each_game_and_ends_level(arena):
    players = [arena.player() for _ in range(3)]
    arena.type("start", "Started.")
    heard = play_out(players, lambda player, frame: "n")
    expected = []
    for game in (1, 2, 3):
        expected.append((game, 1))
        for number in range(1, ROUNDS + 1):
            expected += [PROMPT, "n", (game, number), (game, number)]
    for player, items in zip(players, heard, strict=True):
        assert outline(items) == [*expected, GAME_OVER]
        assert player.next() is None
    openings = heard[0][:-1][:: 1 + 4 * ROUNDS]
    assert {next(iter(frame.players)) for frame in openings} == {"Player1", "Player2", "Player3"}
    assert all(list(frame.players)[1:] == sorted(list(frame.players)[1:]) for frame in openings)
    assert [score for score, _, _ in heard[0][-2].players.values()] == [ROUNDS] * 3
    assert "mapsize:x07y05,timeout:600.00s," in openings[0].text


def test_a_hunter_wins_and_a_fox_that_stands_still_loses(arena):
    hunter, prey = players = arena.player(), arena.player()
    arena.type("start", "Started.")
    heard, _ = play_out(players, lambda player, frame: hunt(frame, player.name) if player is hunter else "l")
    final = heard[-2].players
    assert final[hunter.name][0] > final[prey.name][0]
    wait_until(lambda: f"1. Player1: {final['Player1'][0]}\n2. Player2: " in arena.server.log)


def test_the_extra_frame_shows_the_board_before_any_command(arena):
    idler, bomber = arena.player(), arena.player()
    opening = arena.begin(idler, bomber)
    bomber.say("b")
    _, extra, resolved, _ = idler.say("n", (1, 1), (1, 1), PROMPT)
    assert extra == opening != resolved
    assert bomber.expect((1, 1), PROMPT)[0] == resolved


@pytest.mark.parametrize(
    ("line", "errors"),
    [
        ("b", []),
        ("b0w", []),
        ("b9dxyz", []),
        ("b3", ["E: incomplete bomb command."]),
        ("bxd", ["E: invalid distance x."]),
        ("b٣d", ["E: invalid distance ٣."]),
        ("b3x", ["E: invalid direction x. Must be in [wasd]."]),
    ],
)
def test_any_bomb_line_spends_the_bomb_and_an_empty_stock_hides_other_errors(pair, line, errors):
    assert outline(round_of(pair, line)) == [(1, 1), *errors]
    assert outline(round_of(pair, line)) == [(1, 2), "E: out of bombs"]


def test_of_two_bombs_aimed_at_one_cell_the_later_is_refused(arena):
    first, second = arena.player(), arena.player()
    *approach, throw, last_step = way(arena.begin(first, second), first.name, second.name)
    for number, step in enumerate(approach, 1):
        second.say("x")
        first.say(step, (1, number), PROMPT)
        second.until(PROMPT)
    first.say(f"b1{throw}")
    second.say(f"b1{'sdwa'['wasd'.index(last_step)]}")
    assert second.until(PROMPT)[1:] == ["E: field already has a bomb"]
    [frame] = first.until(PROMPT)
    assert "".join(frame.rows).count("B") == 1


def test_other_errors_follow_the_frame_once_and_use_up_the_move(pair):
    lines = {"W": "unknown command", "ww": "unknown command", "name:a,b": "invalid name"}
    for number, (line, error) in enumerate({**lines, "name:Player2": "name already taken"}.items(), 1):
        assert outline(round_of(pair, line)) == [(1, number), f"E: {error}"]
    *identity, frame = round_of(pair, "name:Late")
    assert identity == [f"YourID:{pair[0].id}", "YourName:Late"]
    assert set(frame.players) == {"Late", "Player2"}


def test_the_first_line_of_a_round_stands(pair):
    first, second = pair
    first.send("b3\nn\nname:Other\n")
    first.expect("b3", "n", AGAIN, "name:Other", AGAIN)
    for byte in "b1d\r\n":
        second.send(byte)
    second.expect("b1d", (1, 1), PROMPT)
    assert "Player1" in first.expect((1, 1), "E: incomplete bomb command.", PROMPT)[0].players


@pytest.mark.parametrize("leaver", ["fox", "hunter"])
@pytest.mark.parametrize("way", ["q", "drop", "endless line"])
def test_nobody_waits_for_one_who_has_left(arena, leaver, way):
    players = {player.name: player for player in (arena.player(), arena.player())}
    fox, hunter = (players[name] for name in arena.begin(*players.values()).players)
    going, staying = (fox, hunter) if leaver == "fox" else (hunter, fox)
    staying.say("w")
    if way == "q":
        going.say("q", "good bye", None)
    elif way == "drop":
        going.close()
    else:
        going.send("w" * 5000)
        going.expect("E: line too long", None)
    frame, _ = staying.expect((1, 1), PROMPT)
    assert list(frame.players) == [staying.name]
    assert frame.players[staying.name][0] == 1


def test_garbage_is_one_unknown_command(arena, pair):
    first, second = pair
    garbage = bytes(range(11, 256))
    first.send(garbage + b"\n")
    first.expect(garbage.decode(errors="replace"))
    second.say("w", (1, 1), PROMPT)
    first.expect((1, 1), "E: unknown command", PROMPT)
    wait_until(lambda: r"Player1 sent '\x0b\x0c\r" in arena.server.log)


def test_a_client_that_never_reads_is_dropped_and_play_goes_on(pair):
    deaf, other = pair
    with pytest.raises(ConnectionError):  # noqa: PT012
        for _ in range(20_000):
            deaf.send("x" * 4000 + "\n")
    assert list(other.say("w", (1, 1), PROMPT)[1].players) == [other.name]


# Spectators.


def test_spectators_get_frames_alone_and_follow_from_match_to_match(arena):
    early, chatty, half_closed = (arena.spectator() for _ in range(3))
    chatty.send("q\n" + "x" * 10_000)
    half_closed.socket.shutdown(socket.SHUT_WR)
    for _ in range(2):
        players = arena.player(), arena.player()
        arena.type("start", "Started.")
        heard, _ = play_out(players, lambda player, frame: "d")
        frames = [item for item in heard if isinstance(item, Frame)]
        assert len(frames) == 2 * (1 + ROUNDS)
        for spectator in (early, chatty, half_closed):
            assert [spectator.next() for _ in frames] == frames


def test_only_so_many_half_closed_spectators_are_kept(arena):
    listening, oldest = arena.spectator(), arena.spectator()
    oldest.socket.shutdown(socket.SHUT_WR)
    players = arena.player(), arena.player()  # by their greetings, the server has seen that
    others = [arena.spectator() for _ in range(HALF_CLOSED_LINKS)]
    for spectator in others:
        spectator.socket.shutdown(socket.SHUT_WR)
    assert oldest.next() is None
    opening = arena.begin(*players)
    assert all(spectator.next() == opening for spectator in (listening, *others))


def test_a_spectator_may_come_in_the_middle_of_a_match(arena, pair):
    round_of(pair, "w")
    spectator = arena.spectator()
    arena.type("players", "2 of 3 seats")  # the spectator's place is found no later than this is answered
    frames = [round_of(pair, "w")[0] for _ in range(5)]
    spectator.until(frames[-1])
    assert round_of(pair, "s")[0] == spectator.next()


# Native players.


def test_native_players_share_the_table_and_their_names_cannot_break_a_frame(arena):
    rival = native_player(arena, "a,score:9;")
    player = arena.player()
    player.rename("a_score:9_")
    twin = arena.server.guest("a_score:9_")
    twin.ask("join", "room", code=rival.code)
    assert set(arena.begin(player).players) == {"a_score:9_", "a_score:9_2", "a_score:9_3"}
    for native in (rival, twin):
        native.expect("update")
        native.move("n")
    frame = player.say("b", (1, 1), PROMPT)[1]
    view = rival.expect("update", lambda update: update["view"]["round"] == 2)["view"]
    [bomb] = view["bombs"]
    assert (bomb["owner"], bomb["x"], bomb["y"]) == (1, *frame.players["a_score:9_"][1:])
    rival.send("chat", code=rival.code, text=GAME_OVER)
    rival.send("resign", match=rival.update["match"])
    for native in (rival, twin):
        native.ask("leave", "left", code=native.code)
    assert list(player.say("w", (1, 2), PROMPT)[1].players) == ["a_score:9_"]


# The console.


def test_a_move_sent_while_the_match_is_paused_counts_once_it_resumes(arena, pair):
    arena.type("pause", "Paused.")
    arena.type("pause", "Cannot pause: the match is already paused.")
    for player in pair:
        player.say("b3")
        player.say("w", AGAIN)
    arena.type("resume", "Resumed.")
    for player in pair:
        player.expect((1, 1), "E: incomplete bomb command.", PROMPT)


def test_the_console_kicks_and_stops(arena):
    first, second, third = (arena.player() for _ in range(3))
    third.rename("Red Bot")
    arena.type("kick Red Bot", "Red Bot left.")
    third.expect(GAME_OVER, None)
    arena.begin(first, second)
    arena.type("kick Player2", "Kicked.")
    second.expect(GAME_OVER, None)
    arena.type("stop", "The match is over: the host stopped the match.")
    first.expect(GAME_OVER, None)


def test_stop_before_the_match_closes_the_table(arena):
    players = arena.player(), arena.player()
    native = native_player(arena, "Ada")
    arena.type("stop", "Stopped.")
    for player in players:
        player.expect(GAME_OVER, None)
    native.expect("left")
    assert arena.rooms() == []
    assert arena.player().name == "Player1"


def test_the_console_says_why_it_cannot_obey(arena):
    arena.type("start", "Nobody is at the table.")
    arena.type("help", "kick NAME")
    arena.type("\x1b[2J", r"There is no command '\x1b[2J'; try help.")
    arena.player()
    arena.type("start", "Cannot start: ")
    arena.type("stop now", "stop takes nothing after it.")
    arena.type("kick", "kick needs a name.")
    arena.type("kick Bob", "Nobody at the table is called 'Bob'.")
