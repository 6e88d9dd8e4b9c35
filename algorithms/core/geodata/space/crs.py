"""Coordinate systems, and moving arrays of points between them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from osgeo import osr

from ..gdal_calls import GdalError, checked
from . import wording
from .proj_calls import Operation, reversed_pipeline, spatial_reference

# How many whole turns round the globe may lie between two ways of writing one longitude.
TURNS = range(-2, 3)
# In radians. The inverses of some projections are no more precise than this.
_ROUND_TRIP = 2e-4


@dataclass(frozen=True)
class Crs:
    """A CRS as WKT, which is empty if there is none, and the name under which QGIS shows it."""

    wkt: str = ""
    name: str = ""
    # Given another CRS, a longitude and a latitude: a PROJ pipeline to it that needs no download, if there is one.
    offline_pipeline: Callable[[Crs, float, float], str | None] | None = field(default=None, compare=False)
    # By another CRS's name: the PROJ pipeline that the user chose, and whether it leads from there to here.
    chosen: Mapping[str, tuple[str, bool]] = field(default_factory=dict, compare=False)

    @cached_property
    def reference(self) -> Any:
        """The OSR object, with x east and y north as in QGIS."""
        return checked(wording.UNREADABLE_CRS(crs=self.name), spatial_reference, self.wkt)

    @cached_property
    def is_on_earth(self) -> bool:
        """Whether it places coordinates on a globe, which may also be another planet's."""
        return bool(self.wkt and (self.reference.IsGeographic() or self.reference.IsProjected()))

    @cached_property
    def is_geographic(self) -> bool:
        return bool(self.wkt and self.reference.IsGeographic())

    @cached_property
    def geographic(self) -> Crs:
        """Longitude and latitude on this CRS's own datum."""
        return Crs(self.reference.CloneGeogCS().ExportToWkt(["FORMAT=WKT2_2018"]), self.name)

    @cached_property
    def radian(self) -> float:
        """The length of a radian of the equator, in this CRS's units."""
        if self.is_geographic:
            return 1 / self.reference.GetAngularUnits()
        return self.reference.GetSemiMajor() / self.reference.GetLinearUnits()

    @cached_property
    def limits(self) -> tuple[float, float]:
        """How far from zero x and y can be, and still mean a place."""
        across, up = (4 * math.pi, math.pi / 2 * (1 + 1e-6)) if self.is_geographic else (50, 50)
        return across * self.radian, up * self.radian

    # Before Python 3.12, cached properties that need each other can deadlock two threads.
    @property
    def projection(self) -> Projection | None:
        """None if the CRS is not projected, or PROJ cannot compute its projection both ways."""
        return _projection(self.wkt) if self.is_on_earth and not self.is_geographic else None

    @property
    def period(self) -> float:
        """The distance along x after which the ground repeats, as in degrees or Mercator; 0 if it does not."""
        if self.is_geographic:
            return round(2 * math.pi * self.radian, 9)
        return self.projection.period if self.projection else 0

    def differs_from(self, other: Crs) -> bool:
        """Whether coordinates must be transformed. Without a CRS on both sides they stand as they are."""
        if self.wkt == other.wkt or not (self.is_on_earth and other.is_on_earth):
            return False
        return not self.reference.IsSame(other.reference)

    def on_globe(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Which coordinates mean a place. The corners of most world maps do not, though PROJ may accept them."""
        if self.is_geographic:
            return np.abs(y) <= self.limits[1]
        if self.projection is None:
            return np.ones(x.shape, bool)
        back_x, back_y = self.projection.forward(*self.projection.inverse(x, y))
        return np.hypot(wrapped(back_x, x, self.period) - x, back_y - y) <= _ROUND_TRIP * self.radian

    def limb(self) -> tuple[np.ndarray, np.ndarray]:
        """A ring just inside the edge of the globe, as seen from the projection's origin."""
        angles = np.linspace(0, 2 * np.pi, 1441)
        inner = np.array(self.projection.origin if self.projection else (0, 0))[:, None]
        outer = inner + np.stack([np.cos(angles), np.sin(angles)]) * max(self.limits)
        for _ in range(28):
            middles = (inner + outer) / 2
            on_globe = self.on_globe(*middles)
            inner, outer = np.where(on_globe, middles, inner), np.where(on_globe, outer, middles)
        x, y = inner
        return x, y

    def middle(self, x: np.ndarray) -> float:
        """The middle of the shortest stretch that holds all x, which may run across the date line."""
        x = np.sort(x[np.isfinite(x)])
        if not len(x):
            return 0.0
        widest = np.argmax(np.diff(x, prepend=x[-1] - self.period)) if self.period else 0
        return float(x[widest - 1] + x[widest] + (self.period if widest else 0)) / 2


def wrapped(x: Any, near: Any, period: float) -> Any:
    """Move each x by whole turns to within half a turn of `near`. An x that is too far for that stays."""
    if not period:
        return x
    turns = np.floor((x - near) / period + (0.5 + 1e-13))
    return np.where(np.abs(turns) <= TURNS[-1], x - period * turns, x)


class Reprojection:
    """Transforms arrays of points, from any thread. A point that has no image becomes NaN."""

    def __init__(self, source: Crs, target: Crs) -> None:
        self._source, self._target = source, target
        self._operation, failure = Operation(source.wkt, target.wkt), wording.NO_TRANSFORMATION
        self._may_download = False
        if target.name in source.chosen:
            pipeline, backwards = source.chosen[target.name]
            self._operation = Operation(pipeline=reversed_pipeline(pipeline) if backwards else pipeline)
            failure = wording.CHOSEN_TRANSFORMATION_FAILS
        elif source.offline_pipeline and getattr(osr, "GetPROJEnableNetwork", bool)():
            self._may_download = not source.reference.IsSameGeogCS(target.reference)
        self._failure = failure(source=source.name, target=target.name)
        # On a sphere, PROJ shows a satellite the far side too. Those points do not come back to their place.
        is_see_through = "Geostationary" in target.wkt and not target.reference.GetInvFlattening()
        self._back = Operation(target.wkt, source.wkt) if is_see_through else None
        self._limits, self._turn = source.limits, source.period if source.is_geographic else 0

    def __call__(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        widest, highest = self._limits
        possible = ((np.abs(x) <= widest) & (np.abs(y) <= highest)).ravel()
        if turn := self._turn:
            # PROJ picks a datum transformation by longitudes from -180 to 180.
            x = np.where(beyond, wrapped(x, 0, turn), x) if (beyond := np.abs(x) > turn / 2).any() else x
            y = np.clip(y, -turn / 4, turn / 4)
        points = np.stack([x.ravel(), y.ravel()], axis=1).astype("<f8", copy=False)
        if possible.all():
            points = self._transformed(points)
        else:
            points[possible], points[~possible] = self._transformed(points[possible]), np.nan
        if self._back:
            back_x, back_y = self._back.apply(points, self._failure).T
            strays = np.hypot(wrapped(back_x, x.ravel(), self._source.period) - x.ravel(), back_y - y.ravel())
            points = np.where(strays[:, None] < _ROUND_TRIP * self._source.radian, points, np.nan)
        new_x, new_y = points.T
        return new_x.reshape(x.shape), new_y.reshape(x.shape)

    def _transformed(self, points: np.ndarray) -> np.ndarray:
        # One point first, since each failed download takes time.
        for tried in (points[len(points) // 2 :][:1], points) if self._may_download else (points,):
            moved = self._operation.apply(tried, self._failure)
            if self._may_download and self._go_offline(tried[np.isnan(moved).any(axis=1)]):
                return self._operation.apply(points, self._failure)
        return moved

    def _go_offline(self, lost: np.ndarray) -> bool:
        """PROJ may be set to download datum grids, as conda's is. If that fails, do as an offline PROJ does."""
        source, target = self._source, self._target
        if not len(lost) or source.offline_pipeline is None:
            return False
        x, y = source.projection.inverse(*lost.T) if source.projection else lost.T
        longitude, latitude = np.degrees(np.stack([x, y]) / source.geographic.radian)
        # Places that the projections themselves cannot reach say nothing about the datum.
        reached = np.flatnonzero(np.isfinite(target.projection.forward(x, y)[0] if target.projection else x))
        if not len(reached):
            return False
        middle = reached[len(reached) // 2]
        if pipeline := source.offline_pipeline(target, longitude[middle], latitude[middle]):
            self._operation, self._may_download = Operation(pipeline=pipeline), False
        return bool(pipeline)


def reprojected(x: np.ndarray, y: np.ndarray, source: Crs, target: Crs) -> tuple[np.ndarray, np.ndarray]:
    """Points in `target`, or as they are unless the two differ."""
    return Reprojection(source, target)(x, y) if source.differs_from(target) else (x, y)


@dataclass(frozen=True)
class Projection:
    """From the longitude and latitude of a CRS's own datum, and back. `meridian` is the central one, in degrees."""

    forward: Reprojection
    inverse: Reprojection
    meridian: float
    origin: tuple[float, float]  # a place on the globe, near the middle of the projection
    period: float


@lru_cache(maxsize=32)
def _projection(wkt: str) -> Projection | None:
    crs = Crs(wkt)
    forward, inverse = Reprojection(crs.geographic, crs), Reprojection(crs, crs.geographic)
    parameter = crs.reference.GetNormProjParm
    meridian = parameter("central_meridian", parameter("longitude_of_center", 0))
    parallel = parameter("latitude_of_origin", parameter("latitude_of_center", 0))
    probes = np.meshgrid(meridian + np.array([1, 41, -39]), [0.9 * parallel, 60, 0])
    with suppress(GdalError):
        x, y = forward(*np.radians(probes) * crs.geographic.radian)
        if np.isfinite(inverse(x, y)).any():
            # A projection is cylindrical if x follows from longitude alone, and y from latitude.
            is_cylindrical = np.ptp(x, axis=0).max() + np.ptp(y, axis=1).max() < 1e-9 * crs.radian
            period = abs(x[0, 1] - x[0, 0]) * 360 / 40 if is_cylindrical else 0
            return Projection(forward, inverse, meridian, (x[0, 0], y[0, 0]), period)
    return None
