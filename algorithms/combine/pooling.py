"""Pools the confusion matrices of tiles into the one that assessing them together would give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.errors import GeoF1Error
from ..core.findings import Finding, note, warning
from ..core.metrics import wording as units
from ..core.metrics.classes.values import MapClass, fold
from ..core.metrics.confusion.code_checks import check_renumbering
from ..core.metrics.confusion.groups import Groups
from ..core.metrics.confusion.matrix import ConfusionMatrix, positions_among, renumbered
from ..core.metrics.confusion.tile import Tile
from ..core.metrics.evidence import CellAreas, Evidence, ReferenceKind, is_complete, weigh_points
from ..core.metrics.ledger import Ledger, Status
from ..core.metrics.sampling.area_adjustment import LabelledPoints
from ..core.metrics.sampling.strata import Strata
from ..core.sentences import Sentence
from . import wording


@dataclass(frozen=True)
class Pooled:
    """The sum of the tiles, and each one's own totals."""

    whole: Tile
    groups: Groups
    findings: list[Finding]

    @property
    def ledger(self) -> Ledger:
        """A matrix keeps account only of the ground that has a reference class."""
        matrix = self.whole.matrix
        counts = np.array([matrix.counts.sum(), matrix.unmapped.sum(), np.sum(matrix.as_unlabelled)])
        unit = {words.text: words for words in (units.PIXELS, units.POINTS)}.get(self.whole.unit or "", units.SAMPLES)
        return Ledger.of(unit, np.array([Status.USED, Status.MAP_NODATA, Status.MAP_UNLABELLED]), counts)


def pool(tiles: Sequence[Tile], name: str, *, count_unmapped: bool) -> Pooled:
    """`count_unmapped` overrules what the tiles were assessed with."""
    counted = [tile for tile in tiles if tile.matrix.classes]
    if not any(tile.matrix.counts.any() for tile in counted):
        raise GeoF1Error(wording.NOTHING_COUNTED())
    classes = _shared_classes(counted)
    _check_filling(counted)
    unit = _agreed(counted, "unit", wording.UNITS_DIFFER)
    count_unmapped = count_unmapped or bool(_agreed(counted, "count_unmapped", wording.UNMAPPED_DIFFERS))
    map_reading, reference_reading = (
        _agreed(counted, side, wording.MASKS_DIFFER) for side in ("map_reading", "reference_reading")
    )
    partial = any(tile.matrix.partial for tile in counted)

    def add_up(matrices: Sequence[ConfusionMatrix]) -> tuple[ConfusionMatrix, Groups]:
        cells = [_cells(number, matrix, classes) for number, matrix in enumerate(matrices) if matrix.classes]
        group, reference, mapped, counts = map(np.concatenate, zip(*cells))
        total = replace(ConfusionMatrix.from_cells(classes, reference, mapped, counts), partial=partial)
        options = {"count_unmapped": count_unmapped, "partial": partial}
        return total.with_misses(count_unmapped), Groups.of(
            classes, len(tiles), (group, reference, mapped), counts, **options
        )

    matrix, groups = add_up([tile.matrix for tile in tiles])
    evidence, findings = _pooled_evidence(
        counted, matrix, is_points=unit == units.POINTS.text, count_unmapped=count_unmapped
    )
    areas = [tile.evidence.cell_areas for tile in counted if tile.evidence.cell_areas]
    if len(areas) == len(counted):
        total, by_area = add_up([(tile.evidence.cell_areas or tile).matrix for tile in tiles])
        sizes = min(own.smallest_pixel for own in areas), max(own.largest_pixel for own in areas)
        evidence = replace(evidence, cell_areas=CellAreas(total, *sizes))
        groups = replace(groups, by_area=by_area) if evidence.weighs_pixels else groups
    whole = Tile(name, matrix, count_unmapped, unit, map_reading, reference_reading, evidence)
    plain = warning(wording.POOLED_POINTS()) if unit == units.POINTS.text else note(wording.POOLED_COUNTS())
    if evidence.kind not in (ReferenceKind.COMPLETE, ReferenceKind.AS_IT_STANDS) and len(counted) < len(tiles):
        findings.append(warning(wording.EMPTY_TILES(count=len(tiles) - len(counted))))
    return Pooled(whole, groups, [plain, *findings, *check_renumbering(matrix)])


def _cells(number: int, matrix: ConfusionMatrix, classes: Sequence[MapClass]) -> tuple[np.ndarray, ...]:
    """A tile's number, and its cells with the pooled classes' indices."""
    pooled, (rows, columns, counts) = positions_among(matrix.classes, classes), matrix.cells()
    return np.full(len(rows), number), pooled[rows], renumbered(columns, pooled), counts


def _pooled_evidence(
    tiles: Sequence[Tile], matrix: ConfusionMatrix, *, is_points: bool, count_unmapped: bool
) -> tuple[Evidence, list[Finding]]:
    """A tile that was judged as it stands, or whose table says nothing of its reference, is taken as complete."""
    kinds, by_code = {tile.evidence.kind for tile in tiles}, {entry.code: entry for entry in matrix.classes}
    if kinds == {ReferenceKind.AS_IT_STANDS}:
        return Evidence(), []
    areas: Counter[MapClass] = Counter()
    sites: Counter[int] = Counter()
    ground = 0.0
    for tile in tiles:
        own, evidence = tile.matrix, tile.evidence
        areas.update({by_code.get(entry.code, entry): area for entry, area in evidence.map_areas.items()})
        own_sites = np.minimum(own.support, 1) if evidence.sites is None else evidence.sites
        sites.update({entry.code: count for entry, count in zip(own.classes, own_sites.tolist())})
        ground += own.total if np.isnan(evidence.ground) else evidence.ground
    if is_points:
        return _weigh_by_map_class(matrix, areas, count_unmapped=count_unmapped)
    labelled = matrix.covered.sum().item()
    if ReferenceKind.SITES not in kinds or is_complete(labelled, ground):
        return Evidence(ReferenceKind.COMPLETE, areas, ground=ground), []
    share = labelled / sum(
        tile.matrix.covered.sum() / (tile.evidence.map_share or 1) for tile in tiles if tile.matrix.covered.any()
    )
    return Evidence(ReferenceKind.SITES, areas, share, ground, np.array([sites[code] for code in by_code])), []


def _weigh_by_map_class(
    matrix: ConfusionMatrix, areas: Counter[MapClass], *, count_unmapped: bool
) -> tuple[Evidence, list[Finding]]:
    """Tables hold no design, so pooled points are read as any others would be."""
    reference, mapped, counts = (column[matrix.cells()[1] >= 0] for column in matrix.cells())
    names = tuple(dict.fromkeys([*matrix.classes, *areas]))
    if not all(areas[names[index]] for index in mapped):
        return Evidence(ReferenceKind.OTHER_POINTS, areas), []
    strata = Strata.of(names, np.array([areas[entry] for entry in names], float), in_metres=False)
    points = LabelledPoints(mapped, reference, mapped, counts)
    return weigh_points(matrix, points, strata, areas, is_design_known=False, count_unmapped=count_unmapped)


def _check_filling(tiles: Sequence[Tile]) -> None:
    """No-data is background in a tile of nothing but 1 and no-data. The other tiles must not read it otherwise."""
    filling = next((tile for tile in tiles if tile.map_reading == "filled"), None)
    others = (tile for tile in tiles if tile.map_reading not in ("filled", "classes"))
    other = next((t for t in others if t.matrix.unmapped.any() or np.count_nonzero(t.matrix.mapped) > 1), None)
    if filling and other:
        raise GeoF1Error(wording.FILLING_DIFFERS(first=filling.name, second=other.name))


def _agreed(tiles: Sequence[Tile], attribute: str, problem: Sentence) -> Any:
    """The value that all tiles share which have one."""
    holders = {getattr(tile, attribute): tile.name for tile in tiles if getattr(tile, attribute) is not None}
    if len(holders) > 1:
        first, second, *_ = holders.values()
        raise GeoF1Error(problem(first=first, second=second))
    return next(iter(holders), None)


def _shared_classes(tiles: Sequence[Tile]) -> list[MapClass]:
    found: dict[int, tuple[MapClass, str]] = {}
    for tile in tiles:
        for entry in tile.matrix.classes:
            known, holder = found.setdefault(entry.code, (entry, tile.name))
            if entry.is_named and not known.is_named:
                found[entry.code] = entry, tile.name
            elif entry.is_named and fold(entry.name) != fold(known.name):
                raise GeoF1Error(
                    wording.NAMES_DIFFER(
                        code=entry.code, name=known.name, first=holder, other=entry.name, second=tile.name
                    )
                )
    return [found[code][0] for code in sorted(found)]
