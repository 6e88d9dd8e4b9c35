"""Whether an F1 would survive one more point or site, of the outcome that would hurt it most."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..confusion.matrix import ConfusionMatrix, is_counted
from ..confusion.scores import ratio
from ..confusion.verdict import ROUNDING
from .area_adjustment import SampleCells


@dataclass(frozen=True)
class StratifiedTotals:
    """Each class's hits, and its misses plus false alarms, as shares of the ground shaped (strata, classes).

    `sizes` are the points or sites of each stratum; infinite for one that can hold no surprise.
    """

    tp: np.ndarray
    errors: np.ndarray
    shares: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of_counts(cls, matrix: ConfusionMatrix) -> StratifiedTotals:
        """A simple random sample is one stratum."""
        total = matrix.total
        return cls(matrix.tp[None] / total, (matrix.fp + matrix.fn)[None] / total, np.ones(1), np.array([total]))

    @classmethod
    def of_rows(cls, matrix: ConfusionMatrix, sizes: np.ndarray) -> StratifiedTotals:
        """Sites, or points, that were picked within each reference class. `matrix` is scaled to the classes' shares."""
        errors = matrix.counts.astype(float)
        np.fill_diagonal(errors, matrix.fn)
        return cls(np.diag(matrix.tp), errors, matrix.support, np.where(sizes > 0, sizes, np.inf))

    @classmethod
    def of_sample(cls, cells: SampleCells, count: int, *, count_unmapped: bool) -> StratifiedTotals:
        design, reference, mapped = cells.design, cells.reference, cells.mapped
        weights = design.weights * is_counted(reference, mapped, count_unmapped=count_unmapped)

        def totals(classes: np.ndarray, chosen: np.ndarray) -> np.ndarray:
            table = np.zeros((len(design.shares), count + 1))
            np.add.at(table, (design.stratum, np.maximum(classes, -1)), weights * chosen)
            return table[:, :count]

        right = reference == mapped
        is_settled = design.is_enumerated | (cells.strata.is_unmapped & (not count_unmapped))
        errors = totals(reference, ~right) + totals(mapped, ~right)
        return cls(totals(reference, right), errors, design.shares, np.where(is_settled, np.inf, design.sizes))

    def forgiving(self, share: np.ndarray) -> StratifiedTotals:
        """With a share of each class's errors taken as right. A miss and a false alarm together make one hit."""
        return replace(self, tp=self.tp + self.errors * share / 2, errors=self.errors * (1 - share))

    def worst_f1(self) -> np.ndarray:
        """Each class's lowest F1 after one more error in any one stratum."""
        step = 1 / (self.sizes + 1)[:, None]
        tp = self.tp.sum(axis=0) - step * self.tp
        errors = self.errors.sum(axis=0) + step * (self.shares[:, None] - self.errors)
        return np.nan_to_num(ratio(2 * tp, 2 * tp + errors)).min(axis=0)

    def more_needed(self, target: float, classes: np.ndarray) -> float:
        """How many more points or sites would show that some classes reach the target, if the rates held."""
        margins = (2 * (1 - target) * self.tp - target * self.errors)[:, classes]
        if (margins.sum(axis=0) <= ROUNDING).any():
            return np.inf
        needed = np.ceil((margins + target * self.shares[:, None]) / margins.sum(axis=0) - 1 - 1e-9)
        return float(np.maximum(needed.max(axis=1, initial=0) - self.sizes, 0).sum())
