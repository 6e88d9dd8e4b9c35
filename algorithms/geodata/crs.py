"""Coordinate systems, and moving arrays of points between them."""

from __future__ import annotations

import struct
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from osgeo import ogr, osr

from .gdal_calls import GdalError, checked, required


@dataclass(frozen=True)
class Crs:
    """A CRS as WKT, which is empty if there is none, and the name under which QGIS shows it."""

    wkt: str = ""
    name: str = "no CRS"

    @cached_property
    def reference(self) -> Any:
        """The OSR object, with x east and y north as in QGIS."""
        reference = osr.SpatialReference()
        checked(f"read the CRS {self.name}", reference.SetFromUserInput, self.wkt)
        reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
        return reference

    @cached_property
    def is_on_earth(self) -> bool:
        return bool(self.wkt and (self.reference.IsGeographic() or self.reference.IsProjected()))

    @cached_property
    def is_geographic(self) -> bool:
        return bool(self.wkt and self.reference.IsGeographic())

    def differs_from(self, other: Crs) -> bool:
        """Whether coordinates must be transformed. Without a CRS on both sides they stand as they are."""
        if self.wkt == other.wkt or not (self.is_on_earth and other.is_on_earth):
            return False
        return not self.reference.IsSame(other.reference)


class Reprojection:
    """Transforms arrays of points, from any thread. A point that has no image becomes NaN."""

    def __init__(self, source: Crs, target: Crs) -> None:
        self._doing = f"transform from {source.name} to {target.name}"
        self._transform = required(self._doing, osr.CreateCoordinateTransformation, source.reference, target.reference)
        self._lock = threading.Lock()

    def __call__(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = np.stack([x.ravel(), y.ravel()], axis=1).astype("<f8")
        with self._lock:
            moved = self._as_one_line(points) if len(points) else points
        return moved[:, 0].reshape(x.shape), moved[:, 1].reshape(x.shape)

    def _as_one_line(self, points: np.ndarray) -> np.ndarray:
        """Passing points as one line's WKB is several times faster than as a list."""
        line = ogr.CreateGeometryFromWkb(struct.pack("<BII", 1, ogr.wkbLineString, len(points)) + points.tobytes())
        try:
            if not checked(self._doing, line.Transform, self._transform) and line.GetPointCount() == len(points):
                return np.frombuffer(line.ExportToWkb(ogr.wkbNDR), "<f8", offset=9).reshape(-1, 2)
        except GdalError:
            pass  # one point without an image fails the whole line
        return self._one_by_one(points)

    def _one_by_one(self, points: np.ndarray) -> np.ndarray:
        moved: list[Any] = []
        try:
            checked(self._doing, lambda: moved.extend(self._transform.TransformPoints(points.tolist())))
        except GdalError:
            if not moved and len(points) > 1:
                return np.concatenate([self._one_by_one(half) for half in np.array_split(points, 2)])
        result = np.array(moved)[:, :2] if moved else np.full_like(points, np.nan)
        return np.where(np.isfinite(result), result, np.nan)
