"""Distances on the ground from points to the points, polygons or pixels near them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...core.geodata.scanner import Scanner
from ...core.geodata.space.crs import Crs
from ...core.geodata.space.grid import Window, boxes_meet
from ...core.geodata.space.pixel_areas import geocentric
from .boxes import Pairs, measure_meeting
from .polygons import Edges, Polygons
from .run_table import RunTable

_DECIMALS = 6  # of a metre, so that a point on an outline or at exactly the limit does not fail by the last bit
_TRUE_TO_SCALE = 0.01  # a projection that distorts less than this is measured as it stands


@dataclass(frozen=True)
class Surroundings:
    """Points, and the ground within `reach` metres. A step (u, v) from one is √(xx u² + 2 xy u v + yy v²) long."""

    x: np.ndarray
    y: np.ndarray
    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray
    reach: float

    @classmethod
    def of(cls, places: np.ndarray, crs: Crs, reach: float) -> Surroundings:
        """`places` are x and y, shaped (2, points)."""
        x, y = places
        unit = crs.reference.GetLinearUnits() ** 2 if crs.is_on_earth else 1
        scales = np.broadcast_to(np.array([[unit], [0], [unit]], float), (3, len(x)))
        if reach and (crs.is_geographic or crs.projection) and np.isfinite(x).any():
            probe_x, probe_y = np.meshgrid(*(np.linspace(np.nanmin(axis), np.nanmax(axis), 5) for axis in (x, y)))
            errors = _scales(probe_x.ravel(), probe_y.ravel(), crs) - scales[:, :1]
            if not (np.abs(errors) < 2 * _TRUE_TO_SCALE * unit).all():
                scales = np.where(np.isnan(measured := _scales(x, y, crs)), scales, measured)
        elif crs.is_geographic:
            scales = scales * (crs.reference.GetSemiMajor() / crs.radian) ** 2
        xx, xy, yy = scales
        return cls(x, y, xx, xy, yy, reach)

    @property
    def boxes(self) -> np.ndarray:
        margin = (self.reach + 10.0**-_DECIMALS) / np.sqrt(self.xx * self.yy - self.xy**2)
        across, down = margin * np.sqrt(self.yy), margin * np.sqrt(self.xx)
        return np.stack([self.x - across, self.y - down, self.x + across, self.y + down])

    def near_points(self, places: np.ndarray, scanner: Scanner) -> Pairs:
        x, y = places
        return self._near_edges(self.boxes, Edges(x, y, x, y, np.arange(len(x)), np.ones(len(x))), scanner)

    def near_polygons(self, polygons: Polygons, scanner: Scanner) -> Pairs:
        """Inside a polygon, the distance is 0."""
        places = np.stack([self.x, self.y] * 2)
        boxed = measure_meeting(places, polygons.shapes.bounds, lambda a, b: Pairs(a, b, np.zeros(len(a))), scanner)
        inside = boxed.only(polygons.contain(boxed.second, self.x[boxed.first], self.y[boxed.first], scanner))
        return Pairs.joined([inside, self._near_edges(self.boxes, polygons.edges, scanner)]).reduced(np.minimum)

    def near_pixels(self, table: RunTable, scanner: Scanner) -> Pairs:
        """The points must be in the raster's CRS."""
        grid, boxes = table.grid, self.boxes
        under = table.at(*grid.locate(self.x, self.y, grid.crs))
        inside = Pairs(np.arange(len(under)), under, np.zeros(len(under))).only(under >= 0)

        def work(band: Window) -> Pairs:
            edges = table.outlines(band, 8).moved(grid.to_world)
            low, high = np.split(edges.boxes, 2)
            near = boxes_meet(boxes, (*low.min(axis=1, initial=np.inf), *high.max(axis=1, initial=-np.inf)))
            return self._near_edges(np.where(near, boxes, np.nan), edges, scanner.quiet())

        return Pairs.joined([inside, *scanner.map(table.bands() if self.reach else [], work)]).reduced(np.minimum)

    def _near_edges(self, boxes: np.ndarray, edges: Edges, scanner: Scanner) -> Pairs:
        def measure(point: np.ndarray, edge: np.ndarray) -> Pairs:
            x0, y0, x1, y1, feature, _ = edges.only(edge)
            xx, xy, yy = self.xx[point], self.xy[point], self.yy[point]
            u, v, du, dv = self.x[point] - x0, self.y[point] - y0, x1 - x0, y1 - y0
            along = (xx * u * du + xy * (u * dv + v * du) + yy * v * dv) / (xx * du**2 + 2 * xy * du * dv + yy * dv**2)
            along = np.clip(np.nan_to_num(along), 0, 1)
            u, v = u - along * du, v - along * dv
            distance = np.round(np.sqrt(xx * u**2 + 2 * xy * u * v + yy * v**2), _DECIMALS)
            return Pairs(point, feature, distance).only(distance <= self.reach).reduced(np.minimum)

        return measure_meeting(boxes, edges.boxes, measure, scanner)


def _scales(x: np.ndarray, y: np.ndarray, crs: Crs) -> np.ndarray:
    """The xx, xy and yy of `Surroundings`, from small steps in geocentric space."""
    step = 1e-6 * crs.radian
    x, y = np.stack([x, x + step, x]), np.stack([y, y, y + step])
    here, east, north = geocentric(crs, x, y)
    across, down = (east - here) / step, (north - here) / step
    return np.stack([(a * b).sum(axis=-1) for a, b in ((across, across), (across, down), (down, down))])
