"""The map and its errors as the report draws them: two pictures with outlines, dots and a scale bar on top."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..core.geodata.geometry.shapes import POLYGON, Shapes
from ..core.geodata.space.grid import Grid, Window
from ..core.geodata.space.pixel_areas import geocentric
from ..core.metrics.classes.values import MapClass
from ..core.report import colors
from ..core.report.pictures import picture
from .overview import Sampled

WIDTH = 400  # of the drawing's longer side
# From no errors to nothing but errors; past the first it darkens steadily, so it also reads in grey.
ERROR_RAMP = ("#a6c8e4", "#fde0bf", "#fdb97d", "#f78b3d", "#dd5e0c", "#a63d02", "#6b2503")
_ERROR_STEPS = (0, 0.15, 0.3, 0.5, 0.7, 0.9)
_NO_REFERENCE = "#e4e6e9"
_MOST_MARKS, _MOST_VERTICES = 2500, 20_000
_SMALLEST_OUTLINE = 5  # a smaller site is a dot


@dataclass(frozen=True)
class MapPictures:
    """Places are in a view box of `width` by `height`; `outlines` and `dots` are SVG paths."""

    width: float
    height: float
    is_south_up: bool
    map: str
    legend: list[MapClass]
    outlines: str
    dots: str
    errors: str
    error_dots: list[tuple[float, float, str]]
    bar: float  # the scale bar's length in the view box
    bar_length: float  # and on the ground


def draw(sampled: Sampled, marks: Shapes | None, grid: Grid, *, as_dots: bool) -> MapPictures:
    """`marks` are the reference's points or sites in the map's pixels. `as_dots` says how to show the errors."""
    frame, cell, (height, width) = sampled.frame, sampled.cell, sampled.classes.shape
    across, down = _pixel_sides(grid, frame)
    scale = WIDTH / max(width * across, height * down)
    zoom_x, zoom_y = scale * across, scale * down
    shades = np.where(np.isnan(sampled.errors), -1, np.searchsorted(_ERROR_STEPS, sampled.errors))
    painted = -1 if as_dots else shades.repeat(cell, 0).repeat(cell, 1)[:height, :width]
    rows, columns = np.nonzero((shades >= 0) & as_dots)
    order = np.argsort(shades[rows, columns], kind="stable")
    error_dots = [
        (
            round(min((column + 0.5) * cell, width) * zoom_x, 1),
            round(min((row + 0.5) * cell, height) * zoom_y, 1),
            ERROR_RAMP[shades[row, column]],
        )
        for row, column in zip(rows[order].tolist(), columns[order].tolist())
    ]
    step, outlines, dots = sampled.step, "", ""
    if marks:
        outlines, dots = _paths(marks.moved((marks.x - frame.x) * zoom_x / step, (marks.y - frame.y) * zoom_y / step))
    quarter = width * step * across / 4
    power = 10 ** math.floor(math.log10(quarter))
    length = max(factor * power for factor in (1, 2, 5) if factor * power <= quarter * (1 + 1e-9))
    return MapPictures(
        width=round(width * zoom_x, 1),
        height=round(height * zoom_y, 1),
        is_south_up=grid.transform[5] > 0,
        map=picture(sampled.classes + 1, ["#ffffff", *map(colors.class_color, sampled.legend)]),
        legend=sampled.legend,
        outlines=outlines,
        dots=dots,
        errors=picture(
            np.where(painted >= 0, painted + 2, sampled.classes >= 0), ["#ffffff", _NO_REFERENCE, *ERROR_RAMP]
        ),
        error_dots=error_dots,
        bar=round(length * scale / step, 1),
        bar_length=length,
    )


def _pixel_sides(grid: Grid, frame: Window) -> list[float]:
    """The width and height of the pixel in a frame's middle: in metres or, off the globe, in the map's units."""
    steps = np.array([[-0.5, 0], [0.5, 0]])  # both ends, of both sides
    x, y = grid.to_world(frame.x + frame.width / 2 + steps, frame.y + frame.height / 2 + steps[:, ::-1])
    ends = np.stack([x, y], axis=-1)
    if grid.is_on_globe and np.isfinite(places := geocentric(grid.crs, x, y)).all():
        ends = places
    return list(np.linalg.norm(ends[1] - ends[0], axis=-1).tolist())


def _paths(shapes: Shapes) -> tuple[str, str]:
    """The outlines of the rings that are large enough, and a dot for the others; of very many, an even spread."""
    outlines, dots, spread = [], [], max(math.ceil((len(shapes.offsets) - 1) / _MOST_MARKS), 1)
    rings = list(zip(shapes.offsets[:-1:spread].tolist(), shapes.offsets[1::spread].tolist()))
    stride = max(sum(stop - start for start, stop in rings) // _MOST_VERTICES, 1)
    for start, stop in rings:
        x, y = shapes.x[start:stop].tolist(), shapes.y[start:stop].tolist()
        if max(max(x) - min(x), max(y) - min(y)) < _SMALLEST_OUTLINE:
            dots.append(f"M{(min(x) + max(x)) / 2:.1f} {(min(y) + max(y)) / 2:.1f}h0")
        else:
            step = stride if stop - start > 8 * stride else 1
            corners = " ".join(f"{a:.1f} {b:.1f}" for a, b in zip(x[::step], y[::step]))
            outlines.append(f"M{corners}{'z' if shapes.dimension == POLYGON else ''}")
    return "".join(outlines), "".join(dots)
