"""Counts the layers' raw values, and turns those counts into a confusion matrix."""

from __future__ import annotations

from ...metrics.classes.class_rules import ClassRules
from ...metrics.confusion.crosstab import CrossTable, cross_tabulate
from ...metrics.ledger import Ledger, NothingCountedError
from ...metrics.tally import Tally, TallySum
from ..space.pixel_areas import PixelAreas
from .aligned_layers import AlignedLayers
from .alignment import alignment_findings
from .window_layers import WindowLayers


class ValueCounter:
    """An observer that counts by the codebook indices of the reference and each map.

    With `pixel_areas` it also measures that ground, in `areas`, which has the pixels' size step as a first column.
    """

    def __init__(self, aligned: AlignedLayers, pixel_areas: PixelAreas | None = None) -> None:
        self._pixel_areas = pixel_areas
        self.counts, self.areas = TallySum(1 + len(aligned.maps)), TallySum(2 + len(aligned.maps))

    def see(self, layers: WindowLayers) -> tuple[Tally, Tally | None]:
        if not self._pixel_areas:
            return layers.count(), None
        counts, areas = layers.measure(self._pixel_areas)
        _size_step, *indices = counts.columns
        return Tally(tuple(indices), counts.counts), areas

    def merge(self, part: tuple[Tally, Tally | None]) -> None:
        counts, areas = part
        self.counts.add(counts)
        if areas:
            self.areas.add(areas)


def tabulate(aligned: AlignedLayers, pairs: Tally, unread: Ledger, rules: ClassRules) -> CrossTable:
    """Apply the class rules to counts by (reference value, value of the first map)."""
    mapped, *_, reference = aligned.layer_values(unread, rules)
    table = cross_tabulate(pairs, mapped, reference, rules, unread)
    if not table.matrix.total and not aligned.allow_apart:
        raise NothingCountedError(table.ledger)
    return table.noting(alignment_findings(aligned, int(pairs.counts.sum())))
