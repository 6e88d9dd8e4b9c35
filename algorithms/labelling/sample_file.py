"""A sample's points in their order, and their answers, each of which is written to the file at once."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsFeatureRequest,
    QgsProcessingUtils,
    QgsProject,
    QgsVectorDataProvider,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ..core.bridge.attributes import make_fields, plain
from ..core.bridge.inputs.sources import uri_parts
from ..core.bridge.outputs.styles import save_as_default
from ..core.errors import GeoF1Error
from ..core.metrics.classes.values import Label, parse_label
from ..core.metrics.sampling.drawn_sample import ID, MAP_CLASS, NOTE, REFERENCE, STRATUM, UNSURE, is_recoded
from . import wording


@dataclass(frozen=True)
class Answer:
    """What the labeller said of one point."""

    label: Label | None = None
    is_unsure: bool = False
    note: str = ""

    @classmethod
    def of(cls, feature: QgsFeature) -> Answer:
        label = parse_label(cell(feature, REFERENCE), where=REFERENCE)
        return cls(label, cell(feature, UNSURE) in (1, "1"), str(cell(feature, NOTE) or ""))

    @property
    def is_given(self) -> bool:
        return self.label is not None or self.is_unsure


def cell(feature: QgsFeature, name: str) -> Any:
    """None also if there is no such field."""
    index = feature.fieldNameIndex(name)
    return None if index < 0 else plain(feature.attribute(index))


@dataclass
class SampleFile:
    """Points are known by their position in the order of their ids, in which `drawsample` shuffled them."""

    layer: QgsVectorLayer
    feature_ids: list[int]
    answers: list[Answer]
    mapped_classes: set[Label | None]
    is_recoded: bool
    inode: int | None

    @classmethod
    def read(cls, layer: QgsVectorLayer) -> SampleFile:
        if not layer.isEditable():
            layer.reload()
        _check_writable(layer)
        request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry).addOrderBy(f'to_int("{ID}")')
        features = list(layer.getFeatures(request))
        if not features:
            raise GeoF1Error(wording.EMPTY(layer=layer.name()))
        ids, answers = [feature.id() for feature in features], list(map(Answer.of, features))
        design = {name: [cell(feature, name) for feature in features] for name in (MAP_CLASS, STRATUM)}
        mapped = {parse_label(code, where=MAP_CLASS) for code in set(design[MAP_CLASS])}
        return cls(layer, ids, answers, mapped, is_recoded(design), _inode(layer))

    @property
    def waiting(self) -> list[int]:
        return [position for position, answer in enumerate(self.answers) if not answer.is_given]

    def feature(self, position: int) -> QgsFeature:
        return self.layer.getFeature(self.feature_ids[position])

    def save(self, position: int, answer: Answer) -> None:
        """Write past QGIS's edit buffer, and read back, since a provider may fail in silence."""
        layer, provider = self.layer, self.layer.dataProvider()
        if _inode(layer) != self.inode:
            raise GeoF1Error(wording.FILE_GONE(layer=layer.name()))
        _check_writable(layer)
        cells = {REFERENCE: answer.label, UNSURE: int(answer.is_unsure) or None, NOTE: answer.note or None}
        kinds = {UNSURE: int, NOTE: str}
        if lacking := {name: kinds[name] for name in kinds if cells[name] and provider.fieldNameIndex(name) < 0}:
            provider.addAttributes(make_fields(lacking).toList())
            layer.updateFields()
        changes = {index: value for name, value in cells.items() if (index := provider.fieldNameIndex(name)) >= 0}
        accepted = provider.changeAttributeValues({self.feature_ids[position]: changes})
        self.inode = _inode(layer)  # text formats are written anew
        stored = Answer.of(self.feature(position))  # a Shapefile cuts a long note short
        if not accepted or (stored.label, stored.is_unsure) != (answer.label, answer.is_unsure):
            raise GeoF1Error(wording.NOT_SAVED(layer=layer.name()))
        self.answers[position] = stored


def is_temporary(layer: QgsVectorLayer) -> bool:
    folder = Path(QgsProcessingUtils.tempFolder())
    return layer.providerType() == "memory" or folder in Path(uri_parts(layer).get("path", "")).parents


def save_as(layer: QgsVectorLayer, path: str) -> None:
    """Move a temporary layer into a new GeoPackage, with its style."""
    path = path if path.lower().endswith(".gpkg") else f"{path}.gpkg"
    if os.path.lexists(path):
        raise GeoF1Error(wording.FILE_EXISTS(path=path))
    _check_whole(layer)
    options, transforms = QgsVectorFileWriter.SaveVectorOptions(), QgsProject.instance().transformContext()
    failure, cause, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(layer, path, transforms, options)
    if failure != QgsVectorFileWriter.WriterError.NoError:
        raise GeoF1Error(wording.NOT_WRITTEN(path=path, cause=cause))
    layer.setDataSource(path, layer.name(), "ogr", QgsVectorDataProvider.ProviderOptions())
    save_as_default(layer)


def _check_whole(layer: QgsVectorLayer) -> None:
    if layer.isEditable():
        raise GeoF1Error(wording.BEING_EDITED(layer=layer.name()))
    if layer.subsetString():
        raise GeoF1Error(wording.FILTERED(layer=layer.name()))


def _check_writable(layer: QgsVectorLayer) -> None:
    _check_whole(layer)
    if not layer.isValid():
        raise GeoF1Error(wording.FILE_GONE(layer=layer.name()))
    can_change = layer.dataProvider().capabilities() & QgsVectorDataProvider.Capability.ChangeAttributeValues
    if layer.readOnly() or not can_change:
        raise GeoF1Error(wording.READ_ONLY(layer=layer.name()))


def _inode(layer: QgsVectorLayer) -> int | None:
    """What tells the layer's file from another of that name. Writing to a deleted file succeeds, and is lost."""
    path = uri_parts(layer).get("path", "")
    return os.stat(path).st_ino if os.path.isfile(path) else None
