"""What became of each feature of a vector reference."""

from __future__ import annotations

from dataclasses import dataclass
from typing import cast

import numpy as np

from ..core.geodata.geometry.spans import Spans
from ..core.geodata.reference.point_design import field_numbers, is_drawn_sample
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.vector_layers import OutlineLayer, PointLayer
from ..core.geodata.scan.window_layers import WindowLayers
from ..core.geodata.space.grid import Window
from ..core.metrics.classes.class_lookup import ClassLookup
from ..core.metrics.ledger import Ledger, Status
from ..core.metrics.sampling.drawn_sample import UNSURE
from ..core.metrics.tally import Tally, TallySum
from ..core.metrics.wording import FEATURES


@dataclass(frozen=True)
class FeatureResults:
    """For each feature its Status, and the index of its reference class and of the class mapped on most of it."""

    status: np.ndarray
    reference: np.ndarray
    mapped: np.ndarray

    @property
    def ledger(self) -> Ledger:
        return Ledger.of(FEATURES, self.status)


class FeatureWatch:
    """An observer that notes which features lie on assessed ground and, if `in_detail`, what lies under each."""

    def __init__(self, aligned: AlignedLayers, layer: OutlineLayer | PointLayer, *, in_detail: bool) -> None:
        self._aligned = aligned
        self.layer = layer
        self._in_detail = in_detail or isinstance(layer, PointLayer)
        self._under = TallySum(3)
        self._placed = np.zeros(len(layer.labels), bool)

    def see(self, layers: WindowLayers) -> Tally | np.ndarray:
        if (runs := layers.cut()) is None:
            return np.zeros(0, np.int64)
        if isinstance(self.layer, PointLayer):
            return Tally((self.layer.feature[runs.points], runs.reference, runs.maps[0]), runs.lengths)
        spans = cast(Spans, runs.spans)
        if self._in_detail:
            return runs.by_feature(spans)
        if self._aligned.area is None:
            return spans.feature
        return spans.feature[runs.pieces(spans)[0]]

    def merge(self, part: Tally | np.ndarray) -> None:
        if isinstance(part, Tally):
            self._under.add(part)
            part, *_ = part.columns
        self._placed[part] = True

    def results(self, lookup: ClassLookup) -> FeatureResults:
        layer = self.layer
        reference = lookup.reference[layer.labels]
        status = np.where(self._placed, Status.PLACED, self._why_unplaced())
        mapped = np.full(len(status), -1)
        under = self._under.total()
        if len(under):
            feature, reference_ids, map_ids = under.columns
            statuses, classes = lookup.statuses(reference_ids, map_ids), lookup.map[map_ids]
            statuses[statuses == Status.MAP_UNLABELLED] = Status.USED
            owners, commonest = Tally.of([feature, -statuses], under.counts).largest_by_first().columns
            status[owners] = -commonest
            status[feature[statuses == Status.USED]] = Status.USED
            shown = (classes >= 0) & ((statuses == Status.USED) | (status[feature] != Status.USED))
            owners, commonest = (
                Tally.of([feature[shown], classes[shown]], under.counts[shown]).largest_by_first().columns
            )
            mapped[owners] = commonest
        unlabelled = self._placed & np.isin(reference, (Status.NO_LABEL, Status.REFERENCE_NODATA))
        status = np.where(unlabelled, reference, status)
        if isinstance(layer, PointLayer) and is_drawn_sample(layer):
            status[(status == Status.NO_LABEL) & (field_numbers(layer, UNSURE) == 1)] = Status.CANNOT_TELL
        return FeatureResults(status, reference, mapped)

    def _why_unplaced(self) -> np.ndarray:
        layer, grid = self.layer, self._aligned.grid
        status = np.where(layer.placed.has_geometry, Status.OUTSIDE_MAP, Status.NO_GEOMETRY)
        if isinstance(layer, PointLayer):
            status[layer.feature] = Status.OUTSIDE_AREA
            return status
        status[grid.holds(layer.placed.shapes.bounds)] = Status.TOO_SMALL
        if self._aligned.area and not self._placed.all():

            def features_in(window: Window) -> np.ndarray:
                return layer.outlines.spans(window).feature

            windows = self._aligned.windows()
            self._aligned.scanner.scan(
                windows, features_in, lambda found: status.put(found, Status.OUTSIDE_AREA), minor=True
            )
        return status
