"""What the chips of a set say beyond their sum: how sure that is, and which of them cost the most."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.metrics.confusion.groups import Groups
from ..core.metrics.confusion.scores import defined_mean, macro_f1_gain, ratio
from ..core.metrics.sampling.blocks import effective_blocks, jackknife_variance
from ..core.metrics.sampling.student_t import t_quantile

FEWEST_CHIPS = 5


class Limits(NamedTuple):
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Intervals:
    """95% limits, NaN where too few chips bear on a score. `chips` is how many chips' reference has each class."""

    f1: Limits
    macro_f1: Limits
    mean_iou: Limits
    chips: np.ndarray
    blocks: int
    fewest = FEWEST_CHIPS


def intervals(chips: Groups, blocks: np.ndarray) -> Intervals:
    """Leave out one block of chips at a time. A chip's pixels are alike, so pixels would give far too narrow limits."""
    count = int(blocks.max()) + 1
    tp, either = (_sums(part, blocks, count) for part in (chips.tp, chips.support + chips.mapped))
    f1 = ratio(2 * tp.sum(axis=0), either.sum(axis=0))
    # A class that one block alone has keeps its F1 without it, or the mean would jump.
    left_out = np.where(either < either.sum(axis=0), ratio(2 * (tp.sum(axis=0) - tp), either.sum(axis=0) - either), f1)
    # A mean rests on as many blocks as the classes that make it uncertain do (Satterthwaite).
    blame = jackknife_variance(left_out) + 1e-150
    freedom = np.maximum(effective_blocks(either) - 1, 1)
    overall = min(np.nansum(blame) ** 2 / np.nansum(blame**2 / freedom), count - 1)
    enough = np.count_nonzero(either.any(axis=1)) >= FEWEST_CHIPS and not np.isnan(chips.f1).all()
    overall = overall if enough else np.nan
    return Intervals(
        _limits(f1, left_out, np.where(np.count_nonzero(either, axis=0) >= FEWEST_CHIPS, freedom, np.nan)),
        _limits(defined_mean(f1), defined_mean(left_out), overall),
        _limits(defined_mean(iou_of(f1)), defined_mean(iou_of(left_out)), overall),
        np.count_nonzero(chips.support, axis=0),
        count,
    )


def iou_of(f1: np.ndarray) -> np.ndarray:
    return f1 / (2 - f1)


def errors(chips: Groups) -> np.ndarray:
    """How many of each chip's pixels or points are wrong."""
    return chips.samples - chips.tp.sum(axis=1)


def gains(chips: Groups) -> np.ndarray:
    """How far the set's macro F1 would rise if each chip alone were right."""
    tp, support, mapped = (part.sum(axis=0) for part in (chips.tp, chips.support, chips.mapped))
    return macro_f1_gain(tp, support, mapped, chips.support - chips.tp, chips.mapped - chips.tp)


def _sums(totals: np.ndarray, blocks: np.ndarray, count: int) -> np.ndarray:
    return np.column_stack([np.bincount(blocks, column, count) for column in totals.T])


def _limits(score: np.ndarray, left_out: np.ndarray, freedom: np.ndarray | float) -> Limits:
    """Student's t on the logit scale, where a score near 0 or 1 is less skewed."""
    t = np.vectorize(lambda value: np.nan if np.isnan(value) else t_quantile(_rounded(value)), otypes=[float])(freedom)
    margin = np.nan_to_num(ratio(np.sqrt(jackknife_variance(left_out)), score * (1 - score))) * t
    odds = np.exp(np.minimum(margin, 50))
    return Limits((score / (score + (1 - score) * odds))[()], (score * odds / (score * odds + 1 - score))[()])


def _rounded(freedom: float) -> float:
    """Each number of degrees of freedom costs a table, and large ones hardly differ."""
    return round(freedom, 1) if freedom < 10 else round(freedom) if freedom < 100 else 100 if freedom < 1000 else np.inf
