"""Which class each value of two layers of objects stands for. Background is no object."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import GeoF1Error
from ..core.findings import Finding, note, warning
from ..core.metrics.classes.class_lookup import apply_rules, apply_table, describe_classes, rule_findings
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.class_table import ROLES, ClassRow
from ..core.metrics.classes.layer_classes import LayerClasses, Meaning
from ..core.metrics.classes.values import Encoding, Kind, LayerValues, MapClass, Value, label_key
from ..core.metrics.ledger import Status
from . import wording
from .layers.raster_values import SURELY_IDS

_WHITE = 0xFFFFFF


@dataclass(frozen=True)
class ObjectClasses:
    """`meanings` has, for each layer, each value's class index or a (negative) Status."""

    classes: tuple[MapClass, ...]
    meanings: tuple[np.ndarray, ...]
    findings: tuple[Finding, ...]


def read_object_classes(values: Sequence[LayerValues], rules: ClassRules) -> ObjectClasses:
    """Apply the rules to the detections' values and the reference's."""
    coded = replace(rules, table=(*rules.table, *_rows_for_text(values, rules)))
    layers = detected, reference = apply_rules(values, coded, objects=True)
    grounds = {layer: _ground(layer, layers, rules) for layer in layers}
    meanings = {layer: [_meaning(layer, value, grounds[layer]) for value in layer.layer.values] for layer in layers}
    codes = {layer: {m for m in meanings[layer] if not isinstance(m, Status)} for layer in layers}
    findings = list(rule_findings(layers, rules))
    if detected.positive is not None:
        codes = dict.fromkeys(layers, {detected.positive})
    elif detected.as_mask != reference.as_mask:
        mask, classed = layers if detected.as_mask else reversed(layers)
        code = _only_class(classed, codes[classed], mask)
        codes[mask], meanings[mask] = {code}, [m if isinstance(m, Status) else code for m in meanings[mask]]
    ours, theirs = codes[detected], codes[reference]
    everything = ours | theirs or {1}
    classes = tuple(entry for entry in describe_classes(everything, detected) if entry.code in everything)
    if ours and theirs:
        if not ours & theirs:
            our_names, their_names = ([entry.name for entry in classes if entry.code in own] for own in (ours, theirs))
            raise GeoF1Error(wording.NO_COMMON_CLASS(detected=our_names, reference=their_names))
        if lone := [entry for entry in classes if entry.code in ours ^ theirs]:
            findings.append(warning(wording.ONE_SIDED_CLASSES(classes=lone)))
    for layer, ground in grounds.items():
        if ground is not None:
            findings.append(note(wording.TAKEN_AS_GROUND(layer=layer.layer.name, value=ground and "#ffffff")))
    index = {entry.code: position for position, entry in enumerate(classes)}
    arrays = (np.array([m if isinstance(m, Status) else index[m] for m in row], np.int16) for row in meanings.values())
    return ObjectClasses(classes, tuple(arrays), tuple(findings))


def _rows_for_text(values: Sequence[LayerValues], rules: ClassRules) -> list[ClassRow]:
    """Text labels need no class table unless they must match a map's codes: each gets a code of its own."""
    layers = apply_table(values, rules)
    unknown = {
        label_key(label): label
        for layer in reversed(layers)
        for label in layer.layer.labels
        if layer.code(label) is None and layer.is_valid(label)
    }
    if any(layer.codes and not (layer.layer.kind is not Kind.LABELLED and layer.is_mask) for layer in layers):
        return []
    numbered = enumerate(sorted(unknown.items()), start=max(layers[0].listed_codes, default=0) + 1)
    return [ClassRow(role, label, code, str(label)) for code, (_, label) in numbered for role in ROLES]


def _meaning(layer: LayerClasses, value: Value, ground: int | None) -> Meaning:
    meaning = layer.meaning(value)
    if isinstance(meaning, Status):
        return meaning
    if layer.positive is not None:
        return meaning if meaning == layer.positive else Status.NOT_COUNTED
    background = 0 if layer.as_mask else layer.background if ground is None else ground
    return Status.NOT_COUNTED if meaning == background else meaning


def _ground(layer: LayerClasses, layers: Sequence[LayerClasses], rules: ClassRules) -> int | None:
    """In a raster of several classes, the one between the objects unless BACKGROUND says: 0, or else white."""
    unsaid = layer.background is None and layer.positive is None
    if not unsaid or layer.layer.kind is not Kind.RASTER or layer.as_mask:
        return None
    if any(0 in entry.codes for entry in layers if entry.layer.kind is Kind.RASTER and not entry.as_mask):
        return 0 if 0 in layer.codes else None
    return _WHITE if layer.layer.encoding is Encoding.COLORS and _WHITE in layer.codes and not rules.table else None


def _only_class(classed: LayerClasses, codes: set[int], mask: LayerClasses) -> int:
    if len(codes) > 1:
        names = [entry.name for entry in classed.class_names.classes(sorted(codes))]
        against_ids = mask.layer.kind is Kind.THRESHOLDED and len(codes) < SURELY_IDS
        sentence = wording.CLASSES_AGAINST_IDS if against_ids else wording.WHICH_CLASS
        raise GeoF1Error(sentence(classed=classed.layer.name, names=names, unclassed=mask.layer.name))
    return min(codes, default=1)
