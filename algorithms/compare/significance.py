"""Whether a difference between two maps is more than noise.

Macro F1 is the mean over the classes that the mask `averaged` chooses.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.metrics.confusion.groups import Groups
from ..core.metrics.confusion.scores import defined_mean, f1_score, ratio
from ..core.metrics.sampling.blocks import effective_blocks, jackknife_variance
from ..core.metrics.sampling.estimators import Design, indicators
from ..core.metrics.sampling.student_t import t_quantile, t_tail

ROUGH_BLOCKS, FEWEST_BLOCKS = 10, 5
# A large stratum in which the maps happen to agree on every point shows no variance, although it has some.
# This much of a point is added for it; scripts/simulate_compare.py shows the effect.
UNSEEN_POINT = 0.2


@dataclass(frozen=True)
class Gap:
    """One map's F1 minus another's, its standard error, and the effective blocks, which for points are infinite."""

    value: float
    error: float
    blocks: float = math.inf

    @property
    def is_tested(self) -> bool:
        return self.blocks >= FEWEST_BLOCKS and not math.isnan(self.value + self.error)

    @property
    def is_rough(self) -> bool:
        return self.blocks < ROUGH_BLOCKS

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return self.error * t_quantile(self.blocks - 1) if self.is_tested else math.nan

    @property
    def p_value(self) -> float:
        if not self.is_tested:
            return math.nan
        return t_tail(abs(self.value) / self.error, self.blocks - 1) if self.error else float(self.value == 0)


@dataclass(frozen=True)
class Difference:
    by_class: list[Gap]
    macro: Gap

    @classmethod
    def of(cls, *columns: np.ndarray) -> Difference:
        """From the fields of Gap, each for all classes and, last, for macro F1."""
        *by_class, macro = (Gap(*row) for row in zip(*(column.tolist() for column in columns)))
        return cls(by_class, macro)

    @property
    def reach(self) -> float:
        """How far from 0 the classes' gaps and their intervals go; at least 0.01."""
        return float(np.nanmax([0.01, *(abs(gap.value) + np.nan_to_num(gap.margin) for gap in self.by_class)]))


def jackknife(first: Groups, second: Groups, averaged: np.ndarray) -> Difference:
    """Leave out one spatial block at a time. Pixels are not independent, but large blocks nearly are."""

    def scores(groups: Groups) -> np.ndarray:
        """F1 with all blocks, and then without each."""
        totals = (groups.tp, groups.support, groups.mapped)
        f1 = f1_score(*(part.sum(axis=0) - np.pad(part, ((1, 0), (0, 0))) for part in totals))
        return _with_macro(f1, averaged)

    value, *others = scores(first) - scores(second)
    variance = jackknife_variance(np.array(others))
    blocks = effective_blocks(first.support + (first.mapped + second.mapped) / 2)
    # Macro F1 rests on as many blocks as the classes that make it uncertain do.
    blame = variance[: len(averaged)][averaged] + 1e-300
    overall = ratio(blame.sum(), (blame / blocks[averaged]).sum())
    return Difference.of(value, np.sqrt(variance), np.round(np.append(blocks, overall), 9))


def paired(design: Design, first: np.ndarray, second: np.ndarray, averaged: np.ndarray) -> Difference:
    """From two maps' reference classes and mapped classes on the same points; a negative class is none."""
    ours, theirs = (_PointScores.of(design, labels, mapped, len(averaged)) for labels, mapped in (first, second))
    variance = design.error(_with_macro(ours.influence - theirs.influence, averaged)) ** 2
    heaviest = np.where(design.is_enumerated, 0, design.shares / (design.sizes + 1)).max()
    swing = np.maximum(_swing(ours, theirs, averaged), _swing(theirs, ours, averaged))
    value = _with_macro(ours.f1, averaged) - _with_macro(theirs.f1, averaged)
    return Difference.of(value, np.sqrt(variance + UNSEEN_POINT * (heaviest * swing) ** 2))


def holm(p_values: Sequence[float]) -> np.ndarray:
    """P-values corrected for their number. NaN stays NaN."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


@dataclass(frozen=True)
class _PointScores:
    """By class: F1, each point's influence on it, and what a hit would add and an error would take."""

    f1: np.ndarray
    influence: np.ndarray
    hit: np.ndarray
    loss: np.ndarray

    @classmethod
    def of(cls, design: Design, reference: np.ndarray, mapped: np.ndarray, count: int) -> _PointScores:
        labelled, shown = indicators(reference, count), indicators(mapped, count)
        f1, influence = design.linearize(2 * labelled * shown, labelled + shown)
        size = design.weights @ (labelled + shown)
        return cls(f1, influence, ratio(2 - 2 * f1, size), ratio(f1, size))


def _swing(right: _PointScores, wrong: _PointScores, averaged: np.ndarray) -> np.ndarray:
    """The largest influence on the difference that a point can have where one map is right and the other wrong."""
    by_class = right.hit + wrong.loss
    # The wrong map also gets a false alarm, in any class but the point's own.
    false_alarm = np.where(np.eye(averaged.sum(), dtype=bool), 0, wrong.loss[averaged]).max(axis=1)
    return np.append(by_class, np.nanmax(by_class[averaged] + false_alarm, initial=0) / averaged.sum())


def _with_macro(by_class: np.ndarray, averaged: np.ndarray) -> np.ndarray:
    return np.concatenate([by_class, np.expand_dims(defined_mean(by_class[..., averaged]), -1)], axis=-1)
