"""What each value of one layer means: a class, or a reason to leave it out."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Union

from ..ledger import Status
from .class_names import ClassNames
from .class_rules import ClassRules
from .values import Encoding, Gap, Kind, Label, LayerValues, Value, label_key

# Status is an IntEnum and codes can be negative: tell them apart by type, never by value.
Meaning = Union[int, Status]


class LayerClasses:
    """One layer under the rules.

    `ignored` holds classes and text labels, `unlabelled` the layer's own values, and `void` the classes that a map
    can show only in error, since they mean "no label" in its reference.
    """

    def __init__(
        self, layer: LayerValues, class_names: ClassNames, ignored: set[Label], unlabelled: set[Label]
    ) -> None:
        self.layer = layer
        self.class_names = class_names
        self.ignored = ignored
        self.unlabelled = unlabelled
        self.void: set[int] = set()
        self.background: int | None = None
        self.positive: int | None = None
        self.as_mask = False
        self.paired_by_name: dict[int, int] = {}  # the map's code for each of a reference's, if names decided

    def code(self, label: Label) -> int | None:
        return int(label) if self.layer.kind.is_binary else self.class_names.code(self.layer.role, label)

    def is_ignored(self, label: Label) -> bool:
        """IGNORE names classes, as they are after recoding, and text labels."""
        if self.layer.kind.is_binary:
            return False
        return self.code(label) in self.ignored or (isinstance(label, str) and label_key(label) in self.ignored)

    def is_unlabelled(self, label: Label) -> bool:
        return not self.layer.kind.is_binary and label_key(label) in self.unlabelled

    def is_valid(self, label: Label) -> bool:
        return label not in self.layer.nodata and not self.is_ignored(label) and not self.is_unlabelled(label)

    @property
    def listed_codes(self) -> set[int]:
        """The classes that the table and the legend say that the layer can hold."""
        return self.class_names.listed_codes(self.layer, without=self.unlabelled)

    @cached_property
    def codes(self) -> set[int]:
        """The classes of the valid values that were met."""
        return self._valid_codes(self.layer.labels)

    @property
    def looks_like_mask(self) -> bool:
        """Whether the counted ground and the legend allow this layer to be a mask."""
        if self.layer.kind.is_binary:
            return True
        named = self.listed_codes - self.ignored - {self.background}
        return self._is_binary(self._with_background(self.codes)) and named <= {0, 1, 255, self.positive}

    @cached_property
    def all_codes(self) -> set[int]:
        """The classes of the whole layer, as far as is needed to tell whether it is a mask."""
        return self.codes | self._valid_codes(self.layer.surveyed)

    @property
    def is_mask(self) -> bool:
        return self.looks_like_mask and self._is_binary(self.all_codes)

    def meaning(self, value: Value) -> Meaning:
        """The class code that a value counts as, or why it is left out."""
        if isinstance(value, frozenset):
            return self._overlap(value)
        plain = self.plain_meaning(value)
        code = self._mask_meaning(value, plain) if self.as_mask and not self.layer.kind.is_binary else plain
        if isinstance(code, Status):
            return code
        if self.positive is None:
            return Status.MAP_UNLABELLED if code in self.void else code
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
        if not isinstance(value, Gap) and self.is_unlabelled(value):
            return Status.NO_LABEL
        blank = Status.MAP_NODATA if self.layer.role == "map" else Status.REFERENCE_NODATA
        if isinstance(value, Gap) or self.is_ignored(value):
            return blank
        code = self.code(value)
        hidden = value in self.layer.nodata and self.background not in (value, code)
        return blank if code is None or hidden else code

    def fills_in(self, *, zero: bool) -> bool:
        """Whether reading this layer as a mask turns no-data into background: a declared 0, or any other kind."""
        possible: list[Label | Gap] = [*self.layer.nodata, Gap.MASKED]
        blanks = [value for value in possible if value in self.layer.values and (value == 0) == zero]
        return any(isinstance(self.plain_meaning(v), Status) != isinstance(self.meaning(v), Status) for v in blanks)

    def _mask_meaning(self, value: Label | Gap, plain: Meaning) -> Meaning:
        if not isinstance(plain, Status):
            if value in self.layer.nodata and value != 0:
                return 0
            return 1 if plain == 255 else plain
        if not isinstance(value, Gap) and (self.is_ignored(value) or self.is_unlabelled(value)):
            return plain
        if value == 0:
            return self.code(0) or 0
        return 0 if plain is Status.MAP_NODATA and self._has_no_background else plain

    @cached_property
    def _has_no_background(self) -> bool:
        zero_is_nodata = 0 in self.layer.nodata and 0 in self.layer.labels
        could_hold_zero = zero_is_nodata or self.layer.encoding is Encoding.SCORES
        return bool(self.all_codes) and 0 not in self.all_codes and not could_hold_zero

    def _overlap(self, labels: frozenset[Label | Gap]) -> Meaning:
        meanings = [self.meaning(label) for label in labels if label is not Gap.UNLABELLED]
        if any(isinstance(meaning, Status) for meaning in meanings):
            return Status.REFERENCE_NODATA
        return meanings[0] if len(set(meanings)) == 1 else Status.CONFLICT

    def _valid_codes(self, labels: Iterable[Label]) -> set[int]:
        return {code for label in labels if self.is_valid(label) and (code := self.code(label)) is not None}

    def _with_background(self, codes: set[int]) -> set[int]:
        fills = self.layer.kind is Kind.LABELLED and self.background is not None
        return codes | {self.background or 0} if fills else codes

    def _is_binary(self, codes: set[int]) -> bool:
        return codes <= {0, 1} or codes <= {0, 255} or codes <= {0, self.positive}


def could_be_mask(layer: LayerValues, rules: ClassRules) -> bool:
    """False only if no class that a name in the rules may stand for would make the layer a mask."""
    if layer.kind.is_binary or layer.encoding is Encoding.SCORES:
        return layer.kind.is_binary or len(layer.band_names) == 2
    unlabelled = rules.unlabelled if layer.role == "reference" else ()
    values = {*layer.labels, *layer.surveyed} - layer.nodata - set(unlabelled)
    class_names = ClassNames([layer], rules.table)
    codes = {class_names.code(layer.role, value) for value in values} - {0, *rules.ignore}
    names = sum(isinstance(label, str) for label in (*rules.ignore, *unlabelled))
    is_any_code = names or isinstance(rules.positive, str) or layer.encoding is Encoding.COLORS
    return len(codes) <= 1 + names and bool(is_any_code or codes <= {1, 255, rules.positive})


def may_be_no_class(layer: LayerValues, value: Value, rules: ClassRules) -> bool:
    """Whether a value of a map may turn out to be no-data, as far as can be told before counting."""
    if not isinstance(value, int) or value in layer.nodata or (value == 0 and layer.encoding is Encoding.SCORES):
        return True
    if layer.encoding in (Encoding.COLORS, Encoding.SCORES) or any(isinstance(label, str) for label in rules.ignore):
        return bool(rules.ignore)
    return ClassNames([layer], rules.table).code(layer.role, value) in rules.ignore


def rest_code(positive: int) -> int:
    """The code of everything that is not the positive class."""
    return int(positive == 0)
