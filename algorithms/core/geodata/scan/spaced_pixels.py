"""Evenly spaced pixels of the layers, from which the reports draw their pictures."""

from __future__ import annotations

import math

import numpy as np

from ..space.grid import Window
from .window_layers import WindowLayers


class SpacedPixels:
    """An observer of every `step`th row and column of a frame, so that at most `side` lie along each of its sides.

    `reference` and `map` hold the codebook indices there, and -1 where nothing is assessed.
    """

    def __init__(self, frame: Window, side: int) -> None:
        self.frame, self.step = frame, math.ceil(max(frame.shape) / side)
        self.reference, self.map = np.full((2, *(math.ceil(size / self.step) for size in frame.shape)), -1, np.int16)

    def see(self, layers: WindowLayers) -> None:
        """Windows write to pixels of their own, so there is nothing to merge."""
        frame, step, part = self.frame, self.step, layers.window.clipped(self.frame)
        rows = np.arange(part.y + (frame.y - part.y) % step, part.bottom, step)[:, None]
        columns = np.arange(part.x + (frame.x - part.x) % step, part.right, step)
        assessed, (reference, mapped, *_) = layers.at(layers.window.position(columns, rows).ravel())
        places = ((rows - frame.y) // step * self.map.shape[1] + (columns - frame.x) // step).ravel()[assessed]
        self.reference.put(places, reference)
        self.map.put(places, mapped)

    def merge(self, part: None) -> None:
        pass
