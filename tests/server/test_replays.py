import msgspec
import pytest

from turnhall import OfflineMatch, random_bot
from turnhall.catalog import installed_games
from turnhall.engine.replay import Recording, replay_frames

GAMES = installed_games()


def frames(replay):
    return [msgspec.json.decode(frame) for frame in replay.frames]


@pytest.mark.parametrize("name", GAMES)
def test_pages_join_up_to_all_that_a_seat_was_sent(name):
    rules = GAMES[name]
    table = OfflineMatch(rules, options=rules.check_options[0])
    table.play_out([rules.bots.get("random", random_bot)] * table.match.setup.seats)
    log = table.match.log.entries()
    match = Recording(table.match.setup, table.result, [], lambda first: log[first:]), 1
    whole = frames(replay_frames(rules, *match, 0, 10**9, {}))
    assert [event for frame in whole for event in frame["update"]["events"]] == table.events(1)
    assert whole[-1]["update"]["view"] == table.view(1)

    paged, start, bookmarks = [], 0, {}
    while start is not None:
        page = replay_frames(rules, *match, start, 600, bookmarks)
        assert frames(page) == frames(replay_frames(rules, *match, start, 600, {}))
        assert [step for _, step in bookmarks] == ([page.next] if page.next else [])
        paged, start = paged + frames(page), page.next
    assert [event for frame in paged for event in frame["update"]["events"]] == table.events(1)
    assert paged[-1] == whole[-1]


def played(name, options):
    rules = GAMES[name]
    table = OfflineMatch(rules, options=options)
    table.play_out([rules.bots.get("random", random_bot)] * table.match.setup.seats)
    log = table.match.log.entries()
    return Recording(table.match.setup, table.result, [], lambda first: log[first:])


def shared_steps(name, recording, seat):
    """Each page has one frame, which is that of its `start`."""
    steps, start, bookmarks = [], 0, {}
    while start is not None:
        page = replay_frames(GAMES[name], recording, seat, start, 0, bookmarks)
        (frame,) = frames(page)
        if not frame.get("aside"):
            steps.append((start, frame["secrets"]))
        start = page.next
    return steps


@pytest.mark.parametrize("name", GAMES)
def test_every_viewer_has_the_same_steps_wherever_the_pages_end(name):
    recording = played(name, GAMES[name].check_options[0])
    public = shared_steps(name, recording, None)
    for seat in (None, *range(recording.setup.seats)):
        assert shared_steps(name, recording, seat) == public
        whole = frames(replay_frames(GAMES[name], recording, seat, 0, 10**9, {}))
        assert [frame["secrets"] for frame in whole if "aside" not in frame] == [each for _, each in public]


def test_a_round_of_sealed_moves_is_one_step_and_a_seat_keeps_its_own_move_aside():
    recording = played("bomberman", {"width": 5, "height": 5, "rounds": 3, "min_round_seconds": 1})
    own = frames(replay_frames(GAMES["bomberman"], recording, 0, 0, 10**9, {}))
    assert [frame["update"]["view"]["round"] for frame in own if "aside" not in frame] == [
        1,
        2,
        3,
        1,
        2,
        3,
        3,
    ]
    assert sum("sealed" in frame["update"]["view"] for frame in own if "aside" in frame) >= 6


def test_a_running_match_has_no_replay(server):
    first, _ = server.table("memory")
    match = first.update["match"]
    assert server.get(f"/api/matches/{match}/replay").status_code == 404
    assert server.get(f"/api/matches/{match}/state").json() == {"room": first.code}
    first.move(0, note="a hunch")
    first.ask("resign", "update", match=match)
    assert server.get(f"/api/matches/{match}/state").json() == {"room": None}
    assert server.get(f"/api/matches/{match}/replay").json()["frames"][1]["notes"] == [
        {"seat": 0, "note": "a hunch"}
    ]
    assert "from 0 up to 1" in server.get(f"/api/matches/{match}/replay", seat=2).json()["detail"]


def test_a_match_of_older_rules_keeps_its_result_and_says_why_it_has_no_board(start_server):
    server = start_server(plugins=True)
    first, *_ = server.table("faulty", 3)
    match = first.ask("abort", "update", code=first.code)["match"]
    server.restart(FAULTY_VERSION="2")
    assert (
        "version 1 of the rules, which are now 2"
        in server.get(f"/api/matches/{match}/replay").json()["problem"]
    )
    assert server.get(f"/api/matches/{match}").json()["result"]["reason"] == "the host stopped the match"


def test_links_use_the_public_address_and_pages_have_a_strict_policy(start_server):
    server = start_server("--public-url", "https://example.org/games/")
    (row,) = server.operate("POST", "/roster", csv="username\nstudent").json()
    assert row["link"] == f"https://example.org/games/account#token={row['token']}"
    page = server.get("/r/ABCDE")
    assert '<base href="../">' in page.text
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert server.get("/boards/memory/%2e%2e/rules.py").status_code == 404
    assert server.get("/static/..%2fpages.py").status_code == 404
