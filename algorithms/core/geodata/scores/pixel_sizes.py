"""What each pixel or point of a reference stands for, when scores are tuned on it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...findings import Finding, note, warning
from ...metrics.evidence import UNEQUAL_PIXELS, ReferenceKind
from ...metrics.ledger import Status
from ..reference import wording as reference_wording
from ..reference.counted_map import Weighting, may_be_unequal
from ..reference.point_design import design_without_map
from ..scan.aligned_layers import AlignedLayers
from ..scan.runs import Runs
from ..scan.vector_layers import PointLayer
from ..scan.window_layers import SIZE_STEP, size_step
from ..space.grid import Window
from ..space.pixel_areas import PixelAreas
from . import wording


@dataclass(frozen=True)
class PixelSizes:
    """With neither `by_point` nor `pixel_areas`, all count the same. `kind` is None until the scores have told it."""

    kind: ReferenceKind | None = None
    by_point: np.ndarray | None = None
    pixel_areas: PixelAreas | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def is_weighted(self) -> bool:
        return self.by_point is not None or self.pixel_areas is not None

    def of_points(self, runs: Runs) -> np.ndarray | None:
        """The ground that each point of the runs stands for."""
        return self.at(*runs.window.pixel(runs.starts)) if self.by_point is None else self.by_point[runs.points]

    def of_window(self, window: Window) -> np.ndarray | None:
        """The ground of each pixel, shaped (rows, columns)."""
        return self.pixel_areas.of_window(window) if self.pixel_areas else None

    def at(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray | None:
        return self.pixel_areas.of_pixels(columns, rows) if self.pixel_areas else None


def weigh(aligned: AlignedLayers, labels: np.ndarray, weighting: Weighting) -> PixelSizes:
    """`labels` gives the class index, or a Status, of each of the reference's values."""
    layer, is_label = aligned.reference, labels != Status.NO_LABEL
    unused = tuple(weighting.findings(layer))
    if not weighting.area_adjusted:
        return PixelSizes(ReferenceKind.AS_IT_STANDS, findings=unused)
    if not isinstance(layer, PointLayer):
        areas = _unequal_areas(aligned, labels >= 0)
        return PixelSizes(pixel_areas=areas, findings=(*unused, *([note(wording.UNEQUAL_PIXELS())] if areas else [])))
    if (design := design_without_map(aligned, weighting.strata, is_label)) is None:
        return PixelSizes()
    labelled = is_label[layer.point_labels]
    if (weights := design.weights(labelled)) is None:
        return PixelSizes(ReferenceKind.OTHER_POINTS, findings=(*unused, warning(wording.STRATUM_WITHOUT_POINTS())))
    stray = 0 if aligned.area else np.count_nonzero(labelled & (design.stratum < 0))
    outside = [warning(reference_wording.OUTSIDE_STRATA(count=stray))] if stray else []
    return PixelSizes(ReferenceKind.SAMPLE, weights, findings=(*unused, *outside, note(wording.WEIGHTED_SAMPLE())))


def _unequal_areas(aligned: AlignedLayers, is_label: np.ndarray) -> PixelAreas | None:
    """The pixels' areas, if those of the labelled ones differ enough to matter."""
    areas, steps = PixelAreas(aligned.grid), set[int]()
    if not may_be_unequal(areas, aligned.grid):
        return None

    def steps_in(runs: Runs) -> list[int]:
        found = size_step(areas.of_runs(runs)[is_label.take(runs.reference)])
        return [int(found.min()), int(found.max())] if len(found) else []

    aligned.scanner.passes += 1
    aligned.scan(steps_in, steps.update, every=areas.steady, maps=False)
    return areas if SIZE_STEP ** (max(steps) - min(steps)) > UNEQUAL_PIXELS else None
