"""The optional parts of `assess`. Each watches the counting pass, then writes its own output."""

from __future__ import annotations

from ..geodata.feature_status import FeatureWatch
from ..geodata.ground import Ground
from ..geodata.layers import OutlineLayer, PointLayer
from ..metrics.crosstab import CrossTable
from ..metrics.findings import note
from ..metrics.ledger import Ledger
from .feature_layers import samples_layer
from .job import Job


class Samples:
    """The ledger of a vector reference's features, and OUTPUT_SAMPLES."""

    def __init__(self, job: Job, ground: Ground) -> None:
        self._job = job
        self._wanted = job.outputs.wants("OUTPUT_SAMPLES")
        self.observers: list[FeatureWatch] = []
        layer = ground.reference
        if isinstance(layer, OutlineLayer) or (
            isinstance(layer, PointLayer) and (self._wanted or layer.placed.parts.max() > 1)
        ):
            self._features = layer.placed.features
            self.observers.append(FeatureWatch(ground, layer, in_detail=self._wanted))
        elif self._wanted:
            job.tell([note("no_features_to_return")])

    def finish(self, table: CrossTable) -> list[Ledger]:
        if not self.observers:
            return []
        job, features = self._job, self._features
        results = self.observers[0].results(table.full_reading)
        if self._wanted:
            source, classes = job.inputs["REFERENCE_VECTOR"], table.full_reading.classes
            job.outputs.layer(
                "OUTPUT_SAMPLES", samples_layer(f"{features.name}: status", source, features, results, classes)
            )
        return [results.ledger]
