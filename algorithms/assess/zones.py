"""Scores zone by zone. Under a sample, a zone is a domain: its points keep their weights."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core.geodata.geometry.placing import place
from ..core.geodata.geometry.spans import Outlines
from ..core.geodata.io.vector import Features
from ..core.geodata.reference.counted_map import CountedMap, may_be_unequal
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.runs import Runs
from ..core.geodata.scan.vector_layers import PointLayer, polygon_outlines
from ..core.geodata.scan.window_layers import WindowLayers
from ..core.geodata.space.grid import Window
from ..core.geodata.space.pixel_areas import PixelAreas
from ..core.metrics.confusion.groups import Groups
from ..core.metrics.tally import Tally, TallySum
from ..core.parameters import Param


class ZoneCounter:
    """An observer that counts by (zone, reference value, map value), and measures that ground with `pixel_areas`."""

    def __init__(self, zones: Features, outlines: Outlines, pixel_areas: PixelAreas | None) -> None:
        self.zones, self._outlines, self._pixel_areas = zones, outlines, pixel_areas
        self._counts, self._areas, self._points = TallySum(3), TallySum(3), TallySum(4)
        self.forgiven = TallySum(2), TallySum(2)  # the false alarms and the misses within TOLERANCE, from `by_zone`

    def see(self, layers: WindowLayers) -> list[tuple[TallySum, Tally]]:
        areas = self._pixel_areas
        if (runs := layers.runs(areas.steady) if areas else layers.cut()) is None:
            return []
        spans = self._outlines.spans(runs.window)
        parts = [(self._counts, runs.by_feature(spans))]
        if runs.points is not None or areas:
            span, run, lengths = runs.pieces(spans)
            zone, values = spans.feature[span], [runs.reference[run], runs.maps[0][run]]
            if runs.points is not None:
                parts.append((self._points, Tally((zone, runs.points[run], *values), lengths)))
            elif areas:
                parts.append((self._areas, Tally.of([zone, *values], lengths * areas.of_runs(runs)[run])))
        return parts

    def merge(self, part: list[tuple[TallySum, Tally]]) -> None:
        for total, tally in part:
            total.add(tally)

    def by_zone(self, window: Window, positions: np.ndarray, classes: np.ndarray) -> Tally:
        """Count some pixels of a window by (zone, class)."""
        spans = self._outlines.spans(window)
        span, pixel, lengths = Runs(window, positions, np.ones_like(positions), classes, ()).pieces(spans)
        return Tally.of([spans.feature[span], classes[pixel]], lengths)

    def groups(self, counted: CountedMap) -> Groups:
        table, classes, size = counted.table, counted.table.lookup.classes, len(self.zones)
        partial = table.matrix.partial and counted.point_weights is None

        def of(tally: Tally, amounts: np.ndarray) -> Groups:
            zone, *_ = tally.columns
            cells = zone, *table.lookup.classes_in(tally)
            return Groups.of(classes, size, cells, amounts, count_unmapped=table.count_unmapped, partial=partial)

        counts, points, areas = self._counts.total(), self._points.total(), self._areas.total()
        groups = of(counts, counts.counts)
        forgiven = np.zeros((len(self.forgiven), *groups.tp.shape), np.int64)
        for side, total in zip(forgiven, self.forgiven):
            side[tuple(total.total().columns)] = total.total().counts
        groups = replace(groups, forgiven=forgiven if forgiven.any() else None)
        if counted.point_weights is not None:
            _zone, point, *_ = points.columns
            return replace(groups, by_area=of(points, counted.point_weights[point]))
        return replace(groups, by_area=of(areas, areas.counts)) if counted.evidence.weighs_pixels else groups


def place_zones(aligned: AlignedLayers, zones: Features) -> ZoneCounter:
    placed, areas = place(zones, aligned.grid, aligned.scanner), PixelAreas(aligned.grid)
    outlines = polygon_outlines(placed, Param.ZONES)
    if not placed.meets_grid:
        aligned.stop_apart(zones.name, placed.extent, zones.crs)
    measures = may_be_unequal(areas, aligned.grid) and not isinstance(aligned.reference, PointLayer)
    return ZoneCounter(zones, outlines, areas if measures else None)
