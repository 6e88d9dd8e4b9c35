"""The places that are ranked: squares where the reference is complete, and otherwise its points or its sites."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

import numpy as np

from ..core.geodata.geometry.shapes import polygon_wkb
from ..core.geodata.scan.vector_layers import PointLayer
from ..core.geodata.space.grid import Grid, Window
from .ranking import ERRORS
from .wrong_pixels import WrongPixels

_AROUND_POINT = 10  # pixels that its picture shows


class PlaceKind(Enum):
    SQUARES = auto()
    POINTS = auto()
    SITES = auto()


@dataclass(frozen=True)
class Example:
    """A chosen place. `outline` is WKB, `chip` is of full size, and `view` is what the report shows.

    `labelled` says which of the chip's pixels are the example's own, unless all are.
    """

    outline: bytes
    chip: Window
    view: Window
    feature_id: int | None = None
    labelled: np.ndarray | None = None


class Places(Protocol):
    @property
    def kind(self) -> PlaceKind: ...

    def scan(self, rate: Callable[[np.ndarray], np.ndarray], merge: Callable[[np.ndarray], None]) -> None:
        """Pass all the ERRORS rows of some places at a time to `rate`, and its results to `merge`."""

    def example(self, place: int) -> Example: ...


@dataclass(frozen=True)
class Squares:
    """Squares tile the grid from its top left corner, and are numbered row by row."""

    pixels: WrongPixels
    size: int
    kind = PlaceKind.SQUARES

    def scan(self, rate: Callable[[np.ndarray], np.ndarray], merge: Callable[[np.ndarray], None]) -> None:
        def errors(window: Window) -> np.ndarray:
            wrong, _ = self.pixels.find(window, self.size)
            columns, rows = window.pixel(wrong.starts)
            return self.pixels.add_up(wrong, rows // self.size * self._across + columns // self.size)

        self.pixels.aligned.scanner.scan(self.pixels.windows(multiple=self.size), lambda w: rate(errors(w)), merge)

    def example(self, place: int) -> Example:
        down, across = divmod(place, self._across)
        grid = self.pixels.aligned.grid
        chip = chip_at(grid, across * self.size, down * self.size, self.size)
        return Example(_outline(grid, chip), chip, chip.clipped(grid.window))

    @property
    def _across(self) -> int:
        return math.ceil(self.pixels.aligned.grid.width / self.size)


@dataclass(frozen=True)
class Points:
    """Each wrong point has a square around it. `weights` are those of the layer's points, in the matrix's unit."""

    pixels: WrongPixels
    size: int
    layer: PointLayer
    weights: np.ndarray
    kind = PlaceKind.POINTS

    def scan(self, rate: Callable[[np.ndarray], np.ndarray], merge: Callable[[np.ndarray], None]) -> None:
        aligned, used = self.pixels.aligned, self.weights > 0

        def errors(window: Window) -> np.ndarray:
            if (runs := aligned.runs(window)) is None:
                return np.zeros(0, ERRORS)
            found = self.pixels.add_up(*self.pixels.among_points(runs, used))
            found["weight"] = found["solid_weight"] = self.weights[found["place"]]
            return found

        aligned.scanner.scan(self.pixels.windows(margin=0), lambda window: rate(errors(window)), merge)

    def example(self, place: int) -> Example:
        layer, grid = self.layer, self.pixels.aligned.grid
        x, y = int(layer.column[place]), int(layer.row[place])
        chip = chip_at(grid, x - self.size // 2, y - self.size // 2, self.size)
        view = Window(x, y, 1, 1).grown(_AROUND_POINT, grid.window)
        return Example(_outline(grid, chip), chip, view, layer.placed.features.records.ids[layer.feature[place]])


def chip_at(grid: Grid, x: int, y: int, size: int) -> Window:
    """A square from this corner, shifted inward if it would leave the grid. Only a smaller grid it still leaves."""
    return Window(max(min(x, grid.width - size), 0), max(min(y, grid.height - size), 0), size, size)


def _outline(grid: Grid, chip: Window) -> bytes:
    part = chip.clipped(grid.window)
    columns = np.array([part.x, part.x, part.right, part.right, part.x])
    rows = np.array([part.y, part.bottom, part.bottom, part.y, part.y])
    return polygon_wkb(*grid.to_world(columns, rows))
