"""What counting a test set yields, and the classes and scores that follow from it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Protocol

import numpy as np

from ..core.findings import Finding
from ..core.geodata.scanner import Scanner
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.values import LayerValues, MapClass
from ..core.metrics.confusion.crosstab import CrossTable, cross_tabulate
from ..core.metrics.confusion.groups import Groups
from ..core.metrics.confusion.matrix import is_counted, renumbered
from ..core.metrics.ledger import Ledger, NothingCountedError
from ..core.metrics.tally import Tally, TallySum
from ..core.metrics.wording import POINTS
from ..core.report.colors import LEFT_OUT
from ..core.report.pictures import chip_thumbnails
from .chip_scores import errors, gains
from .places import Places

PICTURE_SIDE = 256
WORST_CHIPS = 6
_PARTS_AT_ONCE = 2048


@dataclass(frozen=True)
class SetCounts:
    """`parts` are counts by (chip, reference value, map value), and `unread` accounts for what they leave out."""

    parts: Sequence[Tally]
    map_values: LayerValues
    reference_values: LayerValues
    unread: Ledger
    places: Places
    findings: Sequence[Finding]


class ChipSet(Protocol):
    """Pairs of files, or tiles with one reference. `label_names` is empty for those."""

    name: str
    names: list[str]
    label_names: list[str]

    def count(self, rules: ClassRules, scanner: Scanner) -> SetCounts: ...

    def picture(self, chip: int, scanner: Scanner) -> np.ndarray:
        """Read a chip again, after counting: spaced pixels of its reference and map, as indices into their pools."""


def tabulate(counts: SetCounts, rules: ClassRules) -> tuple[CrossTable, Groups]:
    """Apply the class rules once, to the sum of all chips. Returns that sum, and each chip's totals by class."""
    pairs = TallySum(2)
    for part in _in_slices(counts.parts):
        pairs.add(Tally.of(part.columns[1:], part.counts))
    table = cross_tabulate(pairs.total(), counts.map_values, counts.reference_values, rules, counts.unread)
    matrix, lookup = table.matrix, table.lookup
    if not matrix.total:
        raise NothingCountedError(table.ledger)

    def by_class(part: Tally) -> Groups:
        cells, count = (part.columns[0], *lookup.classes_in(part)), len(counts.places)
        return Groups.of(
            matrix.classes, count, cells, part.counts, count_unmapped=table.count_unmapped, partial=matrix.partial
        )

    groups = reduce(add, map(by_class, _in_slices(counts.parts)))
    return table.noting(counts.findings), groups


def _in_slices(parts: Sequence[Tally]) -> Iterator[Tally]:
    """The rows of some parts at a time, so that memory does not double."""
    for start in range(0, len(parts), _PARTS_AT_ONCE):
        yield Tally.joined(parts[start : start + _PARTS_AT_ONCE])


@dataclass(frozen=True)
class WorstChip:
    """`wrong` is the share of errors, and `pictures` are its reference, map and errors; none for points."""

    name: str
    wrong: float
    gain: float
    pictures: list[str]


def worst_chips(chips: ChipSet, scores: Groups, table: CrossTable, scanner: Scanner) -> list[WorstChip]:
    """Those that cost the most macro F1. By its own F1, a chip with three stray pixels would be the worst."""
    gain, wrong, worst = gains(scores), errors(scores), []
    faulty = np.flatnonzero(wrong)
    for chip in faulty[np.argsort(-gain[faulty], kind="stable")][:WORST_CHIPS].tolist():
        pictures = [] if table.ledger.unit == POINTS else _thumbnails(chips.picture(chip, scanner), table)
        worst.append(WorstChip(chips.names[chip], wrong[chip] / scores.samples[chip], gain[chip], pictures))
    return worst


def _thumbnails(picture: np.ndarray, table: CrossTable) -> list[str]:
    """The reference, the map and the errors. A miss where the map shows no class is drawn as one more, in grey."""
    classes, lookup = table.matrix.classes, table.lookup
    reference, mapped = map(renumbered, picture, (lookup.reference, lookup.map))
    mapped[(mapped < 0) & is_counted(reference, mapped, count_unmapped=table.count_unmapped)] = len(classes)
    reference, mapped = np.maximum([reference + 1, mapped + 1], 0)
    return chip_thumbnails(reference, mapped, [*classes, MapClass(0, "", LEFT_OUT)])
