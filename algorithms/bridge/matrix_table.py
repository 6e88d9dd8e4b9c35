"""OUTPUT_MATRIX: the stored form of a confusion matrix, which `combine` reads back. See docs/formats.md."""

from __future__ import annotations

import hashlib
import os

import numpy as np

from ..metrics.crosstab import CrossTable
from ..metrics.matrix import ConfusionMatrix
from ..metrics.pooling import Tile, reading_of
from .job import Job
from .outputs import Layer

# The parameters that say which ground was counted.
_IDENTIFYING = ("INPUT", "BAND", "REFERENCE_RASTER", "REFERENCE_BAND", "REFERENCE_VECTOR", "CLASS_FIELD", "AREA")


def tile_of(job: Job, table: CrossTable) -> Tile:
    """A run's counts, with what pooling must know about them."""
    sides = table.reading.map_side, table.reading.reference_side
    return Tile(
        job.inputs["INPUT"].name,
        _fingerprint(job, table.matrix),
        table.ledger.unit,
        table.matrix,
        *map(reading_of, sides),
    )


def to_layer(tile: Tile) -> Layer:
    """A row for each non-empty cell."""
    matrix = tile.matrix
    cells = np.column_stack([matrix.counts, matrix.unmapped])
    rows, columns = np.nonzero(cells)
    codes = [*(entry.code for entry in matrix.classes), None]
    names = [*(entry.name for entry in matrix.classes), None]
    colors = [*(entry.color for entry in matrix.classes), None]
    count = len(rows)
    return Layer.table(
        f"{tile.name}: confusion matrix",
        {
            "reference": (int, (codes[row] for row in rows)),
            "ref_name": (str, (names[row] for row in rows)),
            "map": (int, (codes[column] for column in columns)),
            "map_name": (str, (names[column] for column in columns)),
            "count": (int, cells[rows, columns].tolist()),
            "ref_color": (str, (colors[row] for row in rows)),
            "map_color": (str, (colors[column] for column in columns)),
            "missed": (int, [int(matrix.missed.any())] * count),
            "partial": (int, [int(matrix.partial)] * count),
            "unit": (str, [tile.unit] * count),
            "ref_read": (str, [tile.reference_reading] * count),
            "map_read": (str, [tile.map_reading] * count),
            "tile": (str, [tile.name] * count),
            "source": (str, [tile.source] * count),
        },
    )


def _fingerprint(job: Job, matrix: ConfusionMatrix) -> str:
    """Equal for two runs on the same layers with the same result. It gives away no path."""
    arguments = [argument for argument in job.inputs.arguments if argument.name in _IDENTIFYING]
    places = [os.path.realpath(a.value) if os.path.exists(a.value) else a.value for a in arguments]
    digest = hashlib.sha256(repr(places).encode(errors="replace"))
    digest.update(matrix.counts.tobytes())
    return f"id-{digest.hexdigest()[:16]}"
