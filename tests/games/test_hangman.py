import copy
import json
from string import ascii_lowercase

import msgspec
import pytest

from turnhall import OfflineMatch, Refused, Rng
from turnhall.games.hangman import Hangman, HangmanEvent, HangmanView
from turnhall.games.hangman.rules import MAX_REPEATS
from turnhall.games.hangman.version_1 import HangmanVersion1
from turnhall.games.hangman.version_2 import HangmanVersion2
from turnhall.games.hangman.words import ALPHABETS, WORDS

RANDOM, STRONG = Hangman.bots["random"], Hangman.bots["strong"]


def duel(secret, **options):
    table = OfflineMatch(Hangman, 2, options)
    table.move(0, secret)
    return table


def race(secret, seats, seed="", **options):
    lists = {options.get("language", "en"): [secret]}
    return OfflineMatch(Hangman, seats, {"setter": "server", **options}, seed, lists)


def guess(table, seat, letters):
    for letter in letters:
        table.move(seat, letter)


def all_seen_by(table, seat):
    return table.view(seat), table.events(seat), table.moves(seat)


# A player sets the secret.


def test_the_setter_is_asked_for_free_text_and_the_guesser_for_a_letter():
    table = OfflineMatch(Hangman)
    prompt = table.update(0).prompt
    assert (table.awaited, prompt.kind, prompt.free, table.moves(0)) == ([0], "secret", True, [])
    assert (table.view(1)["status"], table.view(1)["mask"]) == ("setting", [])
    table.move(0, "żab_a 1")
    prompt = table.update(1).prompt
    assert (table.awaited, prompt.kind, prompt.free) == ([1], "letter", True)
    guess(table, 1, "Axż")
    assert table.view(1)["mask"] == ["ż", "a", None, "_", "a", " ", "1"]
    assert table.moves(1) == [letter for letter in ascii_lowercase if letter not in "ax"]


def test_a_miss_costs_a_life_and_a_hit_does_not():
    table = duel("abca")
    guess(table, 1, "ax")
    view = table.view(None)
    assert (view["lives"], view["guessed"], view["wrong"]) == (9, ["a", "x"], ["x"])
    assert table.events(0) == [
        {"type": "secret_set"},
        {"type": "guessed", "seat": 1, "letter": "a", "outcome": "hit", "positions": [0, 3], "lives": 10},
        {"type": "guessed", "seat": 1, "letter": "x", "outcome": "miss", "positions": [], "lives": 9},
    ]


@pytest.mark.parametrize(
    ("letters", "status", "mask", "scores"),
    [("xab", "solved", ["A", "b"], [0, 1]), ("xay", "hanged", ["A", None], [1, 0])],
)
def test_the_guesser_wins_by_solving_and_the_setter_by_hanging(letters, status, mask, scores):
    table = duel("Ab", lives=2)
    guess(table, 1, letters)
    assert table.result.scores == scores
    assert table.result.won(scores.index(1))
    view = table.view(None)
    assert (view["status"], view["mask"], view["secret"], view["solution"]) == (
        status,
        mask,
        "Ab",
        ["A", "b"],
    )
    assert table.events(None)[-1] == {"type": status, "seat": 1}


def test_a_repeat_costs_nothing_and_is_reported():
    table = duel("ab")
    guess(table, 1, "ax")
    before = table.view(1)
    guess(table, 1, "AX")
    assert table.view(1) == before
    assert [event["outcome"] for event in table.events(0)[-2:]] == ["repeat", "repeat"]


def test_once_repeats_run_out_they_no_longer_restart_the_clock():
    table = duel("ab")
    guess(table, 1, "a" * (1 + MAX_REPEATS))
    table.advance(59)
    with pytest.raises(Refused, match="all 30 repeats"):
        table.move(1, "A")
    assert table.view(1)["lives"] == 10
    table.advance(1)
    assert table.view(1)["lives"] == 9
    table.move(1, "b")
    assert table.result.won(1)


@pytest.mark.parametrize(
    ("reason", "moves"),
    [
        ("exactly one letter", ["", "ab", "ss", "a ", "a\n", "a\ud800", "a" + "\u0301" * 200]),
        ("not a letter", ["1", " ", "_", "\x00", "\u0301", "\u3164", "👍🏽"]),
        ("not a move", [7, None]),
    ],
)
def test_a_guess_that_is_not_one_letter_is_refused_at_no_cost(reason, moves):
    table = duel("ab 1")
    before = all_seen_by(table, 1)
    for move in moves:
        with pytest.raises(Refused, match=reason):
            table.move(1, move)
    assert all_seen_by(table, 1) == before


@pytest.mark.parametrize(
    ("reason", "secrets"),
    [
        ("at least one letter", ["", "  ", "12-3", "🙂", "\u3164"]),
        ("control characters", ["a\nb", "a\tb", "a\x7f", "a\u2028b", "a\u202eb", "a\ud800"]),
        ("at most 90 code points", ["a" * 91, "\u0958" * 46, "a" + "\u0301" * 100_000]),
    ],
)
def test_a_bad_secret_is_refused_and_may_be_retried(reason, secrets):
    table = OfflineMatch(Hangman)
    for secret in secrets:
        with pytest.raises(Refused, match=reason):
            table.move(0, secret)
    assert table.events(1) == []
    table.move(0, "o\u0301" * 90)
    assert table.view(1)["mask"] == [None] * 90


@pytest.mark.parametrize("viewer", [1, None])
@pytest.mark.parametrize("secrets", [("cat 7", "Paw 7"), ("caé 7", "Żaß 7")])
def test_only_the_setter_can_tell_two_secrets_apart(viewer, secrets):
    one, other = map(duel, secrets)
    for table in (one, other):
        guess(table, 1, "axa")
        table.tick()
    assert all_seen_by(one, viewer) == all_seen_by(other, viewer)
    assert (one.view(0)["secret"], other.view(0)["secret"]) == secrets


@pytest.mark.parametrize(
    ("secret", "language", "unlisted"), [("Café", "en", True), ("Café", "pt", False), ("İt’s 7", "en", False)]
)
def test_everyone_is_told_whether_some_letter_is_unlisted_but_not_whether_it_is_found(
    secret, language, unlisted
):
    table = duel(secret, language=language)
    assert [table.view(viewer)["unlisted"] for viewer in (0, 1, None)] == [unlisted] * 3
    guess(table, 1, "é")
    assert table.view(1)["unlisted"] == unlisted


@pytest.mark.parametrize(("secret", "letters"), [("cafe", "c"), ("café", "c"), ("café", "éü")])
def test_a_redeal_keeps_whether_some_letter_is_unlisted(secret, letters):
    table = duel(secret)
    guess(table, 1, letters)
    for seed in range(20):
        twin = copy.deepcopy(table)
        twin.game.redeal(1, Rng(str(seed)))
        assert twin.view(1) == table.view(1)


def test_a_timeout_costs_a_life_and_uncovers_nothing():
    table = duel(ascii_lowercase, lives=2)
    table.tick()
    assert (table.view(1)["lives"], table.view(1)["guessed"]) == (1, [])
    assert table.events(0)[-1] == {"type": "stalled", "seat": 1, "lives": 1}
    table.tick()
    assert table.result.won(0)


def test_a_silent_setter_is_given_a_word_from_the_list():
    table = OfflineMatch(Hangman, lists={"en": ["spare"]})
    table.tick()
    assert (table.view(0)["secret"], table.view(1)["secret"], table.awaited) == ("spare", None, [1])
    assert [table.view(viewer)["stand_in"] for viewer in (0, 1, None)] == [True] * 3
    assert not duel("spare").view(0)["stand_in"]


@pytest.mark.parametrize(("options", "seconds"), [({}, 20), ({"secret_seconds": 180}, 180)])
def test_the_setter_may_have_a_time_of_their_own(options, seconds):
    table = OfflineMatch(Hangman, 2, {"move_seconds": 20, **options})
    assert table.update(0).prompt.ms == seconds * 1000
    table.move(0, "cat")
    assert table.update(1).prompt.ms == 20_000


@pytest.mark.parametrize("leaver", [0, 1])
def test_leaving_loses_and_reveals_the_secret(leaver):
    table = duel("cat")
    table.leave(leaver)
    assert table.result.won(1 - leaver)
    assert [table.view(viewer)["secret"] for viewer in (0, 1, None)] == ["cat"] * 3


def test_leaving_before_there_is_a_secret_reveals_none():
    table = OfflineMatch(Hangman)
    table.leave(0)
    assert table.result.won(1)
    assert table.view(1)["secret"] is None


# The server sets the secret.


def test_solvers_rank_by_misses_and_ahead_of_the_hanged_who_are_level():
    table = race("ab", 6, lives=2)
    for seat, letters in enumerate(["axy", "xy", "xab", "ab", "aab", "bxxa"]):
        guess(table, seat, letters)
    assert (table.result.ranks, table.result.scores) == ([5, 5, 3, 1, 1, 3], [0, 0, 1, 2, 2, 1])


def test_a_timeout_never_wins_a_tie():
    table = race("ab", 2, lives=2)
    guess(table, 1, "xab")
    table.tick()
    guess(table, 0, "ab")
    assert (table.result.ranks, table.result.scores) == ([2, 1], [1, 1])


@pytest.mark.parametrize(
    ("rules", "ranks"), [(Hangman, [1, 1, 1]), (HangmanVersion2, [2, 1, 3]), (HangmanVersion1, [2, 1, 3])]
)
def test_a_race_that_nobody_solves_is_a_draw_except_under_older_rules(rules, ranks):
    table = OfflineMatch(rules, 3, {"setter": "server", "lives": 1}, lists={"en": ["ab"]})
    guess(table, 0, "ax")
    guess(table, 1, "x")
    table.tick()
    assert table.result.ranks == ranks


def test_nothing_of_a_board_reaches_anyone_else_before_the_end():
    table = race("ab", 4, lives=2)
    for viewer in table.feeds:
        table.update(viewer)
    for seat, letters in enumerate(["xaab", "axy"]):
        for letter in letters:
            table.move(seat, letter)
            assert [viewer for viewer in table.feeds if table.update(viewer)] == [seat]
    table.tick()
    assert [viewer for viewer in table.feeds if table.update(viewer)] == [2]
    untouched = race("zz", 4, lives=2)
    for viewer in (3, None):
        assert all_seen_by(table, viewer) == all_seen_by(untouched, viewer)


def test_a_hanged_seat_waits_for_the_secret_like_everyone_else():
    table = race("ab", 2, lives=1)
    guess(table, 0, "x")
    assert (table.view(0)["status"], table.view(0)["secret"], table.view(0)["boards"]) == (
        "hanged",
        None,
        None,
    )
    guess(table, 1, "ba")
    for viewer in table.feeds:
        view = table.view(viewer)
        assert (view["secret"], [board["guessed"] for board in view["boards"]]) == ("ab", [["x"], ["b", "a"]])


def test_a_seat_that_is_done_has_nothing_to_lose_by_going():
    table = race("ab", 2)
    guess(table, 0, "ab")
    assert [table.match.is_playing(seat) for seat in (0, 1)] == [False, True]


def test_the_others_play_on_when_a_seat_leaves():
    table = race("ab", 4)
    table.leave(0)
    guess(table, 1, "ab")
    guess(table, 2, "xab")
    assert (table.awaited, table.view(0)["secret"]) == ([3], None)
    table.leave(3)
    assert (table.result.ranks, table.view(0)["secret"]) == ([4, 1, 2, 3], "ab")


def test_the_longest_possible_boards_do_not_reach_the_move_cap():
    secret = "".join(map(chr, range(0x4E00, 0x4E00 + 90)))
    table = race(secret, 8, lives=26)
    for seat in range(8):
        guess(table, seat, ascii_lowercase[:25] + "a" * MAX_REPEATS + secret)
    assert (table.result.ending, table.result.scores) == ("played", [1] * 8)


def test_the_word_comes_from_the_list_of_the_language():
    def drawn(language, seed):
        options = {"setter": "server", "language": language}
        return OfflineMatch(Hangman, 1, options, str(seed), {"en": ["own word"]}).game.secret.text

    assert drawn("en", 0) == "own word"
    polish = {drawn("pl", seed) for seed in range(20)}
    assert len(polish) > 10
    assert polish <= set(WORDS["pl"])


@pytest.mark.parametrize(
    ("seats", "options", "allowed"),
    [
        (1, {}, "exactly 2"),
        (3, {}, "exactly 2"),
        (9, {"setter": "server"}, "from 1 up to 8"),
        (2, {"lives": 0}, "from 1 up to 26"),
        (2, {"language": "fr"}, "one of de, en, pl, pt"),
    ],
)
def test_bad_options_name_the_range(seats, options, allowed):
    with pytest.raises(Refused, match=allowed):
        OfflineMatch(Hangman, seats, options)


def test_a_redeal_replaces_the_secret_and_the_other_boards():
    table = race("banana split", 3)
    guess(table, 0, "ax")
    guess(table, 1, "banspliq")
    secrets, others = set(), set()
    for seed in range(20):
        twin = copy.deepcopy(table)
        twin.game.redeal(0, Rng(str(seed)))
        assert twin.view(0) == table.view(0)
        secret = twin.game.secret.text
        assert (secret.count("a"), secret.count("x"), secret[6], len(secret)) == (3, 0, " ", 12)
        secrets.add(secret)
        others.add(tuple(twin.view(1)["guessed"]))
        assert twin.play_out([RANDOM] * 3).ending == "played"
    assert len(secrets) == 20
    assert len(others) > 10


# Clients and bots.


def test_views_and_events_decode_to_their_types():
    table = duel("ab")
    table.tick()
    guess(table, 1, "ab")
    view = msgspec.convert(table.view(0), HangmanView)
    assert (view.boards[0], view.boards[1].lives) == (None, 9)
    events = msgspec.convert(table.events(0), list[HangmanEvent])
    assert [type(event).__name__ for event in events] == [
        "SecretSet",
        "Stalled",
        "Guessed",
        "Guessed",
        "Solved",
    ]


@pytest.mark.parametrize("name", ["hangman_basic", "hangman_polish_text"])
def test_masks_match_those_of_the_original_server(recordings, name):
    lines = (recordings / "hangman" / "recordings" / f"{name}.jsonl").read_text(encoding="utf-8")
    compared = 0
    for message in map(json.loads, lines.splitlines()):
        fields = dict(line.split(": ", 1) for line in message["data"].split("\r\n") if ": " in line)
        if message["dir"] == "c2s" and "GAMEKEY" in fields:
            table = duel(fields["GAMEKEY"])
        elif message["dir"] == "c2s" and "LETTER" in fields:
            table.move(1, fields["LETTER"])
        elif "GAMEKEY" in fields:
            assert "".join(f"{shown or '_'} " for shown in table.view(1)["mask"]) == fields["GAMEKEY"]
            compared += 1
    assert compared > 10


@pytest.mark.parametrize("language", ALPHABETS)
@pytest.mark.parametrize("secret", ["{} я", "你好 🙂 İß", "a " * 45])
def test_bots_finish_any_secret_without_a_repeat(language, secret):
    table = race(secret.format(ALPHABETS[language]), 2, language=language, lives=26)
    assert table.play_out([RANDOM, STRONG]).ending == "played"
    assert [board.repeats for board in table.game.boards.values()] == [0, 0]


@pytest.mark.parametrize("setter", ["player", "server"])
def test_strong_beats_random(setter):
    wins = 0
    for seed in range(100):
        bots = [RANDOM, STRONG] if seed % 2 else [STRONG, RANDOM]
        wins += OfflineMatch(Hangman, 2, {"setter": setter}, str(seed)).play_out(bots).won(seed % 2)
    assert wins >= 90


def test_strong_solves_most_words_that_it_does_not_know():
    text = "central heating neither standard material relation interior southern creature partner"
    assert not set(text.split()) & set(WORDS["en"])
    assert sum(race(word, 1).play_out([STRONG]).scores[0] > 0 for word in text.split()) >= 7


def test_strong_sets_words_that_cost_more_lives():
    def by_frequency(turn):
        return next(letter for letter in "etaoinshrdlcumwfgypbvkjxqz" if letter in turn.moves)

    def lives_left(setter):
        tables = [OfflineMatch(Hangman, 2, {"lives": 26}, str(seed)) for seed in range(30)]
        for table in tables:
            table.play_out([setter, by_frequency])
        return sum(table.view(1)["lives"] for table in tables) / len(tables)

    assert lives_left(STRONG) < lives_left(RANDOM) - 3


def test_golden_playthrough(assert_golden):
    assert_golden(Hangman, 2, {"language": "pl", "lives": 6})


def test_the_secrets_are_the_word_and_every_board_before_any_view_has_them():
    table = race("Ox", 2)
    guess(table, 1, "oz")
    secrets = msgspec.to_builtins(table.game.secrets())
    assert secrets["solution"] == ["O", "x"]
    boards = [(board["mask"], board["wrong"]) for board in secrets["boards"]]
    assert boards == [([None, None], []), (["O", None], ["z"])]
    assert (table.view(0)["solution"], table.view(0)["boards"]) == (None, None)
