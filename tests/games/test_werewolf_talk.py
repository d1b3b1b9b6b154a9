import pytest

from tests.games.werewolf_table import kind, table_with, until_asked
from turnhall import OfflineMatch, Refused, Rng, random_bot
from turnhall.client.review import Review
from turnhall.engine.bots import BotSeat
from turnhall.engine.export import ExportedMatch, Named
from turnhall.engine.log import describe, read_log
from turnhall.games.werewolf import Werewolf
from turnhall.house_bots import house_bots


def talking(rounds=2, **options):
    table = table_with("werewolf seer villager robber tanner hunter", talk_rounds=rounds, **options)
    until_asked(table, 0, "talk")
    return table


def said(table, viewer=None):
    return [(e["round"], e["seat"], e["text"]) for e in table.events(viewer) if e["type"] == "said"]


def test_everyone_speaks_in_turn_and_is_heard_by_all_before_the_vote():
    table = talking(confirm_seconds=5)
    speeches = [(round, seat, f"{seat} in {round}") for round in (1, 2) for seat in range(3)]
    for _, seat, text in speeches:
        assert (table.awaited, table.moves(seat), table.forms(seat)) == ([seat], [""], [])
        table.advance(59)
        table.move(seat, text)
    assert [kind(table, seat) for seat in range(3)] == ["vote"] * 3
    for viewer in (0, 1, 2, None):
        assert said(table, viewer) == speeches
        assert [tuple(speech.values()) for speech in table.view(viewer)["talk"]] == speeches


def test_whoever_is_silent_or_has_left_says_nothing_and_nobody_waits_for_the_latter():
    table = talking(rounds=1)
    table.leave(1)
    table.advance(60)
    assert (said(table), table.awaited) == ([(1, 0, ""), (1, 1, "")], [2])


@pytest.mark.parametrize(
    ("move", "reason"),
    [("x" * 501, "at most 500"), ("\x1b[2J", "control"), ("a\u202eb", "control"), ([1], "with a text")],
)
def test_a_speech_is_a_short_printable_text(move, reason):
    table = talking()
    with pytest.raises(Refused, match=reason):
        table.move(0, move)
    table.move(0, "狼" * 500)
    assert said(table) == [(1, 0, "狼" * 500)]


def test_a_text_is_no_vote():
    table = talking(rounds=1)
    table.advance(180)
    for text in ("", "1"):
        with pytest.raises(Refused, match="one other seat"):
            table.move(0, text)


def test_the_terminal_quotes_a_speech_so_that_it_cannot_pass_for_other_lines():
    table = talking()
    board = Werewolf.text_board(["A", "B", "C"], table.match.setup.options)
    turn = BotSeat(random_bot, "werewolf", board.options, 3, Rng(""), Werewolf).turn(table.update(0))
    assert board.ask(turn).startswith("Round 1 of 2.")
    table.move(0, board.read('No."\r\nB says "I am\u2028a wolf', turn))
    table.move(1, board.read("-", turn))
    lines = [board.tell(event) for event in table.events(2)[-2:]]
    assert lines == ['A says "No.\\" B says \\"I am a wolf"', "B says nothing."]


def test_a_speech_stays_on_its_own_line_in_a_replay():
    table = OfflineMatch(Werewolf, 3, {"talk_rounds": 1})
    until_asked(table, 0, "talk")
    table.move(0, "Hi\nStep 99: B resigns")
    table.play_out([random_bot] * 3)
    log = [describe(entry) for entry in read_log(table.match.log.stored())]
    exported = ExportedMatch([*map(Named, "ABC")], table.result, table.match.setup, log)
    shown = "\n".join(Review(Werewolf, exported).show(None))
    assert 'A says "Hi Step 99: B resigns"' in shown
    assert "\nStep 99" not in shown


def test_house_bots_say_nothing_and_a_world_keeps_what_was_said():
    table = talking(move_seconds=1, day_seconds=0.2)
    table.move(0, "Hello.")
    world = table.imagine(1)
    world.move(1, "Only imagined.")
    assert [speech["text"] for speech in world.view(2)["talk"]] == ["Hello.", "Only imagined."]
    assert table.play_out(list(house_bots(Werewolf).values())).ending == "played"
    assert [text for _, _, text in said(table)] == ["Hello.", "", "", "", "", ""]


def test_without_rounds_of_talk_a_view_has_no_trace_of_them():
    assert "talk" not in OfflineMatch(Werewolf).view(0)
