"""Settles how a raster of scores is to be classified: by a threshold, by weights, or by neither."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.errors import GeoF1Error
from ..core.findings import Finding, note, warning
from ..core.geodata.io.class_raster import encoding_of
from ..core.geodata.io.raster import RasterSource
from ..core.geodata.io.score_stack import ScoreStack, open_stack
from ..core.geodata.scanner import Scanner
from ..core.geodata.scores.score_band import USUAL_CUT, are_probabilities, open_band
from ..core.geodata.scores.weighted_classes import WeightedStack, logit_findings
from ..core.metrics.classes.band_classes import band_classes
from ..core.metrics.classes.class_names import ClassNames
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.values import Encoding, MapClass, fold
from . import wording
from .band_cut import BandCut, score_range
from .weights_table import WeightRow


def choose_rule(
    source: RasterSource,
    threshold: float | None,
    rows: Sequence[WeightRow] | None,
    rules: ClassRules,
    scanner: Scanner,
) -> tuple[BandCut | WeightedStack, list[Finding]]:
    """The findings say what was chosen."""
    if threshold is not None or source.band is not None:
        if rows:
            raise GeoF1Error(wording.WEIGHTS_OR_THRESHOLD())
        return _cut(source, threshold, scanner)
    stack = open_stack(source)
    if rows:
        stack.check()
        return _weighted(stack, rows, rules)
    if stack.count == 1:
        return _cut(source, threshold, scanner)
    if encoding_of(stack.raster) is not Encoding.SCORES:
        raise GeoF1Error(wording.NO_STACK(layer=source.name))
    classes = band_classes(stack.layer_values(), None, rules)
    weighted = WeightedStack(stack, classes, np.ones(stack.count), is_recoded=bool(rules.table))
    findings = [note(wording.HIGHEST_SCORE(bands=_described(weighted))), *_from_one(weighted)]
    return weighted, [*findings, *logit_findings(stack)]


def _cut(source: RasterSource, threshold: float | None, scanner: Scanner) -> tuple[BandCut, list[Finding]]:
    band = open_band(source)
    if threshold is None:
        lowest, highest = score_range(band, scanner)
        if not are_probabilities(lowest, highest):
            raise GeoF1Error(wording.NEEDS_THRESHOLD(layer=source.name, lowest=lowest, highest=highest))
        threshold = USUAL_CUT
    return BandCut(band, threshold), [*band.findings, note(wording.CUT(threshold=threshold))]


def _weighted(stack: ScoreStack, rows: Sequence[WeightRow], rules: ClassRules) -> tuple[WeightedStack, list[Finding]]:
    """A table with band numbers states every band's class; one without only weighs the classes that it lists."""
    own, findings = band_classes(stack.layer_values(), None, rules), list[Finding]()
    if any(row.band is not None for row in rows):
        chosen, findings = _by_band(stack, rows)
        codes = [entry.code if row.code is None else row.code for row, entry in zip(chosen, own)]
        listed = ClassNames([replace(stack.layer_values(), is_recoded=True)], rules.table).classes(codes)
        classes = tuple(
            replace(
                entry,
                name=entry.name if entry.is_named else row.name or name or entry.name,
                color=entry.color or row.color,
            )
            for entry, row, name in zip(listed, chosen, stack.names)
        )
        weighted = WeightedStack(stack, classes, np.array([row.weight for row in chosen]))
    else:
        weighted = WeightedStack(stack, own, _by_class(stack, own, rows), is_recoded=bool(rules.table))
    findings += [note(wording.WEIGHTED(bands=_described(weighted))), *_from_one(weighted)]
    return weighted, [*findings, *logit_findings(stack)]


def _by_band(stack: ScoreStack, rows: Sequence[WeightRow]) -> tuple[list[WeightRow], list[Finding]]:
    """Each band's row. Where the descriptions are the table's names in another order, the names decide."""
    rows, layer = sorted(rows, key=lambda row: row.band or 0), stack.source.name
    if [row.band for row in rows] != stack.raster.bands:
        listed = [row.band for row in rows if row.band is not None]
        raise GeoF1Error(wording.OTHER_BANDS(layer=layer, count=stack.count, rows=len(rows), listed=listed))
    described, by_name = [fold(name) for name in stack.names], {fold(row.name): row for row in rows}
    if sorted(described) == sorted(by_name) and described != list(by_name):
        return [by_name[name] for name in described], [warning(wording.REORDERED(layer=layer))]
    moved = [name for name, row in zip(stack.names, rows) if name and fold(name) in set(by_name) - {fold(row.name)}]
    return rows, [warning(wording.NAMES_DIFFER(layer=layer, names=moved))] if moved else []


def _by_class(stack: ScoreStack, classes: Sequence[MapClass], rows: Sequence[WeightRow]) -> np.ndarray:
    weights = np.full(stack.count, np.nan)
    for row in rows:
        named = np.array([bool(row.name) and fold(entry.name) == fold(row.name) for entry in classes])
        bands = named if named.any() else np.array([entry.code == row.code for entry in classes])
        label = row.name if row.code is None else row.code
        if not bands.any():
            raise GeoF1Error(wording.UNKNOWN_CLASS(labels=[label], layer=stack.source.name, classes=list(classes)))
        if not np.isnan(weights[bands]).all():
            raise GeoF1Error(wording.LISTED_TWICE(labels=[label]))
        weights[bands] = row.weight
    return np.nan_to_num(weights, nan=1)


def _from_one(weighted: WeightedStack) -> list[Finding]:
    """Warn where no table and no description has given the bands their codes."""
    is_stated = weighted.is_recoded or all(name.isdecimal() for name in weighted.stack.names)
    return [] if is_stated or weighted.classes[0].code != 1 else [warning(wording.COUNTED_FROM_1())]


def _described(weighted: WeightedStack) -> list[object]:
    bands = zip(weighted.stack.raster.bands, weighted.classes)
    return [wording.BAND_AS(band=band, code=entry.code) for band, entry in bands]
