"""The wire's text, beside that of the original server."""

import json
import re

import msgspec
import pytest

from tests.games.bomberman_positions import plant, play, position
from tests.gateways.bomberman_wire import PROMPT, SCORE_ROW, Arena, host_arguments
from turnhall.games.bomberman.views import BombermanView, BombView, LastRound, PlayerView
from turnhall.gateways.bomberman.frames import Caption, frame, picture, with_length

HEADING = re.compile(r"game:(\d+)/(\d+),round:(\d+)/(\d+),.*timeout:(.*)s")
WHOLE_FRAME = re.compile(r"messageLength:\d+\x1b.*?/scoretable\n\*+\n", re.S)


def recorded(recordings, name):
    [path] = (recordings / "bomberman" / "recordings").glob(f"{name}_*")
    return [json.loads(line) for line in path.read_text().splitlines()]


def heard_by(records, connection):
    return "".join(r.get("data", "") for r in records if (r["conn"], r["dir"]) == (connection, "s2c"))


def test_a_cell_shows_blast_then_crowd_then_player_then_bomb():
    table = position("0_1_2_3 _W_W_W_ r_____4", fox=3)
    plant(table, 1, 1)
    plant(table, 1, 3, fuse=9)
    plant(table, 7, 3, fuse=9)
    play(table, "n d a n n")
    view = json.dumps(table.view(None)).encode()
    assert [row[1:-1].decode() for row in picture(view, True).rows[1:-1]] == ["**_P__f", "*W_W_W_", "B_____p"]
    assert picture(view, False).rows[1] == b"Wp__P__fW"


def redrawn(original):
    """A recorded frame, read into a view and drawn again."""
    game, games, number, rounds, seconds = HEADING.search(original).groups()
    rows = [row.replace("|", "") for row in original.splitlines() if row.endswith("|")]
    cells = [(x, y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    table = SCORE_ROW.findall(original)
    view = BombermanView(
        *map(int, (game, games, number, rounds)),
        fox=0,
        map=[re.sub("[*PfpB]", "_", row) for row in rows],
        players=[PlayerView(int(x), int(y), int(score), 1, 1, 0, 0, True) for _, score, x, y in table],
        bombs=[BombView(x, y, 0, 1, 1) for x, y, cell in cells if cell == "B"],
        last=LastRound(int(game), int(number), 0, [(x, y) for x, y, cell in cells if cell == "*"]),
    )
    caption = Caption(tuple(row[0] for row in table), float(seconds))
    return with_length(frame(msgspec.json.encode(view), True, caption)).decode()


# In 09 the original keeps a dropped player in the table.
@pytest.mark.parametrize("name", ["01", "02", "03", "04", "05", "06", "07", "08", "10", "11", "12"])
def test_frames_are_laid_out_as_recorded_to_the_byte(recordings, name):
    originals = WHOLE_FRAME.findall(heard_by(recorded(recordings, name), "A"))
    assert originals
    for original in originals:
        # The original prints the height as x.
        assert redrawn(original) == re.sub(r"mapsize:x(\d+)y(\d+)", r"mapsize:x\2y\1", original)


def test_a_recorded_conversation_of_errors_goes_the_same_way(recordings, start_server):
    """Up to its blank line, which this server ignores. The maps differ, so frames count by their header."""
    records = recorded(recordings, "02")
    lines = [r["data"] for r in records if (r["conn"], r["dir"]) == ("A", "c2s")][:4]
    flags = "--manual -rounds 13 -width 7 -height 7 -timeout 600 -mintimeout 0"
    arena = Arena(start_server(**host_arguments(flags)))
    first, second = arena.player(), arena.player()
    heard = [arena.begin(first, second), PROMPT]
    for line in lines:
        first.send(line)
        second.send("x\n")
        second.until(PROMPT)
        heard += [*first.until(PROMPT), PROMPT]
    arena.close()
    ours = "".join(f"{item if isinstance(item, str) else item.when}\n" for item in heard)
    theirs = WHOLE_FRAME.sub(
        lambda f: "({}, {})\n".format(*HEADING.search(f[0]).group(1, 3)), heard_by(records, "A")
    )
    assert theirs.partition("YourName:Player1\n")[2].startswith(ours)
