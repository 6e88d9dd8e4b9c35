"""Small pictures of the map and of where its errors gather, sampled while it is counted."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..core.geodata.reference.map_areas import map_classes
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.spaced_pixels import SpacedPixels
from ..core.geodata.scan.vector_layers import PointLayer, VectorLayer
from ..core.geodata.scan.window_layers import WindowLayers
from ..core.geodata.space.grid import Window
from ..core.metrics.classes.values import MapClass
from ..core.metrics.confusion.crosstab import CrossTable
from ..core.metrics.confusion.matrix import is_counted
from ..core.metrics.confusion.scores import ratio
from ..core.metrics.tally import Tally, TallySum

_SIDE = 400  # of the picture, in its own pixels, at most
_DOTS = 40  # along a side, at most
_FEW_VERTICES = 20_000


@dataclass(frozen=True)
class Sampled:
    """`classes` is a picture of indices into `legend`, or -1. Each of its pixels is `step` of the map's wide.

    `errors` is the share of wrong samples in cells of `cell` of those pixels; NaN where there is no sample.
    """

    frame: Window
    step: int
    classes: np.ndarray
    legend: list[MapClass]
    cell: int
    errors: np.ndarray


class Overview:
    """An observer of the counted ground. It looks at spaced pixels, and at all the runs of a sparse reference.

    `whole_map` is an observer for the pass over all of the map, if there is one.
    """

    def __init__(self, aligned: AlignedLayers) -> None:
        frame, layer = aligned.reach(), aligned.reference
        self._is_sparse = False
        if isinstance(layer, VectorLayer) and not layer.complete:
            frame = frame.grown(max(frame.shape) // 4 + 8, aligned.grid.window)  # to show the ground around them too
            self._is_sparse = isinstance(layer, PointLayer) or len(layer.placed.shapes.x) < _FEW_VERTICES
        self._counted, self.whole_map = SpacedPixels(frame, _SIDE), SpacedPixels(frame, _SIDE)
        self._samples = TallySum(4)  # by the picture's row and column, and the reference's and the map's value

    def see(self, layers: WindowLayers) -> Tally | None:
        if not isinstance(layers.layer, PointLayer):  # with points, the whole map is always read
            self._counted.see(layers)
        if not self._is_sparse or (runs := layers.cut()) is None:
            return None
        frame, (height, width), step = self._counted.frame, self._counted.map.shape, self._counted.step
        columns, rows = runs.window.pixel(runs.starts + (runs.lengths - 1) // 2)
        places = ((rows - frame.y) // step).clip(0, height - 1), ((columns - frame.x) // step).clip(0, width - 1)
        return Tally.of([*places, runs.reference, runs.maps[0]], runs.lengths)

    def merge(self, part: Tally | None) -> None:
        if part:
            self._samples.add(part)

    def sampled(self, table: CrossTable, *, as_dots: bool) -> Sampled:
        spaced, classes = self._counted, map_classes(table)
        values = np.maximum(spaced.map, self.whole_map.map)
        met = [classes[index] for index in np.flatnonzero(np.bincount(values.ravel() + 1)[1:])]
        legend = sorted({entry for entry in met if entry}, key=lambda entry: entry.code)
        position: dict[MapClass | None, int] = {entry: number for number, entry in enumerate(legend)}
        picture = np.array([*(position.get(entry, -1) for entry in classes), -1], np.int16)[values]
        cell = math.ceil(max(values.shape) / _DOTS) if as_dots else 1 if spaced.step == 1 else 3
        seen = spaced.map >= 0
        evenly = Tally((*np.nonzero(seen), spaced.reference[seen], spaced.map[seen]), np.ones(seen.sum()))
        errors = self._errors(evenly, table, cell)
        if as_dots:  # runs miss no small site, but each stands only in its middle
            by_runs = self._errors(self._samples.total(), table, cell)
            errors = np.where(np.isnan(by_runs), errors, by_runs)
        return Sampled(spaced.frame, spaced.step, picture, legend, cell, errors)

    def _errors(self, samples: Tally, table: CrossTable, cell: int) -> np.ndarray:
        (rows, columns, *_), (reference, mapped) = samples.columns, table.lookup.classes_in(samples)
        height, width = (math.ceil(side / cell) for side in self._counted.map.shape)
        cells = rows // cell * width + columns // cell
        counts = samples.counts * is_counted(reference, mapped, count_unmapped=False)
        wrong, total = (np.bincount(cells, n, height * width) for n in (counts * (reference != mapped), counts))
        return ratio(wrong, total).reshape(height, width)
