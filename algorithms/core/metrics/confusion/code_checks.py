"""Checks on counted pairs for the mistakes that would otherwise give a plausible wrong number."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ...errors import GeoF1Error
from ...findings import Finding, note, warning
from ..classes import wording
from ..classes.class_lookup import ClassLookup
from ..classes.layer_classes import LayerClasses
from ..classes.value_checks import check_fill_values
from ..classes.values import Kind, MapClass, fold
from ..ledger import Status
from ..tally import Tally
from .matrix import ConfusionMatrix
from .scores import f1_score, score
from .verdict import MIN_SUPPORT

WORTH_A_WARNING = 0.05  # share of a class
DIFFERENT_GROUND = 0.1  # share of the ground that only one layer covers
_FEWEST_IDS, _SAME_GROUND = 5, 0.8  # unnamed values, and the F1 of their union against a mask


def check_nodata(lookup: ClassLookup, pairs: Tally) -> Iterator[Finding]:
    """Stop where a raster's no-data value is data in the other layer; warn where 0 may be background in both."""
    layers = lookup.map_classes, lookup.reference_classes
    if any(layer.layer.kind.is_binary for layer in layers) or all(layer.as_mask for layer in layers):
        return
    for holder, declarer in (layers, layers[::-1]):
        for value in sorted(declarer.layer.nodata.intersection(holder.layer.labels)):
            in_doubt = holder.is_valid(value) and holder.code(value) == value != holder.background
            is_settled = declarer.is_unlabelled(value) or (value == 0 and declarer.as_mask)
            is_settled |= value == 255 and holder.as_mask and holder.layer.kind is Kind.RASTER
            if in_doubt and not is_settled and _could_be_code(value, holder, declarer):
                sentence = wording.MAP_HOLDS_NODATA if holder.layer.role == "map" else wording.REFERENCE_HOLDS_NODATA
                raise GeoF1Error(sentence(holder=holder.layer.name, declarer=declarer.layer.name, value=value))
    if all(_drops_zero(layer) for layer in layers):
        yield from _zero_as_background(lookup, pairs)


def _could_be_code(value: int, holder: LayerClasses, declarer: LayerClasses) -> bool:
    """Features may have a class of this code if the map has that class under another value, or is a mask of it."""
    return holder.layer.kind is Kind.RASTER or not (declarer.as_mask or value in declarer.codes | declarer.listed_codes)


def check_map_values(lookup: ClassLookup, pairs: Tally) -> Iterator[Finding]:
    """On labelled ground, stop at the map's fill values, and say what IGNORE and UNLABELLED do to its errors.

    Codes that look mismatched are warned of here if POSITIVE_CLASS merges them, which hides that from `check_codes`.
    """
    mapped, (reference_ids, map_ids) = lookup.map_classes, pairs.columns
    labelled = lookup.reference[reference_ids] >= 0
    counts = np.bincount(map_ids[labelled], pairs.counts[labelled], len(lookup.map))
    met = {value: n for value, n in zip(mapped.layer.values, counts.tolist()) if n and isinstance(value, int)}
    check_fill_values(mapped, lookup.reference_classes, sorted(met))
    ignored = sum(n for value, n in met.items() if mapped.is_ignored(value) and value not in mapped.layer.nodata)
    void = counts[lookup.map == Status.MAP_UNLABELLED].sum()
    for sentence, count in ((wording.IGNORED_ON_LABELS, ignored), (wording.MAPPED_AS_UNLABELLED, void)):
        if count:
            yield note(sentence(share=count / counts.sum()))
    if mapped.positive is not None and not (mapped.as_mask or lookup.reference_classes.as_mask):
        unmerged = _unmerged(lookup, pairs)
        if any(entry.code == mapped.positive for pair in _renumbering(unmerged) for entry in pair):
            yield from check_renumbering(unmerged)


def _unmerged(lookup: ClassLookup, pairs: Tally) -> ConfusionMatrix:
    """The matrix of the classes as they are without POSITIVE_CLASS."""
    counted = pairs.where(lookup.statuses(*pairs.columns) == Status.USED)
    codes = [
        np.array([layer.plain_meaning(min(v, key=str) if isinstance(v, frozenset) else v) for v in layer.layer.values])
        for layer in (lookup.reference_classes, lookup.map_classes)
    ]
    found, indices = np.unique([own[ids] for own, ids in zip(codes, counted.columns)], return_inverse=True)
    reference, mapped = indices.reshape(2, -1)
    classes = [MapClass(code, str(code)) for code in found.tolist()]
    return ConfusionMatrix.from_cells(classes, reference, mapped, counted.counts)


def _drops_zero(layer: LayerClasses) -> bool:
    is_said = layer.is_ignored(0) or layer.is_unlabelled(0)
    return 0 in layer.layer.nodata and not is_said and isinstance(layer.meaning(0), Status)


def _zero_as_background(lookup: ClassLookup, pairs: Tally) -> Iterator[Finding]:
    extra = len(lookup.classes)
    reference, mapped = (
        np.where([value == 0 for value in layer.layer.values], extra, index)[ids]
        for layer, index, ids in zip(
            (lookup.reference_classes, lookup.map_classes), (lookup.reference, lookup.map), pairs.columns
        )
    )
    keep = (reference >= 0) & (mapped >= 0)
    reference, mapped, counts = reference[keep], mapped[keep], pairs.counts[keep]
    lone = counts[(reference == extra) != (mapped == extra)].sum()
    either = counts[(reference != extra) | (mapped != extra)].sum()
    if either and lone >= DIFFERENT_GROUND * either:
        matrix = ConfusionMatrix.from_cells((*lookup.classes, MapClass(0, "0")), reference, mapped, counts)
        scores = score(matrix)
        by_class = [wording.CLASS_F1(subject=c, f1=f1) for c, f1 in zip(lookup.classes, scores.f1) if not np.isnan(f1)]
        yield warning(wording.ZERO_MAY_BE_BACKGROUND(share=lone / either, macro_f1=scores.macro_f1, by_class=by_class))


def check_codes(lookup: ClassLookup, matrix: ConfusionMatrix, *, has_table: bool) -> Iterator[Finding]:
    """Stop where the layers share no class; warn where their codes seem to mean different things."""
    mapped, reference = lookup.map_classes, lookup.reference_classes
    ours, theirs = (
        {layer.code(value): name for value, name in layer.layer.legend.names.items()} for layer in (mapped, reference)
    )
    named_twice = [code for code in sorted(mapped.codes | reference.codes) if code in ours and code in theirs]
    clashes = [code for code in named_twice if fold(ours[code]) != fold(theirs[code])]
    text_labels = any(isinstance(label, str) for label in reference.layer.labels)
    vouched = has_table or text_labels or len(clashes) < len(named_twice) or mapped.as_mask or reference.as_mask
    if not vouched and min(len(mapped.codes), len(reference.codes)) > 1 and not mapped.codes & reference.codes:
        pairs = [wording.CODE_PAIR(reference=a.code, mapped=b.code) for a, b in _renumbering(matrix)]
        sentence = wording.NONE_IN_COMMON_BUT_PAIRS if pairs else wording.NONE_IN_COMMON
        raise GeoF1Error(sentence(mapped=sorted(mapped.codes), reference=sorted(reference.codes), pairs=pairs))
    if clashes and not has_table and reference.layer.kind is Kind.RASTER:
        by_name = {fold(name): code for code, name in ours.items()}
        likely = {code: by_name[fold(theirs[code])] for code in clashes if fold(theirs[code]) in by_name}
        pairs = [wording.CODE_PAIR(reference=code, mapped=other) for code, other in likely.items()]
        yield warning(
            wording.NAMES_DIFFER(
                clashes=[wording.NAME_CLASH(code=code, mapped=ours[code], reference=theirs[code]) for code in clashes],
                advice=wording.NAME_ADVICE(pairs=pairs) if pairs else wording.TABLE_ADVICE(),
            )
        )
    yield from _check_ids(mapped, reference, matrix)
    yield from _check_ids(reference, mapped, matrix)
    if mapped.positive is None or mapped.as_mask or reference.as_mask:
        yield from check_renumbering(matrix)


def _check_ids(layer: LayerClasses, other: LayerClasses, matrix: ConfusionMatrix) -> Iterator[Finding]:
    """Warn where many unnamed values together cover what the other layer's mask does."""
    if layer.positive is None and other.is_mask and len(layer.codes - layer.listed_codes - {0}) >= _FEWEST_IDS:
        marked = np.array([entry.code != 0 for entry in matrix.classes], bool)
        hits, labelled = matrix.counts[np.ix_(marked, marked)].sum(), matrix.counts[marked].sum()
        has_background = not marked.all() and matrix.tp[~marked].any()
        if has_background and f1_score(hits, labelled, matrix.mapped[marked].sum()) >= _SAME_GROUND:
            yield warning(wording.MAY_BE_IDS(layer=layer.layer.name))


def check_renumbering(matrix: ConfusionMatrix) -> Iterator[Finding]:
    """Warn if most errors would vanish with other codes."""
    if pairs := [wording.TWO_CODES(reference=a.code, mapped=b.code) for a, b in _renumbering(matrix)]:
        yield warning(wording.RENUMBERING(pairs=pairs, count=len(pairs)))


def _renumbering(matrix: ConfusionMatrix) -> list[tuple[MapClass, MapClass]]:
    """The (reference, map) pairs of different classes that, taken as one, would explain most errors."""
    rows, columns = np.nonzero(matrix.counts)
    cells = matrix.counts[rows, columns]
    # At most one cell of a row or column can have an F1 above 2/3; above 1/2 there can be two.
    close = f1_score(cells, matrix.counts.sum(axis=1)[rows], matrix.mapped[columns]) > 0.5
    chosen: dict[int, int] = {}
    for position in np.flatnonzero(close)[np.argsort(-cells[close], kind="stable")]:
        if rows[position] not in chosen and columns[position] not in chosen.values():
            chosen[int(rows[position])] = int(columns[position])
    moved = [(row, column) for row, column in sorted(chosen.items()) if row != column]
    touched = list({index for pair in moved for index in pair})
    gain = sum(matrix.counts[pair] for pair in moved) - matrix.tp[touched].sum()
    if gain < MIN_SUPPORT or 2 * gain <= matrix.fp.sum():
        return []
    return [(matrix.classes[row], matrix.classes[column]) for row, column in moved]


def check_overlaps(
    layer: LayerClasses, ids: np.ndarray, counts: np.ndarray, classes: dict[int, MapClass]
) -> Iterator[Finding]:
    """Warn where features of different classes claim much of a class's ground; stop above half."""
    claimed: Counter[int] = Counter()
    contested: Counter[int] = Counter()
    rivals: dict[int, set[int]] = {}
    for value, count in zip(layer.layer.values, np.bincount(ids, counts).tolist()):
        meaning = layer.meaning(value)
        if meaning is Status.CONFLICT and isinstance(value, frozenset):
            codes = {code for label in value if not isinstance(code := layer.meaning(label), Status)}
            for code in codes:
                contested[code] += count
                rivals.setdefault(code, set()).update(codes - {code})
        elif not isinstance(meaning, Status):
            claimed[meaning] += count
    shares = {code: count / (count + claimed[code]) for code, count in contested.items() if count}
    for code, share in sorted(shares.items(), key=lambda item: (-item[1], item[0])):
        others = [classes[other] for other in sorted(rivals[code])]
        if share > 0.5:
            name, names = classes[code].name, [other.name for other in others]
            raise GeoF1Error(wording.MOSTLY_OVERLAP(layer=layer.layer.name, share=share, name=name, others=names))
        if share >= WORTH_A_WARNING:
            yield warning(wording.OVERLAP(subject=classes[code], share=share, others=others))
