"""The class of each pixel of a stack once its shares are multiplied by weights, and the raster of these classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...findings import Finding, note
from ...metrics.classes.values import MapClass
from ..io.encodings import highest
from ..io.raster import CLASSIFIED
from ..io.raster_writing import Coding, type_for_codes
from ..io.score_stack import ScoreStack
from ..scanner import Scanner
from ..space.grid import Window
from . import wording
from .writing import write_confidence, write_whole


def logit_findings(stack: ScoreStack) -> list[Finding]:
    return [note(wording.LOGITS())] if stack.are_logits else []


def winners(stack: ScoreStack, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The index of the band with the highest weighted share. `weights` broadcast to the (bands, ...) of `scores`."""
    if (weights == 1).all():
        return highest(scores)
    kind = np.promote_types(scores.dtype, np.float32)
    # A softmax keeps the order of the bands, so it need not be worked out.
    return highest(scores + np.log(weights).astype(kind) if stack.are_logits else scores * weights.astype(kind))


@dataclass(frozen=True)
class WeightedStack:
    """A stack with a class and a weight for each band. If `is_recoded`, no class table may change the codes again."""

    stack: ScoreStack
    classes: Sequence[MapClass]
    weights: np.ndarray
    is_recoded: bool = True

    def winners(self, window: Window) -> np.ndarray:
        """Each pixel's band, or one past the last where there is no score."""
        scores = self.stack.read(window)
        bands = winners(self.stack, scores.values, self.weights[:, None, None])
        return bands if scores.gaps is None else np.where(scores.gaps, bands.dtype.type(self.stack.count), bands)

    def write_classes(self, path: Path, legend: dict[int, tuple[str, str]], scanner: Scanner) -> None:
        kind = type_for_codes(codes := [entry.code for entry in self.classes])
        by_band = np.array([*codes, kind.max], kind.dtype)
        coding = Coding(kind.dtype, kind.max, legend, {CLASSIFIED: "1"} if self.is_recoded else {})
        write_whole(path, self.stack.raster, coding, lambda window: by_band.take(self.winners(window)), scanner)

    def write_confidence(self, path: Path, scanner: Scanner) -> None:
        """The winning band's part of the weighted shares."""

        def confidence(window: Window) -> np.ndarray:
            scores = self.stack.read(window)
            shares = self.stack.shares(scores.values)
            shares *= self.weights[:, None, None].astype(np.float32)
            winning = shares.max(axis=0) / shares.sum(axis=0)
            return winning if scores.gaps is None else np.where(scores.gaps, np.float32(np.nan), winning)

        write_confidence(path, self.stack.raster, confidence, scanner)
