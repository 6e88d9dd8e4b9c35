"""Decides what each raw value of the map and the reference counts as.

Counting keeps raw values, no-data included, so every rule here works on a small table, not on pixels.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Union

import numpy as np

from .class_table import ClassRow
from .errors import GeoF1Error, listing
from .findings import Finding, note, warning
from .ledger import Status
from .matrix import MapClass
from .values import Gap, Kind, Label, LayerValues, Value, label_key
from .vocabulary import Vocabulary

# Status is an IntEnum and codes can be negative: tell them apart by type, never by value.
Meaning = Union[int, Status]


@dataclass(frozen=True)
class ClassRules:
    """The user's choices about classes."""

    table: tuple[ClassRow, ...] = ()
    positive: Label | None = None
    background: Label | None = None
    ignore: tuple[Label, ...] = ()
    count_unmapped: bool = False


class Side:
    """One layer under the rules."""

    def __init__(self, layer: LayerValues, vocabulary: Vocabulary, ignored: set[Label]) -> None:
        self.layer = layer
        self.vocabulary = vocabulary
        self.ignored = ignored
        self.background: int | None = None
        self.positive: int | None = None
        self.as_mask = False

    def code(self, label: Label) -> int | None:
        return int(label) if self.layer.kind.is_binary else self.vocabulary.code(self.layer.role, label)

    def is_ignored(self, label: Label) -> bool:
        """IGNORE names classes; a value that the table recodes is ignored only if no class has that code."""
        if self.layer.kind.is_binary:
            return False
        if self.code(label) in self.ignored:
            return True
        return label_key(label) in self.ignored and (isinstance(label, str) or label not in self._listed)

    def is_valid(self, label: Label) -> bool:
        return label not in self.layer.nodata and not self.is_ignored(label)

    @cached_property
    def _listed(self) -> set[int]:
        return self.vocabulary.listed_codes(self.layer)

    @cached_property
    def codes(self) -> set[int]:
        """The classes of the valid values that were met."""
        return self._valid_codes(self.layer.labels)

    @cached_property
    def looks_like_mask(self) -> bool:
        """Whether the counted ground and the legend allow this layer to be a mask."""
        if self.layer.kind.is_binary:
            return True
        named = self._listed - self.ignored - {self.background}
        return self._is_binary(self._with_background(self.codes)) and named <= {0, 1, 255, self.positive}

    @cached_property
    def all_codes(self) -> set[int]:
        """The classes of the whole layer, as far as is needed to tell whether it is a mask."""
        most = 2 + len(self.ignored) + len(self.layer.nodata) + len(self._listed)
        return self.codes | self._valid_codes(list(self.layer.elsewhere(most)))

    @property
    def is_mask(self) -> bool:
        return self.looks_like_mask and self._is_binary(self.all_codes)

    def meaning(self, value: Value) -> Meaning:
        """The class code that a value counts as, or why it is left out."""
        if isinstance(value, frozenset):
            return self._overlap(value)
        plain = self.plain_meaning(value)
        code = self._mask_meaning(value, plain) if self.as_mask and not self.layer.kind.is_binary else plain
        if isinstance(code, Status) or self.positive is None:
            return code
        if self.layer.kind.is_binary or (self.as_mask and self.positive != 0):
            return self.positive if code else rest_code(self.positive)
        return code if code == self.positive else rest_code(self.positive)

    def plain_meaning(self, value: Label | Gap) -> Meaning:
        """The meaning of a value before masks and POSITIVE_CLASS are considered."""
        if value is Gap.UNCOVERED and self.layer.kind is Kind.FOOTPRINTS:
            return 0
        if value is Gap.UNCOVERED and self.background is not None:
            return self.background
        if value in (Gap.UNCOVERED, Gap.UNLABELLED):
            return Status.NO_LABEL
        if value is Gap.OUTSIDE:
            return Status.OUTSIDE_MAP if self.layer.role == "map" else Status.OUTSIDE_REFERENCE
        blank = Status.MAP_NODATA if self.layer.role == "map" else Status.REFERENCE_NODATA
        if isinstance(value, Gap) or self.is_ignored(value):
            return blank
        code = self.code(value)
        hidden = value in self.layer.nodata and self.background not in (value, code)
        return blank if code is None or hidden else code

    def _mask_meaning(self, value: Label | Gap, plain: Meaning) -> Meaning:
        if not isinstance(plain, Status):
            if value in self.layer.nodata and value != 0:
                return 0
            return 1 if plain == 255 else plain
        if not isinstance(value, Gap) and self.is_ignored(value):
            return plain
        if value == 0:
            return self.code(0) or 0
        return 0 if plain is Status.MAP_NODATA and self._has_no_background else plain

    @cached_property
    def _has_no_background(self) -> bool:
        zero_is_nodata = 0 in self.layer.nodata and 0 in self.layer.labels
        return bool(self.all_codes) and 0 not in self.all_codes and not zero_is_nodata

    def _overlap(self, labels: frozenset[Label | Gap]) -> Meaning:
        meanings = [self.meaning(label) for label in labels if label is not Gap.UNLABELLED]
        if any(isinstance(meaning, Status) for meaning in meanings):
            return Status.REFERENCE_NODATA
        return meanings[0] if len(set(meanings)) == 1 else Status.CONFLICT

    def _valid_codes(self, labels: Sequence[Label]) -> set[int]:
        return {code for label in labels if self.is_valid(label) and (code := self.code(label)) is not None}

    def _with_background(self, codes: set[int]) -> set[int]:
        fills = self.layer.kind is Kind.LABELLED and self.background is not None
        return codes | {self.background or 0} if fills else codes

    def _is_binary(self, codes: set[int]) -> bool:
        return codes <= {0, 1} or codes <= {0, 255} or codes <= {0, self.positive}


@dataclass(frozen=True)
class Reading:
    """For each value index of the two layers, the index of its class or a (negative) Status."""

    classes: tuple[MapClass, ...]
    map: np.ndarray
    reference: np.ndarray
    map_side: Side
    reference_side: Side
    findings: tuple[Finding, ...]

    def statuses(self, reference_ids: np.ndarray, map_ids: np.ndarray) -> np.ndarray:
        """What becomes of pairs of values. The reference's reason goes before the map's."""
        reference, mapped = self.reference[reference_ids], self.map[map_ids]
        return np.where(reference < 0, reference, np.where(mapped < 0, mapped, Status.USED))


def rest_code(positive: int) -> int:
    """The code of everything that is not the positive class."""
    return int(positive == 0)


def bare_sides(layers: Sequence[LayerValues], rules: ClassRules) -> list[Side]:
    """The layers under the class table and IGNORE, which need no counts."""
    vocabulary = Vocabulary(layers, rules.table)
    texts = {label_key(label) for layer in layers for label in layer.labels if isinstance(label, str)}
    ignored = {
        label_key(label) if label_key(label) in texts else _resolve(label, "IGNORE", vocabulary)
        for label in rules.ignore
    }
    ignored |= {code for text in ignored & texts if (code := vocabulary.code_named(str(text))) is not None}
    return [Side(layer, vocabulary, ignored) for layer in layers]


def make_sides(layers: Sequence[LayerValues], rules: ClassRules) -> list[Side]:
    """Resolve all the names in the rules against the layers: the map first, the reference last."""
    sides = bare_sides(layers, rules)
    vocabulary, ignored, positive = sides[0].vocabulary, sides[0].ignored, rules.positive
    if isinstance(positive, str) and all(side.is_mask for side in bare_sides(layers, rules)[:-1]):
        positive = _positive_in_reference(sides[-1], positive, rules)
    for side in sides:
        side.positive = None if positive is None else _resolve(positive, "POSITIVE_CLASS", vocabulary)
        side.background = None if rules.background is None else _resolve(rules.background, "BACKGROUND", vocabulary)
        for name, code in (("POSITIVE_CLASS", side.positive), ("BACKGROUND", side.background)):
            if code in ignored:
                raise GeoF1Error(f"Class {code} is both {name} and in IGNORE; it cannot be counted and left out.")
        _check_labels(side)
    return sides


def read_classes(map_layer: LayerValues, reference_layer: LayerValues, rules: ClassRules) -> Reading:
    """Apply the rules to the values of a map and its reference."""
    sides = mapped, reference = make_sides([map_layer, reference_layer], rules)
    findings = list(_pair_by_name(mapped, reference))
    both = all(side.looks_like_mask for side in sides) and all(side.is_mask for side in sides)
    for side in sides:
        side.as_mask = both or (side.positive is not None and side.is_mask)
    if reference_layer.kind is Kind.FOOTPRINTS and mapped.positive is None and not both:
        raise GeoF1Error(
            f"Features without CLASS_FIELD are footprints of one class, but the map “{map_layer.name}” is not a "
            f"0/1 mask (classes {listing(sorted(mapped.codes | mapped.vocabulary.listed_codes(map_layer)))}). "
            "Give CLASS_FIELD, or say with POSITIVE_CLASS which class the footprints are."
        )
    meanings = [[side.meaning(value) for value in side.layer.values] for side in sides]
    codes = {meaning for side in meanings for meaning in side if not isinstance(meaning, Status)}
    classes = describe_classes(codes, mapped)
    index = {entry.code: position for position, entry in enumerate(classes)}
    map_index, reference_index = (
        np.array([m if isinstance(m, Status) else index[m] for m in side], np.int64) for side in meanings
    )
    findings += [finding for side in sides for finding in mask_findings(side)]
    return Reading(classes, map_index, reference_index, mapped, reference, tuple(findings))


def read_alone(layer: LayerValues, rules: ClassRules) -> Side:
    """Apply the rules to a layer that has no other layer of classes beside it."""
    (side,) = make_sides([layer], rules)
    side.as_mask = side.is_mask
    return side


def mask_findings(side: Side) -> Iterator[Finding]:
    """Say what reading a layer as a mask has changed."""
    layer = side.layer
    if not side.as_mask or layer.kind.is_binary:
        return
    possible: list[Label | Gap] = [*layer.nodata, Gap.MASKED]
    blanks = [value for value in possible if value in layer.values]
    if any(isinstance(side.plain_meaning(v), Status) != isinstance(side.meaning(v), Status) for v in blanks):
        yield note("mask_background", layer=layer.name, role=layer.role)
    marked = max(side.codes, default=0)
    target = 1 if side.positive is None else side.positive
    if marked and target and marked != target:
        level = note if {marked, target} == {1, 255} else warning
        yield level("mask_value", layer=layer.name, role=layer.role, value=marked, code=target)


def _resolve(label: Label, parameter: str, vocabulary: Vocabulary) -> int:
    code = vocabulary.code_named(label) if isinstance(label, str) else label
    if code is None:
        raise GeoF1Error(
            f"{parameter} is “{label}”, but no class has that name (known names: "
            f"{listing(vocabulary.known_names())}). Give its code, or name it in CLASS_TABLE."
        )
    return code


def _positive_in_reference(reference: Side, name: str, rules: ClassRules) -> Label:
    """Against a mask, the reference says what POSITIVE_CLASS names: one of its codes, or one of its labels."""
    code = Vocabulary([reference.layer], rules.table).code_named(name)
    if code is not None:
        return code
    labels = [label for label in reference.layer.labels if isinstance(label, str)]
    if label_key(name) in map(label_key, labels):
        for label in labels:
            chosen = label_key(label) == label_key(name)
            if reference.code(label) is None:
                reference.vocabulary.adopt("reference", label, int(chosen), name=label if chosen else None)
    return name


def _check_labels(side: Side) -> None:
    unknown = [label for label in side.layer.labels if side.code(label) is None and not side.is_ignored(label)]
    if unknown:
        raise GeoF1Error(
            f"The labels {listing(unknown)} in “{side.layer.name}” match none of the map's class names "
            f"({listing(side.vocabulary.known_names())}). Give each its class in CLASS_TABLE, or list it in IGNORE."
        )


def _pair_by_name(mapped: Side, reference: Side) -> Iterator[Finding]:
    """Where the layers share no code but the map names every reference class, the names decide."""
    names = {label: reference.layer.legend.names.get(label) for label in reference.codes}
    own = Vocabulary([mapped.layer], ())
    pairs = {code: own.code_named(name) if name else None for code, name in names.items()}
    shared = (mapped.codes | mapped.vocabulary.listed_codes(mapped.layer)) & reference.codes
    if pairs and not shared and None not in pairs.values():
        for code, other in pairs.items():
            reference.vocabulary.adopt("reference", code, mapped.code(other or 0) or 0)
        del reference.codes
        yield note("paired_by_name", pairs=sorted(pairs.items()))


def describe_classes(codes: set[int], side: Side) -> tuple[MapClass, ...]:
    """Name and colour the classes of a result."""
    vocabulary = side.vocabulary
    if side.positive is None:
        classes = vocabulary.classes(sorted(codes))
        if side.as_mask:
            (bright,) = vocabulary.classes([255])
            borrowed = replace(bright, code=1)
            return tuple(borrowed if c.code == 1 and bright.is_named and not c.is_named else c for c in classes)
        return classes
    (positive,) = vocabulary.classes([side.positive])
    rest = MapClass(rest_code(side.positive), f"not {positive.name}")
    return tuple(sorted((positive, rest), key=lambda entry: entry.code))
