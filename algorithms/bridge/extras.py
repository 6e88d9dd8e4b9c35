"""The optional parts of `assess`. Each watches the counting pass, then writes its own output.

A part's modules are imported when it is asked for, since a plain run from the command line would wait for them.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..geodata.counting import Counter, Observer
from ..geodata.ground import Ground
from ..geodata.layers import OutlineLayer, PointLayer, VectorLayer, polygon_outlines
from ..geodata.overview import Overview
from ..geodata.placing import Placed
from ..geodata.vector import Features
from ..metrics.crosstab import CrossTable
from ..metrics.errors import GeoF1Error
from ..metrics.findings import Finding, note, warning
from ..metrics.ledger import Ledger
from ..report import pictures
from . import assessment_outputs
from .job import Job
from .outputs import Columns

if TYPE_CHECKING:
    from ..geodata.feature_status import FeatureWatch
    from ..geodata.point_sample import PointSample
    from ..metrics.adjustment import Estimate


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
        self._watch = self._watch_features()
        self._zones = job.features("ZONES", "", "ZONE_FIELD")
        self._zone_counts = None if self._zones is None else self._count_by_zone(self._zones)
        if self._zones is None and wants("OUTPUT_ZONES"):
            raise GeoF1Error("OUTPUT_ZONES needs ZONES, the polygons to score the map in.")
        self._sample = self._point_sample() if is_sample else None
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
            self._relax(table, inputs["TOLERANCE"], added)
        self._features(table, added)
        if self._zones is not None and self._zone_counts:
            added.facts |= self._score_zones(table, self._zones, self._zone_counts)
        if self._job.outputs.wants("OUTPUT_ERROR_MAP"):
            self._error_map(table)
        return added

    def _point_sample(self) -> PointSample:
        from ..geodata.point_sample import PointSample

        if strata := self._job.inputs["STRATA"]:
            self._ground.add_map(strata)
        return PointSample(self._ground)

    def _relax(self, table: CrossTable, tolerance: float, added: Additions) -> None:
        from ..geodata.nearby import relaxed_f1

        relaxed = relaxed_f1(self._ground, table, tolerance)
        added.columns["relaxed_f1"] = float, relaxed
        added.facts |= {"relaxed": relaxed, "tolerance": tolerance}

    def _error_map(self, table: CrossTable) -> None:
        from ..geodata.error_map import write_error_map
        from ..report.legends import error_legend
        from .styles import palette

        legend = error_legend(table.matrix, table.reading.map_side.positive)
        path = self._job.outputs.file("OUTPUT_ERROR_MAP", f"{self._name}: errors", palette(legend))
        write_error_map(path, self._ground, table, legend)

    def _watch_features(self) -> FeatureWatch | None:
        layer, in_detail = self._ground.reference, self._job.outputs.wants("OUTPUT_SAMPLES")
        # The ledger of single points needs no second one for their features.
        if isinstance(layer, OutlineLayer) or (
            isinstance(layer, PointLayer) and (in_detail or layer.placed.parts.max() > 1)
        ):
            from ..geodata.feature_status import FeatureWatch

            return FeatureWatch(self._ground, layer, in_detail=in_detail)
        return None

    def _features(self, table: CrossTable, added: Additions) -> None:
        job, layer = self._job, self._ground.reference
        if self._watch and isinstance(layer, VectorLayer):
            results = self._watch.results(table.full_reading)
            added.ledgers.append(results.ledger)
            if job.outputs.wants("OUTPUT_SAMPLES"):
                from .feature_layers import samples_layer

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
        from ..metrics.groups import Groups
        from .feature_layers import zones_layer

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
