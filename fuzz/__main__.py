"""Fuzz each TARGET in turn, or all of them. `api` runs schemathesis, and the others atheris.

Logs, the corpus and the inputs of findings are kept in .fuzz/. It exits with 1 if anything is found.
"""

import re
import subprocess
import sys
from pathlib import Path

import click

from fuzz import api
from fuzz.targets import TARGETS

FOLDER = Path(".fuzz")
_NAMES = [*TARGETS, "api"]
_HANG_SECONDS = 60


def _guided(name, seconds, log):
    for earlier in FOLDER.glob(f"findings/{name}-*"):
        earlier.unlink()
    flags = [f"-max_total_time={seconds}", f"-timeout={_HANG_SECONDS}", "-max_len=8192"]
    # Few changes at a time, or most inputs would be refused at their first step.
    flags += ["-mutate_depth=2", f"-artifact_prefix={FOLDER}/findings/{name}-"]
    command = [sys.executable, "-m", "fuzz.guided", name, str(FOLDER), *flags]
    status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    return status == 0 and not any(FOLDER.glob(f"findings/{name}-*"))


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(_NAMES))
@click.option("--seconds", type=click.IntRange(1), default=60, show_default=True, help="For each target.")
@click.option("--again", type=click.File("rb"), help="Only give the targets this one input.")
def main(names, seconds, again):
    if again:
        data = again.read()
        for name in TARGETS.keys() & names:
            print(f"{name}: {'got through' if TARGETS[name].run(data) else 'refused'}")
        return
    (FOLDER / "findings").mkdir(parents=True, exist_ok=True)
    failed = False
    for name in names or _NAMES:
        path = FOLDER / f"{name}.log"
        with path.open("w") as log:
            clean = api.run(seconds, log) if name == "api" else _guided(name, seconds, log)
        counts = re.findall(r"(?:^Done |^ +(?=\d+ generated))(\d+)", path.read_text(errors="replace"), re.M)
        verdict = "nothing found" if clean else f"FAILED; see {path} and {FOLDER}/findings/{name}-*"
        print(f"{name}: {sum(map(int, counts))} inputs, {verdict}", flush=True)
        failed |= not clean
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
