"""What GEOS does for polygons, one by one: repairs, and the intersections of large or many-sided ones."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from osgeo import ogr

from ...core.geodata.gdal_calls import GdalError, checked, required
from ...core.geodata.geometry.shapes import Shapes, multipolygon_wkb, polygon_wkb, to_ogr, to_wkb
from ...core.geodata.scanner import Scanner
from .. import wording
from .boxes import batches

_BATCH = 2**18  # bytes of WKB a piece of work
_SMALL = 2**12  # bytes of WKB; a smaller polygon is not worth cutting down
_FEW = 4  # partners; nor is one with no more than these


def repairs(shapes: Shapes, suspects: np.ndarray, scanner: Scanner) -> dict[int, bytes | None]:
    """For each invalid one among some features, its valid form; None if it encloses nothing."""
    blobs = list(_blobs(shapes, suspects).items())

    def work(batch: slice) -> dict[int, bytes | None]:
        geometries = ((feature, to_ogr(blob)) for feature, blob in blobs[batch])
        return {feature: _repair(geometry) for feature, geometry in geometries if not _is_valid(geometry)}

    parts = scanner.map(batches(np.array([len(blob) for _, blob in blobs]), _BATCH), work)
    return {feature: blob for part in parts for feature, blob in part.items()}


def shared_areas(first: Shapes, ours: np.ndarray, second: Shapes, theirs: np.ndarray, scanner: Scanner) -> np.ndarray:
    """The area that each pair of valid polygons shares."""
    # Both layers are numbered through, and each pair is taken from its larger member.
    theirs = theirs + first.count
    blobs = _blobs(first, ours) | {n + first.count: blob for n, blob in _blobs(second, theirs - first.count).items()}
    our_size, their_size = (np.array([len(blobs[n]) for n in side.tolist()], np.int64) for side in (ours, theirs))
    larger, smaller = np.where(our_size >= their_size, [ours, theirs], [theirs, ours])
    bounds, areas = np.concatenate([first.bounds, second.bounds], axis=1), np.zeros(len(ours))

    def share(whole: ogr.Geometry, pairs: np.ndarray) -> None:
        """Halve the partners again and again, and cut the large polygon down to the box of each half."""
        scanner.check_cancelled()
        if len(pairs) <= _FEW or whole.WkbSize() < _SMALL:
            for pair in pairs if not whole.IsEmpty() else ():
                areas[pair] = _intersection(whole, to_ogr(blobs[smaller[pair]])).GetArea()
            return
        x, y = bounds[:2, smaller[pairs]] + bounds[2:, smaller[pairs]]
        for half in np.array_split(pairs[np.argsort(x if np.ptp(x) > np.ptp(y) else y)], 2):
            (x0, y0), (x1, y1) = bounds[:2, smaller[half]].min(axis=1), bounds[2:, smaller[half]].max(axis=1)
            box = to_ogr(polygon_wkb(np.array([x0, x1, x1, x0, x0]), np.array([y0, y0, y1, y1, y0])))
            share(_intersection(whole, box), half)

    def work(batch: slice) -> None:
        for pairs in groups[batch]:
            share(to_ogr(blobs[larger[pairs[0]]]), pairs)

    order = np.argsort(larger, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(larger[order])) + 1) if len(order) else []
    scanner.map(batches(np.array([len(blobs[larger[pairs[0]]]) for pairs in groups]), _BATCH), work)
    return areas


def _blobs(shapes: Shapes, features: np.ndarray) -> dict[int, bytes]:
    distinct = np.unique(features).tolist()
    return dict(zip(distinct, multipolygon_wkb(shapes, distinct)))


def _intersection(first: ogr.Geometry, second: ogr.Geometry) -> ogr.Geometry:
    """Without the lines and points where the two only touch."""
    shared = required(wording.CANNOT_INTERSECT(), first.Intersection, second)
    if shared.GetGeometryType() in (ogr.wkbPolygon, ogr.wkbMultiPolygon):
        return shared
    return _collected(_polygons_of(shared))


def _is_valid(geometry: ogr.Geometry) -> bool:
    try:
        return bool(checked(wording.CANNOT_REPAIR(), geometry.IsValid))
    except GdalError:  # as for a ring that is not closed
        return False


def _repair(geometry: ogr.Geometry) -> bytes | None:
    """Each part made valid on its own, so that ground where parts overlap stays inside."""
    geometry.CloseRings()
    pieces = []
    for part in _polygons_of(geometry):
        with suppress(GdalError):  # a ring of under four points encloses nothing
            pieces += _polygons_of(required(wording.CANNOT_REPAIR(), part.MakeValid))
    whole = _collected(pieces)
    return None if whole.IsEmpty() else to_wkb(required(wording.CANNOT_REPAIR(), whole.UnionCascaded))


def _collected(polygons: list[ogr.Geometry]) -> ogr.Geometry:
    whole = ogr.Geometry(ogr.wkbMultiPolygon)
    for polygon in polygons:
        whole.AddGeometry(polygon)
    return whole


def _polygons_of(geometry: ogr.Geometry) -> list[ogr.Geometry]:
    if geometry.GetGeometryType() == ogr.wkbPolygon:
        return [geometry.Clone()]
    members = (geometry.GetGeometryRef(index) for index in range(geometry.GetGeometryCount()))
    return [polygon for member in members for polygon in _polygons_of(member)]
