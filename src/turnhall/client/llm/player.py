"""A model in a seat: it is asked, asked again with the reason, and at last replaced by a default."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from turnhall import limits
from turnhall.catalog import load_game
from turnhall.client.llm.answers import read_move, split_answer
from turnhall.client.llm.briefing import Briefing, Mistake
from turnhall.client.llm.endpoint import Endpoint
from turnhall.client.llm.responses import Completion
from turnhall.contest.model import ModelUse
from turnhall.engine.bots import Answer, Turn, as_answer
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.game import GameType
from turnhall.engine.legality import plain_move
from turnhall.house_bots import house_bots
from turnhall.protocol.replies import Seating
from turnhall.runner.errors import BotNotLoaded
from turnhall.runner.output import harmless

log = logging.getLogger(__name__)

_KEPT_CHARACTERS = 1_000
"""So much of the end of an answer that would not do is kept for the user."""


class LanguageModels:
    """The models of one run, and what they have used in all."""

    def __init__(self, endpoint: Endpoint, requests: int) -> None:
        self.endpoint = endpoint
        self.requests = requests
        self.use = ModelUse()
        self.answers = 0
        self._reported: set[str] = set()

    def player(self, model: str, rules: GameType, names: Sequence[str] = ()) -> "Player":
        return Player(self, model, rules, names)

    def for_server(self, model: str, games: Iterable[str]) -> Callable[[str, Seating], "Player"]:
        """Seats the model in a server's matches. Their clocks wait for nobody, so it is tried out first."""
        for game in games:
            _installed(game)
        self.count(self.endpoint.ask(model, "Say OK.").result())
        return lambda game, seating: self.player(
            model, _installed(game, seating.version), [player.name for player in seating.players]
        )

    def count(self, completion: Completion) -> ModelUse:
        self.answers += 1
        self.use += (use := ModelUse(completion.tokens_in, completion.tokens_out))
        return use

    def warn_once(self, trouble: str, detail: str) -> None:
        if trouble not in self._reported:  # One report is enough to debug it.
            self._reported.add(trouble)
            log.warning("%s, %s", trouble, harmless(detail))


def _installed(game: str, version: int | None = None) -> GameType:
    try:
        return load_game(game, version)
    except Refused as refusal:
        raise BotNotLoaded(
            f"llm: reads a game's rules from its package here, and {refusal.message}"
        ) from None


class Player:
    """This is the `ModelPlayer` that drivers are given."""

    def __init__(self, models: LanguageModels, model: str, rules: GameType, names: Sequence[str]) -> None:
        self.use = ModelUse()
        self.seconds = 0.0
        self.rejected: list[str] = []
        self._models = models
        self._model = model
        self._rules = rules
        self._names = names
        self._briefing: Briefing | None = None
        self._events: list[Any] = []
        self._request: Future[Completion] | None = None
        self._prompt = self._optional_moves = 0
        self._mistakes: list[Mistake] = []
        """Those at the present prompt."""
        self._played: tuple[Any, Turn] | None = None
        """Its last move, which counts as made unless it is refused."""
        self._said: tuple[str, str] | None = None
        """The move as the model typed it, and its whole answer. It is None if the model had no say."""

    def answer(self, turn: Turn, prompt: int, free: bool) -> Iterator[Future[Any] | Answer]:
        if prompt != self._prompt:
            self._prompt, self._optional_moves, self._mistakes = prompt, 0, []
        elif self._played:
            self._optional_moves, self._mistakes = self._optional_moves + 1, []
        if self._optional_moves >= limits.LLM_OPTIONAL_MOVES:
            turn = replace(turn, optional_moves=[])
        briefing, self._said = self._observe(turn), None
        answer: Answer | None = None
        if len(turn.moves) == 1 and not (free or turn.forms or turn.optional_moves):
            answer = turn.moves[0], None  # There is nothing to choose, and so nothing to pay for.
        elif self._request:  # An earlier prompt's request still runs, and more would only pile up.
            self._models.warn_once(
                f"llm:{self._model} was too slow for the server", "so the room needs more time"
            )
            yield from self._await()
        while answer is None and len(self._mistakes) < limits.LLM_ANSWERS:
            self._count(ModelUse(retries=int(bool(self._mistakes))))
            with self._games_fault():
                text = briefing.prompt(turn, free, self._mistakes)
            self._request = self._models.endpoint.ask(self._model, text)
            answer = self._read((yield from self._await()), briefing, turn, free)
        answer = answer or self._default(turn)
        self._played = answer[0], turn
        yield answer

    def refused(self, reason: str) -> bool:
        if self._said is None:
            return False
        (typed, text), self._said, self._played = self._said, None, None
        self._mistakes.append(Mistake(typed, reason))
        self.rejected.append(f"{text}\n[{reason}]\n")
        return True

    def recall(self, turn: Turn, move: Any) -> None:
        self._observe(turn)
        self._played = move, turn

    def _observe(self, turn: Turn) -> Briefing:
        with self._games_fault():
            self._briefing = briefing = self._briefing or Briefing(self._rules, self._names, turn)
            if self._played:
                briefing.note_own(*self._played)
            briefing.observe(turn)
        self._played = None
        self._events += turn.events
        return briefing

    def _await(self) -> Generator[Future[Any], None, Completion]:
        assert self._request is not None
        while not self._request.done():
            yield self._request
        completion, self._request = self._request.result(), None
        self.use += self._models.count(completion)
        self.seconds += completion.seconds
        return completion

    def _read(self, completion: Completion, briefing: Briefing, turn: Turn, free: bool) -> Answer | None:
        reading = split_answer(completion.text, completion.thoughts)
        typed = reading.typed if reading.is_marked and not completion.flaw else ""
        self._said = typed, completion.text.strip()[-_KEPT_CHARACTERS:]
        if completion.flaw:
            self.refused(completion.flaw)
            return None
        with self._games_fault():
            try:
                return plain_move(read_move(reading, briefing.board, turn, free)), reading.reasoning or None
            except ValueError as problem:
                self.refused(str(problem))
                return None

    def _default(self, turn: Turn) -> Answer:
        """The game's random bot stands in. A timeout would lose some games on the spot."""
        self._count(ModelUse(defaults=1))
        why = f"whose last answer was: {' '.join(self.rejected[-1].split())[-300:]}"
        self._models.warn_once(f"A default is played for llm:{self._model}", why)
        bot, turn = house_bots(self._rules)["random"], replace(turn, events=[*self._events])
        with self._games_fault():
            move, _ = as_answer(bot().play(turn) if isinstance(bot, type) else bot(turn))
        note = f"A default, after {len(self._mistakes)} answers. The last: {self._mistakes[-1].reason}."
        return move, note[: limits.NOTE_CHARACTERS]

    def _count(self, use: ModelUse) -> None:
        self.use += use
        self._models.use += use

    @contextmanager
    def _games_fault(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise GameFault(f"the terminal board or random bot of {self._rules.name} failed") from error
