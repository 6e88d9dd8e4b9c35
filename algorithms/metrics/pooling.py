"""Pools the confusion matrices of tiles into the one that assessing them together would give."""

from __future__ import annotations

from dataclasses import dataclass

from .matrix import ConfusionMatrix
from .reading import Side, mask_findings


@dataclass(frozen=True)
class Tile:
    """One stored matrix. `source` identifies the run; the readings are as `reading_of` gives them."""

    name: str
    source: str
    unit: str
    matrix: ConfusionMatrix
    map_reading: str | None
    reference_reading: str | None


def reading_of(side: Side) -> str | None:
    """ "mask" if reading a layer as a mask changed its counts, "classes" if it cannot be a mask, else None."""
    if any(mask_findings(side)):
        return "mask"
    return None if side.looks_like_mask else "classes"
