"""What a row measures, and how repeated runs become one figure."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

K = TypeVar("K")

RUNS = 3
Sample = Mapping[str, float]


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    """With "x", higher is better. With any other, lower is."""
    must: float | None = None
    aim: float | None = None
    beside: str = ""

    @property
    def verdict(self) -> str:
        if self.must is None:
            return ""
        return "aim" if self._reaches(self.aim) else "met" if self._reaches(self.must) else "SHORT"

    def _reaches(self, bar: float | None) -> bool:
        return bar is not None and (self.value >= bar if self.unit == "x" else self.value <= bar)


def interleaved(contenders: Iterable[K], run: Callable[[K], Sample], runs: int = RUNS) -> dict[K, Sample]:
    """Each contender's medians. They take turns, so that a machine's drift hits all alike."""
    samples: dict[K, list[Sample]] = {contender: [] for contender in contenders}
    for contender in [*samples] * runs:
        samples[contender].append(run(contender))
    return {
        contender: {key: median(sample[key] for sample in own) for key in own[0]}
        for contender, own in samples.items()
    }


def percentile(values: Iterable[float], share: float) -> float:
    ordered = sorted(values)
    return ordered[min(int(share * len(ordered)), len(ordered) - 1)]
