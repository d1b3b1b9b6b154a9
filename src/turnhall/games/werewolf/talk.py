"""The rounds of talk, with no clock: whose turn it is, and what may be said. All of it is public."""

import re

from turnhall.games.werewolf.views import Speech

LONGEST_SPEECH = 500
"""In code points."""

# These are controls, halves of a character, and the marks that reverse the text around them.
_UNPRINTABLE = re.compile(r"(?!\s)[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


class Talk:
    """In each round every seat has one turn, from seat 0 on. Silence is a speech without text."""

    def __init__(self, seats: int, rounds: int) -> None:
        self.seats = seats
        self.turns = seats * rounds
        self.speeches: list[Speech] = []

    @property
    def speaker(self) -> int | None:
        """None once the last round is over."""
        return len(self.speeches) % self.seats if len(self.speeches) < self.turns else None

    def say(self, text: str) -> Speech:
        """A speech is made one line, so that no part of it can pass for somebody else's."""
        rounds_over, seat = divmod(len(self.speeches), self.seats)
        self.speeches.append(Speech(rounds_over + 1, seat, " ".join(text.split())))
        return self.speeches[-1]


def refuse_speech(move: object) -> str | None:
    if not isinstance(move, str):
        return 'answer with a text, or with "" to say nothing'
    if len(move) > LONGEST_SPEECH:
        return f"a speech may have at most {LONGEST_SPEECH} characters"
    return "a speech may not have control characters" if _UNPRINTABLE.search(move) else None
