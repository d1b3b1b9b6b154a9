"""Letters, secrets and word lists."""

from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnhall import OfflineMatch
from turnhall.games.hangman import Hangman, as_letter, clean_secret, refuse_secret
from turnhall.games.hangman.letters import characters
from turnhall.games.hangman.words import ALPHABETS, WORDS

FAMILY = "👩\u200d👩\u200d👧"


@pytest.mark.parametrize(
    ("secret", "guess", "mask"),
    [
        ("Anna", "a", "A _ _ a"),
        ("Anna", "N", "_ n n _"),
        ("óo", "o", "_ o"),
        ("óo", "O\u0301", "ó _"),
        ("o\u0301o", "ó", "ó _"),
        ("ßẞs", "ß", "ß ẞ _"),
        ("ßẞs", "ẞ", "ß ẞ _"),
        ("ßẞs", "S", "_ _ s"),
        ("İiIı", "İ", "İ i I _"),
        ("İiIı", "İ".lower(), "İ i I _"),
        ("İiIı", "i", "İ i I _"),
        ("İiIı", "ı", "_ _ _ ı"),
        ("Σοσς", "ς", "Σ _ σ ς"),
        ("Σοσς", "Σ", "Σ _ σ ς"),
        ("ᾳα", "ᾼ", "ᾳ _"),
        ("한글", normalize("NFD", "한"), "한 _"),
        (normalize("NFD", "한글"), "글", "_ 글"),
        ("किताब", "कि", "कि _ _"),
        ("किताब", "क", "_ _ _"),
        ("नमस्ते", "स्ते", "_ _ स्ते"),
        ("你好，你", "你", "你 _ ， 你"),
        ("a\u200cb", "a", "a\u200c _"),
        (f"a{FAMILY}🇵🇱ℹ\ufe0f1\ufe0f\u20e3", "x", f"_ {FAMILY} 🇵🇱 ℹ\ufe0f 1\ufe0f\u20e3"),
        ("R2-D٣!", "d", "_ 2 - D ٣ !"),
    ],
)
def test_a_guess_uncovers_its_letter_in_every_case_and_form(secret, guess, mask):
    table = OfflineMatch(Hangman)
    table.move(0, secret)
    table.move(1, guess)
    assert table.view(1)["mask"] == [None if shown == "_" else shown for shown in mask.split()]


def test_every_cased_letter_folds_to_one_stable_letter():
    cased = [c for c in map(chr, range(0x1F000)) if c.isalpha() and (c.lower() != c or c.upper() != c)]
    assert len(cased) > 2500
    for character in cased:
        letter = as_letter(character)
        assert letter is not None
        assert as_letter(letter) == as_letter(character.lower()) == letter
        assert as_letter(normalize("NFD", character)) == letter


AWKWARD = st.text(
    st.characters() | st.sampled_from("aßİς \n\u0301\u0345\u200d\ufe0f\u0958\u094dक한\u1100\u1160\ud800👩"),
    max_size=150,
)


@given(AWKWARD, st.integers(1, 8))
def test_a_cleaned_secret_with_a_letter_is_accepted_and_can_be_solved(text, times):
    secret = clean_secret(text * times)
    letters = dict.fromkeys(filter(None, map(as_letter, characters(secret))))
    assert clean_secret(secret) == secret
    if not letters:
        assert refuse_secret(secret) == "a secret needs at least one letter"
        return
    table = OfflineMatch(Hangman, options={"lives": 1})
    table.move(0, secret)
    for letter in letters:
        table.move(1, letter)
    assert table.result.won(1)
    assert "".join(table.view(1)["mask"]) == secret


@pytest.mark.parametrize(
    ("typed", "cleaned"),
    [
        (" Two  words ", " Two  words "),
        ("a\x00b\r\n\u202ec", "abc"),
        ("a" * 500, "a" * 90),
        ("o\u0301" * 91, "ó" * 90),
        ("a" * 88 + FAMILY + "b", "a" * 88),
        ("\x00" * 500 + "a", "a"),
    ],
)
def test_cleaning_drops_controls_and_cuts_between_characters(typed, cleaned):
    assert clean_secret(typed) == cleaned


def test_an_untidy_list_is_tidied():
    text = "\ufeffżółw\r\n\r\n  ice \t cream \r\nZ\u0307O\u0301ŁW\rcafe\u0301\nMaße\nMasse\n \n"
    assert Hangman.read_list("pl", text) == ["żółw", "ice cream", "café", "Maße", "Masse"]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("en", "one\r\n\r\n1234\r\n", "line 3: .*at least one letter"),
        ("en", "one\x0c\nt\x00wo", "line 2: .*control"),
        ("en", "a" * 91, "line 1: .*at most 90"),
        ("en", " \n\n", "no words"),
        ("fr", "mot", "no language 'fr'; there are: en, pl, pt, de"),
    ],
)
def test_a_bad_list_is_refused_with_the_place(name, text, reason):
    with pytest.raises(ValueError, match=reason):
        Hangman.read_list(name, text)


@pytest.mark.parametrize("language", ALPHABETS)
def test_a_shipped_list_is_tidy_and_keeps_to_its_alphabet(language):
    words = WORDS[language]
    assert len(words) >= 300
    assert Hangman.read_list(language, "\n".join(words)) == words
    assert set("".join(words).lower()) <= set(ALPHABETS[language])
    assert all(as_letter(letter) == letter for letter in ALPHABETS[language])
