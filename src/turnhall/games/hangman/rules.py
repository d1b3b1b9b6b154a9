"""The course of a match, and who sees which board.

With a player as setter there is one board, which everyone sees. With the server as setter each seat has
its own, and nothing that happens on it changes another viewer's view or events before the end.
"""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from turnhall import Event, Game, Options, Rng, Seconds, Seen
from turnhall.games.hangman.bots import at_random, strong
from turnhall.games.hangman.guesses import Board, Secret
from turnhall.games.hangman.letters import MAX_SECRET, as_letter, characters, refuse_secret
from turnhall.games.hangman.lexicon import HIDDEN, lexicon
from turnhall.games.hangman.text import HangmanText
from turnhall.games.hangman.views import BoardView, Guessed, Hanged, HangmanView, SecretSet, Solved, Stalled
from turnhall.games.hangman.words import ALPHABETS, WORDS, Language, other_letters, read_words

SETTER, GUESSER = 0, 1

MAX_REPEATS = 30
"""Each board may have this many. A repeat starts a new clock, so without a limit it could stall a match."""

LISTED_SHARE = 0.9
"""How often an invented secret is a word of the shipped list, if any fits."""


class HangmanOptions(Options, frozen=True):
    """The options of a Hangman match."""

    setter: Annotated[
        Literal["player", "server"],
        Meta(description="Who sets the secret: the first of two players, or the server for 1 to 8."),
    ] = "player"
    lives: Annotated[int, Meta(ge=1, le=26, description="Misses that hang a guesser.")] = 10
    language: Annotated[Language, Meta(description="The word list, and the letters on offer.")] = "en"
    secret_seconds: Annotated[
        Seconds | None, Meta(description="Time to set the secret. Without it, the time for a move.")
    ] = None


class Hangman(Game[HangmanOptions, str]):
    """Uncover a secret word or phrase by guessing one letter at a time. Each _ is a hidden letter.

    A hit shows that letter wherever it occurs, and a miss costs a life. Case is ignored, but accents count.
    If a player is the setter, seat 0 chooses the secret, and wins if seat 1 runs out of lives before finding
    all its letters. If the server is, everyone guesses the same word on a board of their own, and whoever
    solves it with the fewest misses wins.
    """

    name = "hangman"
    title = "Hangman"
    version = 3
    min_seats = 1
    max_seats = 8
    bots = {"random": at_random, "strong": strong}
    text_board = HangmanText
    contest_options = {"setter": "server", "move_seconds": 5}
    check_options = (
        {},
        {"language": "pl", "lives": 2},
        {"setter": "server", "language": "pt", "lives": 4},
        {"setter": "server", "language": "de", "lives": 26},
    )
    # A setter who stays silent is shown the word that stands in.
    check_reveals = ("view.mask", "view.secret to mover", "ending")
    letter_of = staticmethod(as_letter)

    @classmethod
    def seat_counts(cls, options: HangmanOptions) -> range:
        return range(2, 3) if options.setter == "player" else super().seat_counts(options)

    @classmethod
    def read_list(cls, name: str, text: str) -> list[str]:
        return read_words(name, text)

    @classmethod
    def draw(cls, options: HangmanOptions, lists: Mapping[str, Sequence[str]], rng: Rng) -> str:
        """The server's word, which also stands in for that of a setter who stays silent."""
        return rng.choice(lists.get(options.language) or WORDS[options.language])

    def setup(self) -> None:
        self.private = self.options.setter == "server"
        self.guessers = range(self.seats) if self.private else range(GUESSER, self.seats)
        self.stand_in = False
        if self.private:
            self.start_guessing(self.drawn)
        else:
            self.lay_boards("")
            self.ask(SETTER, "secret", self.options.secret_seconds, free=True)

    def lay_boards(self, text: str) -> None:
        self.secret = Secret(text, self.letter_of)
        self.boards = {seat: Board(self.secret, self.options.lives) for seat in self.guessers}
        self.untouched = Board(self.secret, self.options.lives)
        self.unlisted = not self.secret.positions.keys() <= set(ALPHABETS[self.options.language])

    def start_guessing(self, text: str) -> None:
        self.lay_boards(text)
        self.announce(SecretSet())
        for seat in self.guessers:
            self.ask_letter(seat)

    def ask_letter(self, seat: int) -> None:
        self.ask(seat, "letter", free=True, sealed=self.private)

    def moves(self, seat: int) -> list[str]:
        if seat not in self.boards:
            return []
        guessed = set(self.boards[seat].guessed)
        return [letter for letter in ALPHABETS[self.options.language] if letter not in guessed]

    def refuse_move(self, seat: int, move: str) -> str | None:
        if seat not in self.boards:
            return refuse_secret(move)
        board, letter = self.boards[seat], self.letter_of(move)
        if letter is None:
            if len(move) <= MAX_SECRET and len(characters(move)) == 1:
                return "that is not a letter, and only letters are hidden"
            return "a guess is exactly one letter"
        if letter in board.guessed and board.repeats >= MAX_REPEATS:
            return f"you have tried that letter, and have used all {MAX_REPEATS} repeats"
        return None

    def play(self, seat: int, move: str) -> None:
        if seat not in self.boards:
            self.start_guessing(move)
            return
        board, letter = self.boards[seat], self.letter_of(move)
        assert letter is not None
        outcome = board.guess(letter)
        uncovered = self.secret.positions[letter] if outcome == "hit" else []
        self.report(seat, Guessed(seat, letter, outcome, uncovered, board.lives))
        self.go_on(seat)

    def timeout(self, seat: int) -> None:
        if seat not in self.boards:
            self.stand_in = True
            self.start_guessing(self.drawn)
            return
        board = self.boards[seat]
        board.time_out()
        self.report(seat, Stalled(seat, board.lives))
        self.go_on(seat)

    def go_on(self, seat: int) -> None:
        status = self.boards[seat].status
        if status == "guessing":
            self.ask_letter(seat)
        else:
            self.report(seat, Solved(seat) if status == "solved" else Hanged(seat))
            self.retire(seat)
            self.finish_if_all_done()

    def report(self, seat: int, event: Event) -> None:
        if self.private:
            self.tell(seat, event)
        else:
            self.announce(event)

    def leave(self, seat: int) -> None:
        self.withdraw(seat)
        self.finish_if_all_done()

    def finish_if_all_done(self) -> None:
        if not self.awaited:
            self.finish()

    def board_seen_by(self, seat: int | None) -> Board:
        if not self.private:
            return self.boards[GUESSER]
        return self.untouched if seat is None else self.boards[seat]

    def knows_secret(self, seat: int | None) -> bool:
        return self.over or (seat == SETTER and not self.private)

    def view(self, seat: int | None) -> HangmanView:
        board = self.board_seen_by(seat)
        setter = None if self.private else SETTER
        view = HangmanView(board.status, board.mask, board.lives, board.guessed, board.wrong, setter)
        view.unlisted, view.stand_in = self.unlisted, self.stand_in
        if self.secret.text and self.knows_secret(seat):
            view.secret, view.solution = self.secret.text, self.secret.characters
        if self.over:
            view.boards = self.all_boards()
        return view

    def all_boards(self) -> list[BoardView | None]:
        views: list[BoardView | None] = [None] * self.seats
        for guesser, each in self.boards.items():
            views[guesser] = BoardView(each.status, each.mask, each.lives, each.guessed, each.wrong)
        return views

    def secrets(self) -> dict[str, object]:
        return {"solution": self.secret.characters, "boards": self.all_boards()}

    def scores(self) -> list[int]:
        if self.private:
            return [board.lives if board.status == "solved" else 0 for board in self.boards.values()]
        status = self.boards[GUESSER].status
        return [int(status == "hanged"), int(status == "solved")]

    def tiebreaks(self) -> Sequence[float]:
        if not self.private:
            return super().tiebreaks()
        return [self.tiebreak_of(board) for board in self.boards.values()]

    def tiebreak_of(self, board: Board) -> int:
        """Those who did not find the word are level."""
        return -self.effort_of(board) if board.status == "solved" else 0

    def effort_of(self, board: Board) -> int:
        # Silence makes no guess, so a timeout must outweigh any number of them, or it would win ties.
        return board.timeouts * self.most_steps() + len(board.guessed)

    def most_steps(self) -> int:
        """No board can take more moves and timeouts than this."""
        return MAX_SECRET + self.options.lives + MAX_REPEATS

    def move_cap(self) -> int:
        return 1 + self.seats * self.most_steps()

    def redeal(self, seat: int | None, rng: Rng) -> None:
        if not (self.stand_in and self.knows_secret(seat)):
            self.drawn = self.draw(self.options, {}, rng)
        if self.knows_secret(seat):
            return
        seen = self.board_seen_by(seat)
        self.lay_boards(self.invent_secret(seen, rng))
        if self.private:
            self.drawn = self.secret.text
        for guesser, board in self.boards.items():
            if guesser == seat or not self.private:
                seen.secret = self.secret
                self.boards[guesser] = seen
            else:
                self.invent_guesses(guesser, board, rng)

    def invent_secret(self, seen: Board, rng: Rng) -> str:
        """It fits the board, and has a letter outside the alphabet only if the real one has."""
        if not self.unlisted and rng.random() < LISTED_SHARE and (words := self.fitting_words(seen)):
            return rng.choice(words)
        alphabet = list(ALPHABETS[self.options.language])
        untried = [letter for letter in alphabet if letter not in seen.guessed]
        others = list(islice(other_letters(seen.guessed + alphabet), 2)) if self.unlisted else []
        invented = [shown or rng.choice(untried + others) for shown in seen.mask]
        if others and set(seen.guessed) - set(seen.wrong) <= set(alphabet):
            hidden = [position for position, shown in enumerate(seen.mask) if shown is None]
            invented[rng.choice(hidden)] = rng.choice(others)
        return "".join(invented)

    def fitting_words(self, seen: Board) -> list[str]:
        known = lexicon(self.options.language)
        pattern = [HIDDEN if shown is None else shown.lower() for shown in seen.mask]
        words = known.words_in(known.fitting(pattern, seen.guessed))
        # The lexicon knows no capitals, and a mask shows them.
        return [
            word for word in words if all(shown in (None, word[at]) for at, shown in enumerate(seen.mask))
        ]

    def invent_guesses(self, seat: int, board: Board, rng: Rng) -> None:
        """Fill a fresh board at random, to its end only if the seat is done."""
        letters = rng.shuffled(dict.fromkeys([*self.secret.positions, *ALPHABETS[self.options.language]]))
        trial = Board(self.secret, board.lives)
        while trial.status == "guessing":
            trial.guess(letters.pop())
        done = seat not in self.awaited and seat not in self.departed
        for letter in trial.guessed if done else trial.guessed[: rng.below(len(trial.guessed))]:
            board.guess(letter)
        board.repeats = rng.below(len(board.guessed) + 1)

    def imagine(self, seen: Seen) -> None:
        self.setup()
        if seen.kind == "secret":
            return
        view, board = msgspec.convert(seen.view, HangmanView), self.boards[seen.seat]
        board.mask, board.lives, board.guessed, board.wrong = view.mask, view.lives, view.guessed, view.wrong
        board.repeats = sum(event.get("outcome") == "repeat" for event in seen.events)
        board.timeouts = sum(event["type"] == "stalled" for event in seen.events)
        self.unlisted, self.stand_in = view.unlisted, view.stand_in
        for seat in self.departed if self.private else [SETTER]:
            self.withdraw(seat)
        self.ask_letter(seen.seat)
        self.redeal(seen.seat, self.rng)

    def outlook(self) -> list[float]:
        """A guesser's lives, less one for each letter that is still to be found."""
        outlook = [0.0] * self.seats
        for seat, board in self.boards.items():
            outlook[seat] = board.lives - len(self.secret.positions.keys() - board.guessed)
        return outlook
