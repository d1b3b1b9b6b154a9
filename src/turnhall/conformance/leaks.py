"""Looks for leaks, by making pairs of matches that differ in a secret and comparing what a viewer gets.

A pair differs in one of three ways.

- By a redeal. The two must look the same now, and after one more step. Where a step reveals something, more
  pairs are made that differ in as little as two cards, so that a leak cannot hide behind what is declared.
  The step must also end both matches or neither, and make the same move for a viewer who is silent.
- By one random draw, in `setup` or in a step. A redeal comes too late to reach what a deal itself gives away.
  A viewer may see the difference only if `redeal` then treats it as known, as it does their own hand.
- By another seat's move. It is a secret if its prompt is sealed, if the viewer cannot tell it from some other
  move, or if `redeal` then changes the place where it is kept.

A pair that looks the same is played on for a while, which finds a copy of a secret that is shown later.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from turnhall.conformance.findings import Findings
from turnhall.conformance.move_checks import fields_of, near_misses
from turnhall.conformance.pairs import (
    Twin,
    common_step,
    compare,
    divergence,
    other_moves,
    recipe,
    time_passing,
)
from turnhall.conformance.play import Step
from turnhall.conformance.reveals import Audience, Case, brief, name_of
from turnhall.conformance.secrecy import Path, Secrets, changed, is_by_seat, regions, spelt_changes, written
from turnhall.conformance.sights import Differences, differences, refusals
from turnhall.conformance.twins import Draws, Table, copied, redealt, restarted
from turnhall.engine.errors import GameFault
from turnhall.engine.rng import Rng

_FOLLOWED_STEPS = 30
_CLOSE_PAIRS = 6
_LOOKS = 5
_MOST_CHANGES = 30
"""Where more hidden values differ, as after another deal, one would match any public number by chance."""

_BY_REDEAL = "depends on something that redeal() changes"
_BY_DRAW = "depends on a random draw that stayed hidden"
_BY_MOVE = "depends on a secret part of another seat's move"
_SPELT_OUT = "shows a value that redeal() goes on treating as a secret, so it leaks, or redeal() forgets it"
_OPEN_DEAL = "shows what another seat was dealt, and redeal() leaves that alone as if it lay face up"
_LEFT_ALONE = "is a secret, or a copy of one, that redeal() leaves alone, so a leak of it would not be found"


class PlainLeak(Exception):
    """A view or a list of moves contradicts `redeal`. No declaration allows that."""


class LeakProbe:
    """The comparisons at one moment of a match. `start` has the calls that lead to it."""

    def __init__(self, findings: Findings, table: Table, start: Sequence[str], rng: Rng) -> None:
        self._findings = findings
        self._table = table
        self._start = start
        self._rng = rng
        self._secrets: dict[tuple[Twin, int | None, int], Secrets] = {}

    def at_present(self) -> None:
        one = self._copy(self._viewers(next(iter(self._table.awaited), None)))
        for viewer in one.viewers:
            self._compare_redealt(one, viewer)

    def _compare_redealt(self, one: Twin, viewer: int | None) -> Twin:
        findings, game = self._findings, self._table.game
        other = self._redeal(viewer, self._seed())
        if not findings.report.redeals or findings.affords(("regions", game.seats, viewer is None), 8):
            paths = changed(one.state, other.state)
            findings.report.redeals += bool(paths)
            findings.attributes |= {path[0] for path in one.state}
            self._note_redealt(paths, viewer)
        findings.report.comparisons += 1
        found = differences(one.sights[viewer], other.sights[viewer])
        for part, (mine, theirs) in found.items():
            if part.endswith("moves") or "view" in part:
                who = name_of(viewer)
                what = f"{part} of {who} depend" if part.endswith("moves") else f"view of {who} depends"
                raise PlainLeak(
                    f"the {what} on hidden state: under redeal(), `{part}` went from {brief(mine)} to "
                    f"{brief(theirs)}. If the viewer may know that, redeal() must leave it as it is.",
                    "from turnhall.conformance import copied, redealt, sight",
                    f"assert sight({other.origin}, {viewer}) == sight(copied(table), {viewer})",
                )
        if found:
            findings.cases.add(self._case(one, other, viewer, found, _BY_REDEAL))
        return other

    def at_the_deal(self) -> None:
        draws = Draws()
        viewers = self._viewers(None)
        base = Twin(restarted(self._table, draws), "restarted(table, Draws())", viewers).look()
        self._findings.pairs["varied"] += not any(draws.sizes)
        for _ in range(_CLOSE_PAIRS):
            if not (nudge := draws.pick(self._rng)):
                return
            origin = f"restarted(table, Draws({nudge}))"
            try:
                other = Twin(restarted(self._table, nudged := Draws(nudge)), origin, viewers).look()
            except GameFault:
                self._findings.pairs["failed"] += 1
                continue
            self._judge_draw(base, other, nudged.sizes == draws.sizes, is_deal=True)

    def at_step(self, step: Step) -> None:
        viewers = self._viewers(min(self._table.awaited, default=None) if step.seat is None else step.seat)
        if self._findings.has_redeal:
            for viewer in viewers:
                one = self._copy([viewer])
                other = self._compare_redealt(one, viewer)
                self._compare_refusals(one, other, viewer)
                self._vary_secrets(one, other, viewer, step)
        step = time_passing([self._table]) if step.method == "tick" else step
        base = Twin(copied(self._table, draws := Draws()), "copied(table)", viewers).look()
        if self._take(base, step) and not base.table.result:
            self._vary_draws(base, draws, step)
            self._vary_moves(base, step)
            shown = {repr((seen["view"], seen["events"])) for seen in base.sights.values()}
            self._findings.pairs["seen differently"] += len(shown) > 1

    # Pairs that differ by a redeal.

    def _compare_refusals(self, one: Twin, other: Twin, viewer: int | None) -> None:
        known, listed = self._findings.known_moves, one.sights[viewer]["moves"]
        known.update((repr(move), move) for move in listed[:50] if len(known) < 500)
        moves = self._rng.shuffled(known.values())[:16] if one.sights[viewer]["prompt"] else []
        moves += [miss for move in moves[:2] + listed[:1] for miss in near_misses(move)][:24]
        answers = [refusals(copied(twin.table), viewer, moves) for twin in (one, other)]
        if differing := next((pair for pair in zip(*answers, strict=False) if pair[0] != pair[1]), None):
            tried = [move for move in moves if str(differing[0]).startswith(f"{move!r}: ")][:1]
            last = f"assert refusals(one, {viewer}, {tried}) == refusals(other, {viewer}, {tried})"
            case = self._case(one, other, viewer, {"refusal": differing}, _BY_REDEAL, last)
            self._findings.cases.add(replace(case, audience=Audience.ALL))

    def _vary_secrets(self, one: Twin, other: Twin, viewer: int | None, wanted: Step) -> None:
        step = common_step([one.table, other.table], self._rng, wanted)
        found = None
        if step and self._take(one, step) and self._take(other, step):
            found = self._record_step(one, other, viewer)
        if found == {} or (one.table.result and other.table.result):
            return
        if self._findings.affords(("close", wanted.method, viewer is None, frozenset(found or ())), 5):
            self._vary_secrets_slightly(viewer, wanted)

    def _vary_secrets_slightly(self, viewer: int | None, wanted: Step) -> None:
        base = self._redeal(viewer, seed := self._seed(), draws := Draws())
        step = common_step([base.table], self._rng, wanted)
        if not step or not self._take(base, step):
            return
        for number in range(_CLOSE_PAIRS):
            swaps = 3 if number % 2 else 1
            if not (nudge := draws.pick(self._rng, swaps)):
                return
            other = self._redeal(viewer, seed, nudged := Draws(nudge))
            if self._take(other, step):
                found = self._record_step(base, other, viewer)
                if found and swaps == 1 and nudged.sizes == draws.sizes:
                    self._look_for_values(base, other, viewer, found)

    def _record_step(self, one: Twin, other: Twin, viewer: int | None) -> Differences | None:
        found = self._record(one, other, viewer, _BY_REDEAL)
        self._findings.pairs["compared"] += found is not None
        if found is None and (diverged := divergence(one, other, viewer)):
            self._findings.cases.add(self._case(one, other, viewer, diverged, _BY_REDEAL))
        return found

    # Pairs that differ by a draw.

    def _vary_draws(self, base: Twin, draws: Draws, step: Step) -> None:
        for _ in range(min(sum(draws.sizes), _CLOSE_PAIRS)):
            nudged = Draws(draws.pick(self._rng))
            other = Twin(copied(self._table, nudged), f"copied(table, Draws({nudged.nudge}))", base.viewers)
            if self._take(other.look(), step):
                self._judge_draw(base, other, nudged.sizes == draws.sizes, is_deal=max(draws.sizes) > 1)

    def _judge_draw(self, base: Twin, other: Twin, is_slight: bool, is_deal: bool) -> None:
        """A draw that alters how many follow may alter all of them, and then proves nothing by showing."""
        unaware = []
        for viewer in base.viewers:
            found = self._compare(base, other, viewer)
            if found == {}:
                unaware.append(viewer)
            elif found and is_slight and self._may_look_inside(base, viewer, found):
                if hidden := self._kept_apart(base, other, viewer):
                    self._findings.cases.add(self._case(base, other, viewer, found, _BY_DRAW))
                    self._note_values(base, other, viewer, found, hidden)
                elif is_deal:
                    self._note_open_deal(base, other, viewer, found)
        self._go_on_unseen(base, other, unaware, _BY_DRAW)

    def _note_open_deal(self, base: Twin, other: Twin, viewer: int | None, found: Differences) -> None:
        game = base.table.game
        paths = changed(base.state, other.state)
        dealt = [path for path in paths if len(path) > 1 and is_by_seat(game, path[0])]
        if all(path[1] != viewer for path in dealt):
            case = replace(self._case(base, other, viewer, found, _OPEN_DEAL), in_spite=True)
            for region in regions(game, dealt, viewer):
                self._findings.left_alone[viewer is None, region].append(case)

    # Pairs that differ by a move.

    def _vary_moves(self, base: Twin, step: Step) -> None:
        prompt = self._table.match.stage.prompts.get(step.arguments[0]) if step.method == "move" else None
        earlier = self._findings.free_answers[prompt.kind] if prompt and prompt.free else []
        groups = other_moves(self._table, step, earlier[-3:], self._rng)
        tried = sum(self._vary_move(base, step, field, others) for field, others in groups)
        if prompt and prompt.free:
            earlier.append(step.arguments[1])
            self._findings.varied_kinds.update([prompt.kind] if tried else [])

    def _vary_move(self, base: Twin, step: Step, field: Path | None, others: list[Any]) -> int:
        """Returns how many of the other moves were legal."""
        findings, (seat, move) = self._findings, step.arguments
        prompt = self._table.match.stage.prompts.get(seat)
        is_sealed = prompt and prompt.sealed and move not in self._table.optional_moves(seat)
        viewers = [viewer for viewer in base.viewers if viewer != seat]
        twins = [base]
        for other_move in others:
            if self._take(twin := self._copy(viewers), Step("move", (seat, other_move))):
                twins.append(twin)
        for viewer in viewers:
            pairs = [(a, b, self._compare(a, b, viewer)) for a, b in combinations(twins, 2)]
            alike = [(a, b) for a, b, found in pairs if found == {} and a.state != b.state]
            findings.mistakable.update(_value(twin, field) for pair in alike for twin in pair)
            for one, other, found in pairs:
                if found and is_sealed:
                    findings.cases.add(self._case(one, other, viewer, found, _BY_MOVE))
                elif found and alike and field is not None:
                    values = {_value(one, field), _value(other, field)}
                    findings.told_apart.append((values, self._case(one, other, viewer, found, _BY_MOVE)))
                if found and one is base and other is twins[1]:
                    self._look_for_values(one, other, viewer, found)
        for twin in twins[1:]:
            if unaware := [viewer for viewer in viewers if compare(base, twin, viewer) == {}]:
                self._go_on_unseen(base, twin, unaware, _BY_MOVE)
                break
        return len(twins) - 1

    # What all pairs share.

    def _go_on_unseen(self, base: Twin, other: Twin, viewers: list[int | None], cause: str) -> None:
        """For viewers to whom the two look the same, though the states may differ."""
        if not viewers:
            return
        findings, game = self._findings, base.table.game
        states = base.state, other.state
        paths = changed(*states)
        findings.hidden |= {path[0] for path in paths}
        if not paths or not findings.has_redeal:
            return
        paths = {path for path in paths if path[0] != "drawn"} or paths  # A game may work on a copy of it.
        for viewer in viewers:
            for region in sorted(regions(game, paths, viewer)):
                key = viewer is None, region
                if not findings.is_redealt(key) and findings.affords(key, 3):
                    self._secrets_of(base, viewer)
                    inside = sorted((p for p in paths if region in regions(game, [p], viewer)), key=str)[:4]
                    mine, theirs = ({written(p): state.get(p) for p in inside} for state in states)
                    last = f"assert one.game.{region[0]} == other.game.{region[0]}"
                    found = {f"state {region[0]}": (mine, theirs)}
                    case = self._case(base, other, viewer, found, _LEFT_ALONE, last)
                    findings.left_alone[key].append(replace(case, audience=Audience.ALL))
        if findings.affords(("follow", cause, bool(base.steps)), 6):
            self._follow(
                replace(base, table=copied(base.table), steps=base.steps.copy()), other, viewers, cause
            )

    def _follow(self, one: Twin, other: Twin, viewers: list[int | None], cause: str) -> None:
        one.viewers = other.viewers = viewers
        one.look()
        for _ in range(_FOLLOWED_STEPS):
            step = common_step([one.table, other.table], self._rng)
            if not step or not self._take(one, step) or not self._take(other, step):
                return
            for viewer in viewers.copy():
                if (found := self._record(one, other, viewer, cause)) != {}:
                    viewers.remove(viewer)
                if found:
                    self._look_for_values(one, other, viewer, found)
            if not viewers:
                return

    def _look_for_values(self, one: Twin, other: Twin, viewer: int | None, found: Differences) -> None:
        if self._may_look_inside(one, viewer, found) and (hidden := self._kept_apart(one, other, viewer)):
            self._note_values(one, other, viewer, found, hidden)

    def _note_values(
        self, one: Twin, other: Twin, viewer: int | None, found: Differences, hidden: set[Path]
    ) -> None:
        secret = set().union(*(spelt_changes(one.state.get(path), other.state.get(path)) for path in hidden))
        if len(secret) > _MOST_CHANGES:
            return
        for part, values in found.items():
            key = _look_at(part, one, viewer)
            self._findings.hints[key] += 1
            if part.startswith(("event", "view", "prompt")) and spelt_changes(*values) & secret:
                self._findings.spelt_out[key].append(
                    self._case(one, other, viewer, {part: values}, _SPELT_OUT)
                )

    def _may_look_inside(self, twin: Twin, viewer: int | None, found: Differences) -> bool:
        """That takes several redeals of each match, so each part gets only so many looks."""
        findings, kinds = self._findings, [_look_at(part, twin, viewer) for part in found]
        if not findings.has_redeal or all(findings.looks[kind] >= _LOOKS * findings.effort for kind in kinds):
            return False
        findings.looks.update(kinds)
        return True

    def _kept_apart(self, one: Twin, other: Twin, viewer: int | None) -> set[Path]:
        mine, theirs = self._secrets_of(one, viewer), self._secrets_of(other, viewer)
        return mine.kept_apart(theirs) if mine and theirs else set()

    def _secrets_of(self, twin: Twin, viewer: int | None) -> Secrets | None:
        key = twin, viewer, len(twin.steps)
        if key not in self._secrets:
            try:
                self._secrets[key] = Secrets(twin.table, viewer, twin.state)
            except TimeoutError:
                raise
            except Exception:  # After an earlier redeal, no true match need lead to this state.
                self._findings.pairs["failed"] += 1
                return None
            self._note_redealt(self._secrets[key].paths, viewer, twin.table)
        return self._secrets[key]

    def _note_redealt(self, paths: set[Path], viewer: int | None, table: Table | None = None) -> None:
        found = regions((table or self._table).game, paths, viewer)
        self._findings.redealt.update((viewer is None, region) for region in found)

    def _compare(self, one: Twin, other: Twin, viewer: int | None) -> Differences | None:
        found = compare(one, other, viewer)
        self._findings.report.comparisons += found is not None
        self._findings.pairs["varied"] += found is not None
        return found

    def _record(self, one: Twin, other: Twin, viewer: int | None, cause: str) -> Differences | None:
        if found := self._compare(one, other, viewer):
            self._findings.cases.add(self._case(one, other, viewer, found, cause))
        return found

    def _case(
        self, one: Twin, other: Twin, viewer: int | None, found: Differences, cause: str, last: str = ""
    ) -> Case:
        last = last or f"assert sight(one, {viewer}) == sight(other, {viewer})"
        steps = len(self._start) + len(one.steps)
        return Case(
            viewer, _audience(one, viewer), found, cause, steps, recipe(self._start, one, other, last)
        )

    def _take(self, twin: Twin, step: Step) -> bool:
        is_taken = twin.take(step)
        self._findings.pairs["failed"] += twin.has_failed
        return is_taken

    def _viewers(self, mover: int | None) -> list[int | None]:
        """A spectator, the seat that moves, and two of the others."""
        others = self._rng.shuffled(seat for seat in range(self._table.game.seats) if seat != mover)
        return list(dict.fromkeys([None, mover, *others[:2]]))

    def _seed(self) -> str:
        return str(self._rng.below(10**6))

    def _copy(self, viewers: Sequence[int | None]) -> Twin:
        return Twin(copied(self._table), "copied(table)", viewers).look()

    def _redeal(self, viewer: int | None, seed: str, draws: Draws | None = None) -> Twin:
        nudge = f", Draws({draws.nudge})" if draws and draws.nudge else ""
        origin = f"redealt(table, {viewer}, {seed!r}{nudge})"
        return Twin(redealt(self._table, viewer, seed, draws), origin, [viewer]).look()


def _audience(twin: Twin, viewer: int | None) -> Audience:
    return Audience.ALL if viewer is None else Audience.MOVER if viewer in twin.movers else Audience.SEATS


def _look_at(part: str, twin: Twin, viewer: int | None) -> object:
    """A part that is honest at a step may not be at the deal, so each sort of pair is counted apart."""
    return part, _audience(twin, viewer), twin.origin.partition("(")[0], len(twin.steps) > 1


def _value(twin: Twin, field: Path | None) -> object:
    return None if field is None else (field[-1:], fields_of(twin.steps[0].arguments[1])[field])
