"""The languages: their alphabets, the shipped word lists, and an operator's own."""

from collections.abc import Collection, Iterator
from importlib.resources import files
from itertools import chain, count
from string import ascii_lowercase
from typing import Literal
from unicodedata import normalize

from turnhall.games.hangman.letters import as_letter, refuse_secret, spelling
from turnhall.games.hangman.word_files import find_entries

Language = Literal["en", "pl", "pt", "de"]

ALPHABETS = {
    "en": ascii_lowercase,
    "pl": "aąbcćdeęfghijklłmnńoópqrsśtuvwxyzźż",
    "pt": "aáàâãbcçdeéêfghiíjklmnoóôõpqrstuúvwxyz",
    "de": ascii_lowercase + "äöüß",
}

WORDS = {
    language: (files(__package__) / "lists" / f"{language}.txt").read_text(encoding="utf-8").splitlines()
    for language in ALPHABETS
}


def other_letters(tried: Collection[str]) -> Iterator[str]:
    """Untried letters of any script, for when a secret outlasts its language's alphabet."""
    for letter in chain(*ALPHABETS.values(), map(chr, count(ord("à")))):
        if letter not in tried and as_letter(letter) == letter:
            yield letter


def read_words(language: str, text: str) -> list[str]:
    """One word or phrase from each line. Of entries that differ only in case or form, the first is kept."""
    if language not in ALPHABETS:
        raise ValueError(f"there is no language {language!r:.40}; there are: {', '.join(ALPHABETS)}")
    entries: dict[tuple[str, ...], str] = {}
    for number, entry in find_entries(text):
        if reason := refuse_secret(entry):
            raise ValueError(f"line {number}: {reason}")
        entries.setdefault(spelling(entry), normalize("NFC", entry))
    if not entries:
        raise ValueError("the list has no words")
    return list(entries.values())
