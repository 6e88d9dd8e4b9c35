"""Chooses the weights on a bounded sample of the labelled pixels, for all the ground and for each fold."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..core.geodata.io.score_stack import ScoreStack
from ..core.geodata.scores.labelled_ground import FOLDS, LabelledGround
from ..core.geodata.scores.stack_pixels import StackSample, sample_stack
from .best_weights import LabelledPixels, best_weights

DRAWN_SCORES = 2**22  # bounds memory
STEERING_PIXELS = 2**16  # bounds time
_NO_SHARE = -1e4  # as a logarithm, beyond the reach of any weight


def choose_weights(
    stack: ScoreStack, ground: LabelledGround, class_of_band: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """The weight of each band, and the weights tuned without each fold, shaped (bands, folds)."""
    scanner = ground.aligned.scanner
    sample = sample_stack(stack, ground, DRAWN_SCORES // max(stack.count, 8))
    if len(sample.truth) > STEERING_PIXELS:
        sample = _thinned(sample, class_of_band, classes)
    logs = np.maximum(np.log(sample.shares), _NO_SHARE)
    pixels = LabelledPixels(logs, sample.truth, sample.sizes, class_of_band, classes)

    def tune(without: int) -> np.ndarray:
        return best_weights(pixels.where(sample.folds != without), scanner.check_cancelled, thorough=without == FOLDS)

    whole, *by_fold = scanner.map([FOLDS, *range(FOLDS)], tune)
    return whole, np.stack(by_fold, axis=1)


def _thinned(sample: StackSample, class_of_band: np.ndarray, classes: int) -> StackSample:
    """Half is spread evenly over the classes, and half over each band's likeliest false alarms."""
    by_class = np.bincount(sample.truth, sample.sizes, classes)
    appeal = 1 / by_class[sample.truth] / np.count_nonzero(by_class)
    for shares, own in zip(sample.shares, class_of_band):
        threat = np.where(sample.truth == own, 0, shares)
        appeal += threat / ((threat * sample.sizes).sum() or 1) / len(class_of_band)
    appeal *= sample.sizes
    chances = np.minimum(appeal / appeal.sum() * STEERING_PIXELS, 1)
    # A systematic draw, class by class, so that each keeps its size.
    order = sample.truth.argsort(kind="stable")
    kept = order[np.diff(np.floor(chances[order].cumsum() + 0.5), prepend=0) > 0]
    sizes = sample.sizes[kept] / chances[kept]
    return replace(
        sample, shares=sample.shares.take(kept, axis=1), truth=sample.truth[kept], sizes=sizes, folds=sample.folds[kept]
    )
