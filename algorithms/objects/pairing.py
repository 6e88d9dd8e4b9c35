"""Reads two layers as objects in one CRS, decides which objects count, and measures the pairs that may match."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Union

import numpy as np

from ..core.findings import Finding, note, warning
from ..core.geodata.geometry.placing import covered, meets
from ..core.geodata.geometry.wording import MISSING_CRS
from ..core.geodata.io.raster import RasterSource
from ..core.geodata.io.vector import Features
from ..core.geodata.scanner import Scanner
from ..core.geodata.space.crs import Crs, Reprojection
from ..core.geodata.space.grid import ApartError, boxes_meet
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.values import MapClass, Role
from ..core.metrics.ledger import Ledger, NothingCountedError, Status
from . import wording
from .candidates import Objects, distances, mostly_on_data, overlaps
from .layers.raster_objects import RasterObjects
from .layers.raster_values import RasterValues, read_rasters
from .layers.vector_objects import VectorObjects, VectorValues, read_vector
from .matching import DistanceMatcher, IouMatcher, Matcher, ObjectSet
from .object_classes import read_object_classes
from .overlaps.points import Surroundings

Values = Union[RasterValues, VectorValues]
_OUTSIDE = Status.OUTSIDE_MAP, Status.OUTSIDE_REFERENCE


@dataclass(frozen=True)
class ObjectOptions:
    rules: ClassRules
    iou: float
    max_distance: float | None
    min_area: float
    score_field: str | None
    has_ids: bool | None
    lists_objects: bool  # whether each object's outline and partner will be written


@dataclass(frozen=True)
class PairedObjects:
    matcher: Matcher
    classes: tuple[MapClass, ...]
    layers: tuple[Objects, ...]  # the detections and the reference, if they are to be listed
    crs: Crs  # the detections', or the reference's if they have none
    findings: tuple[Finding, ...]


def pair_objects(
    detected: RasterSource | Features,
    reference: RasterSource | Features,
    area: Features | None,
    options: ObjectOptions,
    scanner: Scanner,
) -> PairedObjects:
    classes, layers, findings = _read_objects({"map": detected, "reference": reference}, options, scanner)
    first, second = layers
    sets = detections, references = [
        ObjectSet(own.ids, own.classes, own.area, _statuses(own, other, outside, area, options, scanner), own.scores)
        for own, other, outside in zip(layers, reversed(layers), reversed(_OUTSIDE))
    ]
    _check_something_counts(sets)
    matcher: Matcher
    if first.is_points or second.is_points:
        near = distances(first, second, options.max_distance, scanner)
        places = first.centroid, second.centroid
        matcher = DistanceMatcher(detections, references, near, options.max_distance or 0, places, scanner.check)
    else:
        shared, areas = overlaps(first, second, options.iou, scanner, partners=options.lists_objects)
        matcher = IouMatcher(detections, references, shared, areas, options.iou, scanner.check)
        if count := matcher.count_on_threshold():
            findings.append(note(wording.ON_THRESHOLD(count=count, threshold=options.iou)))
        if options.max_distance:
            findings.append(note(wording.DISTANCE_UNUSED()))
    crs = detected.crs if detected.crs.is_on_earth else reference.crs
    return PairedObjects(matcher, classes, tuple(layers) if options.lists_objects else (), crs, tuple(findings))


def _read_objects(
    sources: dict[Role, RasterSource | Features], options: ObjectOptions, scanner: Scanner
) -> tuple[tuple[MapClass, ...], list[Objects], list[Finding]]:
    rasters = {role: source for role, source in sources.items() if isinstance(source, RasterSource)}
    vectors = {role: source for role, source in sources.items() if isinstance(source, Features)}

    def read_features(role: Role) -> VectorValues:
        return read_vector(vectors[role], role, options.score_field if role == "map" else None)

    read: dict[Role, Values] = dict(zip(vectors, scanner.map(list(vectors), read_features)))
    read.update(read_rasters(rasters, options.rules, options.has_ids, scanner))
    lookup = read_object_classes([read[role].values for role in sources], options.rules)
    meanings, (crs, near) = dict(zip(sources, lookup.meanings)), _common_plane(read["map"], read["reference"])
    places = [(source.name, read[role].extent, source.crs) for role, source in sources.items()]

    def find(role: Role, scanner: Scanner) -> Objects:
        layer = read.pop(role)  # which frees its memory for the next
        if isinstance(layer, RasterValues):
            return layer.objects(meanings[role], scanner)
        return layer.objects(meanings[role], crs, near, scanner)

    if rasters:  # their work is in many pieces already
        layers = [find(role, scanner) for role in sources]
    else:
        layers = scanner.map(list(sources), lambda role: find(role, scanner.quiet()))
    findings = [*lookup.findings, *(finding for layer in layers for finding in layer.findings)]
    unplaced = [source.name for source in sources.values() if not source.crs.is_on_earth]
    findings += [note(MISSING_CRS(layer=name)) for name in unplaced if len(unplaced) == 1]
    return lookup.classes, layers, [*findings, *_check_extents(layers, ApartError(*places))]


def _common_plane(detected: Values, reference: Values) -> tuple[Crs, float]:
    """The CRS that features are compared in, and the x around which their longitudes are counted."""
    for layer in (detected, reference):
        if isinstance(layer, RasterValues):
            left, _, right, _ = layer.extent
            return layer.crs, (left + right) / 2
    is_placed = detected.crs.is_on_earth and np.isfinite(detected.extent).all()
    layer = detected if is_placed and not (detected.crs.period and _holds_a_pole(reference)) else reference
    return layer.crs, layer.crs.middle(layer.shapes.x) if layer.crs.period and isinstance(layer, VectorValues) else 0


def _holds_a_pole(layer: Values) -> bool:
    """Outlines around it would not close in degrees."""
    if layer.crs.period or not layer.crs.is_on_earth:
        return False
    x, y = Reprojection(layer.crs.geographic, layer.crs)(np.zeros(2), np.array([-90.0, 90.0]))
    return bool(boxes_meet((x, y, x, y), layer.extent).any())


def _statuses(
    own: Objects, other: Objects, outside: Status, area: Features | None, options: ObjectOptions, scanner: Scanner
) -> np.ndarray:
    """Status.USED for each object that counts. `outside` is the status for lying beyond the other layer."""
    x, y = own.centroid
    status = np.where(own.area < options.min_area, np.int8(Status.UNDER_MIN_AREA), np.int8(Status.USED))
    if isinstance(other, RasterObjects):
        under = other.status_at(x, y, own.crs, scanner)
        under[np.isin(under, _OUTSIDE)] = outside
        if not own.is_points and (under != Status.USED).any():  # the centroid of a bent object lies beside it
            under[mostly_on_data(own, under != Status.USED, other, scanner)] = Status.USED
    else:
        under = np.where(np.isnan(x), outside, Status.USED)
        if outside is Status.OUTSIDE_REFERENCE:
            _mark_unlabelled(under, own.centroid, other, scanner)
    np.copyto(status, under, "unsafe", (under != Status.USED) & (status == Status.USED))
    if area is not None:
        status[~covered(area, x, y, own.crs)] = Status.OUTSIDE_AREA
    np.copyto(status, own.classes, "unsafe", own.classes < 0)
    return status


def _mark_unlabelled(status: np.ndarray, places: np.ndarray, reference: VectorObjects, scanner: Scanner) -> None:
    """As a raster's no-data does, a reference polygon that is unlabelled or ignored hides the detections in it."""
    hides = np.isin(reference.classes, (Status.NO_LABEL, Status.REFERENCE_NODATA))
    if not reference.is_points and hides.any() and (hiding := reference.only(hides).polygons):
        status[Surroundings.of(places, reference.crs, 0).near_polygons(hiding, scanner).first] = Status.NO_LABEL


def _check_extents(layers: Sequence[Objects], apart: ApartError) -> Iterator[Finding]:
    """A few objects may all miss each other; layers that lie far apart for their size are in the wrong place."""
    for own, other in zip(layers, reversed(layers)):
        if not (own.classes >= 0).any():
            continue
        box = own.table.grid.bounds_in(other.crs) if isinstance(own, RasterObjects) else own.shapes.extent
        if isinstance(other, RasterObjects):
            if box and not meets(box, other.table.grid.bounds, other.table.grid.period):
                raise apart
        elif np.isnan(own.centroid).all():
            raise apart
    vectors = [layer for layer in layers if isinstance(layer, VectorObjects) and len(layer.shapes.x)]
    if len(vectors) < len(layers):
        return
    (lows, highs), crs = np.hsplit(np.array([layer.shapes.extent for layer in vectors]), 2), vectors[0].crs
    gap = (lows.max(axis=0) - highs.min(axis=0)).max()
    sizes = [np.sqrt(np.median(layer.polygons.area)) for layer in vectors if layer.polygons]
    # Points have no size, so some kilometres stand for it.
    near = 100 * max(sizes) if sizes else crs.radian / 1000 if crs.is_on_earth else np.inf
    if gap > max((highs - lows).max(), near):
        raise apart
    if gap > 0 and len(sizes) == len(layers):
        yield warning(wording.OBJECTS_APART())


def _check_something_counts(sets: Sequence[ObjectSet]) -> None:
    """There may be no objects, or only small ones; but not all may lie where they cannot be judged."""
    if any((objects.status == Status.USED).any() for objects in sets):
        return
    if any(((objects.classes >= 0) & (objects.status != Status.UNDER_MIN_AREA)).any() for objects in sets):
        raise NothingCountedError(Ledger.of(wording.ALL_OBJECTS, np.concatenate([objects.status for objects in sets])))
