"""The maps of a comparison: their order, their shared classes, and each one on its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from ..core.errors import CancelledError, GeoF1Error
from ..core.geodata.io.raster import Raster, RasterSource
from ..core.geodata.space.warp import AlignedRaster
from ..core.metrics.classes.values import MapClass
from ..core.metrics.confusion.crosstab import CrossTable
from ..core.metrics.confusion.matrix import positions_among, renumbered
from . import wording


def finest_first(maps: Sequence[RasterSource]) -> list[RasterSource]:
    """The maps in an order that does not depend on the given one. Counting happens on the first one's grid."""
    rasters = [Raster(source) for source in sorted(maps, key=lambda source: (source.path, source.name))]
    grid = rasters[0].grid
    rasters.sort(key=lambda raster: -round(AlignedRaster(raster, grid).scale, 6))
    return [raster.source for raster in rasters]


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which map an error is about."""
    try:
        yield
    except CancelledError:
        raise
    except GeoF1Error as error:
        raise GeoF1Error(wording.ABOUT_MAP(name=name, finding=error.message)) from error


def shared_classes(tables: Sequence[CrossTable]) -> tuple[MapClass, ...]:
    """The classes of all tables by code, each as the first table that names it has it."""
    entries = sorted(
        (entry for table in tables for entry in table.matrix.classes), key=lambda entry: not entry.is_named
    )
    by_code = {entry.code: entry for entry in reversed(entries)}
    return tuple(by_code[code] for code in sorted(by_code))


def shared_lookup(table: CrossTable, classes: Sequence[MapClass]) -> tuple[np.ndarray, np.ndarray]:
    """For the values of a table's reference and of its map, the index among `classes`, or the Status."""
    shared = positions_among(table.matrix.classes, classes)
    return renumbered(table.lookup.reference, shared), renumbered(table.lookup.map, shared)
