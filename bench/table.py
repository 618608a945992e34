"""Figures, and the rows that compare them."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass


def rounded(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    spread: float | None = None  # half the distance between the quartiles

    @classmethod
    def median(cls, samples: Sequence[float], unit: str) -> "Figure":
        lower, middle, upper = statistics.quantiles(samples, method="inclusive")
        return cls(middle, unit, (upper - lower) / 2)

    @classmethod
    def lower_quartile(cls, samples: Sequence[float], unit: str) -> "Figure":
        lower, _, upper = statistics.quantiles(samples, method="inclusive")
        return cls(lower, unit, (upper - lower) / 2)

    def __str__(self) -> str:
        spread = "" if self.spread is None else f" ± {rounded(float(f'{self.spread:.2g}'))}"
        return f"{rounded(self.value)}{spread} {self.unit}"


def row(work: str, ours: Figure, beside: str, ratio: str, target: str, met: bool) -> str:
    return f"| {work} | {ours} | {beside} | {ratio} | {target} | {'yes' if met else '**no**'} |"


def compared(work: str, ours: Figure, peer_name: str, peer: Figure, most: float) -> str:
    ratio = ours.value / peer.value
    return row(work, ours, f"{peer_name}: {peer}", f"{ratio:.2f}", f"≤ {most}", 0 < ratio <= most)
