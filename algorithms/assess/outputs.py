"""The outputs that only `assess` has: the features' status, zones, the error map and the report's pictures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..core.bridge.inputs.sources import VectorSource
from ..core.bridge.job import Job
from ..core.bridge.outputs import styles
from ..core.bridge.outputs.annotated import annotated
from ..core.bridge.outputs.assessment_tables import group_columns
from ..core.bridge.outputs.tables import Columns, Layer, class_columns
from ..core.errors import GeoF1Error
from ..core.findings import Finding, note
from ..core.geodata.io.vector import Features
from ..core.geodata.reference.counted_map import CountedMap
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.vector_layers import OutlineLayer, PointLayer, VectorLayer
from ..core.metrics.classes.values import MapClass
from ..core.metrics.confusion.crosstab import CrossTable
from ..core.metrics.ledger import Ledger, Status
from ..core.parameters import Param
from ..core.report import colors
from ..core.report.assessment_page import NamedGroups
from ..core.sentences import Message
from . import error_map, map_pictures, wording
from .error_legend import error_legend
from .feature_status import FeatureResults, FeatureWatch
from .overview import Overview
from .zones import ZoneCounter, place_zones

_DOTTED_SHARE = 0.1  # of the map; a reference on less would be specks in a picture


def has_points(aligned: AlignedLayers) -> bool:
    return isinstance(aligned.reference, PointLayer)


def may_read_whole_map(aligned: AlignedLayers) -> bool:
    return isinstance(aligned.reference, OutlineLayer) and not aligned.reference.complete


def watch_features(job: Job, aligned: AlignedLayers) -> FeatureWatch | None:
    layer, in_detail = aligned.reference, job.outputs.wants(Param.OUTPUT_SAMPLES)
    # The ledger of single points needs no second one for their features.
    if isinstance(layer, OutlineLayer) or (
        isinstance(layer, PointLayer) and (in_detail or layer.placed.parts.max() > 1)
    ):
        return FeatureWatch(aligned, layer, in_detail=in_detail)
    return None


def write_features(job: Job, watch: FeatureWatch | None, table: CrossTable) -> tuple[list[Finding], list[Ledger]]:
    """Write OUTPUT_SAMPLES if it is wanted, and account for the features."""
    is_wanted = job.outputs.wants(Param.OUTPUT_SAMPLES)
    if watch is None:
        return [note(wording.NO_FEATURES_TO_RETURN())] * is_wanted, []
    results, features = watch.results(table.full_lookup), watch.layer.placed.features
    if is_wanted:
        title, source = wording.FEATURES_TITLE(name=features.name), job.inputs[Param.REFERENCE_VECTOR]
        job.outputs.layer(
            Param.OUTPUT_SAMPLES, _samples_layer(title, source, features, results, table.full_lookup.classes)
        )
    return [], [results.ledger]


def watch_zones(job: Job, aligned: AlignedLayers) -> ZoneCounter | None:
    zones = job.features(Param.ZONES, None, Param.ZONE_FIELD)
    if zones is None and job.outputs.wants(Param.OUTPUT_ZONES):
        raise GeoF1Error(wording.ZONES_NEEDED())
    return None if zones is None else place_zones(aligned, zones)


def write_zones(job: Job, counter: ZoneCounter, counted: CountedMap) -> NamedGroups:
    """Write OUTPUT_ZONES if it is wanted, and name the zones for the report."""
    groups, zones = counter.groups(counted), counter.zones
    if job.outputs.wants(Param.OUTPUT_ZONES):
        title = wording.ZONES_TITLE(name=job.inputs[Param.INPUT].name)
        style = styles.choropleth("macro_f1", colors.F1_CLASSES)
        job.outputs.layer(
            Param.OUTPUT_ZONES, annotated(title, job.inputs[Param.ZONES], zones, group_columns(groups), style)
        )
    cells = zones.records.columns.get(job.inputs[Param.ZONE_FIELD], [None] * len(zones))
    names = [
        wording.FEATURE(number=number) if cell is None else str(cell) for number, cell in zip(zones.records.ids, cells)
    ]
    return NamedGroups(groups, names, are_zones=True)


def write_error_map(job: Job, aligned: AlignedLayers, table: CrossTable) -> None:
    if job.outputs.wants(Param.OUTPUT_ERROR_MAP):
        entries = error_legend(table.matrix, table.lookup.map_classes.positive).items()
        legend = {code: (job.inputs.language.say(label), color) for code, (label, color) in entries}
        title = wording.ERRORS_TITLE(name=job.inputs[Param.INPUT].name)
        error_map.write(job.outputs.file(Param.OUTPUT_ERROR_MAP, title, styles.palette(legend)), aligned, table, legend)


def picture_facts(aligned: AlignedLayers, overview: Overview, counted: CountedMap) -> dict[str, Any]:
    """What report.html needs to draw the map and its errors."""
    layer, evidence = aligned.reference, counted.evidence
    as_dots = has_points(aligned) or (evidence.sites is not None and evidence.map_share < _DOTTED_SHARE)
    is_marked = isinstance(layer, VectorLayer) and (has_points(aligned) or evidence.sites is not None)
    drawn = map_pictures.draw(
        overview.sampled(counted.table, as_dots=as_dots),
        layer.placed.shapes if isinstance(layer, VectorLayer) and is_marked else None,
        aligned.grid,
        as_dots=as_dots,
    )
    return {"drawn": drawn, "ramp": map_pictures.ERROR_RAMP, "has_points": has_points(aligned)}


def _samples_layer(
    title: Message, source: VectorSource, features: Features, results: FeatureResults, classes: Sequence[MapClass]
) -> Layer:
    """Each reference feature with its class, the class mapped on most of it, and its status."""
    reference, mapped = results.reference.tolist(), results.mapped.tolist()
    names = {int(status): status.name.lower() for status in Status}
    statuses = [
        names[status] if status != Status.USED else "right" if ours == theirs else "wrong"
        for status, ours, theirs in zip(results.status.tolist(), reference, mapped)
    ]
    columns: Columns = {}
    for prefix, indices in (("ref", reference), ("map", mapped)):
        columns |= class_columns(prefix, [classes[index] if index >= 0 else None for index in indices])
    legend = [
        ("right", wording.RIGHT, colors.RIGHT),
        ("wrong", wording.WRONG, colors.WRONG),
        ("", wording.LEFT_OUT, colors.LEFT_OUT),
    ]
    return annotated(
        title, source, features, columns | {"status": (str, statuses)}, styles.categories("status", legend)
    )
