"""Word lists as they are found: with counts, flags, headings and comments."""

import pytest

from tests.support.server import turnhall
from turnhall.games.hangman import Hangman


@pytest.mark.parametrize(
    "row",
    [
        "{} 2248",
        "{}\t2248",
        "{},2248",
        "{}, 2248",
        "{};2248;;",
        "{}|2248",
        "{}: 2248",
        "{} - 2248",
        "{} (2248)",
        "{} 2,248",
        "{} 22,5",
        "{}\t2\xa0248\t0.4%",
        "{} 1.2e-05",
        '"{}","2248"',
        "   2248 {}",
        "2248,{}",
        "7. {}",
        "7\t{}\t2248",
        "7,{},2248,0.5",
        "{} 2248  # from the news",
        "{},",
        '"{}"',
    ],
)
def test_counts_and_ranks_are_no_part_of_a_word(row):
    words = ["house", "ice cream", "mp3", "o'clock"]
    assert Hangman.read_list("en", "\r\n".join(map(row.format, words))) == words
    assert Hangman.read_list("en", row.format("house")) == ["house"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# Nouns\nword,count\nhouse,9\n,,\n// more\ntree,8", ["house", "tree"]),
        ("Rank\tWord\tFrequency\n1\thouse\t9", ["house"]),
        ("the 9\n... 8\n1984 7\nword 6", ["the", "word"]),
        ("rank;PoS;Lemma\n1;n;catch 22\n2;n;house\n3;;\n4;n", ["catch 22", "house"]),
        ("word count\nhouse 9", ["house"]),
        ("word,9\nhouse,8", ["word", "house"]),
        ("word, please\nhouse", ["word, please", "house"]),
        ("word\ncount", ["word", "count"]),
        ("catch 22\t9\n101 dalmatians\t8", ["catch 22", "101 dalmatians"]),
        ('"catch 22",9\n"7 of 9",8\nhouse,8', ["catch 22", "7 of 9", "house"]),
        (
            "4\n\tA licence\n0/nm\nhouse/SM\ntree\nice cream/M po:noun\ngo\tst:go",
            ["house", "tree", "ice cream", "go"],
        ),
        ("2\nAC\\/DC/M\ncasa/12,34", ["AC/DC", "casa"]),
        ('"Apollo 13"\n"AC/DC"\n"say ""#1"""\nhouse', ["Apollo 13", "AC/DC", 'say "#1"', "house"]),
    ],
)
def test_a_list_gives_its_words_alone(text, words):
    assert Hangman.read_list("en", text) == words


@pytest.mark.parametrize(
    "text",
    [
        "house 9\nmp3 8\nTotal 17",
        "Total: 17\nhouse: 9\nmp3: 8",
        "word,count\nhouse,9\nmp3,8\nGrand Total,17",
        'word,count\nhouse,"2,248"\nmp3,752\nTOTAL,"3,000"',
        "1,house,9,0.52\n2,mp3,8,0.47\n,Total,17,1",
        "Rang;Wort;Anzahl\n1;house;1.200\n2;mp3;8\n;Summe;1.208",
    ],
)
def test_a_spreadsheets_total_is_no_word(text):
    assert Hangman.read_list("en", text) == ["house", "mp3"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("house\ntree\ntotal", ["house", "tree", "total"]),
        ("house 9\ntree 8\ntotal 7", ["house", "tree", "total"]),
        ("house 9\ntotal 9", ["house", "total"]),
        ("total 0\nhouse 0\ntree 0", ["total", "house", "tree"]),
        ("total 1\nhouse 2\ntree 3", ["total", "house", "tree"]),
        ("house 9\ntotal 8\nTotal 17", ["house", "total"]),
    ],
)
def test_total_is_a_word_unless_it_has_the_sum_of_the_others(text, words):
    assert Hangman.read_list("en", text) == words


def test_phrases_stay_whole():
    phrases = ["the 39 steps", "veni, vidi, vici", "R2-D2", "C# minor", "a 1,000 years", '"No," she said']
    assert Hangman.read_list("en", "\n".join(phrases)) == phrases


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("tree\n\nhouse 2248", "line 3: 'house 2248' has a number that may be a count.*double quotes"),
        ("101 dalmatians\ntree", "line 1: .*may be a count"),
        ("house 9\ntree\ncat 7", "line 2: 'tree' does not have its word and its count"),
        ("My nouns\nhouse 9\ncat 7", "line 1: .*where the other lines do"),
        ("house,9\ncatch 22,8\ncat,7", "line 2: "),
        ("tree\nhouse/SM", "line 2: .*flags"),
        ("house\tnoun", "line 1: .*several columns"),
        ("house,noun,2248", "line 1: .*several columns"),
        ("house,2248,noun", "line 1: .*several columns"),
        ("house noun 9\ngo verb 8", "line 1: .*more than a word and its count"),
        ("house 9 noun\ngo 8 verb", "line 1: .*more than a word and its count"),
        ("# nothing\n12", "no words"),
    ],
)
def test_a_line_in_doubt_is_named(text, reason):
    with pytest.raises(ValueError, match=reason):
        Hangman.read_list("en", text)


@pytest.mark.parametrize("command", [("serve",), ("host", "hangman")], ids=" ".join)
def test_a_server_draws_the_word_or_names_the_line(start_server, tmp_path, command):
    (file := tmp_path / "words.txt").write_text("house 2248\n")
    flags = ("--list", f"hangman.en={file}")
    (player,) = start_server(*flags, command=command).table("hangman", 1, setter="server")
    assert player.update["view"]["mask"] == [None] * 5

    file.write_text("tree\nhouse 2248\n")
    run = turnhall(*command, *flags, "--port", 0, "--data", tmp_path)
    assert run.returncode == 2
    assert "line 2: 'house 2248'" in run.stderr
