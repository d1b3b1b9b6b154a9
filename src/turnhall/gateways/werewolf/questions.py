"""Which prompt a message answers.

A message names at most a turn, and a turn may hold two prompts. So each is judged by its type, its
turn, and the question that was open when it arrived. One that could be meant for another is refused.
"""

from dataclasses import dataclass, field
from typing import Literal

import msgspec

from turnhall.engine.errors import Code, Refused
from turnhall.engine.updates import Update
from turnhall.games.werewolf.cards import RoleName
from turnhall.games.werewolf.operations import Positions
from turnhall.games.werewolf.views import Phase, WerewolfView
from turnhall.gateways.werewolf.messages import ConfirmActionEnd, FinishSelection, Vote
from turnhall.protocol.requests import Move

UNSPOKEN_MOVES: dict[Phase, Positions | str] = {Phase.READING: [], Phase.TALK: ""}
"""This wire has no message for these phases, so it answers for its clients at once, and nobody waits."""

_decode_options = msgspec.json.Decoder(list[Positions]).decode


@dataclass(frozen=True, slots=True)
class Question:
    """An open prompt, in the terms of this wire."""

    match: str
    prompt: int
    kind: Literal["select", "confirm", "vote"]
    turn: int
    role: RoleName | None = None
    options: list[Positions] = field(default_factory=list)

    def answer(self, move: Positions) -> Move:
        return Move(self.match, self.prompt, move)


def question_in(update: Update, view: WerewolfView) -> Question | None:
    prompt, turn = update.prompt, view.step or view.steps + 1
    if prompt is None or view.phase in UNSPOKEN_MOVES:
        return None
    if prompt.kind in ("confirm", "vote"):
        return Question(update.match, prompt.id, "vote" if prompt.kind == "vote" else "confirm", turn)
    role = "hunter" if prompt.kind == "shoot" else view.acting
    return Question(update.match, prompt.id, "select", turn, role, _decode_options(prompt.moves))


class Questions:
    """Follows one client's open prompt, and matches its messages to it."""

    def __init__(self) -> None:
        self.open: Question | None = None
        self._missed: list[Question] = []
        """Selections that ran out, and whose answers may still be on their way."""

    def follow(self, update: Update, question: Question | None) -> None:
        closed, self.open = self.open, question
        if update.result:
            self.forget_missed()
        if closed is None or closed == question:
            return
        if update.ack == closed.prompt:
            self.forget_missed()
        elif closed.kind == "select":
            self._missed.append(closed)

    def forget_missed(self) -> None:
        """Stop expecting late answers. Messages keep their order, so none can follow a newer message."""
        self._missed = []

    def select(self, message: FinishSelection, shown: Question | None) -> Move:
        question, selection = self.open, message.selection
        missed, self._missed = self._missed, []
        if question is None or question.kind != "select":
            raise Refused(Code.STALE_PROMPT, "you have no selection to make now")
        if message.turn not in (None, question.turn):
            raise Refused(Code.STALE_PROMPT, f"that turn is not open; yours is {question.turn}")
        if shown != question and not _leads_on(shown, question, selection):
            raise Refused(Code.STALE_PROMPT, "that selection was sent before the present ACTION_START")
        if message.turn is None and any(selection in earlier.options for earlier in missed):
            raise Refused(
                Code.STALE_PROMPT,
                f"that may answer a turn that has run out; send it again if it is for turn {question.turn}",
            )
        return question.answer(selection)

    def confirm(self, message: ConfirmActionEnd, shown: Question | None) -> Move | None:
        """Return the move, or None if the message confirms nothing that is awaited."""
        question = self.open
        if question is None or question.kind != "confirm" or shown != question:
            return None
        return question.answer([]) if message.turn in (None, question.turn) else None

    def vote(self, message: Vote) -> Move:
        if self.open is None or self.open.kind != "vote":
            raise Refused(Code.STALE_PROMPT, "voting is not open, or you have voted")
        return self.open.answer([message.index])


def _leads_on(shown: Question | None, question: Question, selection: Positions) -> bool:
    """Whether a selection sent ahead can only be for the turn's second prompt, as a Witch's can."""
    return (
        shown is not None
        and (shown.match, shown.turn) == (question.match, question.turn)
        and selection not in shown.options
    )
