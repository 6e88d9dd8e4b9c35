"""A layer's content in one window, in the form that suits it: an array, or stretches of one value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...metrics.tally import expand_ranges
from ..geometry.spans import Spans
from ..io.codebook import Codebook, RasterCodebook
from ..io.raster import Pixels, bits
from ..space.grid import Window


class PixelPatch:
    """A raster's pixels. Only those that are asked for get encoded."""

    def __init__(self, window: Window, pixels: Pixels, codebook: RasterCodebook) -> None:
        self.window = window
        self.values = np.ascontiguousarray(pixels.values)
        self.codebook = codebook
        self._gaps = pixels.gaps.ravel() if pixels.gaps is not None and pixels.gaps.any() else None

    @property
    def has_gaps(self) -> bool:
        return self._gaps is not None

    @property
    def is_bytes(self) -> bool:
        """Whether one byte tells all about each pixel."""
        return self.values.itemsize == 1 and self._gaps is None

    @property
    def arrays(self) -> list[np.ndarray]:
        """Flat arrays, of which at least one changes wherever the value does."""
        return [bits(self.values.ravel()), *([] if self._gaps is None else [self._gaps])]

    def at(self, positions: np.ndarray) -> np.ndarray:
        """The codebook index at each of some ascending positions."""
        if self._gaps is None and len(positions) == self.values.size and (positions[1:] > positions[:-1]).all():
            return self.codebook.encode(self.values.ravel())
        gaps = None if self._gaps is None else self._gaps.take(positions)
        return self.codebook.encode(self.values.take(positions), gaps)


@dataclass(frozen=True)
class Stretches:
    """Index `indices[i]` holds from `starts[i]` to the next start. The first start is 0."""

    window: Window
    starts: np.ndarray
    indices: np.ndarray

    @classmethod
    def uniform(cls, window: Window, index: int) -> Stretches:
        return Stretches(window, np.zeros(1, np.int64), np.array([index]))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts, append=self.window.size)

    def at(self, positions: np.ndarray) -> np.ndarray:
        if len(positions) < 8 * len(self.starts):
            return self.indices.take(np.searchsorted(self.starts, positions, "right") - 1)
        return self.indices.repeat(np.diff(np.searchsorted(positions, self.starts), append=len(positions)))

    def at_runs(self, starts: np.ndarray) -> np.ndarray:
        """As `at`, for positions that include all of `self.starts`, so that they need not be searched for."""
        if len(starts) > 8 * len(self.starts):
            return self.at(starts)
        opens = np.zeros(self.window.size, bool)
        opens[self.starts[1:]] = True
        return self.indices.take(np.cumsum(opens.take(starts)))


def cover(spans: Spans, window: Window) -> Stretches:
    """1 under any span and 0 elsewhere."""
    starts, (depth,) = _sweep(spans, window, np.zeros(len(spans), np.int64), powers=1)
    return Stretches(window, starts, (depth > 0).view(np.uint8))


def cover_all(layers: Sequence[Spans], window: Window) -> Stretches:
    """1 where every layer has a span, and 0 elsewhere."""
    covers = [cover(spans.clipped(window), window) for spans in layers]
    if len(covers) == 1:
        return covers[0]
    starts = np.unique(np.concatenate([entry.starts for entry in covers]))
    return Stretches(window, starts, np.min([entry.at(starts) for entry in covers], axis=0))


def paint(spans: Spans, window: Window, labels: np.ndarray, codebook: Codebook, blank: int) -> Stretches:
    """Each feature's label under its spans, and `blank` elsewhere.

    Where different labels meet, the value is the set of them, so the order of features never matters.
    """
    label = labels.take(spans.feature)
    starts, (depth, total, squares) = _sweep(spans, window, label, powers=3)
    indices = np.where(depth > 0, total // np.maximum(depth, 1), blank)
    # The labels on a stretch are all equal exactly if their variance is zero.
    mixed = np.flatnonzero(depth * squares != total * total)
    if len(mixed):
        indices[mixed] = _label_sets(starts[mixed], *spans.positions(window), label, codebook)
    return Stretches(window, starts, indices)


def _sweep(spans: Spans, window: Window, label: np.ndarray, *, powers: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """Cut a window at every span's ends; for each piece, sum the covering labels' powers 0, 1, 2..."""
    begins, ends = spans.positions(window)
    shift = int(label.max(initial=0)).bit_length() + 1
    events = np.concatenate([(begins << shift) + 2 * label + 1, (ends << shift) + 2 * label])
    small = window.size.bit_length() + shift < 32
    events = np.sort(events.astype(np.int32) if small else events).astype(np.int64)
    positions, weights = events >> shift, (events & 1) * 2 - 1
    last = np.flatnonzero(np.diff(positions, append=window.size) > 0)
    opens_blank = not len(events) or positions[0] > 0
    sums = []
    for _ in range(powers):
        running = np.cumsum(weights).take(last)
        sums.append(np.append(0, running) if opens_blank else running)
        weights = weights * ((events & (2**shift - 1)) >> 1)
    starts = positions.take(last)
    return (np.append(0, starts) if opens_blank else starts), sums


def _label_sets(
    places: np.ndarray, begins: np.ndarray, ends: np.ndarray, label: np.ndarray, codebook: Codebook
) -> np.ndarray:
    """The codebook index of the set of labels whose spans cover each place."""
    span, place = expand_ranges(np.searchsorted(places, begins), np.searchsorted(places, ends))
    present, member = np.unique(label[span], return_inverse=True)
    flags = np.zeros((len(places), (len(present) + 63) // 64), np.uint64)
    np.bitwise_or.at(flags, (place, member // 64), np.uint64(1) << (member % 64).astype(np.uint64))
    sets, inverse = np.unique(flags.view(f"V{flags.shape[1] * 8}").ravel(), return_inverse=True)
    members = np.unpackbits(sets.view(np.uint8).reshape(len(sets), -1), axis=1, bitorder="little")
    found = [codebook.index(frozenset(codebook.values[i] for i in present[np.flatnonzero(row)])) for row in members]
    return np.array(found)[inverse]
