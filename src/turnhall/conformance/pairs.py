"""Two matches that are played in step, and the calls that rebuild them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from turnhall.conformance.move_checks import fields_of, near_misses
from turnhall.conformance.play import Step, described_examples
from turnhall.conformance.secrecy import Leaves, Path, changed, leaves
from turnhall.conformance.sights import Differences, Sight, differences, sight
from turnhall.conformance.twins import Table
from turnhall.engine.errors import GameFault, Refused
from turnhall.engine.rng import Rng

_OTHER_MOVES = 5
_IMPORTS = "from turnhall.conformance import Draws, copied, redealt, restarted, sight"


@dataclass(eq=False)
class Twin:
    """A copy of a match, with what its viewers saw at its last step."""

    table: Table
    origin: str
    """The call that made it from `table`."""
    viewers: Sequence[int | None]
    steps: list[Step] = field(default_factory=list)
    sights: dict[int | None, Sight] = field(default_factory=dict)
    plays: list[tuple[int, Any]] = field(default_factory=list)
    """The moves that the last step made for others, such as for a silent seat."""
    movers: set[int | None] = field(default_factory=set)
    first_silent: int | None = None
    """The seat that timed out first, if the last step let time pass."""
    answered_last: bool = False
    """Whether the last step was a move for which all were waiting."""
    has_failed: bool = False
    _state: tuple[int, Leaves] | None = None

    @property
    def state(self) -> Leaves:
        if self._state is None or self._state[0] != len(self.steps):
            self._state = len(self.steps), leaves(self.table.game)
        return self._state[1]

    def look(self) -> "Twin":
        self.sights = {viewer: sight(self.table, viewer) for viewer in self.viewers}
        return self

    def take(self, step: Step) -> bool:
        """Returns whether the step could be taken. A redeal may leave a state that the rules cannot play."""
        game, plays = self.table.game, []
        play, stage = game.play, self.table.match.stage
        due = [seat for seat, prompt in stage.prompts.items() if prompt.deadline == stage.deadline]
        is_last = [*stage.prompts] == [step.seat]

        def noted_play(seat: int, move: Any) -> None:
            plays.append((seat, repr(move)))
            play(seat, move)

        game.play = noted_play
        try:
            step.take(self.table)
            self.look()
        except Refused:
            return False
        except GameFault as fault:
            if isinstance(fault.__cause__, TimeoutError):
                raise
            self.has_failed = True
            return False
        finally:
            del game.play
        self.steps.append(step)
        self.answered_last = is_last
        self.first_silent = min(due, default=None) if step.seat is None else None
        self.movers = {*(seat for seat, _ in plays), *(due if step.seat is None else [step.seat])}
        self.plays = plays[1:] if step.method == "move" else plays
        return True


def compare(one: Twin, other: Twin, viewer: int | None) -> Differences | None:
    """None if one is over, when its views may show everything, or if their steps were not alike."""
    if one.table.result or other.table.result or not _stepped_alike(one, other):
        return None
    return differences(one.sights[viewer], other.sights[viewer])


def divergence(one: Twin, other: Twin, viewer: int | None) -> Differences:
    """Why two matches with the same luck cannot be compared, if the reason itself tells the viewer a secret.

    Another seat's default move may depend on that seat's own hand, as its answer would. The viewer's own
    must depend on nothing that the viewer cannot know.
    """
    if one.first_silent == other.first_silent == viewer and one.plays and other.plays:
        (seat, mine), (other_seat, theirs) = one.plays[0], other.plays[0]
        if seat == other_seat == viewer and mine != theirs:
            return {"default move": (mine, theirs)}
    if bool(one.table.result) != bool(other.table.result) and _stepped_alike(one, other):
        return differences(one.sights[viewer], other.sights[viewer])
    return {}


def _stepped_alike(one: Twin, other: Twin) -> bool:
    """A silent seat's default may be another move in each, and an answer may be the last in only one."""
    plays = zip(one.plays, other.plays, strict=False)
    differ = any(mine[0] == theirs[0] and mine != theirs for mine, theirs in plays)
    return one.answered_last == other.answered_last and not differ


def legal_moves(table: Table, seat: int, rng: Rng) -> list[Any]:
    try:
        return [*table.moves(seat), *described_examples(table, seat, rng)]
    except GameFault:  # A redeal may leave an asked seat without a move.
        return []


def other_moves(
    table: Table, step: Step, earlier: Sequence[Any], rng: Rng
) -> list[tuple[Path | None, list[Any]]]:
    """For a few fields of the step's move, moves that differ in that alone. Under None are any others.

    A free prompt lists few of its moves or none, so `earlier` answers are tried too.
    """
    if step.method != "move":
        return []
    seat, move = step.arguments
    moves = [*legal_moves(table, seat, rng), *table.optional_moves(seat)]
    if seat in table.awaited and table.match.stage.prompts[seat].free:
        moves += [move[::-1] or "a"] if isinstance(move, str) else near_misses(move)
        moves += earlier
    own, groups = fields_of(move), dict[Path | None, list[Any]]()
    for other in rng.shuffled(other for other in moves if other != move)[:200]:
        fields = fields_of(other)
        is_near = fields.keys() == own.keys() and len(changed(own, fields)) == 1
        groups.setdefault(changed(own, fields).pop() if is_near else None, []).append(other)
    return [(place, group[: 2 if place is None else _OTHER_MOVES]) for place, group in groups.items()][:3]


def time_passing(tables: Iterable[Table]) -> Step:
    """Unlike a tick, this takes both matches to the same time, whichever secret prompts they have."""
    seconds = min(table.match.stage.deadline - table.now for table in tables)
    return Step("advance", (round(max(seconds, 0) + 0.0001, 4),))


def common_step(tables: Sequence[Table], rng: Rng, wanted: Step | None = None) -> Step | None:
    """A step that all the matches allow: the wanted one, or else the most like it."""
    if wanted and wanted.method != "move":
        return wanted if wanted.method == "leave" else time_passing(tables)
    seats = [seat for seat in tables[0].awaited if all(seat in table.awaited for table in tables)]
    if wanted:
        seat, move = wanted.arguments
        if all(move in table.optional_moves(seat) for table in tables):
            return wanted
        seats = [seat] if seat in seats else seats
    if not seats:
        return time_passing(tables)
    seat = rng.choice(seats)
    moves, *others = [legal_moves(table, seat, Rng("examples")) for table in tables]
    if any(table.result for table in tables):
        return None
    for legal in others:
        written = set(map(repr, legal))
        moves = [move for move in moves if repr(move) in written]
    if wanted and wanted.seat == seat:
        is_open = tables[0].match.stage.prompts[seat].free or not tables[0].match.listed_moves(seat)
        if wanted.arguments[1] in moves or is_open:
            return wanted
    return Step("move", (seat, rng.choice(moves))) if moves else None


def recipe(start: Sequence[str], one: Twin, other: Twin, last: str) -> Callable[[], str]:
    """`start` has the calls up to where the two part, and `last` is an assertion that they fail."""
    steps, origins = list(zip(one.steps, other.steps, strict=True)), (one.origin, other.origin)

    def write() -> str:
        calls = [f"{mine.written('one')}; {theirs.written('other')}" for mine, theirs in steps]
        if calls and last.startswith("assert sight"):  # What came before the last step is no longer news.
            calls.insert(-1, last.removeprefix("assert ").replace(" == ", "; "))
        imports = _IMPORTS.replace("restarted", "refusals, restarted") if "refusals" in last else _IMPORTS
        lines = [imports, *start, f"one = {origins[0]}", f"other = {origins[1]}", *calls, last]
        return "".join(f"\n    {line}" for line in lines)

    return write
