"""Features in memory: their geometries as WKB, and the few attributes that a run needs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from osgeo import gdal, ogr

from ...errors import GeoF1Error
from ...metrics.classes.values import MAX_CLASSES, Gap, Legend, Value, parse_label
from .. import wording
from ..gdal_calls import GdalError, checked, required
from ..space.crs import Crs
from .codebook import Codebook

# Bulk reading needs GDAL 3.6; under an older one every layer is read through QGIS.
CAN_READ_IN_BULK = hasattr(ogr.Layer, "GetArrowStreamAsNumPy")


@dataclass(frozen=True)
class Records:
    """Feature ids, geometries and attribute columns. An empty cell is None."""

    ids: Sequence[int]
    geometries: Sequence[bytes | None]
    columns: dict[str, list[Any]]


@dataclass(frozen=True)
class Features:
    """A vector layer as QGIS shows it."""

    name: str
    crs: Crs
    records: Records
    class_field: str | None = None
    legend: Legend = field(default_factory=Legend)

    def __len__(self) -> int:
        return len(self.records.ids)

    def numbers(self, field: str) -> np.ndarray:
        """A field's cells; NaN where one is empty, or if there is no such field. Text raises ValueError."""
        cells = self.records.columns.get(field, [None] * len(self))
        return np.array([None if cell == "" else cell for cell in cells], float)

    def encode_classes(self, codebook: Codebook) -> np.ndarray:
        """The index of each feature's label. Without a class field all are class 1."""
        if self.class_field is None:
            return np.full(len(self), codebook.index(1))
        cells = self.records.columns[self.class_field]
        where = wording.FIELD_OF(field=self.class_field, layer=self.name)
        labels: dict[Any, Value] = {}
        for cell in dict.fromkeys(cells):
            label = parse_label(cell, where=where)
            labels[cell] = Gap.UNLABELLED if label is None else label
            if len(labels) % 1024 == 1 and len(set(labels.values()) - {Gap.UNLABELLED}) > MAX_CLASSES:
                break
        if len(set(labels.values()) - {Gap.UNLABELLED}) > MAX_CLASSES:
            raise GeoF1Error(wording.NOT_CLASSES(field=self.class_field, layer=self.name, most=MAX_CLASSES))
        indices = {cell: codebook.index(label) for cell, label in labels.items()}
        return np.fromiter(map(indices.__getitem__, cells), np.int64, len(cells))


def read_in_bulk(path: str, layer_key: str | int, fields: Sequence[str], check: Callable[[], None]) -> Records | None:
    """Read a whole layer of a file through OGR's columnar interface, some ten times faster than by feature.

    None for a layer on which the two would differ.
    """
    failure = wording.CANNOT_READ(path=path)
    dataset = required(failure, gdal.OpenEx, path, gdal.OF_VECTOR | gdal.OF_READONLY)
    layer = required(failure, dataset.GetLayer, layer_key)
    driver, names = dataset.GetDriver().ShortName, {column.GetName() for column in layer.schema}
    is_view_without_key = driver == "GPKG" and not layer.GetFIDColumn()
    may_have_null_geometries = driver == "FlatGeobuf" and not layer.TestCapability(ogr.OLCFastSpatialFilter)
    if is_view_without_key or may_have_null_geometries or names & {"OGC_FID", "wkb_geometry"}:
        return None
    layer.SetIgnoredFields([column.GetName() for column in layer.schema if column.GetName() not in fields])
    id_name, geometry_name = layer.GetFIDColumn() or "OGC_FID", layer.GetGeometryColumn() or "wkb_geometry"
    columns: dict[str, list[Any]] = {name: [] for name in (id_name, geometry_name, *fields)}
    stream = required(failure, layer.GetArrowStreamAsNumPy, ["MAX_FEATURES_IN_BATCH=32768"])
    while batch := checked(failure, stream.GetNextRecordBatch):
        check()
        for name, cells in columns.items():
            cells += _as_list(batch[name], geometry=name == geometry_name)
    del batch, stream  # before their dataset
    return Records(columns[id_name], columns[geometry_name], {name: columns[name] for name in fields})


def _as_list(column: np.ndarray, *, geometry: bool) -> list[Any]:
    cells = column.tolist()
    if geometry:
        return [cell if cell is None or type(cell) is bytes else bytes(cell) for cell in cells]
    if column.dtype.kind in "OS":
        texts = {cell: cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in set(cells)}
        return [texts[cell] for cell in cells]
    return cells


def layer_name(path: str, index: int) -> str:
    """The name of a file's layer; empty if it has no such layer."""
    dataset = required(wording.CANNOT_READ(path=path), gdal.OpenEx, path, gdal.OF_READONLY)
    return dataset.GetLayer(index).GetName() if index < dataset.GetLayerCount() else ""


def read_table(path: str) -> tuple[str, list[str], list[list[Any]]]:
    """The name, header and rows of a file's only table."""

    def read() -> tuple[str, list[str], list[list[Any]]]:
        dataset = required(
            wording.CANNOT_READ(path=path), gdal.OpenEx, path, gdal.OF_VECTOR | gdal.OF_READONLY | gdal.OF_VERBOSE_ERROR
        )
        if dataset.GetLayerCount() != 1:
            raise GeoF1Error(wording.SEVERAL_TABLES(path=path, count=dataset.GetLayerCount()))
        layer = dataset.GetLayer(0)
        header = [column.GetName() for column in layer.schema]
        # Text is several times faster to get than typed values.
        return layer.GetName(), header, [list(map(feature.GetFieldAsString, range(len(header)))) for feature in layer]

    return checked(wording.CANNOT_READ(path=path), read)


def tables_in(path: str, name: str = "") -> Iterator[tuple[list[str], Any]]:
    """The field names and features of a file's table of this name, or of all; nothing if OGR cannot open it."""
    dataset = _if_readable(path, gdal.OF_VECTOR)
    for layer in map(dataset.GetLayer, range(dataset.GetLayerCount())) if dataset is not None else ():
        if name.lower() in ("", layer.GetName().lower()):
            yield [column.GetName() for column in layer.schema], layer


def is_raster(path: str) -> bool:
    """GDAL would also take a table of numbers for a raster."""
    dataset = _if_readable(path, gdal.OF_RASTER)
    return dataset is not None and dataset.GetDriver().ShortName != "XYZ"


def files_behind(path: str) -> list[str]:
    """A vector file and, if it is a virtual one, the files that it reads."""
    found = [path]
    for name in found:  # which grows on the way
        if name.lower().endswith(".vrt") and (dataset := _if_readable(name, gdal.OF_VECTOR)) is not None:
            found += [other for other in map(os.path.realpath, dataset.GetFileList() or []) if other not in found]
    return found


def _if_readable(path: str, kind: int) -> Any:
    with suppress(GdalError):
        return checked(wording.CANNOT_READ(path=path), gdal.OpenEx, path, kind)
    return None
