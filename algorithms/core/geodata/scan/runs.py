"""Aligned layers in a window, as runs: stretches of pixels along which no layer changes.

Maps are made of patches, so there are far fewer runs than pixels, and everything after the comparison of
neighbours works on runs alone, whatever the layers' data types.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...metrics.tally import Tally, expand_ranges
from ..geometry.spans import Spans
from ..space.grid import Window


@dataclass(frozen=True)
class Runs:
    """The assessed runs of `window`, in order, with each layer's codebook index. A point is a run of one pixel."""

    window: Window
    starts: np.ndarray
    lengths: np.ndarray
    reference: np.ndarray
    maps: tuple[np.ndarray, ...]
    spans: Spans | None = None  # of a polygon or line reference
    points: np.ndarray | None = None  # of a point reference: the point that each run is

    def lookup(self, by_row: np.ndarray, by_column: np.ndarray) -> np.ndarray:
        """For each run, the sum of a value for its row of the window and one for its first column."""
        if by_row.itemsize == by_column.itemsize == 2 and len(self.starts) > self.window.size // 16:
            return (by_row[:, None] + by_column).take(self.starts)
        rows = self.starts // self.window.width
        return by_row.take(rows) + by_column.take(self.starts - rows * self.window.width)

    def pieces(self, spans: Spans) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Cut the runs by spans inside this window: the span, the run and the length of each piece."""
        begins, ends = spans.positions(self.window)
        stops = self.starts + self.lengths
        first, stop = np.searchsorted(stops, begins, "right"), np.searchsorted(self.starts, ends)
        span, run = expand_ranges(first, stop)
        # Only a span's first and last runs can stick out of it.
        lengths, filled = self.lengths.take(run), np.flatnonzero(stop > first)
        first, stop = first[filled], stop[filled]
        last = np.cumsum(stop - first) - 1
        lengths[last - (stop - first - 1)] -= np.maximum(begins[filled] - self.starts[first], 0)
        lengths[last] -= np.maximum(stops[stop - 1] - ends[filled], 0)
        return span, run, lengths

    def by_feature(self, spans: Spans) -> Tally:
        """Counts by (feature, reference, first map). Features that overlap each get their own."""
        span, run, lengths = self.pieces(spans)
        # Spans come feature by feature. Numbering those of this window keeps the tally dense.
        is_first = np.diff(spans.feature, prepend=-1) != 0
        features, local = spans.feature[is_first], (np.cumsum(is_first) - 1).astype(np.int32)
        counts = Tally.of([local.take(span), self.reference.take(run), self.maps[0].take(run)], lengths)
        local, *indices = counts.columns
        return Tally((features[local], *indices), counts.counts)

    def to_array(self, values: np.ndarray, fill: int) -> np.ndarray:
        """The window as an array with each run's value, and `fill` where there is no run."""
        shape = self.window.height, self.window.width
        if self.points is not None:
            array = np.full(shape, fill, values.dtype)
            array.put(self.starts, values)
            return array
        # Each pixel is the XOR of all steps up to it.
        steps, base = np.zeros(self.window.size // 8 * 8 + 8, values.dtype), values.dtype.type(fill)
        if self.lengths.sum() == self.window.size:
            steps[self.starts] = values ^ np.append(values.dtype.type(0), values[:-1])
        else:
            steps[self.starts + self.lengths] = values ^ base
            steps[self.starts] ^= values ^ base
            steps[:1] ^= base
        return _running_xor(steps)[: self.window.size].reshape(shape)


def _running_xor(steps: np.ndarray) -> np.ndarray:
    """In place, and eight bytes at a time, which is five times as fast as `np.repeat` or `np.cumsum`."""
    words, bits = steps.view("<u8"), 8 * steps.itemsize
    for shift in (8, 16, 32):
        if shift >= bits:
            words ^= words << np.uint64(shift)
    carries = np.bitwise_xor.accumulate(words[:-1] >> np.uint64(64 - bits))
    words[1:] ^= carries * np.uint64((2**64 - 1) // (2**bits - 1))
    return steps


def find_bounds(arrays: Sequence[np.ndarray], cuts: Sequence[np.ndarray] = (), size: int = 0) -> np.ndarray | None:
    """Where the runs of some flat arrays, or of `size` positions, start, and where the last one ends.

    Runs also start at all `cuts`. None for noise, in which every position may as well be a run.
    """
    size = size or len(arrays[0])
    padded = np.empty(size + size // 8 + 2, bool)
    changes = padded[:size]
    if arrays:
        np.not_equal(arrays[0][1:], arrays[0][:-1], out=changes[1:])
    else:
        changes[:] = False
    for array in arrays[1:]:
        changes[1:] |= array[1:] != array[:-1]
    changes[0] = True
    for positions in cuts:
        changes[positions] = True
    count = int(np.count_nonzero(changes))
    if count > size // 2:
        return None
    # From a tenth on, numpy searches without branching, which is faster from about 3% on. So pad up to a tenth.
    padding = max((size - 10 * count) // 9 + 2, 1) if count > size // 32 else 1
    padded[size : size + padding] = True
    return np.flatnonzero(padded[: size + padding])[: count + 1]
