"""Sparse counts of combinations of small non-negative integers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tally:
    """Each distinct row of `columns`, in sorted order, with its count or summed weight."""

    columns: tuple[np.ndarray, ...]
    counts: np.ndarray

    @classmethod
    def of(cls, columns: Sequence[np.ndarray], weights: np.ndarray | None = None) -> Tally:
        """Count rows, or sum their positive weights. Integer weights give 64-bit counts."""
        dtype = np.float64 if weights is not None and weights.dtype.kind == "f" else np.int64
        if not len(columns[0]):
            return cls(tuple(np.zeros(0, np.int64) for _ in columns), np.zeros(0, dtype))
        lowest = int(columns[0].min())
        shape = (int(columns[0].max()) - lowest + 1, *(int(column.max()) + 1 for column in columns[1:]))
        keys = np.subtract(columns[0], lowest, dtype=np.int64)
        for column, size in zip(columns[1:], shape[1:]):
            keys *= size
            keys += column
        # Sums pass through float64, which is exact up to 2^53 pixels.
        if math.prod(shape) <= 8 * len(keys) + 4096:
            sums = np.bincount(keys, weights)
            cells = np.flatnonzero(sums > 0)
            sums = sums[cells]
        else:
            cells, inverse = np.unique(keys, return_inverse=True)
            sums = np.bincount(inverse, weights)
        first, *others = np.unravel_index(cells, shape)
        return cls((first + lowest, *others), sums.astype(dtype, copy=False))

    def __len__(self) -> int:
        return len(self.counts)

    def where(self, keep: np.ndarray) -> Tally:
        """The rows that a mask or index array selects."""
        return Tally(tuple(column[keep] for column in self.columns), self.counts[keep])

    def largest_by_first(self) -> Tally:
        """For each value of the first column, the row with the highest count (the first on a tie)."""
        order = np.lexsort((-self.counts, self.columns[0]))
        return self.where(order[np.diff(self.columns[0][order], prepend=-1) != 0])


class TallySum:
    """Adds up tallies as they arrive, in memory proportional to the distinct rows."""

    def __init__(self, width: int) -> None:
        self._parts = [Tally.of([np.zeros(0, np.int64)] * width)]
        self._pending = 0

    def add(self, part: Tally) -> None:
        self._parts.append(part)
        self._pending += len(part)
        if self._pending > max(2 * len(self._parts[0]), 200_000):
            self.total()

    def total(self) -> Tally:
        if len(self._parts) > 1:
            columns = [np.concatenate(column) for column in zip(*(part.columns for part in self._parts))]
            self._parts = [Tally.of(columns, np.concatenate([part.counts for part in self._parts]))]
            self._pending = 0
        return self._parts[0]


def expand_ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Enumerate the ranges [start, stop): the index of each item's range, and the item."""
    sizes = np.maximum(stops - starts, 0)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(sizes) + sizes).take(owner)
