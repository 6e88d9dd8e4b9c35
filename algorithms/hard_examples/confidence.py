"""Opens SCORES as the model's confidence in its own answer."""

from __future__ import annotations

import numpy as np

from ..core.geodata.io.class_raster import DecodedRaster, encoding_of
from ..core.geodata.io.raster import Pixels, Raster, RasterSource
from ..core.geodata.io.score_stack import ScoreStack, open_stack, scores_in
from ..core.metrics.classes.values import Encoding


def open_confidence(source: RasterSource) -> Raster:
    """One band as it is, or a stack of scores as the share of its winning class."""
    raster = Raster(source)
    is_stack = len(raster.bands) > 1 and not raster.is_lossy and encoding_of(raster) is Encoding.SCORES
    return _WinningShare(open_stack(source)) if is_stack else raster


class _WinningShare(DecodedRaster):
    def __init__(self, stack: ScoreStack) -> None:
        super().__init__(stack.source, Encoding.SCORES)
        self._scores, self.dtype = stack, np.dtype(np.float32)

    def _to_pixels(self, bands: np.ndarray, gaps: np.ndarray | None) -> Pixels:
        scores = scores_in(self._scores.raster, bands, gaps)
        return Pixels(self._scores.shares(scores.values).max(axis=0), scores.gaps)
