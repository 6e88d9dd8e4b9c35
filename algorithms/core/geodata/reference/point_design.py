"""The strata of a layer of points: those that it carries, those of STRATA, or else the map's own values."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...errors import GeoF1Error
from ...metrics.classes.values import MapClass
from ...metrics.sampling import drawn_sample
from ...metrics.sampling.strata import HECTARE, NEGLIGIBLE, PointDesign, Strata, strata_of
from ..io.raster import RasterSource
from ..scan.aligned_layers import AlignedLayers
from ..scan.class_areas import PointSurvey, survey_maps, survey_points
from ..scan.raster_layer import open_layer
from ..scan.vector_layers import PointLayer
from ..space.grid import Window
from ..space.pixel_areas import PixelAreas
from . import wording

# A random sample would put about four points outside the box around its own; this many do not happen by chance.
_MOST_OUTSIDE_BOX = 25


def carries_design(points: PointLayer) -> bool:
    return _has(points, drawn_sample.STRATUM_HA)


def is_drawn_sample(points: PointLayer) -> bool:
    return carries_design(points) or (_has(points, drawn_sample.STRATUM) and _has(points, drawn_sample.MAP_CLASS))


def field_numbers(points: PointLayer, field: str) -> np.ndarray:
    """A drawn sample's field for each feature; NaN where it is empty or absent."""
    try:
        return points.placed.features.numbers(field)
    except ValueError as error:
        raise GeoF1Error(wording.DAMAGED_DESIGN(layer=points.name)) from error


def carried_design(points: PointLayer, is_label: np.ndarray, *, in_metres: bool) -> PointDesign:
    """The design in a drawn sample's own fields. `is_label` is by the layer's codebook index."""
    fields = drawn_sample.STRATUM, drawn_sample.STRATUM_HA, drawn_sample.STRATUM_PX, drawn_sample.TOTAL_HA
    table = np.array([field_numbers(points, field) for field in fields])
    codes, first, stratum = np.unique(table[0], return_index=True, return_inverse=True)
    _, hectares, pixels, totals = table[:, first]
    is_one_design = np.allclose(table, table[:, first[stratum]], 1e-6, 0) and np.allclose(totals, totals[0], 1e-6, 0)
    if not (is_one_design and (hectares > 0).all() and points.placed.parts.max() == 1):
        raise GeoF1Error(wording.DAMAGED_DESIGN(layer=points.name))
    if (missing := 1 - hectares.sum() / totals[0]) >= NEGLIGIBLE:
        raise GeoF1Error(wording.STRATA_MISSING(layer=points.name, share=missing))
    names = tuple(MapClass(int(code), str(int(code))) for code in codes)
    is_off_grid = is_label[points.labels] & points.placed.has_geometry
    is_off_grid[points.feature] = False
    strata = Strata(names, hectares * HECTARE, pixels, np.zeros(len(names), bool), in_metres)
    return PointDesign(strata, stratum[points.feature], np.bincount(stratum[is_off_grid], minlength=len(names)))


def raster_design(
    aligned: AlignedLayers, points: PointLayer, survey: PointSurvey, has_class: Sequence[np.ndarray]
) -> PointDesign:
    """The design whose strata are the values of the last map, each split where a map has no class.

    `has_class` says that, by codebook index, for the first maps; a later one is STRATA. A drawn sample must agree.
    """
    layer = aligned.maps[-1]
    values = layer.values("map", aligned.scanner, all_seen=True)
    names, stratum_of = strata_of(values, keep_nodata=len(has_class) == len(aligned.maps))

    def strata_at(maps: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
        is_unmapped = np.any([~own[indices] for own, indices in zip(has_class, maps)], axis=0)
        stratum = stratum_of[maps[-1]]
        return np.where((maps[-1] >= 0) & (stratum >= 0), 2 * stratum + is_unmapped, -1)

    row_stratum, stratum, size = strata_at(survey.maps), strata_at(survey.at_points), 2 * len(names)
    areas, pixels = (np.bincount(row_stratum + 1, totals, size + 1)[1:] for totals in (survey.areas, survey.pixels))
    # Only points on distinct pixels can enumerate a stratum.
    _, distinct = np.unique(points.row * aligned.grid.width + points.column, return_index=True)
    is_covered = np.bincount(stratum[distinct] + 1, minlength=size + 1)[1:] == pixels
    sizes = np.where(is_covered, np.bincount(stratum + 1, minlength=size + 1)[1:], np.inf)
    doubled = tuple(name for name in names for _ in range(2))
    strata = Strata(doubled, areas, sizes, np.arange(size) % 2 == 1, aligned.grid.crs.is_on_earth).only(areas > 0)
    stratum = np.append(np.cumsum(areas > 0) - 1, -1)[stratum]
    design = PointDesign(strata, stratum, np.zeros(len(strata.names), np.int64))
    if is_drawn_sample(points):
        _check_drawn_here(aligned, points, design, survey, layer.name)
    return design


def design_without_map(aligned: AlignedLayers, strata: RasterSource | None, is_label: np.ndarray) -> PointDesign | None:
    """The design of a point reference, if it is known, for a run whose map holds scores instead of classes."""
    points = aligned.reference
    if not isinstance(points, PointLayer):
        return None
    if carries_design(points):
        return carried_design(points, is_label, in_metres=aligned.grid.crs.is_on_earth)
    if strata:
        own = aligned.with_maps(open_layer(strata, aligned.grid))
        return raster_design(own, points, survey_points(own, PixelAreas(own.grid), points), [])
    if is_drawn_sample(points):
        raise GeoF1Error(
            wording.OTHER_STRATA(layer=points.name, field=drawn_sample.STRATUM, raster=aligned.maps[0].name)
        )
    return None


def _has(points: PointLayer, field: str) -> bool:
    return field in points.placed.features.records.columns


def _check_drawn_here(
    aligned: AlignedLayers, points: PointLayer, design: PointDesign, survey: PointSurvey, raster: str
) -> None:
    """A sample that has only its strata's codes must agree with the raster, and be spread over all of its ground."""
    codes = np.array([*(name.code for name in design.strata.names), np.nan])[design.stratum]
    is_inside = survey.at_points[0] >= 0
    if (codes != field_numbers(points, drawn_sample.STRATUM)[points.feature])[is_inside].any():
        raise GeoF1Error(wording.OTHER_STRATA(layer=points.name, field=drawn_sample.STRATUM, raster=raster))
    if not is_inside.any():
        return
    box = Window.around(points.column[is_inside], points.row[is_inside])
    boxed, strata = survey_maps(aligned, PixelAreas(aligned.grid), parts=[box]), design.strata
    sizes = design.sizes(is_inside)
    values = aligned.maps[-1].codebook.values
    in_box = {values[index]: area for index, area in enumerate(np.bincount(boxed.maps[-1], boxed.areas))}
    inside = np.minimum([in_box.get(name.code, np.inf) for name in strata.names], strata.areas)
    if sizes @ (1 - inside / strata.areas) > _MOST_OUTSIDE_BOX:
        share = inside[sizes > 0].sum() / strata.areas[sizes > 0].sum()
        raise GeoF1Error(wording.DRAWN_IN_A_PART(layer=points.name, share=share))
