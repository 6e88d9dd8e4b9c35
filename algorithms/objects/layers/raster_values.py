"""Tells whether a raster's values are classes, or ids that instance models give to each object."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import GeoF1Error
from ...core.findings import Finding, note, warning
from ...core.geodata.io.raster import OUTSIDE, Raster, RasterSource
from ...core.geodata.scan.raster_layer import RasterLayer, open_layer
from ...core.geodata.scanner import Scanner
from ...core.geodata.space.crs import Crs
from ...core.geodata.space.grid import Box
from ...core.metrics.classes.class_rules import ClassRules
from ...core.metrics.classes.values import FILL_VALUES, MAX_CLASSES, Encoding, Gap, Kind, LayerValues, Role
from ...core.metrics.classes.wording import MAP_FILL, REFERENCE_FILL
from ...core.metrics.ledger import Status
from .. import wording
from ..overlaps.run_table import RunTable, read_runs
from .raster_objects import RasterObjects, find_patches, raster_objects

SURELY_IDS, PERHAPS_IDS = 10, 3  # how many values must each lie in one place
_ONE_PLACE = 0.9  # the share of a value's pixels that its largest patch must hold
_MOST = 0.8  # the share of the values that must do so
_SCATTERED = 3  # patches to a value, above which values that are not in one place look like classes
_HUGE = 0.25  # the share of a raster from which an object may be the ground
_ID_VALUES = (0, 1, Gap.MASKED, Gap.OUTSIDE)  # to the class rules, a raster of ids is a mask


@dataclass(frozen=True)
class RasterValues:
    """A raster's runs, before the class rules say which of them are objects."""

    runs: RunTable
    values: LayerValues
    indices: np.ndarray  # in `values`, of each value of the runs
    ids: np.ndarray | None = None  # of each value of the runs
    findings: tuple[Finding, ...] = ()

    @property
    def crs(self) -> Crs:
        return self.runs.grid.crs

    @property
    def extent(self) -> Box:
        return self.runs.grid.bounds

    def objects(self, meanings: np.ndarray, scanner: Scanner) -> RasterObjects:
        """`meanings` gives the class index or Status of each of `values`."""
        name, classes = self.values.name, meanings[self.indices]
        found = raster_objects(name, self.runs, classes, self.ids, self.findings, scanner)
        share = found.pixels.max(initial=0) / self.runs.grid.window.size
        if share > _HUGE and len(found.pixels) >= SURELY_IDS and Status.NOT_COUNTED not in classes:
            return replace(found, findings=(*found.findings, warning(wording.MAY_BE_GROUND(layer=name, share=share))))
        return found


def read_rasters(
    sources: dict[Role, RasterSource], rules: ClassRules, has_ids: bool | None, scanner: Scanner
) -> dict[Role, RasterValues]:
    """Read the rasters of some roles. Unless `has_ids` says so, ids are told by each value lying in one place."""
    layers = {role: open_layer(source) for role, source in sources.items()}
    if len(layers) > 1 and not all(layer.raster.grid.is_georeferenced for layer in layers.values()):
        open_layer(sources["reference"], layers["map"].raster.grid)  # refuses what cannot be laid over the map
    surveys = {role: _survey(layer, role, rules, has_ids, scanner) for role, layer in layers.items()}
    found = any(survey.is_placed and survey.count >= SURELY_IDS and not survey.is_named for survey in surveys.values())
    most_ids = max((survey.count for survey in surveys.values() if survey.is_placed), default=0)
    read = {}
    for role, survey in surveys.items():
        recognised = found and survey.is_placed and not survey.is_named
        are_classes = survey.is_scattered and 2 * survey.count < most_ids  # `has_ids` is meant for the other raster
        if survey.count > 1 and (has_ids or recognised) and not are_classes:
            read[role] = survey.as_ids(role, rules)
        else:
            read[role] = survey.as_classes(role, has_ids, scanner)
    return read


@dataclass(frozen=True)
class _Survey:
    """The arrays are by the values of the runs."""

    layer: RasterLayer
    runs: RunTable
    stored: np.ndarray
    gaps: np.ndarray
    id_values: np.ndarray  # the index in _ID_VALUES, if the values are ids
    is_named: bool
    in_one_place: float = 0  # the share of the values
    patches: float = 0

    @property
    def count(self) -> int:
        return int(self.is_id.sum())

    @property
    def is_id(self) -> np.ndarray:
        return self.id_values == _ID_VALUES.index(1)

    @property
    def is_placed(self) -> bool:
        return self.in_one_place >= _MOST

    @property
    def is_scattered(self) -> bool:
        return not self.is_placed and self.patches > _SCATTERED * self.count

    def as_ids(self, role: Role, rules: ClassRules) -> RasterValues:
        raster, name, findings = self.layer.raster, self.layer.name, []
        id_values = self.id_values
        if rules.background is None and (ground := self._ground(rules)) is not None:
            id_values = _id_values(raster, self.stored, self.gaps, role, replace(rules, background=ground))
            findings.append(note(wording.TAKEN_AS_GROUND(layer=name, value=ground)))
        is_id = id_values == _ID_VALUES.index(1)
        shown = np.where(is_id, raster.scaled(self.stored), 0)
        self.layer.codebook.encode(self.stored[shown != np.rint(shown)])  # refuses fractions
        ids = shown.astype(np.int64)
        for value in _fill_values(ids[is_id]) - {row.value for row in rules.table if row.role == role}:
            raise GeoF1Error((MAP_FILL if role == "map" else REFERENCE_FILL)(layer=name, value=value))
        findings.append(note(wording.READ_AS_IDS(layer=name, count=is_id.sum())))
        if self.is_scattered:
            findings.append(warning(wording.MAY_BE_CLASSES(layer=name)))
        values = LayerValues(name, role, Kind.THRESHOLDED, _ID_VALUES)
        return RasterValues(self.runs, values, id_values, ids, tuple(findings))

    def _ground(self, rules: ClassRules) -> int | None:
        """The value between the objects, unless that is 0: -1 if 0 is an object, or without 0 that of most pixels."""
        shown = np.where(self.gaps == 0, self.layer.raster.scaled(self.stored), np.nan)
        if 0 in shown and (-1 not in shown or -1 in rules.ignore + rules.unlabelled):
            return None
        pixels = np.zeros(len(shown))
        for band in self.runs.bands():
            starts, values = self.runs.within(band)
            pixels += np.bincount(values, np.diff(starts, append=band.size), len(shown))
        if 0 in shown:
            zero, largest = pixels[shown == 0].sum(), pixels[self.is_id & (shown > 0)].max(initial=0)
            return -1 if zero <= 2 * largest and pixels[shown == -1].sum() > zero + largest else None
        is_ground = self.is_id & (pixels > pixels.sum() / 2)
        return int(shown[is_ground][0]) if is_ground.any() and self.count >= SURELY_IDS else None

    def as_classes(self, role: Role, has_ids: bool | None, scanner: Scanner) -> RasterValues:
        layer, count = self.layer, self.count
        if count > MAX_CLASSES:
            raise GeoF1Error(wording.NEITHER_CLASSES_NOR_IDS(layer=layer.name, count=count))
        indices = layer.codebook.encode(self.stored, self.gaps)
        read = RasterValues(self.runs, layer.values(role, scanner, all_seen=True), indices)
        doubtful = count >= PERHAPS_IDS if self.is_placed else count > 255 or self.in_one_place * count >= SURELY_IDS
        if has_ids is None and doubtful and not layer.raster.legend.names:
            return replace(read, findings=(warning(wording.MAY_BE_IDS(layer=layer.name, count=count)),))
        return read


def _fill_values(ids: np.ndarray) -> set[int]:
    """The usual fill values at either end of some ids that do not continue the rest."""
    ordered = np.unique(ids)
    steps = np.diff(ordered[ordered >= 0])
    is_apart = len(steps) and steps[-1] > steps[:-1].max(initial=1)
    negative = set(ordered[ordered < 0].tolist())
    highest = {int(ordered[-1])} if is_apart else set()
    return (highest & FILL_VALUES) | (negative if negative <= FILL_VALUES else set())


def _id_values(raster: Raster, stored: np.ndarray, gaps: np.ndarray, role: Role, rules: ClassRules) -> np.ndarray:
    shown = raster.scaled(stored)
    left_out = _among(shown, rules.ignore + (rules.unlabelled if role == "reference" else ())) & (gaps == 0)
    background = _among(shown, [0 if rules.background is None else rules.background]) & (gaps == 0)
    blank = (gaps > 0) | raster.is_nodata(stored) | np.isinf(stored)
    # As in a mask, no-data is the ground between the objects if nothing else is.
    reasons = {Gap.OUTSIDE: gaps == OUTSIDE, Gap.MASKED: left_out | (blank & ~background & background.any())}
    return np.select([*reasons.values(), background | blank], [_ID_VALUES.index(value) for value in (*reasons, 0)], 1)


def _survey(layer: RasterLayer, role: Role, rules: ClassRules, has_ids: bool | None, scanner: Scanner) -> _Survey:
    raster = layer.raster
    runs, stored, gaps = read_runs(layer, scanner)
    is_listed = _among(raster.scaled(stored), [row.value for row in rules.table if row.role == role]).any()
    is_named = bool(is_listed or raster.legend.names or raster.encoding is Encoding.SCORES)
    survey = _Survey(layer, runs, stored, gaps, _id_values(raster, stored, gaps, role, rules), is_named)
    if has_ids is False or survey.count < 2:
        return survey
    keys = np.where(survey.is_id, np.arange(len(stored)), -1)
    patches = find_patches(runs, keys, 20 * survey.count, scanner)
    if patches is None:
        return replace(survey, patches=np.inf)
    in_one_place = patches.pixels >= _ONE_PLACE * np.bincount(patches.keys, patches.pixels)[patches.keys]
    return replace(survey, in_one_place=in_one_place.sum() / survey.count, patches=len(patches.keys))


def _among(shown: np.ndarray, labels: Sequence[object]) -> np.ndarray:
    return np.isin(shown, [label for label in labels if isinstance(label, int)])
