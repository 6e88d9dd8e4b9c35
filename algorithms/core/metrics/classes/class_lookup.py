"""Decides what each raw value of the map and the reference counts as.

Counting keeps raw values, no-data included, so every rule here works on a small table, not on pixels.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import GeoF1Error
from ...findings import Finding, note
from ...parameters import Param
from ..ledger import Status
from ..tally import Tally
from . import wording
from .band_classes import match_bands
from .class_names import ClassNames
from .class_rules import ClassRules
from .color_classes import match_colors
from .layer_classes import LayerClasses, rest_code
from .value_checks import check_fill_values, check_not_scores, encoding_findings, mask_findings, unmatched_rows
from .values import Encoding, Kind, Label, LayerValues, MapClass, label_key


@dataclass(frozen=True)
class ClassLookup:
    """For each value index of the two layers, the index of its class or a (negative) Status."""

    classes: tuple[MapClass, ...]
    map: np.ndarray
    reference: np.ndarray
    map_classes: LayerClasses
    reference_classes: LayerClasses
    findings: tuple[Finding, ...]

    def classes_in(self, pairs: Tally) -> tuple[np.ndarray, np.ndarray]:
        """The reference's and the map's class or Status in each row of counts whose last columns are their values."""
        *_, reference_ids, map_ids = pairs.columns
        return self.reference[reference_ids], self.map[map_ids]

    def statuses(self, reference_ids: np.ndarray, map_ids: np.ndarray) -> np.ndarray:
        """What becomes of pairs of values. The reference's reason goes before the map's."""
        reference, mapped = self.reference[reference_ids], self.map[map_ids]
        return np.where(reference < 0, reference, np.where(mapped < 0, mapped, Status.USED))


def read_classes(map_layer: LayerValues, reference_layer: LayerValues, rules: ClassRules) -> ClassLookup:
    """Apply the rules to the values of a map and its reference."""
    layers = mapped, reference = apply_rules([map_layer, reference_layer], rules)
    if reference_layer.kind is Kind.FOOTPRINTS and mapped.positive is None and not mapped.as_mask:
        codes = mapped.codes | mapped.listed_codes
        raise GeoF1Error(wording.FOOTPRINTS_NEED_A_MASK(layer=map_layer.name, codes=sorted(codes)))
    meanings = [[layer.meaning(value) for value in layer.layer.values] for layer in layers]
    codes = {meaning for row in meanings for meaning in row if not isinstance(meaning, Status)}
    classes = describe_classes(codes, mapped)
    index = {entry.code: position for position, entry in enumerate(classes)}
    map_index, reference_index = (
        np.array([m if isinstance(m, Status) else index[m] for m in row], np.int64) for row in meanings
    )
    return ClassLookup(classes, map_index, reference_index, mapped, reference, tuple(rule_findings(layers, rules)))


def read_alone(layer: LayerValues, rules: ClassRules) -> LayerClasses:
    """Apply the rules to a layer that has no other layer of classes beside it."""
    (alone,) = apply_rules([layer], rules)
    return alone


def apply_rules(values: Sequence[LayerValues], rules: ClassRules, *, objects: bool = False) -> list[LayerClasses]:
    """Settle what the values of one layer mean, or those of a map and then its reference.

    A mask is read as one if the other layer is a mask too, or with POSITIVE_CLASS. A raster of `objects` needs neither.
    """
    values, rules = _matched(values, rules)
    layers = _under_table(values, rules)
    first, last = layers[0], layers[-1]
    _set_positive_and_background(layers, rules)
    for layer in layers:
        _check_labels(layer)
    if first is not last:
        if not objects:
            _pair_by_name(first, last)
        first.void = _void_classes(last)
    all_masks = all(layer.is_mask for layer in layers)
    for layer in layers:
        is_enough = layer.layer.kind is not Kind.LABELLED if objects else all_masks or layer.positive is not None
        layer.as_mask = is_enough and layer.is_mask
    if first is not last and not objects:
        check_not_scores(first, last)
        check_not_scores(last, first)
    # A map's fill value does no harm where the reference has no label, so `cross_tabulate` checks that by the counts.
    if first is not last and objects:
        check_fill_values(first, last, first.layer.labels)
    check_fill_values(last, None if first is last else first, last.layer.labels)
    return layers


def apply_table(values: Sequence[LayerValues], rules: ClassRules) -> list[LayerClasses]:
    """The layers under the class table, IGNORE and UNLABELLED alone."""
    return _under_table(*_matched(values, rules))


def rule_findings(layers: Sequence[LayerClasses], rules: ClassRules) -> Iterator[Finding]:
    """Say how the rules have read the layers."""
    for layer in layers:
        if pairs := [wording.CODE_PAIR(reference=own, mapped=other) for own, other in layer.paired_by_name.items()]:
            yield note(wording.PAIRED_BY_NAME(pairs=pairs))
        yield from encoding_findings(layer)
        yield from mask_findings(layer)
    yield from unmatched_rows(layers, rules.table)


def describe_classes(codes: set[int], layer: LayerClasses) -> tuple[MapClass, ...]:
    """Name and colour the classes of a result."""
    class_names = layer.class_names
    if layer.positive is None:
        classes = class_names.classes(sorted(codes))
        if layer.as_mask:
            (bright,) = class_names.classes([255])
            borrowed = replace(bright, code=1)
            return tuple(borrowed if c.code == 1 and bright.is_named and not c.is_named else c for c in classes)
        return classes
    (positive,) = class_names.classes([layer.positive])
    name = wording.REST(name=positive.name)
    rest = MapClass(rest_code(layer.positive), str(name), own_words=name)
    return tuple(sorted((positive, rest), key=lambda entry: entry.code))


def _matched(values: Sequence[LayerValues], rules: ClassRules) -> tuple[list[LayerValues], ClassRules]:
    """Turn colours and bands into rows of the class table, after which they are values like any others."""
    layers, rules = match_colors(values, rules)
    for index in reversed(range(len(layers))):
        if layers[index].encoding is Encoding.SCORES:
            layers[index], rules = match_bands(layers[index], layers[1 - index] if len(layers) == 2 else None, rules)
    return layers, rules


def _under_table(values: Sequence[LayerValues], rules: ClassRules) -> list[LayerClasses]:
    class_names = ClassNames(values, rules.table)
    texts = {label_key(label) for layer in values for label in layer.labels if isinstance(label, str)}
    ignored = {
        label_key(label) if label_key(label) in texts else _resolve(label, Param.IGNORE, class_names)
        for label in rules.ignore
    }
    ignored |= {code for text in ignored & texts if (code := class_names.code_named(str(text))) is not None}
    return [LayerClasses(layer, class_names, ignored, _unlabelled(layer, rules, class_names)) for layer in values]


def _unlabelled(layer: LayerValues, rules: ClassRules, class_names: ClassNames) -> set[Label]:
    """A reference's values that mean "no label". Text is one of its labels, or the name of some of its codes."""
    if layer.role != "reference":
        return set()
    found = set(map(label_key, rules.unlabelled))
    codes = [label for label in (*layer.labels, *layer.surveyed, *layer.legend.names) if isinstance(label, int)]
    for name in (label for label in rules.unlabelled if isinstance(label, str)):
        # One tile's features may lack a label that others have, but a raster has no text.
        is_raster = layer.kind is Kind.RASTER
        code = _resolve(name, Param.UNLABELLED, class_names) if is_raster else class_names.code_named(name)
        found |= {label for label in codes if class_names.code(layer.role, label) == code}
    return found


def _void_classes(reference: LayerClasses) -> set[int]:
    """The classes of the values in UNLABELLED, unless another value of the reference has the same."""
    codes = {code for label in reference.unlabelled if (code := reference.code(label)) is not None}
    in_use = reference.codes | reference.listed_codes | {reference.background}
    if reference.is_mask and 255 in in_use:
        in_use |= {1}
    return set() if reference.layer.kind.is_binary else codes - in_use


def _set_positive_and_background(layers: Sequence[LayerClasses], rules: ClassRules) -> None:
    *maps, reference = layers
    class_names, positive = reference.class_names, rules.positive
    if isinstance(positive, str) and all(layer.is_mask for layer in maps):
        positive = _positive_in_reference(reference, positive, rules)
    for layer in layers:
        layer.positive = None if positive is None else _resolve(positive, Param.POSITIVE_CLASS, class_names)
        layer.background = (
            None if rules.background is None else _resolve(rules.background, Param.BACKGROUND, class_names)
        )
    for parameter, code in ((Param.POSITIVE_CLASS, reference.positive), (Param.BACKGROUND, reference.background)):
        if code in reference.ignored:
            raise GeoF1Error(wording.COUNTED_AND_IGNORED(code=code, parameter=parameter))


def _resolve(label: Label, parameter: Param, class_names: ClassNames) -> int:
    code = class_names.code_named(label) if isinstance(label, str) else label
    if code is None:
        raise GeoF1Error(wording.UNKNOWN_NAME(parameter=parameter, name=label, names=class_names.known_names()))
    return code


def _positive_in_reference(reference: LayerClasses, name: str, rules: ClassRules) -> Label:
    """Against a mask, the reference says what POSITIVE_CLASS names: one of its codes, or one of its labels."""
    code = ClassNames([reference.layer], rules.table).code_named(name)
    if code is not None:
        return code
    labels = [label for label in reference.layer.labels if isinstance(label, str)]
    if label_key(name) in map(label_key, labels):
        for label in labels:
            chosen = label_key(label) == label_key(name)
            if reference.code(label) is None:
                reference.class_names.adopt("reference", label, int(chosen), name=label if chosen else None)
    return name


def _check_labels(layer: LayerClasses) -> None:
    unknown = [label for label in layer.layer.labels if layer.code(label) is None and layer.is_valid(label)]
    if unknown:
        names = layer.class_names.known_names()
        raise GeoF1Error(wording.UNKNOWN_LABELS(labels=unknown, layer=layer.layer.name, names=names))


def _pair_by_name(mapped: LayerClasses, reference: LayerClasses) -> None:
    """Where the layers share no code but the map names every reference class, the names decide."""
    names = {label: reference.layer.legend.names.get(label) for label in sorted(reference.codes)}
    own = ClassNames([mapped.layer], ())
    pairs = {code: other for code, name in names.items() if name and (other := own.code_named(name)) is not None}
    if pairs and len(pairs) == len(names) and not (mapped.codes | mapped.listed_codes) & reference.codes:
        for code, other in pairs.items():
            reference.class_names.adopt("reference", code, mapped.code(other) or 0)
        del reference.codes
        reference.paired_by_name = pairs
