"""Judges what the check has seen by the game's `check_reveals`, and words the lines that are missing.

The rule is that two matches which agree in all that is declared must look the same altogether. So what
follows from a declared part, as a trick's winner does from its cards, needs no line of its own.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from turnhall.conformance.sights import Differences

_IN_SPITE = ", whatever redeal does"
_LINE = re.compile(
    r"(?P<part>(?:event |state |view\.)\S.*?|view|(?:described |optional )?moves|order of (?:view|events)"
    r"|prompt(?:\.kind|\.time)?|wait|retirement|clocks|update|refusal|ending|default move)"
    rf"(?: to (?P<to>mover|seats))?(?P<spite>{_IN_SPITE})?"
)
_LONGEST_VALUE = 300
_RECIPES = 3
_ADVICE = {
    "default move": "timeout() must choose only by what the silent seat may know.",
    "clocks": "With a time bank, everybody sees whose clock runs. If it is a secret who is asked, set "
    "secret_timing = True, or ask with sealed=True.",
    "update": "An update that comes only sometimes tells as much as its content. Ask with sealed=True.",
}


class Audience(IntEnum):
    """Who learns something. Each includes those before it."""

    MOVER = 0
    SEATS = 1
    ALL = 2


@dataclass(frozen=True)
class Line:
    """One entry of `check_reveals`."""

    part: str
    audience: Audience = Audience.ALL
    in_spite: bool = False
    """Whether the part may show what `redeal` goes on treating as a secret, or another seat's deal."""

    @classmethod
    def parse(cls, text: object) -> "Line":
        if not isinstance(text, str) or not (found := _LINE.fullmatch(text)):
            raise ValueError(
                f"check_reveals cannot have {text!r}. It is a tuple of lines such as "
                "'event showdown.hands' and 'view.hand to mover'"
            )
        return cls(found["part"], Audience[(found["to"] or "all").upper()], bool(found["spite"]))

    def __str__(self) -> str:
        to = "" if self.audience is Audience.ALL else f" to {self.audience.name.lower()}"
        return self.part + to + (_IN_SPITE if self.in_spite else "")

    def covers(self, part: str) -> bool:
        """A field covers those inside it. A whole view or event does not, since that would cover too much."""
        return part == self.part or ("." in self.part and part.startswith(f"{self.part}."))

    def explains(self, case: "Case") -> bool:
        is_wide_enough = self.audience >= case.audience and self.in_spite >= case.in_spite
        return is_wide_enough and any(map(self.covers, case.differences))


@dataclass(frozen=True)
class Case:
    """Two matches that differ only in a secret, and how a viewer can tell them apart."""

    viewer: int | None
    audience: Audience
    differences: Differences
    cause: str
    """Completes a sentence that begins with the part that differs."""
    steps: int
    recipe: Callable[[], str]
    in_spite: bool = False


@dataclass
class Cases:
    """The shortest case of each kind."""

    _shortest: dict[object, Case] = field(default_factory=dict)

    def add(self, case: Case) -> None:
        kind = frozenset(case.differences), case.audience, case.in_spite
        if kind not in self._shortest or case.steps < self._shortest[kind].steps:
            self._shortest[kind] = case

    def unused(self, declared: Iterable[Line]) -> list[Line]:
        return [line for line in declared if not any(map(line.explains, self._shortest.values()))]

    def missing(self, declared: Sequence[Line]) -> list[tuple[Line, Case]]:
        """Few lines that would explain the rest, each with a case. The likeliest leaks come first."""
        cases = [case for case in self._shortest.values() if not any(d.explains(case) for d in declared)]
        found: list[tuple[Line, Case]] = []
        while cases:
            # A case that differs in few parts leaves little choice, so those decide first.
            first = min(cases, key=lambda case: (not case.in_spite, len(case.differences), -case.audience))
            counts = Counter(part for case in cases for part in case.differences)
            part = max(first.differences, key=lambda part: (_precedence(part), counts[part]))
            line = Line(part, first.audience, first.in_spite)
            shown = min(
                (case for case in cases if line.explains(case) and case.in_spite == line.in_spite),
                key=lambda case: (len(case.differences), -case.audience, case.steps),
            )
            found = [*((old, case) for old, case in found if not _includes(line, old)), (line, shown)]
            cases = [case for case in cases if not line.explains(case)]
        return sorted(found, key=lambda each: (not each[0].in_spite, _is_content(each[0].part)))


def _precedence(part: str) -> int:
    """A prompt tends to follow from a view or an event, and all that a finished match shows from its end."""
    return 2 if part == "ending" else _is_content(part)


def _is_content(part: str) -> bool:
    return part.startswith(("event ", "view"))


def _includes(wide: Line, narrow: Line) -> bool:
    return wide.covers(narrow.part) and wide.audience >= narrow.audience and wide.in_spite >= narrow.in_spite


def name_of(viewer: int | None) -> str:
    return "a spectator" if viewer is None else f"seat {viewer}"


def brief(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."


def complaint(declared: Sequence[Line], missing: Sequence[tuple[Line, Case]]) -> str:
    paragraphs = ["viewers get things that depend on hidden state, and check_reveals does not list them."]
    for number, (line, case) in enumerate(missing, 1):
        one, other = next(pair for part, pair in case.differences.items() if line.covers(part))
        text = f"{number}. For {name_of(case.viewer)}, `{line.part}` {case.cause}."
        text += f"\n   In one match: {brief(one)}\n   In the other: {brief(other)}"
        if others := [part for part in case.differences if not line.covers(part)]:
            text += f"\n   With it differ: {', '.join(others)}"
        if line.part in _ADVICE:
            text += f"\n   {_ADVICE[line.part]}"
        paragraphs.append(text + (f"\n   To get there:{case.recipe()}" if number <= _RECIPES else ""))
    lines = [line for line in declared if not any(_includes(new, line) for new, _ in missing)]
    entries = "".join(
        f"\n        {json.dumps(str(line), ensure_ascii=False)},"
        for line in (*lines, *(line for line, _ in missing))
    )
    advice = "Mend each that is a leak. For those that the rules reveal on purpose, put this in the class:"
    return "\n\n".join([*paragraphs, advice, f"    check_reveals = ({entries}\n    )"])
