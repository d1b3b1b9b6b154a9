"""One target under atheris: `python -m fuzz.guided TARGET FOLDER [LIBFUZZER FLAG]...`.

It goes on after a finding, and keeps the first input of each kind in FOLDER/findings with its traceback.
"""

import hashlib
import random
import sys
import time
import traceback
from pathlib import Path

import atheris

_CPU_SECONDS = 3
"""For one input, with the cost of measuring coverage."""


def _kind_of(error):
    while error.__cause__:
        error = error.__cause__
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "turnhall" in frame.filename]
    place = f"{frames[-1].filename}:{frames[-1].name}" if frames else str(error)[:30]
    return hashlib.sha256(f"{type(error)} {place}".encode()).hexdigest()[:8]


def main(name, folder, *flags):
    with atheris.instrument_imports(include=["turnhall"]):
        from fuzz.mutation import mutate
        from fuzz.targets import TARGETS

    target, corpus = TARGETS[name], Path(folder, "corpus", name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seed_bytes()):
        (corpus / f"seed-{number}").write_bytes(seed)
        target.run(seed)  # the first run pays for imports

    def attempt(data):
        began = time.process_time()
        try:
            target.run(data)
            if time.process_time() - began > _CPU_SECONDS:
                raise TimeoutError(f"it took over {_CPU_SECONDS} s of CPU")
        except Exception as error:
            finding = Path(folder, "findings", f"{name}-{_kind_of(error)}")
            if not finding.exists():
                finding.write_bytes(data)
                finding.with_suffix(".txt").write_text(traceback.format_exc(), errors="backslashreplace")

    def vary(data, longest, seed):
        chance = random.Random(seed)
        return (mutate(data, chance) if chance.random() < 0.7 else atheris.Mutate(data, longest))[:longest]

    atheris.Setup([sys.argv[0], str(corpus), *flags], attempt, custom_mutator=vary)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
