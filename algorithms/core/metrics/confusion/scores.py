"""Scores of a confusion matrix. Undefined scores are NaN, as in scikit-learn with `zero_division=nan`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .matrix import ConfusionMatrix


def ratio(numerator: Any, denominator: Any) -> Any:
    """Divide numbers or arrays; NaN where the denominator is zero."""
    top, bottom = np.broadcast_arrays(np.asarray(numerator, float), np.asarray(denominator, float))
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom != 0)[()]


def defined_mean(values: np.ndarray) -> Any:
    """The mean over the last axis, leaving NaN out."""
    return ratio(np.nansum(values, axis=-1), np.count_nonzero(~np.isnan(values), axis=-1))


def f1_score(tp: Any, support: Any, mapped: Any) -> Any:
    """2TP / (2TP + FP + FN), from the reference's and the map's totals."""
    return ratio(2 * tp, support + mapped)


def forgiven_share(relaxed_f1: np.ndarray, tp: Any, support: Any, covered: Any, mapped: Any) -> np.ndarray:
    """The share of each class's errors that must count as right to give the relaxed F1. Unmapped ones never do."""
    return np.nan_to_num(ratio(relaxed_f1 * (support + mapped) - 2 * tp, covered + mapped - 2 * tp)).clip(0, 1)


def forgiven_hits(share: np.ndarray, tp: Any, covered: Any, mapped: Any) -> np.ndarray:
    """The hits once that share of the errors is right. The totals may be weighted, unlike those behind the share."""
    return tp + share * (covered + mapped - 2 * tp) / 2


@dataclass(frozen=True)
class Scores:
    """Per-class arrays in the matrix's class order, then the summaries."""

    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    iou: np.ndarray
    macro_f1: float
    micro_f1: float
    weighted_f1: float
    min_f1: float
    accuracy: float
    baseline: float
    balanced_accuracy: float
    mean_iou: float
    kappa: float
    mcc: float
    quantity_disagreement: float
    allocation_disagreement: float


def score(matrix: ConfusionMatrix) -> Scores:
    """Score a matrix. Missed reference acts as one more mapped class that is never right."""
    tp, support, total = matrix.tp, matrix.support, matrix.total
    # Without any other class in the reference a false alarm cannot show, so all that needs them is undefined.
    mapped = np.full(len(tp), np.nan) if matrix.hides_false_alarms else matrix.mapped
    f1, recall, iou = f1_score(tp, support, mapped), ratio(tp, support), ratio(tp, support + mapped - tp)
    accuracy = ratio(tp.sum(), total)
    reference_shares = np.append(ratio(support, total), 0)
    map_shares = ratio(np.append(mapped, total - matrix.counts.sum()), total)
    chance = reference_shares @ map_shares
    spread = (1 - reference_shares @ reference_shares) * (1 - map_shares @ map_shares)
    quantity = np.abs(reference_shares - map_shares).sum() / 2
    return Scores(
        precision=ratio(tp, mapped),
        recall=recall,
        f1=f1,
        iou=iou,
        macro_f1=defined_mean(f1),
        micro_f1=f1_score(tp.sum(), total, mapped.sum()),
        weighted_f1=ratio((f1 * support)[support > 0].sum(), total),
        min_f1=min(f1[~np.isnan(f1)], default=math.nan),
        accuracy=accuracy,
        baseline=ratio(support.max(initial=0), total),
        balanced_accuracy=defined_mean(recall),
        mean_iou=defined_mean(iou),
        kappa=ratio(accuracy - chance, 1 - chance),
        mcc=ratio(accuracy - chance, math.sqrt(max(spread, 0))),
        quantity_disagreement=quantity,
        allocation_disagreement=max(1 - accuracy - quantity, 0),
    )


def macro_f1_gain(tp: Any, support: Any, mapped: Any, misses: np.ndarray, false_alarms: np.ndarray) -> np.ndarray:
    """The rise in macro F1 if one place's errors, shaped (places, classes), and no others, were mapped right."""
    # A class that only this place invents is gone afterwards, though rounding may leave a trace of its weight.
    kept = np.where(np.isclose(false_alarms, mapped, rtol=1e-12, atol=0), 0, mapped - false_alarms)
    return defined_mean(f1_score(tp + misses, support, kept + misses)) - defined_mean(f1_score(tp, support, mapped))
