"""Compares maps on a reference of pixels, polygons or lines, block by block of the ground that all of them cover."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.geodata.reference.beyond_map import count_beyond_map
from ..core.geodata.reference.counted_map import Weighting, count_map, may_be_unequal
from ..core.geodata.reference.ground_evidence import ground_evidence
from ..core.geodata.scan.aligned_layers import AlignedLayers
from ..core.geodata.scan.alignment import alignment_findings
from ..core.geodata.scan.lattice import Lattice
from ..core.geodata.scan.runs import Runs
from ..core.geodata.space.pixel_areas import PixelAreas
from ..core.metrics.classes.class_rules import ClassRules
from ..core.metrics.classes.values import MapClass
from ..core.metrics.confusion.crosstab import CrossTable, cross_tabulate
from ..core.metrics.confusion.groups import Groups
from ..core.metrics.evidence import Evidence, ReferenceKind
from ..core.metrics.ledger import Ledger, NothingCountedError, Status
from ..core.metrics.sampling.blocks import square_blocks
from ..core.metrics.tally import Tally, TallySum
from ..core.metrics.wording import PIXELS
from . import wording
from .maps import naming, shared_classes, shared_lookup
from .nodata_patterns import NodataPatterns
from .ranking import CommonGround, Reading
from .significance import jackknife

_BLOCKS = 36
# Of one map's counts by cell. Many classes need more, and then blocks are counted in a second pass instead.
_MOST_ROWS = 300_000


def count_pixels(aligned: AlignedLayers, rules: ClassRules, weighting: Weighting) -> CommonGround:
    *maps, _ = aligned.layer_values(Ledger(PIXELS, {}), rules)
    counter = _CellCounter(Lattice(aligned.reach()), NodataPatterns(maps, rules), len(maps))
    unread = aligned.scan(counter.see, counter.merge, every=counter.lattice.side)
    counts = aligned.scanner.map(counter.sums, TallySum.total)
    *maps, reference = aligned.layer_values(unread, rules)
    tables = []
    for own, values in zip(counts, maps):
        with naming(values.name):
            tables.append(cross_tabulate(_pairs(own), values, reference, rules, unread))
    common = _Common.of(tables, counter.patterns)
    cell, pattern, label = (ground := counter.ground.total()).columns
    statuses = common.statuses(pattern, label)
    ledger = unread.plus(statuses, ground.counts)
    if not ledger[Status.USED]:
        raise NothingCountedError(ledger)

    areas, block_of = PixelAreas(aligned.grid), _blocks(counter.lattice, cell[statuses == Status.USED])
    evidence = [_evidence(*pair, rules, weighting, areas) for pair in zip(map(aligned.with_maps, aligned.maps), tables)]
    by_area = any(own.weighs_pixels for own in evidence)
    if counter.keeps_cells and not by_area:
        blocks = common.by_block(counts, block_of)
    else:
        blocks = _count_blocks(aligned, counter, common, block_of, areas if by_area else None)
    on_sites = any(own.kind is ReferenceKind.SITES for own in evidence)
    basis = [wording.ON_SITES()] * on_sites + [wording.BY_PIXEL_AREA()] * by_area + [wording.BY_BLOCKS()]
    findings = [*alignment_findings(aligned, ledger[Status.USED]), *weighting.findings(aligned.reference)]
    reading = Reading(blocks, lambda first, second, chosen: jackknife(blocks[first], blocks[second], chosen))
    return CommonGround(tables, evidence, ledger, findings, basis, reading)


class _CellCounter:
    """Counts each map by (cell, no-data pattern, reference value, map value), and `ground` by the first three.

    Once that takes too many rows, the maps' counts are all kept under cell 0.
    """

    def __init__(self, lattice: Lattice, patterns: NodataPatterns, count: int) -> None:
        self.lattice, self.patterns = lattice, patterns
        self.keeps_cells = True
        self.sums, self.ground = [TallySum(4) for _ in range(count)], TallySum(3)

    def see(self, runs: Runs) -> tuple[list[Tally], Tally]:
        cell, pattern = self.lattice.of(runs), self.patterns.of(runs.maps)
        if self.keeps_cells:
            first, *_ = parts = Tally.each([cell, pattern, runs.reference], runs.maps, runs.lengths)
            return parts, Tally.of(first.columns[:-1], first.counts)
        parts = Tally.each([np.zeros_like(cell), pattern, runs.reference], runs.maps, runs.lengths)
        return parts, Tally.of([cell, pattern, runs.reference], runs.lengths)

    def merge(self, seen: tuple[list[Tally], Tally]) -> None:
        parts, ground = seen
        self.ground.add(ground)
        if self.keeps_cells and max(total.known_rows for total in self.sums) > _MOST_ROWS:
            self.keeps_cells = False
            earlier, self.sums = self.sums, [TallySum(4) for _ in self.sums]
            self._add([total.total() for total in earlier])
        self._add(parts)

    def _add(self, parts: Sequence[Tally]) -> None:
        for total, part in zip(self.sums, parts):
            cell, *others = part.columns
            total.add(part if self.keeps_cells else Tally((np.zeros_like(cell), *others), part.counts))


@dataclass(frozen=True)
class _Common:
    """Tells the ground that all maps cover: `is_covered` is by pattern, and `labelled` a Status by reference value."""

    classes: tuple[MapClass, ...]
    lookups: list[tuple[np.ndarray, np.ndarray]]
    is_covered: np.ndarray
    labelled: np.ndarray

    @classmethod
    def of(cls, tables: Sequence[CrossTable], patterns: NodataPatterns) -> _Common:
        classes = shared_classes(tables)
        # A mask beside it may change how the reference is read. It must have a class beside every map.
        labelled = np.minimum(np.min([table.lookup.reference for table in tables], axis=0), Status.USED)
        return cls(classes, [shared_lookup(table, classes) for table in tables], patterns.covered(tables), labelled)

    def statuses(self, pattern: np.ndarray, label: np.ndarray) -> np.ndarray:
        status = self.labelled.take(label)
        return np.where((status == Status.USED) & ~self.is_covered.take(pattern), Status.MAP_NODATA, status)

    def by_block(self, counts: Sequence[Tally], block_of: np.ndarray) -> list[Groups]:
        """Each map's totals, from its counts by (cell, pattern, reference value, map value)."""
        found = []
        for own, (reference, mapped) in zip(counts, self.lookups):
            cell, pattern, label, value = own.columns
            labels = np.where(self.statuses(pattern, label) == Status.USED, reference.take(label), -1)
            cells = block_of.take(cell), labels, mapped.take(value)
            found.append(Groups.of(self.classes, int(block_of.max()) + 1, cells, own.counts))
        return found


def _pairs(counts: Tally) -> Tally:
    _cell, _pattern, label, value = counts.columns
    return Tally.of([label, value], counts.counts)


def _blocks(lattice: Lattice, occupied: np.ndarray) -> np.ndarray:
    """The block of each cell, given those that have common ground."""
    block_of, occupied = np.zeros(lattice.count, np.int64), np.unique(occupied)
    block_of[occupied] = square_blocks(occupied % lattice.across, occupied // lattice.across, _BLOCKS)
    return block_of


def _count_blocks(
    aligned: AlignedLayers, counter: _CellCounter, common: _Common, block_of: np.ndarray, areas: PixelAreas | None
) -> list[Groups]:
    """Read the maps again, for their totals by block in pixels or in `areas`."""
    totals: list[Groups] = []

    def see(runs: Runs) -> list[Groups]:
        weights = areas.along(runs.window, runs.starts, runs.lengths) if areas else runs.lengths
        shared = [block_of.take(counter.lattice.of(runs)), counter.patterns.of(runs.maps), runs.reference]
        return common.by_block(Tally.each(shared, runs.maps, weights), np.arange(block_of.max() + 1))

    def merge(parts: list[Groups]) -> None:
        totals[:] = [total + part for total, part in zip(totals, parts)] or parts

    aligned.scan(see, merge, every=counter.lattice.side)
    return totals


def _evidence(
    single: AlignedLayers, table: CrossTable, rules: ClassRules, weighting: Weighting, areas: PixelAreas
) -> Evidence:
    """What the reference can tell about one map, which is counted again only to measure unequal pixels."""
    if not weighting.area_adjusted:
        return Evidence()
    if may_be_unequal(areas, single.grid):
        return count_map(single, rules, weighting).evidence
    (evidence,) = ground_evidence(single, [table], areas)
    return replace(evidence, beyond_map=count_beyond_map(single, table))
