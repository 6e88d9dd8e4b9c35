"""Counts a map against its reference, and finds out what that reference can tell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...findings import Finding, warning
from ...metrics.classes.class_rules import ClassRules
from ...metrics.confusion.crosstab import CrossTable, matrix_of
from ...metrics.confusion.matrix import is_counted
from ...metrics.evidence import UNEQUAL_PIXELS, CellAreas, Evidence, ReferenceKind
from ...metrics.sampling.strata import PointDesign
from ...metrics.tally import Tally
from ..io.raster import RasterSource
from ..scan.aligned_layers import AlignedLayers, Observer
from ..scan.class_areas import PointSurvey, survey_points
from ..scan.counting import ValueCounter, tabulate
from ..scan.raster_layer import open_layer
from ..scan.vector_layers import PointLayer
from ..scan.window_layers import SIZE_STEP, Reference
from ..space.grid import Grid
from ..space.pixel_areas import PixelAreas
from . import wording
from .beyond_map import count_beyond_map
from .ground_evidence import ground_evidence
from .map_areas import has_class, nodata_ratio
from .point_design import carried_design, carries_design, is_drawn_sample, raster_design
from .point_evidence import point_evidence, with_untold_points


@dataclass(frozen=True)
class Weighting:
    """The user's choices: AREA_ADJUSTED and STRATA."""

    area_adjusted: bool = True
    strata: RasterSource | None = None

    def takes_strata(self, reference: Reference | None) -> bool:
        """Whether STRATA applies to this reference."""
        return self.area_adjusted and isinstance(reference, PointLayer) and not carries_design(reference)

    def findings(self, reference: Reference | None) -> list[Finding]:
        return [warning(wording.UNUSED_STRATA())] if self.strata and not self.takes_strata(reference) else []


@dataclass(frozen=True)
class CountedMap:
    """Scores are weighted by `point_weights` if there are any, and by `pixel_areas` if `evidence.weighs_pixels`."""

    table: CrossTable
    evidence: Evidence
    pixel_areas: PixelAreas
    at_points: np.ndarray | None = None  # the map's codebook index at each point; -1 outside AREA
    point_weights: np.ndarray | None = None  # the area that each point of a sample of known design stands for
    design: PointDesign | None = None


def count_map(
    aligned: AlignedLayers,
    rules: ClassRules,
    weighting: Weighting,
    observers: Sequence[Observer] = (),
    map_observers: Sequence[Observer] = (),
    *,
    with_areas: bool = False,
) -> CountedMap:
    """`observers` see the counted ground, and `map_observers` the whole map if it has to be read.

    `with_areas` measures each cell's ground even where no score depends on it.
    """
    layer, pixel_areas = aligned.reference, PixelAreas(aligned.grid)
    if isinstance(layer, PointLayer):
        if weighting.strata and weighting.takes_strata(layer):
            aligned = aligned.with_maps(*aligned.maps, open_layer(weighting.strata, aligned.grid))
        survey = survey_points(aligned, pixel_areas, layer, observers, map_observers)
        counted = _weigh_points(aligned, layer, survey, rules, weighting, pixel_areas)
    else:
        measures = with_areas or (weighting.area_adjusted and may_be_unequal(pixel_areas, aligned.grid))
        counter = ValueCounter(aligned, pixel_areas if measures else None)
        unread = aligned.observe([counter, *observers])
        table = tabulate(aligned, counter.counts.total(), unread, rules)
        (evidence,) = ground_evidence(aligned, [table], pixel_areas, map_observers)
        kind = evidence.kind if weighting.area_adjusted else ReferenceKind.AS_IT_STANDS
        areas = _cell_areas(table, counter.areas.total(), in_metres=pixel_areas.in_metres)
        counted = CountedMap(table, replace(evidence, kind=kind, cell_areas=areas), pixel_areas)
    evidence = replace(counted.evidence, beyond_map=count_beyond_map(aligned, counted.table))
    return replace(counted, table=counted.table.noting(weighting.findings(layer)), evidence=evidence)


def may_be_unequal(pixel_areas: PixelAreas, grid: Grid) -> bool:
    """Whether some of a grid's ground may need weighting."""
    areas = pixel_areas.at(*grid.probes())
    return bool(areas.max() > 0.99 * UNEQUAL_PIXELS * areas.min())


def _cell_areas(table: CrossTable, areas: Tally, *, in_metres: bool) -> CellAreas | None:
    """From ground areas by (size step, reference value, map value), as `WindowLayers.measure` gives them."""
    steps, *_ = areas.columns
    steps = steps[is_counted(*table.lookup.classes_in(areas), count_unmapped=True)]
    if not len(steps):
        return None
    matrix = matrix_of(table.lookup, areas, count_unmapped=table.count_unmapped)
    return CellAreas(matrix, SIZE_STEP ** int(steps.min()), SIZE_STEP ** int(steps.max()), in_metres)


def _weigh_points(
    aligned: AlignedLayers,
    points: PointLayer,
    survey: PointSurvey,
    rules: ClassRules,
    weighting: Weighting,
    pixel_areas: PixelAreas,
) -> CountedMap:
    mapped = survey.at_points[0]
    pairs = Tally.of([points.point_labels[mapped >= 0], mapped[mapped >= 0]])
    table = tabulate(aligned, pairs, aligned.unread(aligned.grid.window.size, int(pairs.counts.sum())), rules)
    table = with_untold_points(table, points, mapped >= 0)
    if not (weighting.area_adjusted and table.matrix.total):
        return CountedMap(table, Evidence(), pixel_areas, mapped)
    is_label = table.is_answer
    if carries_design(points):
        design = carried_design(points, is_label, in_metres=pixel_areas.in_metres)
    else:
        design = raster_design(aligned, points, survey, [has_class(table)])
    is_known = bool(weighting.strata) or is_drawn_sample(points)
    evidence, findings = point_evidence(points, table, survey, design, is_design_known=is_known)
    if aligned.area and not table.matrix.unmapped.any():
        evidence = replace(evidence, unsampled_gap=nodata_ratio(table, survey.maps[0], survey.areas))
    weights = design.weights(is_label[points.point_labels]) if evidence.kind is ReferenceKind.SAMPLE else None
    return CountedMap(table.noting(findings), evidence, pixel_areas, mapped, weights, design)
