"""Finds where a map is wrong, window by window, and adds the errors up by place and confusion."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.errors import GeoF1Error
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.runs import Runs, find_bounds
from ..core.geodata.space.grid import Window
from ..core.geodata.space.pixel_areas import PixelAreas
from ..core.geodata.space.warp import AlignedRaster
from ..core.metrics.confusion.crosstab import CrossTable
from ..core.metrics.ledger import Status
from ..core.metrics.tally import Tally, expand_ranges
from . import wording
from .ranking import ERRORS, SLIVER_WEIGHT
from .slivers import find_slivers


@dataclass(frozen=True)
class WrongRuns:
    """Stretches of a window's rows that are wrong in one way. The classes are as in ERRORS."""

    window: Window
    starts: np.ndarray
    lengths: np.ndarray
    reference: np.ndarray
    mapped: np.ndarray
    is_sliver: np.ndarray


@dataclass(frozen=True)
class WrongPixels:
    """A counted map and its reference. Errors are weighted by `pixel_areas`, if there are any."""

    aligned: AlignedLayers
    table: CrossTable
    confidence: AlignedRaster | None
    pixel_areas: PixelAreas | None

    def windows(self, *, multiple: int = 1, margin: int = 1) -> list[Window]:
        return self.aligned.windows(*filter(None, [self.confidence]), multiple=multiple, margin=margin)

    def classes(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """The reference and the map as 1 + class index, and 0 where not counted. The window may pass the grid."""
        truth, shown = np.maximum(self.table.lookup.reference + 1, 0), self._mapped + 1
        bits = int(max(truth.max(), shown.max())).bit_length()
        codes = (truth[:, None] << bits | shown).astype(np.min_scalar_type(4**bits - 1))
        pairs = np.zeros(window.shape, codes.dtype)
        layers = self.aligned.read(window.clipped(self.aligned.grid.window))
        if layers and (found := layers.look_up(codes)) is not None:
            pairs[layers.window.within(window)] = found
        return pairs >> bits, pairs & (2**bits - 1)

    def find(self, window: Window, every: int) -> tuple[WrongRuns, np.ndarray]:
        """A window's errors, cut at every so many columns, and its reference as `classes` gives it."""
        with_margin = window.grown(1, self.aligned.grid.window)
        layers = self.classes(with_margin)
        truth, shown, slivers = (array[window.within(with_margin)] for array in (*layers, find_slivers(*layers)))
        is_wrong = (truth != shown) & (np.minimum(truth, shown) > 0)
        labels, answers, slivers = (truth * is_wrong).ravel(), (shown * is_wrong).ravel(), slivers.ravel()
        cuts = np.arange(0, window.size, window.width)[:, None] + np.arange(0, window.width, every)
        if (bounds := find_bounds([labels, answers, slivers], [cuts])) is None:
            bounds = np.arange(window.size + 1)
        wrong = np.flatnonzero(is_wrong.take(bounds[:-1]))
        starts = bounds.take(wrong)
        lengths, reference, mapped = bounds.take(wrong + 1) - starts, labels.take(starts) - 1, answers.take(starts) - 1
        return WrongRuns(window, starts, lengths, reference, mapped, slivers.take(starts)), truth

    def among_points(self, runs: Runs, used: np.ndarray) -> tuple[WrongRuns, np.ndarray]:
        """The wrong ones among the points that are `used`, and their numbers."""
        points = np.asarray(runs.points)
        reference, mapped = self.table.lookup.reference[runs.reference], self._mapped[runs.maps[0]]
        wrong = (reference != mapped) & (np.minimum(reference, mapped) >= 0) & used[points]
        columns = runs.starts, runs.lengths, reference, mapped, np.zeros_like(wrong)
        return WrongRuns(runs.window, *(column[wrong] for column in columns)), points[wrong]

    @cached_property
    def _mapped(self) -> np.ndarray:
        """Each of the map's values as ERRORS has it; -1 if it is not counted."""
        classes, nodata = self.table.lookup.map, len(self.table.matrix.classes)
        no_class = np.where(classes == Status.MAP_UNLABELLED, nodata + 1, nodata if self.table.count_unmapped else -1)
        return np.where(classes >= 0, classes, no_class)

    def add_up(self, wrong: WrongRuns, place: np.ndarray) -> np.ndarray:
        """ERRORS rows, given the place of each run."""
        keys = [place, wrong.reference, wrong.mapped]
        counts = Tally.of(keys, wrong.lengths)
        errors = np.zeros(len(counts), ERRORS)
        if not len(errors):
            return errors

        def total(amounts: np.ndarray, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
            return counts.counts_in(Tally.of([key[chosen] for key in keys], amounts[chosen]))

        slivers = np.flatnonzero(wrong.is_sliver)
        errors["place"], errors["reference"], errors["mapped"] = counts.columns
        errors["errors"], errors["slivers"] = counts.counts, total(wrong.lengths, slivers)
        weight, sliver_weight = errors["errors"], errors["slivers"]
        if self.pixel_areas:
            areas = self.pixel_areas.along(wrong.window, wrong.starts, wrong.lengths)
            weight, sliver_weight = total(areas), total(areas, slivers)
        errors["weight"], errors["solid_weight"] = weight, weight - (1 - SLIVER_WEIGHT) * sliver_weight
        if self.confidence:
            errors["rated"], errors["confidence"] = map(total, _confidence(self.confidence, wrong))
        return errors


def _confidence(layer: AlignedRaster, wrong: WrongRuns) -> tuple[np.ndarray, np.ndarray]:
    """For each run, how many of its pixels have a confidence, and the sum of it."""
    size, pixels = len(wrong.starts), layer.read(wrong.window)
    if pixels is None:
        return np.zeros(size), np.zeros(size)
    run, positions = expand_ranges(wrong.starts, wrong.starts + wrong.lengths)
    known = ~layer.raster.blanks(pixels).take(positions)
    values = layer.raster.scaled(pixels.values.take(positions[known]))
    if (values < 0).any():
        raise GeoF1Error(wording.NEGATIVE_CONFIDENCE())
    return np.bincount(run[known], minlength=size), np.bincount(run[known], values, size)
