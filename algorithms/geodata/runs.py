"""Aligned layers in a window, as runs: stretches of pixels along which no layer changes.

Maps are made of patches, so there are far fewer runs than pixels, and everything after the comparison of
neighbours works on runs alone, whatever the layers' data types.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..metrics.tally import Tally, expand_ranges
from .grid import Window
from .patches import PixelPatch, Stretches
from .spans import Spans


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

    def only(self, chosen: np.ndarray) -> Runs:
        """The places of some of the runs, without their values."""
        return Runs(self.window, self.starts.take(chosen), self.lengths.take(chosen), chosen, ())

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """For each run, the value that belongs to its row of the window."""
        firsts = np.searchsorted(self.starts, np.arange(self.window.height + 1) * self.window.width)
        return values.repeat(np.diff(firsts))

    def lookup(self, by_row: np.ndarray, by_column: np.ndarray) -> np.ndarray:
        """For each run, the sum of a value for its row and one for its first column."""
        columns = self.starts - self.by_row(np.arange(self.window.height) * self.window.width)
        return self.by_row(by_row) + by_column.take(columns)

    def pieces(self, spans: Spans) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Cut the runs by spans inside this window: the span, the run and the length of each piece."""
        begins, ends = spans.positions(self.window)
        stops = self.starts + self.lengths
        span, run = expand_ranges(np.searchsorted(stops, begins, "right"), np.searchsorted(self.starts, ends))
        return (
            span,
            run,
            np.minimum(stops.take(run), ends.take(span)) - np.maximum(self.starts.take(run), begins.take(span)),
        )

    def by_feature(self, spans: Spans) -> Tally:
        """Counts by (feature, reference, first map). Features that overlap each get their own."""
        spans = spans.clipped(self.window)
        span, run, lengths = self.pieces(spans)
        features, local = np.unique(spans.feature, return_inverse=True)
        counts = Tally.of([local.take(span), self.reference.take(run), self.maps[0].take(run)], lengths)
        return Tally((features[counts.columns[0]], *counts.columns[1:]), counts.counts)

    def to_array(self, values: np.ndarray, fill: int) -> np.ndarray:
        """The window as an array with each run's value, and `fill` where there is no run."""
        shape = self.window.height, self.window.width
        if self.points is not None:
            array = np.full(shape, fill, values.dtype)
            array.put(self.starts, values)
            return array
        # Summing steps fills runs several times faster than `np.repeat`. Overflow cancels out.
        steps = np.zeros(self.window.size + 1, values.dtype)
        base = np.array(fill).astype(values.dtype)
        steps[self.starts + self.lengths] = base - values
        steps[self.starts] += values - base
        steps[:1] += base
        return np.cumsum(steps[:-1], dtype=values.dtype).reshape(shape)


def find_runs(
    window: Window, patches: Sequence[PixelPatch | Stretches], *, every: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The starts and lengths of runs. With `every`, they also end at each row's end and each such grid column."""
    changes = np.zeros(window.size, bool)
    changes[0] = True
    for patch in patches:
        patch.mark_changes(changes)
    if every:
        rows = changes.reshape(window.height, window.width)
        rows[:, 0] = rows[:, -window.x % every :: every] = True
    starts = np.flatnonzero(changes)
    lengths = np.empty_like(starts)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1] = window.size - starts[-1]
    return starts, lengths
