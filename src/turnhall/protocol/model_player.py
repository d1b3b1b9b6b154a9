"""What a driver of matches, offline or online, asks of a language model in a seat. `client/llm/` has it.

Unlike a bot, a model waits for a network, and is asked again when its move is refused.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, Protocol

from turnhall.contest.model import ModelUse
from turnhall.engine.bots import Answer, Turn
from turnhall.engine.game import GameType


class ModelPlayer(Protocol):
    """One model in one seat of one match."""

    use: ModelUse
    seconds: float
    """How long the endpoint has taken over its answers, without any wait for a turn to ask."""
    rejected: list[str]
    """Each answer that would not do, with the reason."""

    def answer(self, turn: Turn, prompt: int, free: bool) -> Iterator[Future[Any] | Answer]:
        """Yield a request for as long as it is waited for, and at last the answer.

        Whatever this raises is the endpoint's fault or the game's, and never the model's.
        """

    def refused(self, reason: str) -> bool:
        """Its last move was illegal. Returns whether to ask again, which is no use after the default."""

    def recall(self, turn: Turn, move: Any) -> None:
        """Take an earlier turn as it was played, without asking the model."""


def await_answer(steps: Iterator[Future[Any] | Answer], wait: Callable[[Future[Any]], object]) -> Answer:
    """Runs `ModelPlayer.answer` to its end. `wait` returns when the request has ended."""
    while isinstance(step := next(steps), Future):
        wait(step)
    return step


class Models(Protocol):
    """The models of one run, which share an endpoint."""

    @property
    def requests(self) -> int:
        """How many may be in flight at once."""

    def player(self, model: str, rules: GameType, names: Sequence[str] = ()) -> ModelPlayer:
        """Without `names`, the players are told apart by letters."""
