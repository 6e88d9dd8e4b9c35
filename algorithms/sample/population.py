"""The pixels that a sample is drawn from, by stratum."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.findings import Finding
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.alignment import alignment_findings
from ..core.geodata.scan.class_areas import survey_maps
from ..core.geodata.space.pixel_areas import PixelAreas
from ..core.metrics.classes.class_lookup import describe_classes, read_alone, rule_findings
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.values import MapClass, Value
from ..core.metrics.ledger import Ledger, NothingCountedError, Status
from ..core.metrics.sampling.strata import HECTARE


@dataclass(frozen=True)
class Stratum:
    """One value of the map, the code that stands for it in a sample, and the class that it counts as."""

    value: Value
    code: int
    map_class: MapClass


@dataclass(frozen=True)
class Population:
    """A map's valid pixels within AREA. `pixels` and `hectares` are by stratum."""

    strata: list[Stratum]
    pixels: np.ndarray
    hectares: np.ndarray
    stratum_of: np.ndarray  # by the map's codebook index; one past the last stratum for none
    pixel_areas: PixelAreas
    classes: tuple[MapClass, ...]  # to label with: also those that the legend has but the map never shows
    ledger: Ledger
    findings: list[Finding]


def measure_population(aligned: AlignedLayers, rules: ClassRules) -> Population:
    pixel_areas = PixelAreas(aligned.grid)
    survey = survey_maps(aligned, pixel_areas)
    (layer,), (indices,) = aligned.layer_values(survey.unread, rules), survey.maps
    pixels, areas = (np.bincount(indices, sums, len(layer.values)) for sums in (survey.pixels, survey.areas))
    map_classes = read_alone(layer, rules)
    meanings = [map_classes.meaning(value) for value in layer.values]
    statuses = np.array([meaning if isinstance(meaning, Status) else Status.USED for meaning in meanings])
    ledger = survey.unread.plus(statuses, pixels.astype(np.int64))
    if not ledger[Status.USED]:
        raise NothingCountedError(ledger)
    valid = np.flatnonzero((statuses == Status.USED) & (pixels > 0)).tolist()
    codes = {index: value for index in valid if isinstance(value := layer.values[index], int)}
    valid.sort(key=lambda index: codes.get(index, np.inf))
    masked_code = min(codes.values()) - 1 if 0 in codes.values() else 0  # for no-data that is read as background
    listed = set() if map_classes.as_mask else map_classes.listed_codes - map_classes.ignored
    classes = describe_classes({meanings[index] for index in valid} | listed, map_classes)
    by_code = {entry.code: entry for entry in classes}
    stratum_of = np.full(len(meanings), len(valid))
    stratum_of[valid] = np.arange(len(valid))
    return Population(
        strata=[Stratum(layer.values[i], codes.get(i, masked_code), by_code[meanings[i]]) for i in valid],
        pixels=pixels[valid].astype(np.int64),
        hectares=areas[valid] / HECTARE,
        stratum_of=stratum_of,
        pixel_areas=pixel_areas,
        classes=classes,
        ledger=ledger,
        findings=[*rule_findings([map_classes], rules), *alignment_findings(aligned, 0)],
    )
