"""Which class each band of a stack of scores stands for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from ...errors import GeoF1Error
from . import wording
from .class_names import ClassNames
from .class_rules import ClassRules
from .class_table import ClassRow
from .color_classes import match_colors
from .values import FILL_VALUES, Encoding, Gap, Label, LayerValues, Legend, MapClass, fold, label_key


def band_classes(stack: LayerValues, other: LayerValues | None, rules: ClassRules) -> tuple[MapClass, ...]:
    """The class of each band. `other` is the layer that the stack is held against, if there is one."""
    if other:
        (stack, other), rules = match_colors([stack, other], rules)
    stack, rules = match_bands(stack, other, rules)
    class_names = ClassNames([stack, other] if other else [stack], rules.table)
    return class_names.classes(row.code or 0 for row in rules.table if row.role == stack.role)


def match_bands(stack: LayerValues, other: LayerValues | None, rules: ClassRules) -> tuple[LayerValues, ClassRules]:
    """The stack with its descriptions as its legend, and the rules with a row of the table for each band."""
    own = {label_key(row.value): row for row in rules.table if row.role == stack.role}
    matcher = _BandMatcher(stack, other, rules)
    values = matcher.chosen()
    rows = []
    for band, (value, code) in enumerate(values, start=1):
        row = own.get(label_key(value), ClassRow(stack.role, band)) if value is not None else ClassRow(stack.role, band)
        rows.append(replace(row, value=band, code=code))
    legend = Legend.of(dict(enumerate(stack.band_names, start=1)), {})
    rules = replace(rules, table=(*(row for row in rules.table if row.role != stack.role), *rows))
    if stack.role == "reference":
        wanted = set(map(label_key, rules.unlabelled))
        bands = zip(count(1), values, stack.band_names)
        rules = replace(rules, unlabelled=tuple(n for n, (value, _), name in bands if {value, fold(name)} & wanted))
    if 0 in stack.values:
        zero = matcher.all_zeros(values)
        stack = replace(stack, values=[zero if value == 0 else value for value in stack.values])
    return replace(stack, legend=legend), rules


def with_band_names(stack: LayerValues, reference: LayerValues, rules: ClassRules) -> ClassRules:
    """Rules that know the names of a stack's classes, if POSITIVE_CLASS is one that nothing else has."""
    name = rules.positive
    if not isinstance(name, str) or fold(name) not in set(map(fold, stack.band_names)):
        return rules
    if (
        fold(name) in map(label_key, reference.labels)
        or ClassNames([reference], rules.table).code_named(name) is not None
    ):
        return rules
    rows = [ClassRow(stack.role, entry.code, name=entry.name) for entry in band_classes(stack, reference, rules)]
    return replace(rules, table=(*(row for row in rules.table if row.role != stack.role), *rows))


# For each band, the value under which the class table would list it, if any, and its class.
_Matching = list[tuple["Label | None", int]]


class _BandMatcher:
    """Matches by the class table, then by the descriptions, then in order from 0 or from 1."""

    def __init__(self, stack: LayerValues, other: LayerValues | None, rules: ClassRules) -> None:
        self._zeros_in_two_stacks = False
        if other and other.encoding is Encoding.SCORES and other.role == "map":
            self._zeros_in_two_stacks, other = 0 in (*stack.values, *other.values), None
        self._stack, self._other, self._rules = stack, other, rules
        self._class_names = ClassNames([other] if other else [], rules.table)
        self._size = len(stack.band_names)
        name = rules.background
        self._background = self._class_names.code_named(name) if isinstance(name, str) else name

    def all_zeros(self, matching: _Matching) -> Gap:
        """What a pixel is that no band claims: background, unless a map has a band for that, or no-data."""
        if self._stack.role == "reference":
            if self._rules.background is None:
                raise GeoF1Error(wording.ALL_ZEROS(layer=self._stack.name))
            return Gap.UNCOVERED
        return Gap.MASKED if self._background in (None, *(code for _, code in matching)) else Gap.UNCOVERED

    def chosen(self) -> _Matching:
        for_both = {(row.value, row.code) for row in self._rules.table if row.role != self._stack.role}
        own = [row for row in self._rules.table if row.role == self._stack.role and row.code is not None]
        numbered = {row.value for row in own if isinstance(row.value, int) and (row.value, row.code) not in for_both}
        if numbered and numbered <= set(range(self._size + 1)):
            return self._in_order(int(0 not in numbered))
        described = [self._described(name) for name in self._stack.band_names]
        found: _Matching = [entry for entry in described if entry]
        if len(found) == self._size:
            return found
        if self._zeros_in_two_stacks and self._background == 0 and not found:
            return self._in_order(1)
        needed = self._needed_codes()
        if len(needed) > self._size and (self._size > 2 or self._rules.positive is None):
            needed -= {self._background}  # it has no band
        orders = [order for order in map(self._in_order, (0, 1)) if self._fits(order, described, needed)]
        if found and len(orders) != 1 and needed <= {code for _, code in found}:
            taken = needed | {code for _, code in found} | {row.code or 0 for row in self._rules.table}
            fresh = count(max(taken) + 1)
            return [entry or (None, next(fresh)) for entry in described]
        return self._one_of(orders, needed)

    def _one_of(self, orders: Sequence[_Matching], needed: set[int]) -> _Matching:
        labels = {label for label in self._labels() if isinstance(label, int)}
        if len(orders) == 2 and labels:  # a table that merges classes can make both fit
            orders = [order for order in orders if labels <= {value for value, _ in order}] or orders
        if len(orders) == 1:
            return orders[0]
        is_positive_a_code = isinstance(self._rules.positive, int)
        if self._size == 2 and (not needed or (self._rules.positive is not None and not orders)):
            return self._in_order(0)  # background and one class
        if not needed and not (is_positive_a_code and self._other):
            return self._in_order(1)
        sentence = wording.BANDS_FROM_0_OR_1 if orders else wording.BANDS_FIT_NO_CODES
        stack = self._stack
        raise GeoF1Error(
            sentence(layer=stack.name, role=stack.role, count=self._size, last=self._size - 1, codes=sorted(needed))
        )

    def _described(self, name: str) -> tuple[Label, int] | None:
        value: Label = int(name) if name.isdecimal() else name
        code = self._class_names.code(self._stack.role, value) if name else None
        return None if code is None else (value, code)

    def _in_order(self, first: int) -> _Matching:
        values = range(first, first + self._size)
        return [(value, self._class_names.code(self._stack.role, value) or 0) for value in values]

    @staticmethod
    def _fits(order: _Matching, described: Sequence[tuple[Label, int] | None], needed: set[int]) -> bool:
        agrees = all(entry is None or entry[1] == code for entry, (_, code) in zip(described, order))
        return agrees and needed <= {code for _, code in order}

    def _labels(self) -> set[Label]:
        """The other layer's labels, less those that are no classes."""
        other, rules = self._other, self._rules
        if other is None or other.kind.is_binary:
            return set()
        left_out = set(map(label_key, (*other.nodata, *rules.unlabelled * (other.role == "reference"))))
        labels = {label for label in (*other.labels, *other.surveyed) if label_key(label) not in left_out}
        return labels if other.encoding is not Encoding.SCORES else set(range(1, len(other.band_names) + 1))

    def _needed_codes(self) -> set[int]:
        """The classes that the bands must hold. Those that are only listed count if they settle the order."""
        other, rules, class_names = self._other, self._rules, self._class_names
        codes = {class_names.code(other.role, label) for label in self._labels()} if other else set()
        if self._size == 2 and 255 in codes and codes <= {0, 255}:
            codes = {0, 1}
        codes |= {rules.background} if isinstance(rules.background, int) else set()
        met = {code for code in codes if code is not None and code not in FILL_VALUES} - set(rules.ignore)
        listed = {row.stated_code for row in rules.table} | (class_names.listed_codes(other) if other else set())
        more = met | {code for code in listed if code is not None} - set(rules.ignore) - set(rules.unlabelled)
        return more if any(more <= {code for _, code in self._in_order(first)} for first in (0, 1)) else met
