"""Finds the best threshold exactly, from a histogram that is refined only where the answer could still change."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.geodata.scores.labelled_ground import FOLDS
from ..core.metrics.confusion.scores import f1_score, ratio
from ..core.metrics.confusion.verdict import ROUNDING
from .score_bins import Bins, Split

AREA_ERROR = 1e-4  # the most by which average precision and ROC AUC may be off
# What one pass may add to the histogram; these bound memory.
EXACT_SAMPLES = 2**19
PARTS = 2**16
_MOST_BINS = 2**12


@dataclass(frozen=True)
class Goal:
    """What makes a threshold best: the highest F-beta among those that keep the minimums."""

    beta: float = 1
    min_precision: float = 0
    min_recall: float = 0

    def merit(self, tp: np.ndarray, fp: np.ndarray, positives: float) -> np.ndarray:
        """F-beta, or -1 where a minimum is not kept."""
        precision, recall = ratio(tp, tp + fp) + ROUNDING, ratio(tp, positives) + ROUNDING
        kept = (precision >= self.min_precision) & (recall >= self.min_recall)
        return np.where(kept, self.f_beta(tp, fp, positives), -1)

    def f_beta(self, tp: np.ndarray, fp: np.ndarray, positives: float) -> np.ndarray:
        return ratio((1 + self.beta**2) * tp, self.beta**2 * positives + tp + fp)

    def best(self, tp: np.ndarray, fp: np.ndarray, positives: float) -> int | None:
        """The index of the best of ascending thresholds, the highest on a tie; None if none keeps the minimums."""
        merit = self.merit(tp, fp, positives)
        index = int(np.flatnonzero(merit >= merit.max() - ROUNDING)[-1])
        return index if merit[index] >= 0 else None


@dataclass(frozen=True)
class Curve:
    """What each bin's lower edge gives as a threshold. `missed` is, by fold, the positives that have no score.

    Amounts are ground where the samples have sizes, and otherwise counts.
    """

    bins: Bins
    missed: np.ndarray
    missed_counts: np.ndarray

    @property
    def plain(self) -> Curve:
        """The same in plain counts."""
        if self.bins.sizes is None:
            return self
        return Curve(replace(self.bins, sizes=None), self.missed_counts, self.missed_counts)

    @cached_property
    def pos(self) -> np.ndarray:
        return self.bins.totals(positive=True)

    @cached_property
    def neg(self) -> np.ndarray:
        return self.bins.totals(positive=False)

    @cached_property
    def tp(self) -> np.ndarray:
        return _from_top(self.pos)

    @cached_property
    def fp(self) -> np.ndarray:
        return _from_top(self.neg)

    @property
    def positives(self) -> float:
        return float(self.pos.sum() + self.missed.sum())

    @property
    def precision(self) -> np.ndarray:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> np.ndarray:
        return ratio(self.tp, self.positives)

    @property
    def f1(self) -> np.ndarray:
        return f1_score(self.tp, self.positives, self.tp + self.fp)

    @property
    def average_precision(self) -> float:
        """As scikit-learn defines it: the precision at each threshold, weighted by the recall that it adds."""
        return float(np.nansum(self.pos * self.precision) / self.positives)

    @property
    def roc_auc(self) -> float:
        return float((self.neg * (self.tp - self.pos / 2)).sum() / (self.positives * self.fp[0]))

    def area_errors(self) -> np.ndarray:
        """How much the unknown order within each bin could change average precision or ROC AUC."""
        tp_above, fp_above = self.tp - self.pos, self.fp - self.neg
        first = tp_above + (self.bins.sizes is None)  # the true positives once the bin's first one is in, at least
        spread = np.nan_to_num(ratio(self.tp, self.tp + fp_above) - ratio(first, first + self.fp))
        errors = self.pos / self.positives * np.maximum(spread, self.neg / (2 * self.fp[0]))
        return np.where(self.bins.width > 0, errors, 0)

    def could_win(self, goal: Goal) -> np.ndarray:
        """The bins that might hold a better threshold: at best, all their positives lie above all their negatives."""
        bound = goal.merit(self.tp, self.fp - self.neg, self.positives)
        best = max(goal.merit(self.tp, self.fp, self.positives).max(), 0)
        return (self.bins.width > 0) & (self.pos > 0) & (bound >= best)

    def cross_validated_f1(self, goal: Goal) -> float:
        """Tune on four folds, score the fifth, and pool the counts. NaN if one fold has all the positives."""
        pooled_tp = pooled_fp = 0.0
        for fold in range(FOLDS):
            tp, fp = (_from_top(self.bins.totals(positive=positive, fold=fold)) for positive in (True, False))
            if math.isclose(tp[0], self.tp[0], rel_tol=1e-12):
                return math.nan
            index = goal.best(self.tp - tp, self.fp - fp, self.positives - tp[0] - self.missed[fold])
            if index is not None:
                pooled_tp, pooled_fp = pooled_tp + tp[index], pooled_fp + fp[index]
        return float(f1_score(pooled_tp, self.positives, pooled_tp + pooled_fp))


def refine(
    curve: Curve, goal: Goal, recount: Callable[[Sequence[Split]], list[Bins]], key_bits: int, cut: int | None
) -> Curve:
    """Split bins until the best threshold and the key `cut` are exact, and the areas known to AREA_ERROR."""
    while True:
        bins, errors = curve.bins, curve.area_errors()
        urgent = curve.could_win(goal)
        if cut is not None:
            urgent |= (bins.low < np.uint64(cut)) & ((np.uint64(cut) - bins.low) >> bins.width == 0)
        if not urgent.any() and errors.sum() <= AREA_ERROR:
            return curve
        exact, parted, bits = _plan(curve, urgent, errors)
        shift = bins.width - np.minimum(bins.width, bits)
        splits = [Split(bins.low[c], bins.width[c], shift[c], key_bits) for c in (exact, parted) if c.any()]
        curve = replace(curve, bins=bins.replaced(exact | parted, recount(splits)))


def _plan(curve: Curve, urgent: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bins to list value by value, those to cut into parts, and by how many bits each bin is split."""
    width, sizes = curve.bins.width, np.bincount(curve.bins.index, curve.bins.counts)
    room = np.exp2(width.astype(float))
    # Listing is bounded by the samples, and by part numbers that must fit in 63 bits.
    everything = sizes[width > 0].sum() <= EXACT_SAMPLES
    order = np.flatnonzero(width > 0 if everything else urgent)
    order = order[np.lexsort((sizes[order], ~urgent[order]))]
    fits = (np.cumsum(np.minimum(sizes, room * 2)[order]) <= EXACT_SAMPLES) & (np.cumsum(room[order]) <= 2.0**59)
    exact, parted = np.zeros(len(width), bool), np.zeros(len(width), bool)
    exact[order[fits]] = True
    bits = np.where(exact, 64, 0).astype(np.uint64)
    errors = np.where(exact, 0, errors)
    if errors.sum() > AREA_ERROR:
        order = np.argsort(errors, kind="stable")
        vague = order[np.cumsum(errors[order]) > AREA_ERROR / 2][-_MOST_BINS:]
        # Cutting a bin in n parts divides its error by about n; a bin of ties only yields to deep cuts.
        wanted = math.ceil(math.log2(errors.sum() / AREA_ERROR)) + 2 if len(vague) > 64 else 16
        bits[vague], parted[vague] = min(wanted, int(math.log2(PARTS / len(vague)))), True
    heavy = np.flatnonzero(urgent & ~exact)[-_MOST_BINS:]
    if len(heavy):
        bits[heavy], parted[heavy] = int(math.log2(PARTS / len(heavy))), True
    return exact, parted, bits


def _from_top(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts[::-1])[::-1]
