"""The check in `npm run lint` that the pages use nothing which the oldest browsers lack."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each line, and what must be said of it.
STYLES = {
    "a { color: light-dark(red, blue); }": "light-dark()",
    "a { --tint: color-mix(in srgb, red, blue); }": "color-mix()",
    "a { color: rgb(from red r g b); }": "rgb(from …)",
    "a { & b { color: red; } }": "nesting",
    "a { .b { color: red; } }": "nested or broken",
    "@media (width > 3px) { a { color: red; } }": "a range in a query",
    "@container (min-width: 3px) { a { color: red; } }": "@container",
    "a { width: 3cqw; }": "cqw",
    "a { height: 3dvh; }": "dvh",
    "a { grid-template-columns: subgrid; }": "grid-template-columns: subgrid",
    "a:user-valid { color: red; }": ":user-valid",
    "a { user-select: none; }": "user-select",
    "a { -webkit-user-select: none; user-select: none; }": None,
    "@supports (height: 1svh) { a { height: 1svh; } }": None,
    "a:has(b) { aspect-ratio: 1; translate: 1px; cursor: pointer; }": None,
}
SCRIPTS = {
    "[1].toSorted();": "toSorted",
    "export const turned = (view) => view.cards.toReversed();": "toReversed",
    "Object.groupBy([], String);": "groupBy",
    "new Map().values().map(String);": "map",
    "/(?<=a)b/.test('');": "lookbehind",
    "export class Old { static {} }": "a static block",
    "document.createElement('form').requestSubmit();": "requestSubmit",
    "window.requestIdleCallback(String);": "requestIdleCallback",
    "URL.canParse('');": "canParse",
    "crypto.randomUUID();": "randomUUID needs HTTPS",
    "navigator.vibrate?.(1);": None,
    "structuredClone([1].findLast(Boolean) ?? [1].at(-1));": None,
}


@pytest.mark.skipif(not (ROOT / "node_modules").is_dir(), reason="needs `npm install`")
def test_what_is_too_new_is_named_with_its_line_and_nothing_else_is(tmp_path):
    expected = {}
    for name, lines in {"a.css": STYLES, "a.js": SCRIPTS}.items():
        (tmp_path / name).write_text("\n".join(lines))
        expected |= {f"{name}:{number}": what for number, what in enumerate(lines.values(), 1) if what}
    command = ["node", ROOT / ".ci" / "browsers" / "check.mjs", "."]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=120)
    assert (run.returncode, run.stderr) == (1, "")
    found = dict(line.split(": ", 1) for line in run.stdout.splitlines())
    assert {place: said[: len(expected.get(place, said))] for place, said in found.items()} == expected
