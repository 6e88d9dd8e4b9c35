"""Sparse counts of combinations of small non-negative integers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_PENDING_ROWS = 200_000  # that may wait before a sum is brought up to date


@dataclass(frozen=True)
class Tally:
    """Each distinct row of `columns`, in sorted order, with its count or summed weight."""

    columns: tuple[np.ndarray, ...]
    counts: np.ndarray

    @classmethod
    def of(cls, columns: Sequence[np.ndarray], weights: np.ndarray | None = None) -> Tally:
        """Count rows, or sum their positive weights. Integer weights give 64-bit counts."""
        return cls.each(columns[:-1], columns[-1:], weights)[0]

    @classmethod
    def each(cls, shared: Sequence[np.ndarray], lasts: Sequence[np.ndarray], weights: np.ndarray | None) -> list[Tally]:
        """A tally for each of several last columns, after the same first ones."""
        dtype = np.float64 if weights is not None and weights.dtype.kind == "f" else np.int64
        if not len(lasts[0]):
            return [cls((np.zeros(0, np.int64),) * (len(shared) + 1), np.zeros(0, dtype)) for _ in lasts]
        # Only the first column may start far from 0.
        lowest = int(shared[0].min()) if shared else 0
        shape = [int(column.max()) + 1 for column in shared] + [max(int(last.max()) for last in lasts) + 1]
        shape[0] -= lowest
        # Narrow keys stay in the processor's cache.
        narrow = next(kind for kind in (np.int16, np.int32, np.int64) if math.prod(shape) <= np.iinfo(kind).max)
        prefix: Any = 0
        if shared:
            prefix = (shared[0] - shared[0].dtype.type(lowest)).astype(narrow, copy=False)
            for column, size in zip(shared[1:], shape[1:]):
                if size > 1:
                    prefix *= size
                    np.add(prefix, column, out=prefix, casting="unsafe")
            prefix *= shape[-1]
        # Sums pass through float64, which is exact up to 2^53 pixels.
        all_ones = weights is None or (weights.strides == (0,) and weights[0] == 1)
        weights = None if weights is None or all_ones else weights.astype(float, copy=False)
        tallies = []
        for last in lasts:
            keys = np.add(prefix, last, dtype=narrow, casting="unsafe")
            if math.prod(shape) <= min(24 * len(keys) + 2**12, 2**21):
                sums = np.bincount(keys, weights)
                cells = np.flatnonzero(sums > 0)
                sums = sums[cells]
            else:
                cells, inverse = np.unique(keys, return_inverse=True)
                sums = np.bincount(inverse, weights)
            first, *others = _unravel(cells, shape)
            tallies.append(cls((first + lowest, *others), sums.astype(dtype, copy=False)))
        return tallies

    @classmethod
    def empty(cls, width: int) -> Tally:
        return cls((np.zeros(0, np.int64),) * width, np.zeros(0, np.int64))

    @classmethod
    def joined(cls, parts: Sequence[Tally]) -> Tally:
        """The rows of several tallies one after the other, not yet added up."""
        columns = tuple(np.concatenate(column) for column in zip(*(part.columns for part in parts)))
        return cls(columns, np.concatenate([part.counts for part in parts]))

    def __len__(self) -> int:
        return len(self.counts)

    def where(self, keep: np.ndarray) -> Tally:
        """The rows that a mask or index array selects."""
        return Tally(tuple(column[keep] for column in self.columns), self.counts[keep])

    def counts_in(self, other: Tally) -> np.ndarray:
        """For each row here, its count in another tally, all of whose rows must be here too."""
        shape = [int(column.max()) + 1 for column in self.columns]
        ours, theirs = (np.ravel_multi_index(tally.columns, shape) for tally in (self, other))
        return np.bincount(np.searchsorted(ours, theirs), other.counts, len(self))

    def largest_by_first(self) -> Tally:
        """For each value of the first column, the row with the highest count (the first on a tie)."""
        is_first = np.diff(self.columns[0], prepend=-1) != 0
        group = np.cumsum(is_first) - 1
        tops = np.flatnonzero(self.counts == np.maximum.reduceat(self.counts, np.flatnonzero(is_first))[group])
        return self.where(tops[np.diff(group[tops], prepend=-1) != 0])


def _unravel(cells: np.ndarray, shape: Sequence[int]) -> list[np.ndarray]:
    """As `np.unravel_index`, which is slower and gives columns that are slow to read."""
    columns, cells = [], cells.astype(np.int64, copy=False)
    for size in shape[:0:-1]:
        rest = cells // size
        columns.append(cells - rest * size)
        cells = rest
    return [cells, *columns[::-1]]


class TallySum:
    """Adds up tallies as they arrive, in memory proportional to the distinct rows."""

    def __init__(self, width: int) -> None:
        self._parts = [Tally.empty(width)]
        self._pending = 0

    @property
    def known_rows(self) -> int:
        """The distinct rows when the parts were last added up."""
        return len(self._parts[0])

    def add(self, part: Tally) -> None:
        self._parts.append(part)
        self._pending += len(part)
        if self._pending > max(len(self._parts[0]), _PENDING_ROWS):
            self.total()

    def total(self) -> Tally:
        if len(self._parts) > 1:
            rows = Tally.joined(self._parts)
            self._parts.clear()  # before the sum, which needs the room
            self._parts.append(Tally.of(rows.columns, rows.counts))
            self._pending = 0
        return self._parts[0]


def expand_ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Enumerate the ranges [start, stop): the index of each item's range, and the item."""
    sizes = np.maximum(stops - starts, 0)
    ends = np.cumsum(sizes)
    # The same as `np.repeat`, which before numpy 2 is slower and lets no other thread run.
    owner = np.bincount(ends)[:-1]
    np.cumsum(owner, out=owner)
    items = (starts - ends + sizes).take(owner)
    items += np.arange(len(owner))
    return owner, items
