"""Spatial blocks, for resampling that respects that neighbouring pixels are alike."""

from __future__ import annotations

import numpy as np

from ..confusion.scores import defined_mean, ratio


def square_blocks(columns: np.ndarray, rows: np.ndarray, wanted: int) -> np.ndarray:
    """Group occupied cells into about `wanted` squares, and return the square of each cell, numbered from 0."""
    columns, rows = columns - columns.min(), rows - rows.min()
    across = int(columns.max()) + 1
    cells, inverse = np.unique(rows * across + columns, return_inverse=True)
    options = (
        np.unique(cells // across // side * across + cells % across // side, return_inverse=True)[1]
        for side in range(1, max(across, int(rows.max()) + 1) + 1)
    )
    return min(options, key=lambda blocks: abs(np.log((blocks.max() + 1) / wanted)))[inverse]


def deal(weights: np.ndarray, hands: int) -> np.ndarray:
    """Deal blocks into folds, heaviest first and back and forth, so that the folds weigh about the same."""
    turn = np.empty(len(weights), np.int64)
    turn[np.argsort(-weights, kind="stable")] = np.arange(len(weights)) % (2 * hands)
    return np.minimum(turn, 2 * hands - 1 - turn)


def jackknife_variance(left_out: np.ndarray) -> np.ndarray:
    """The variance of scores from their values without each block, along the first axis. NaN is passed over."""
    count = len(left_out)
    return (count - 1) / count * np.nansum((left_out - defined_mean(left_out.T)) ** 2, axis=0)


def effective_blocks(weights: np.ndarray) -> np.ndarray:
    """How many equal blocks these, shaped (blocks, classes), are worth to each class (Kish)."""
    return ratio(weights.sum(axis=0) ** 2, (weights**2).sum(axis=0))
