"""Matches recorded from the original server, played again from their opening frames."""

import json
import re
from typing import NamedTuple

import pytest

from tests.games.bomberman_positions import cell, player, position
from turnhall.gateways.bomberman.frames import picture
from turnhall.gateways.bomberman.lines import read_order

FRAME = re.compile(r"game:(\d+)/\d+,round:(\d+)/(\d+).*?map:\n(.*?)\n\nscoretable:\n(.*?)/scoretable", re.S)
SCORE_ROW = re.compile(r"name:(.*),score:(\d+),x:(\d+),y:(\d+);")
SEATS = {"A": 0, "B": 1, "C": 2}


class Frame(NamedTuple):
    count: tuple[int, int]
    rows: list[str]
    fox: int
    players: dict[int, tuple[int, int, int]]
    """Score, x and y by seat."""


def read_frame(found, names):
    rows = SCORE_ROW.findall(found[5])
    players = {names[name]: tuple(map(int, numbers)) for name, *numbers in rows}
    return Frame(
        (int(found[1]), int(found[2])), found[4].replace("|", "").split(), names[rows[0][0]], players
    )


def open_table(frame, rounds):
    grid = [list(row) for row in frame.rows]
    for seat, (_, x, y) in frame.players.items():
        grid[y][x] = str(seat)
    return position(" ".join("".join(row[1:-1]) for row in grid[1:-1]), frame.fox, rounds=rounds)


def shown_frame(view):
    shown, last = picture(json.dumps(view).encode(), round_ended=True), view["last"]
    players = {seat: (p.score, p.x, p.y) for seat, p in shown.players.items()}
    return Frame((last["game"], last["round"]), [row.decode() for row in shown.rows], last["fox"], players)


def replay(path, buried=()):
    """Each round's frame as recorded and as played here, and the table at the end."""
    names, sent, frames, table = {}, {}, [], None
    for record in map(json.loads, path.read_text().splitlines()):
        seat, data = SEATS.get(record["conn"]), record.get("data", "")
        names |= dict.fromkeys(re.findall(r"YourName:(.*)", data), seat)
        if record["dir"] == "c2s" and table:
            if data == "q\n" or record.get("eof"):
                table.leave(seat)
            else:
                sent.setdefault(seat, read_order(data.splitlines()[0].encode()).move)
        elif seat == 0 and (found := FRAME.search(data)):
            recorded = read_frame(found, names)
            if table:
                frames.append((recorded, play_round(table, sent, recorded)))
                sent = {}
            else:
                table = open_table(recorded, int(found[3]))
                table.game.board.buried = {cell(table, x, y): ord(special) for x, y, special in buried}
    return frames, table


def play_round(table, sent, recorded):
    fox, last = table.game.board.fox, table.game.last
    for seat, move in sent.items():
        table.move(seat, move)
    while table.game.last is last:
        table.tick()
    if table.game.last.fox != fox:  # the teleport is random, so follow the recorded one
        player(table, recorded.fox).cell = cell(table, *recorded.players[recorded.fox][1:])
        table.game.show_board()
    return shown_frame(table.view(None))


@pytest.fixture
def folder(recordings):
    return recordings / "bomberman" / "recordings"


@pytest.mark.parametrize(
    ("name", "rounds"),
    [
        ("01_full_match", 4),
        ("02_errors", 12),
        ("03_bad_throw_and_paralysis", 12),
        ("04_throw_and_blast", 10),
        ("05_chain", 9),
        ("06_fox_catch_tie", 2),
        ("07_swap_and_fox_walks_in", 2),
        ("08_hunter_quits", 1),
        ("11_command_before_prompt", 2),
        ("12_third_party_bots", 6),
    ],
)
def test_cells_scores_and_empty_stocks_are_as_recorded(folder, name, rounds):
    path = folder / f"{name}.jsonl"
    frames, table = replay(path)
    assert len(frames) == rounds
    for recorded, played in frames:
        assert played == recorded
    assert table.events(0).count({"type": "out_of_bombs"}) == path.read_text().count("E: out of bombs")


def test_unlike_the_original_a_special_survives_the_wall_that_hid_it(folder):
    frames, _ = replay(folder / "04_throw_and_blast.jsonl", buried=[(6, 1, "r")])
    recorded, played = frames[-1]
    assert (recorded.rows[1], played.rows[1]) == ("Wf_____wW", "Wf____rwW")


def test_unlike_the_original_a_dropped_player_leaves_the_score_table(folder):
    [(recorded, played)], _ = replay(folder / "09_hunter_drops.jsonl")
    del recorded.players[1]
    assert played == recorded
