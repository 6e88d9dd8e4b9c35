"""Conservative intervals for area-weighted scores.

The usual ±1.96 SE collapses when a large stratum happens to show no error. Here the cells are redrawn from
gamma distributions, with one imaginary point added where it harms or helps most. For a single proportion
that is the Clopper-Pearson interval.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .estimators import Design

DRAWS = 10_000
_MOST_NUMBERS = 2**24  # of cells times draws; a sample with very many cells gets fewer draws, down to 1,000
_SCORES: tuple[Callable[..., np.ndarray], ...] = (
    lambda tp, fp, fn: tp / (tp + fp),
    lambda tp, fp, fn: tp / (tp + fn),
    lambda tp, fp, fn: 2 * tp / (2 * tp + fp + fn),
    lambda tp, fp, fn: tp + fn,
)
_F1 = 2  # its place among the scores
_OUTCOMES = np.eye(4, 3, dtype=np.float32)  # what a true positive, false positive, false negative and true negative add


@dataclass(frozen=True)
class Intervals:
    """95% limits, shaped (low or high, class). `share` is the class's share of the strata's area."""

    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    share: np.ndarray
    macro_f1: np.ndarray
    # For each stratum, the most that one more point there could lower macro F1.
    exposure: np.ndarray


@np.errstate(all="ignore")
def intervals(design: Design, reference: np.ndarray, mapped: np.ndarray, holds: np.ndarray, count: int) -> Intervals:
    """`holds[h, k]` says whether the map has class k in stratum h; columns past `count` are other ground."""
    rng = np.random.default_rng(0)
    draws = int(np.clip(_MOST_NUMBERS // len(design.counts), 1000, DRAWS))
    cells = np.stack([rng.standard_gamma(n, draws, np.float32) for n in design.counts.tolist()])
    is_enumerated = np.broadcast_to(design.is_enumerated, len(design.shares))
    cells[is_enumerated[design.stratum]] = design.counts[is_enumerated[design.stratum], None]
    sums = np.stack([cells[design.stratum == h].sum(axis=0) for h in range(len(design.shares))])
    for row, h in zip(cells, design.stratum):
        row *= float(design.shares[h]) / sums[h]
    limits, macro = np.full((len(_SCORES), 2, count), np.nan), np.zeros((2, draws))
    exposure = np.zeros(len(design.shares))
    for k in range(count):
        kinds = np.stack(
            [(reference == k) & (mapped == k), (reference != k) & (mapped == k), (reference == k) & (mapped != k)]
        )
        observed = np.stack([np.bincount(design.stratum, design.weights * kind, len(design.shares)) for kind in kinds])
        # The totals after one more point of each outcome in each stratum, shaped (3, strata, outcomes).
        steps = (design.shares[:, None] * _OUTCOMES.T[:, None] - observed[..., None]) / (design.sizes + 1)[:, None]
        steps[:, is_enumerated] = 0
        possible = np.column_stack([holds[:, k], np.delete(holds, k, axis=1).any(axis=1)]).repeat(2, axis=1)
        totals = np.stack([cells[kind].sum(axis=0) for kind in kinds])
        extra = rng.standard_exponential(draws, np.float32)
        for row, score in enumerate(_SCORES):
            now = score(*observed.sum(axis=1))
            if np.isnan(now):
                continue
            change = np.where(possible, score(*(observed.sum(axis=1)[:, None, None] + steps)) - now, np.nan)
            for side, pick in enumerate((np.nanargmin, np.nanargmax)):
                h, outcome = np.unravel_index(pick(change), change.shape)
                own = np.stack([cells[kind & (design.stratum == h)].sum(axis=0) for kind in kinds])
                drawn = score(
                    *(
                        totals
                        + (not is_enumerated[h])
                        * extra
                        / (sums[h] + extra)
                        * (float(design.shares[h]) * _OUTCOMES[outcome, :, None] - own)
                    )
                )
                limits[row, side, k] = _limit(drawn, side)
                macro[side] += drawn if row == _F1 else 0
            if row == _F1:
                exposure = np.maximum(exposure, -np.nan_to_num(change).min(axis=1))
    precision, recall, f1, share = limits
    scored = np.count_nonzero(~np.isnan(f1[0]))
    return Intervals(
        precision,
        recall,
        f1,
        share,
        np.array([_limit(macro[side] / scored, side) for side in (0, 1)]),
        exposure / scored,
    )


def _limit(draws: np.ndarray, side: int) -> float:
    rank = round((0.025, 0.975)[side] * (len(draws) - 1))
    return float(np.clip(np.partition(draws, rank)[rank], 0, 1))
