"""Reads a raster with one band of scores for each class: shares, logits, bytes or one-hot."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from ...errors import GeoF1Error
from ...metrics.classes.values import FILL_VALUES, Encoding, Gap, Kind, LayerValues
from ..space.grid import Window
from . import wording
from .encodings import adds_up, are_logits, scored_pixels, to_shares, unscored
from .raster import MASKED, Pixels, Raster, RasterSource

_INDEX = re.compile(r"[gm]?nd[a-z]{2}|evi2?|[mo]?savi|d?nbr2?|[vh]{2}", re.IGNORECASE)  # or a radar polarisation


class ScoreStack:
    """All bands of a source but a true alpha band. `sample` is some of its scored pixels. Any thread may read."""

    def __init__(self, raster: Raster, sample: np.ndarray) -> None:
        self.raster, self.source, self.grid = raster, raster.source, raster.grid
        self.count, self.names, self.are_logits = len(raster.bands), raster.band_names, are_logits(sample)
        # Whether the bands are stored as shares from 0 to 1, which resampling may have overshot.
        is_unscaled_float = raster.dtype.kind == "f" and set(raster.scalings.values()) == {(1, 0)}
        self.are_fractions = bool(is_unscaled_float and adds_up(sample) and sample.max() < 2)
        # Whether they lie within -1 and 1, as NDVI does, or one is described as such a measurement.
        values = sample[sample != raster.scaled(raster.nodata or 0)]
        self.could_be_indices = bool(np.abs(values).max(initial=0) <= 1 or any(map(_INDEX.fullmatch, self.names)))

    def check(self) -> None:
        """Stop unless there are several bands."""
        if self.count < 2:
            raise GeoF1Error(wording.ONE_BAND(layer=self.source.name))

    def read(self, window: Window) -> Pixels:
        """As `scores_in`, in one call to GDAL. `Raster.pieces` gives windows that are small enough."""
        return scores_in(self.raster, *self.raster.read_bands(window))

    def shares(self, scores: np.ndarray) -> np.ndarray:
        """Scores with the bands on the first axis, as Float32 shares that add up to 1."""
        return to_shares(scores, logits=self.are_logits)

    def layer_values(self) -> LayerValues:
        """The stack for the class rules: a value for each band, in order, and then Gap.MASKED and Gap.OUTSIDE."""
        values = [*range(1, self.count + 1), Gap.MASKED, Gap.OUTSIDE]
        return LayerValues(
            self.source.name, "map", Kind.RASTER, values, encoding=Encoding.SCORES, band_names=self.names
        )


def open_stack(source: RasterSource) -> ScoreStack:
    """Whatever the source's `band` is. If there are several, a sample tells how their scores are stored."""
    raster = Raster(replace(source, band=None))
    if len(raster.bands) == 1:
        return ScoreStack(raster, np.zeros((1, 0)))
    samples = [_scaled(raster, np.where(unscored(s, raster.nodata, FILL_VALUES), 0, s)) for s in raster.samples()]
    return ScoreStack(raster, scored_pixels(samples, None))


def scores_in(raster: Raster, stored: np.ndarray, gaps: np.ndarray | None) -> Pixels:
    """The scores in stored bands, shaped (bands, rows, columns). They keep their type unless they are scaled."""
    if (blank := unscored(stored, raster.nodata, FILL_VALUES)).any():
        marks = blank.view(np.uint8) * np.uint8(MASKED)
        gaps = marks if gaps is None else np.where(gaps, gaps, marks)
    return Pixels(_scaled(raster, stored), gaps)


def _scaled(raster: Raster, stored: np.ndarray) -> np.ndarray:
    scalings = [raster.scalings[number] for number in raster.bands]
    if set(scalings) == {(1, 0)}:
        return stored
    scales, offsets = np.array(scalings, np.float32).T[..., None, None]
    return stored * scales + offsets
