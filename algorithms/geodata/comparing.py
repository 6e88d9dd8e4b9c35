"""Counts several maps against one reference, in one pass, on the ground that all of them cover."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..metrics.adjustment import sample_design
from ..metrics.blocks import square_blocks
from ..metrics.comparison import Comparison, rank
from ..metrics.cross_checks import WORTH_A_WARNING
from ..metrics.crosstab import cross_tabulate
from ..metrics.estimators import Design, f1_influence, indicators
from ..metrics.findings import Finding, warning
from ..metrics.groups import Groups
from ..metrics.ledger import Ledger, NothingCountedError, Status
from ..metrics.matrix import ConfusionMatrix
from ..metrics.reading import ClassRules
from ..metrics.scores import ratio
from ..metrics.significance import jackknife, paired
from ..metrics.strata import strata_of
from ..metrics.tally import Tally, TallySum
from .cells import Cells
from .census import census
from .doubts import Doubts
from .ground import Ground
from .ground_area import PixelAreas
from .layers import PointLayer
from .runs import Runs

_BLOCKS = 36


class MapComparison:
    """The ground's first maps, one for each name, are compared; a further one holds the strata of a point sample."""

    def __init__(self, ground: Ground, names: Sequence[str], rules: ClassRules, *, by_area: bool) -> None:
        self._ground, self._names = ground, names
        self._by_points = isinstance(ground.reference, PointLayer)
        self._doubts, self._cells = Doubts(ground, len(names), rules), Cells(ground.reach())
        self._strata = 0 if len(ground.maps) == len(names) else -1
        self._areas = None
        if self._by_points and by_area:
            self._areas = census(
                ground, PixelAreas(ground.grid), 2, lambda maps: [maps[self._strata], self._doubts.of(maps)]
            )
        unread = self._count()
        layers = ground.layer_values(unread)
        self._tables = [
            cross_tabulate(Tally.of(counts.columns[2:], counts.counts), layer, layers[-1], rules, unread)
            for counts, layer in zip(self._counts, layers)
        ]
        self._covered = self._doubts.covered(self._tables)
        named = {e.code: e for table in self._tables[::-1] for e in table.matrix.classes}
        named |= {e.code: e for table in self._tables[::-1] for e in table.matrix.classes if e.is_named}
        self._classes = tuple(named[code] for code in sorted(named))
        # Ground counts only if the reference has a class there under every map's reading.
        self._reference_status = np.minimum(
            np.min([table.reading.reference for table in self._tables], axis=0), Status.USED
        )
        _, pattern, reference, _ = self._counts[0].columns
        statuses = np.where(self._covered[pattern], Status.USED, Status.MAP_NODATA)
        statuses = np.where(
            self._reference_status[reference] == Status.USED, statuses, self._reference_status[reference]
        )
        self.ledger = unread.plus(statuses, self._counts[0].counts)
        if not self.ledger[Status.USED]:
            raise NothingCountedError(self.ledger)

    def compare(self) -> Comparison:
        cells = [self._common_cells(index) for index in range(len(self._names))]
        findings = list(self._map_findings())
        result = self._compare_points(cells, findings) if self._by_points else self._compare_blocks(cells)
        return replace(result, findings=(*findings, *result.findings))

    def _count(self) -> Ledger:
        """For each map, count by (cell or point, pattern of doubts, reference value, map value)."""
        sums = [TallySum(4) for _ in self._names]
        layer = self._ground.reference
        self._point_strata = np.zeros(len(layer.row) if isinstance(layer, PointLayer) else 0, np.int64)

        def count(runs: Runs) -> list[Tally]:
            if runs.points is not None:
                self._point_strata[runs.points] = runs.maps[self._strata]
            place = self._cells.of(runs) if runs.points is None else runs.points
            return Tally.each([place, self._doubts.of(runs.maps), runs.reference], runs.maps[: len(sums)], runs.lengths)

        def merge(parts: list[Tally]) -> None:
            for total, part in zip(sums, parts):
                total.add(part)

        unread = self._ground.scan(count, merge, every=0 if self._by_points else self._cells.side)
        self._counts = [total.total() for total in sums]
        return unread

    def _common_cells(self, index: int) -> Tally:
        """One map's counts on the common ground, by (cell or point, reference class, mapped class)."""
        counts, reading = self._counts[index], self._tables[index].reading
        _, pattern, reference, _ = counts.columns
        kept = counts.where(self._covered[pattern] & (self._reference_status[reference] == Status.USED))
        shared = np.searchsorted([entry.code for entry in self._classes], [entry.code for entry in reading.classes])
        return Tally(
            (kept.columns[0], shared[reading.reference[kept.columns[2]]], shared[reading.map[kept.columns[3]]]),
            kept.counts,
        )

    def _compare_blocks(self, cells: list[Tally]) -> Comparison:
        occupied, across = np.flatnonzero(np.bincount(cells[0].columns[0])), self._cells.across
        block_of = np.zeros(self._cells.count, np.int64)
        block_of[occupied] = square_blocks(occupied % across, occupied // across, _BLOCKS)
        cells = [Tally.of([block_of.take(own.columns[0]), *own.columns[1:]], own.counts) for own in cells]
        blocks = [Groups.of(self._classes, block_of.max() + 1, own.columns, own.counts) for own in cells]
        matrices = [
            ConfusionMatrix.from_cells(self._classes, own.columns[1], own.columns[2], own.counts) for own in cells
        ]
        return rank(self._names, matrices, matrices[0].support, lambda a, b: jackknife(blocks[a], blocks[b]), "blocks")

    def _compare_points(self, cells: list[Tally], findings: list[Finding]) -> Comparison:
        """Every map's tally has one row for each point, in the same order."""
        design, inside = self._weighted_design(cells[0].columns[0], findings)
        test = "weighted points" if design else "points"
        if design:
            cells = [own.where(inside) for own in cells]
        else:
            design = Design(np.zeros(len(cells[0]), np.int64), cells[0].counts, np.ones(1))
        count = len(self._classes)
        matrices = [
            ConfusionMatrix.from_cells(self._classes, own.columns[1], own.columns[2], design.weights) for own in cells
        ]
        scores = [f1_influence(design, *(indicators(side, count) for side in own.columns[1:])) for own in cells]
        samples = np.bincount(cells[0].columns[1], minlength=count)
        return rank(self._names, matrices, samples, lambda a, b: paired(design, scores[a], scores[b]), test)

    def _weighted_design(self, points: np.ndarray, findings: list[Finding]) -> tuple[Design | None, np.ndarray]:
        """The design, if the points can be weighted by area, and which of them lie in a stratum."""
        ground = self._ground
        names, stratum_of = strata_of(
            ground.maps[self._strata].values("map", ground.scanner, all_seen=True), keep_nodata=not self._strata
        )
        stratum = stratum_of[self._point_strata[points]]
        if self._areas is None:
            return None, stratum >= 0
        where = stratum_of[self._areas.columns[0]]
        keep = (where >= 0) & self._covered[self._areas.columns[1]]
        areas = np.bincount(where[keep], self._areas.counts[keep], len(names))
        design, problems = sample_design(
            names, areas, stratum[stratum >= 0], np.ones(np.count_nonzero(stratum >= 0), np.int64)
        )
        findings += problems
        if stray := np.count_nonzero(stratum < 0):
            findings.append(warning("outside_strata", count=stray))
        return design, stratum >= 0

    def _map_findings(self) -> Iterator[Finding]:
        yield from self._ground.findings(self.ledger[Status.USED])
        for name, table in zip(self._names, self._tables):
            yield from (replace(finding, facts={**finding.facts, "about": name}) for finding in table.findings)
            matrix = table.matrix
            shares = ratio(matrix.unmapped, matrix.support + matrix.unmapped)
            if rows := [(entry, share) for entry, share in zip(matrix.classes, shares) if share >= WORTH_A_WARNING]:
                yield warning("gaps_left_out", about=name, rows=rows)
