"""The optional parts of `assess`. Each watches the counting pass, then writes its own output."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..geodata.counting import Counter, Observer
from ..geodata.error_map import write_error_map
from ..geodata.feature_status import FeatureWatch
from ..geodata.ground import Ground
from ..geodata.layers import OutlineLayer, PointLayer, VectorLayer, polygon_outlines
from ..geodata.nearby import relaxed_f1
from ..geodata.overview import Overview
from ..geodata.placing import Placed
from ..geodata.point_sample import PointSample
from ..geodata.vector import Features
from ..metrics.adjustment import Estimate
from ..metrics.crosstab import CrossTable
from ..metrics.errors import GeoF1Error
from ..metrics.findings import Finding, note, warning
from ..metrics.groups import Groups
from ..metrics.ledger import Ledger
from ..report import legends, pictures
from . import assessment_outputs, styles
from .feature_layers import samples_layer, zones_layer
from .job import Job
from .outputs import Columns


@dataclass
class Additions:
    """What the optional parts add to the table, the numbers, the log and the report."""

    columns: Columns = field(default_factory=dict)
    numbers: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    ledgers: list[Ledger] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    estimate: Estimate | None = None


class Extras:
    """Pass `observers` and `overview` to the counting pass, then call `finish`."""

    def __init__(self, job: Job, ground: Ground) -> None:
        self._job, self._ground, self._name = job, ground, job.inputs["INPUT"].name
        layer, wants, inputs = ground.reference, job.outputs.wants, job.inputs
        is_sample = isinstance(layer, PointLayer) and inputs["AREA_ADJUSTED"]
        job.scanner.passes = 1 + is_sample + wants("OUTPUT_ERROR_MAP") + bool(inputs["TOLERANCE"])
        self.overview = Overview(ground)
        self._watch: FeatureWatch | None = None
        # The ledger of single points needs no second one for their features.
        if isinstance(layer, OutlineLayer) or (
            isinstance(layer, PointLayer) and (wants("OUTPUT_SAMPLES") or layer.placed.parts.max() > 1)
        ):
            self._watch = FeatureWatch(ground, layer, in_detail=wants("OUTPUT_SAMPLES"))
        self._zones = job.features("ZONES", "", "ZONE_FIELD")
        self._zone_counts = None if self._zones is None else self._count_by_zone(self._zones)
        if self._zones is None and wants("OUTPUT_ZONES"):
            raise GeoF1Error("OUTPUT_ZONES needs ZONES, the polygons to score the map in.")
        if is_sample and inputs["STRATA"]:
            ground.add_map(inputs["STRATA"])
        self._sample = PointSample(ground) if is_sample else None
        parts = self._watch, self._zone_counts, self._sample
        self.observers: list[Observer] = [part for part in parts if part]

    def finish(self, table: CrossTable) -> Additions:
        """Write the optional outputs."""
        inputs, added = self._job.inputs, Additions()
        added.facts["overview"] = pictures.error_overview(self.overview.error_shares(table.reading))
        if self._sample:
            added.estimate, added.findings = self._sample.estimate(table)
            added.columns |= assessment_outputs.adjusted_columns(added.estimate, len(table.matrix.classes))
            added.numbers |= assessment_outputs.adjusted_numbers(added.estimate)
        elif inputs["STRATA"]:
            added.findings.append(warning("unused_strata"))
        if inputs["TOLERANCE"]:
            relaxed = relaxed_f1(self._ground, table, inputs["TOLERANCE"])
            added.columns["relaxed_f1"] = float, relaxed
            added.facts |= {"relaxed": relaxed, "tolerance": inputs["TOLERANCE"]}
        self._features(table, added)
        if self._zones is not None and self._zone_counts:
            added.facts |= self._score_zones(table, self._zones, self._zone_counts)
        if self._job.outputs.wants("OUTPUT_ERROR_MAP"):
            legend = legends.error_legend(table.matrix, table.reading.map_side.positive)
            path = self._job.outputs.file("OUTPUT_ERROR_MAP", f"{self._name}: errors", styles.palette(legend))
            write_error_map(path, self._ground, table, legend)
        return added

    def _features(self, table: CrossTable, added: Additions) -> None:
        job, layer = self._job, self._ground.reference
        if self._watch and isinstance(layer, VectorLayer):
            results = self._watch.results(table.full_reading)
            added.ledgers.append(results.ledger)
            if job.outputs.wants("OUTPUT_SAMPLES"):
                source, classes = job.inputs["REFERENCE_VECTOR"], table.full_reading.classes
                title = f"{layer.name}: right and wrong"
                job.outputs.layer(
                    "OUTPUT_SAMPLES", samples_layer(title, source, layer.placed.features, results, classes)
                )
        elif job.outputs.wants("OUTPUT_SAMPLES"):
            added.findings.append(note("no_features_to_return"))

    def _count_by_zone(self, zones: Features) -> Counter:
        ground = self._ground
        placed = Placed(zones, ground.grid, ground.scanner)
        outlines = polygon_outlines(placed, ground.grid, "ZONES")
        if not placed.meets_grid:
            ground.stop_apart(zones.name, placed.extent, zones.crs)
        return Counter(3, lambda runs: runs.by_feature(outlines.spans(runs.window)))

    def _score_zones(self, table: CrossTable, features: Features, counter: Counter) -> dict[str, Any]:
        job, counts, reading = self._job, counter.total(), table.reading
        cells = counts.columns[0], reading.reference[counts.columns[1]], reading.map[counts.columns[2]]
        options = {"count_unmapped": table.count_unmapped, "partial": table.matrix.partial}
        zones = Groups.of(reading.classes, len(features), cells, counts.counts, **options)
        if job.outputs.wants("OUTPUT_ZONES"):
            job.outputs.layer("OUTPUT_ZONES", zones_layer(f"{self._name}: zones", job.inputs["ZONES"], features, zones))
        names = features.records.columns.get(job.inputs["ZONE_FIELD"], [None] * len(features))
        names = [
            f"feature {number}" if name is None else str(name) for number, name in zip(features.records.ids, names)
        ]
        return {"groups": zones, "group_names": names, "group_kind": "zone"}
