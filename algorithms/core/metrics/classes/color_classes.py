"""Which class each colour of a colour-coded raster stands for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...errors import GeoF1Error
from . import wording
from .class_names import ClassNames
from .class_rules import ClassRules
from .class_table import ClassRow
from .layer_classes import could_be_mask
from .values import COLOR, FILL_VALUES, Encoding, Label, LayerValues, Legend, Role, pack_color, unpack_color

_BLACK = 0
_NO_CLASS = 2**24  # added to the code of a colour that is left out, so that it is no other class's


def match_colors(values: Sequence[LayerValues], rules: ClassRules) -> tuple[list[LayerValues], ClassRules]:
    """The layers, and rules that go by packed colours and have a row of the table for each."""
    layers, matched = list(values), rules
    everything: dict[int, int] = {}
    for index, layer in enumerate(values):
        if layer.encoding is Encoding.COLORS:
            other = values[1 - index] if len(values) == 2 else None
            codes, layers[index] = _codes(layer, other, rules)
            if layer.role == "reference":
                matched = replace(matched, unlabelled=tuple(_unlabelled(rules.unlabelled, codes, other)))
            matched = _with_rows(matched, layer.role, codes)
            everything |= codes

    def code(label: Label) -> Label:
        return everything.get(_packed(label), _own_code(_packed(label))) if _is_color(label) else label

    references = [layer for layer in layers if layer.role == "reference"]
    unlabelled = tuple(value for _, value in _painted(matched.unlabelled, references, rules))
    matched = replace(matched, unlabelled=unlabelled)
    if not everything:
        class_names, painted = ClassNames(layers, rules.table), _painted(rules.ignore, layers, rules)
        ignore = (value if not role or (n := class_names.code(role, value)) is None else n for role, value in painted)
        return layers, replace(matched, ignore=tuple(ignore))
    by_chance = {number for value, number in everything.items() if _is_fill_by_chance(value, number)}
    ignore = (code(label) for label in rules.ignore if label not in by_chance)
    positive, background = (label and code(label) for label in (rules.positive, rules.background))
    return layers, replace(matched, ignore=tuple(ignore), positive=positive, background=background)


def _unlabelled(labels: Sequence[Label], codes: dict[int, int], other: LayerValues | None) -> Iterator[Label]:
    """UNLABELLED as packed colours. A number is a class or, failing that, a grey that nothing else accounts for."""
    theirs = other.labels if other and other.encoding is Encoding.COLORS else []
    for label in labels:
        if isinstance(label, str) or not codes:
            yield _packed(label) if _is_color(label) else label
        elif found := [value for value, code in codes.items() if code == label and not _is_fill_by_chance(value, code)]:
            yield from found
        elif 0 <= label <= 255 and codes.get(label) == _own_code(label) and label not in theirs:
            yield label


def _is_fill_by_chance(value: int, code: int) -> bool:
    """The own code of pure blue is 255, but who leaves out 255 does not mean blue."""
    return code in FILL_VALUES and code == _own_code(value)


def _painted(
    labels: Sequence[Label], layers: Sequence[LayerValues], rules: ClassRules
) -> Iterator[tuple[Role | None, Label]]:
    """For each colour, the roles and values that a palette, style or table paints so. Other labels have no role."""
    colors = [(layer, value, color) for layer in layers for value, color in layer.legend.colors.items()]
    colors += [(layer, row.value, row.color or "") for layer in layers for row in rules.table if row.role == layer.role]
    for label in labels:
        found = [(layer, value) for layer, value, color in colors if color.lower() == str(label).lower()]
        in_use = [(layer, value) for layer, value in found if value in layer.labels]  # palettes are padded with black
        yield from [(layer.role, value) for layer, value in in_use or found[-1:]] if found else [(None, label)]


def _codes(layer: LayerValues, other: LayerValues | None, rules: ClassRules) -> tuple[dict[int, int], LayerValues]:
    """The class of each colour, and the layer with its colours as its legend. Mere greys are plain values instead."""
    met = {label for label in layer.labels if isinstance(label, int)}
    codes = _by_table(layer, other, rules, met)
    left_out = {_packed(label) for label in (*rules.ignore, *rules.unlabelled) if _is_color(label)}
    aside = left_out | layer.nodata | set(rules.unlabelled).difference(codes.values())
    unknown, self_named = met - aside - set(codes), set()
    if (unknown or not codes) and not any(_has_colors(entry) for entry in (layer, other) if entry):
        return {}, replace(layer, encoding=Encoding.PLAIN)
    if not codes and _is_mask(layer, other, rules, aside):
        codes = {_BLACK: 0} | dict.fromkeys(unknown - {_BLACK}, 1)
    elif not codes and _goes_by_own_codes(met, other, rules):
        self_named = unknown
    elif unknown:
        codes = _by_legend(other, rules) | codes
        if missing := unknown - set(codes):
            if len(missing - {_BLACK}) > 1 and all(map(_could_be_shares, met - {_BLACK})):
                raise GeoF1Error(wording.FEW_COLORS_OR_SCORES(layer=layer.name))
            raise GeoF1Error(wording.UNKNOWN_COLORS(layer=layer.name, colors=sorted(map(unpack_color, missing))))
    codes = {value: _own_code(value) + _NO_CLASS * (value in left_out) for value in met | left_out} | codes
    names = {value: unpack_color(value) for value in self_named}
    return codes, replace(layer, legend=Legend(names, {value: unpack_color(value) for value in met}))


def _by_table(layer: LayerValues, other: LayerValues | None, rules: ClassRules, met: set[int]) -> dict[int, int]:
    """A row states a colour as its `value` or as its `color`; the layer's own rows go first."""
    class_names = ClassNames([other] if other else [], rules.table)
    found: dict[int, set[int]] = {}
    for is_own in (False, True):
        stated: dict[int, set[int]] = {}
        for row in rules.table:
            color = row.value if _is_color(row.value) else row.color
            if (row.role == layer.role) == is_own and color:
                code = class_names.code(row.role, row.value)
                stated.setdefault(_packed(color), set()).add(_own_code(_packed(color)) if code is None else code)
        found |= stated
    for value in sorted(met.intersection(found)):
        if len(found[value]) > 1:
            color = unpack_color(value)
            raise GeoF1Error(wording.COLOR_OF_SEVERAL(layer=layer.name, color=color, codes=sorted(found[value])))
    return {value: min(codes) for value, codes in found.items()}


def _by_legend(other: LayerValues | None, rules: ClassRules) -> dict[int, int]:
    """The colours of the other layer's palette or style. One that pads a palette counts only where it is in use."""
    if other is None:
        return {}
    class_names, colors = ClassNames([other], rules.table), other.legend.colors
    used = {*other.labels, *other.legend.names}
    in_palette, in_use = Counter(colors.values()), Counter(color for value, color in colors.items() if value in used)
    return {
        _packed(color): code
        for value, color in colors.items()
        if (in_use[color] == 1 if value in used else in_palette[color] == 1)
        and (code := class_names.code(other.role, value)) is not None
    }


def _is_mask(layer: LayerValues, other: LayerValues | None, rules: ClassRules, aside: set[Label]) -> bool:
    """Black and one colour, against a mask or nothing."""
    colors = {*layer.labels, *layer.surveyed} - aside - {_BLACK}
    if len(colors) != 1 or (other and other.encoding is Encoding.COLORS and _has_colors(other)):
        return False
    return other is None or could_be_mask(other, rules)


def _goes_by_own_codes(met: set[int], other: LayerValues | None, rules: ClassRules) -> bool:
    """Against other colours, nothing, a mask of one of them, or a sample that was drawn in such a layer."""
    if other is None or other.encoding is Encoding.COLORS:
        return True
    if (
        _is_color(rules.positive)
        and could_be_mask(other, replace(rules, positive=None))
        and not _paints(other, rules.positive)
    ):
        return True
    return any(_own_code(value) in other.labels for value in met if _own_code(value) > 255)


def _with_rows(rules: ClassRules, role: Role, codes: dict[int, int]) -> ClassRules:
    """Rules in which a layer's rows of the table go by packed colours."""
    if not codes:
        return rules
    own = [row for row in rules.table if row.role == role]
    names = {_packed(color): row.name for row in own for color in (row.color, row.value) if _is_color(color)}
    rows = [ClassRow(role, value, code, names.get(value)) for value, code in sorted(codes.items())]
    return replace(rules, table=(*(row for row in rules.table if row.role != role), *rows))


def _paints(layer: LayerValues, color: Label | None) -> bool:
    return not layer.kind.is_binary and str(color).lower() in map(str.lower, layer.legend.colors.values())


def _has_colors(layer: LayerValues) -> bool:
    values = (*layer.labels, *layer.surveyed)
    return layer.encoding is Encoding.COLORS and any(isinstance(value, int) and value > 255 for value in values)


def _could_be_shares(value: int) -> bool:
    total = sum(bytes.fromhex(unpack_color(value)[1:]))
    return min(abs(total - 255), abs(total - 100)) <= 3


def _is_color(label: Label | None) -> bool:
    return isinstance(label, str) and bool(COLOR.fullmatch(label))


def _packed(color: Label | None) -> int:
    return int(pack_color(*bytes.fromhex(str(color)[1:])))


def _own_code(value: int) -> int:
    """A colour that is a class of its own has the same code in every tile: its hexadecimal digits as a number."""
    return int(unpack_color(value)[1:], 16)
