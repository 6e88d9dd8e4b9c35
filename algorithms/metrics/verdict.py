"""The verdict on a map and the diagnosis of each class. The thresholds are this project's judgement."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from .findings import Finding, note
from .matrix import ConfusionMatrix

MIN_SUPPORT = 10
FAILED_F1 = Fraction(1, 2)
HIGH_ACCURACY = Fraction(8, 10)
FAIR_ACCURACY = Fraction(7, 10)
MINORITY_SHARE = Fraction(1, 100)
FLATTERING_GAP = Fraction(1, 4)
LOPSIDED_GAP = Fraction(1, 10)


@dataclass(frozen=True)
class Verdict:
    """`name` is not_assessable, paradox, poor or no_warning; `failed` holds class indices."""

    name: str
    triggers: tuple[str, ...]
    failed: tuple[int, ...]
    meets_target: bool
    diagnoses: tuple[str | None, ...]
    notes: tuple[Finding, ...]


def judge(matrix: ConfusionMatrix, target: float, *, samples: ConfusionMatrix | None = None) -> Verdict:
    """Judge a matrix. If it holds shares of area, `samples` holds the counts behind them."""
    samples = samples or matrix
    goal = Fraction(str(target))
    tp, support, mapped = matrix.tp.tolist(), matrix.support.tolist(), matrix.mapped.tolist()
    sizes = samples.support.tolist()
    f1 = [_exact(2 * t, s + m) for t, s, m in zip(tp, support, mapped)]
    diagnoses = tuple(_diagnose(matrix, samples, index, goal) for index in range(len(tp)))
    if np.count_nonzero(sizes) < 2:
        return Verdict("not_assessable", (), (), False, diagnoses, ())

    accuracy, baseline = _exact(sum(tp), sum(support)), _exact(max(support), sum(support))
    failed = tuple(index for index, size in enumerate(sizes) if size >= MIN_SUPPORT and f1[index] < FAILED_F1)
    others = sum(sizes) - sizes[support.index(max(support))]
    triggers = []
    if accuracy >= HIGH_ACCURACY and failed:
        triggers.append("hidden_failure")
    if FAIR_ACCURACY <= accuracy <= baseline and (others >= MIN_SUPPORT or 1 - baseline >= MINORITY_SHARE):
        triggers.append("no_better_than_baseline")
    name = "paradox" if triggers else "poor" if failed or accuracy < FAIR_ACCURACY else "no_warning"
    meets_target = all(value >= goal for value, size in zip(f1, sizes) if size)
    notes = tuple(_notes(samples, f1, accuracy, warned=name != "no_warning"))
    return Verdict(name, tuple(triggers), failed, meets_target, diagnoses, notes)


def lopsided(precision: Any, recall: Any) -> str:
    """Which way a detector errs: misses, false_alarms, or confused if neither leads."""
    if precision - recall >= LOPSIDED_GAP:
        return "misses"
    return "false_alarms" if recall - precision >= LOPSIDED_GAP else "confused"


def _exact(numerator: float, denominator: float) -> Fraction:
    """A ratio that compares exactly; shares of area are cleared of their rounding error."""
    if not denominator:
        return Fraction(0)
    if isinstance(numerator, int) and isinstance(denominator, int):
        return Fraction(numerator, denominator)
    return Fraction(round(numerator / denominator * 10**12), 10**12)


def _diagnose(matrix: ConfusionMatrix, samples: ConfusionMatrix, index: int, goal: Fraction) -> str | None:
    tp, support, mapped = matrix.tp[index].item(), matrix.support[index].item(), matrix.mapped[index].item()
    size = samples.support[index]
    if samples.hides_false_alarms and not size:
        return None
    if size < MIN_SUPPORT:
        return "false_alarms" if not size and samples.fp[index] >= MIN_SUPPORT else "too_few"
    if _exact(2 * tp, support + mapped) >= goal:
        return None if samples.hides_false_alarms else "meets_target"
    return lopsided(_exact(tp, mapped), _exact(tp, support)) if tp else "not_found"


def _notes(samples: ConfusionMatrix, f1: list[Fraction], accuracy: Fraction, *, warned: bool) -> Iterator[Finding]:
    sizes = samples.support
    gaps = np.array([accuracy - value >= FLATTERING_GAP and not warned for value in f1])
    for kind, chosen in (
        ("too_few_to_judge", (sizes > 0) & (sizes < MIN_SUPPORT)),
        ("mapped_but_not_in_reference", (sizes < MIN_SUPPORT) & (samples.fp >= MIN_SUPPORT)),
        ("accuracy_flatters", (sizes >= MIN_SUPPORT) & gaps),
    ):
        if chosen.any():
            yield note(kind, classes=[samples.classes[index] for index in np.flatnonzero(chosen)])
