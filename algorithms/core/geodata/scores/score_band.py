"""One band of scores, and the map that a threshold makes of it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import GeoF1Error
from ...findings import Finding, note
from ...metrics.classes.values import Encoding
from ..io.class_raster import encoding_of
from ..io.encodings import NEVER_BRIGHT, WHOLES
from ..io.raster import THRESHOLDED, Raster, RasterSource
from ..io.raster_writing import Coding
from ..io.score_stack import ScoreStack, open_stack
from ..scanner import Scanner
from ..space.grid import Window
from . import wording
from .writing import write_whole

USUAL_CUT = 0.5
_NO_SCORE = 255


@dataclass(frozen=True)
class ScoreBand:
    """`stack` is the stack of scores that the band is one of, if any. Of logits, the score is the softmax share."""

    raster: Raster
    stack: ScoreStack | None
    is_softmax: bool

    @property
    def index(self) -> int:
        """Among the stack's bands."""
        return self.stack.raster.bands.index(self.raster.bands[0]) if self.stack else 0

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(np.float32) if self.is_softmax else self.raster.dtype

    @property
    def is_descending(self) -> bool:
        """Whether a higher stored value is a lower score."""
        return not self.is_softmax and self.raster.scale < 0

    @property
    def findings(self) -> list[Finding]:
        return [note(wording.SOFTMAX(band=self.raster.bands[0]))] if self.is_softmax else []

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """The values, which `scores` turns into scores, and where there are none."""
        if not (self.stack and self.is_softmax):
            pixels = self.raster.read(window)
            blank = self.raster.blanks(pixels)
            for piece in self.stack.raster.pieces(window) if self.stack else ():
                self._settle_fills(piece, pixels.values[piece.within(window)], blank[piece.within(window)])
            return pixels.values.clip(0, 1) if self.stack and self.stack.are_fractions else pixels.values, blank
        shares = np.empty(window.shape, np.float32)
        for piece in self.stack.raster.pieces(window):
            scores, part = self.stack.read(piece), shares[piece.within(window)]
            part[:] = self.stack.shares(scores.values)[self.index]
            if scores.gaps is not None:
                part[scores.gaps > 0] = np.nan
        return shares, np.isnan(shares)

    def _settle_fills(self, piece: Window, values: np.ndarray, blank: np.ndarray) -> None:
        """In a stack, a fill value, or no-data that a share can have, is a score unless all bands have it."""
        low, high = values.min(), values.max()
        declared = set() if self.raster.nodata is None else {self.raster.nodata}
        doubtful = (NEVER_BRIGHT - declared) | (declared & {0, *WHOLES})
        fills = [value for value in doubtful if not (value < low or value > high)]
        if self.stack and fills and (doubt := np.isin(values, fills)).any():
            gaps = self.stack.read(piece).gaps
            blank[doubt] = gaps is not None and gaps[doubt] > 0

    def scores(self, values: np.ndarray) -> np.ndarray:
        return values if self.is_softmax else self.raster.scaled(values)

    def mask(self, window: Window, threshold: float) -> np.ndarray:
        """1 from the threshold up, 0 below it, and 255 where there is no score."""
        values, blank = self.read(window)
        mask = (self.scores(values) >= threshold).view(np.uint8)
        mask[blank] = _NO_SCORE
        return mask

    def write_mask(self, path: Path, threshold: float, legend: dict[int, tuple[str, str]], scanner: Scanner) -> None:
        coding = Coding(np.dtype(np.uint8), _NO_SCORE, legend, {THRESHOLDED: repr(threshold)})
        write_whole(path, self.raster, coding, lambda window: self.mask(window, threshold), scanner)


def open_band(source: RasterSource) -> ScoreBand:
    """The chosen band, or the only one. A sample of the others tells whether they make a stack of scores."""
    raster, stack = Raster(source), open_stack(source)
    if source.band in stack.raster.bands and stack.count > 1 and _holds_scores(stack):
        return ScoreBand(raster, stack, stack.are_logits and not stack.could_be_indices)
    return ScoreBand(raster, None, False)


def are_probabilities(lowest: float, highest: float) -> bool:
    return bool(lowest >= -1e-6 and highest <= 1 + 1e-6)


def _holds_scores(stack: ScoreStack) -> bool:
    try:
        return encoding_of(stack.raster) is Encoding.SCORES
    except GeoF1Error:  # such as imagery, of which one band may still serve as an index
        return False
