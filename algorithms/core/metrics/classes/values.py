"""What a layer holds before any rule is applied: codes, text labels and gaps."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto
from typing import Any, Literal, Union

from ...errors import GeoF1Error
from ...sentences import Message
from ...wording import CLASS_CODE, QUOTED
from . import wording

MAX_CLASSES = 2048
# Whole numbers that files use for “nothing here” without declaring it.
FILL_VALUES = frozenset(
    {255, 32_767, 65_535, 2**31 - 1, 2**32 - 1, -1, -99, -100, -128, -999, -9999, -99_999, -32_767, -32_768, -(2**31)}
)
COLOR = re.compile(r"#[0-9a-fA-F]{6}")


class Gap(Enum):
    """Why a pixel has no value in a layer."""

    OUTSIDE = auto()  # beyond a raster's extent
    MASKED = auto()  # NaN, a mask band or an alpha band
    UNCOVERED = auto()  # under no feature
    UNLABELLED = auto()  # under a feature whose class field is empty


Role = Literal["map", "reference"]
Label = Union[int, str]
# A frozenset holds the labels of features that overlap on one pixel.
Value = Union[int, str, Gap, frozenset]

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?")
# Arabic and Persian keyboards type these letters and signs differently.
_LOOKALIKES = str.maketrans("يىك٫−", "ییک.-")


def fold(text: str) -> str:
    """Reduce text to the form in which names are compared: no case, spacing or Unicode form."""
    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().translate(_LOOKALIKES).split())


def parse_label(cell: object, *, where: Message | str) -> Label | None:
    """Read a cell as a class code or a text label; None if it is blank."""
    if cell is None or (isinstance(cell, float) and not math.isfinite(cell)):
        return None
    if isinstance(cell, (int, float)):
        number = Decimal(cell)
    else:
        text = re.sub(r"(?<=\d),00?$", "", fold(str(cell)))
        if not _NUMBER.fullmatch(text):
            return str(cell).strip() if text else None
        number = Decimal(text)
    if number != number.to_integral_value():
        raise GeoF1Error(wording.FRACTION(where=where, cell=str(cell)))
    if abs(number) >= 2**63:
        raise GeoF1Error(wording.TOO_LARGE(where=where, cell=str(cell)))
    return int(number)


def label_key(label: Label) -> Label:
    """The key under which two spellings of a label are equal."""
    return fold(label) if isinstance(label, str) else label


@dataclass(frozen=True)
class Legend:
    """The names and colours that a layer gives to its own values."""

    names: Mapping[int, str] = field(default_factory=dict)
    colors: Mapping[Label, str] = field(default_factory=dict)

    @classmethod
    def of(cls, names: Mapping[int, str], colors: Mapping[Label, str]) -> Legend:
        """Drop the names that say nothing: QGIS labels an unnamed class with its number."""
        number = re.compile(r"[-+\d.,\s]*")
        return cls({value: name.strip() for value, name in names.items() if not number.fullmatch(name)}, colors)

    def over(self, other: Legend) -> Legend:
        """This legend, with what it lacks taken from another."""
        return Legend({**other.names, **self.names}, {**other.colors, **self.colors})


class Encoding(Enum):
    """What a raster's values are made from."""

    PLAIN = auto()  # one band, as stored
    LOSSY_MASK = auto()  # a black and white JPEG, cut into 0 and 255
    COLORS = auto()  # red, green and blue, as `pack_color` joins them
    SCORES = auto()  # the number, from 1, of the band with the highest score


def pack_color(red: Any, green: Any, blue: Any) -> Any:
    """One number for a colour. That of a grey is its level, so a grey picture of codes or of a mask reads as those."""
    return red | (red ^ green) << 8 | (red ^ blue) << 16


def unpack_color(value: int) -> str:
    """A packed colour as #rrggbb."""
    red, green, blue = (value >> shift & 255 for shift in (0, 8, 16))
    return f"#{red:02x}{red ^ green:02x}{red ^ blue:02x}"


class Kind(Enum):
    """How a layer states its classes."""

    RASTER = auto()
    THRESHOLDED = auto()  # a raster known to be 1 for the positive class and 0 for the rest
    LABELLED = auto()  # features with a class field
    FOOTPRINTS = auto()  # features without one: all else is background

    @property
    def is_binary(self) -> bool:
        """Whether the layer's 1 and 0 are no class codes, so that the class table and IGNORE pass it by."""
        return self in (Kind.THRESHOLDED, Kind.FOOTPRINTS)


@dataclass(frozen=True)
class LayerValues:
    """The distinct values met in a layer. Counts refer to a value by its index in `values`.

    `surveyed` are a raster's values beyond the counted ground, as far as is needed to tell whether it is a mask.
    """

    name: str
    role: Role
    kind: Kind
    values: Sequence[Value]
    nodata: frozenset[int] = frozenset()
    legend: Legend = field(default_factory=Legend)
    surveyed: frozenset[int] = frozenset()
    is_recoded: bool = False  # its labels are classes already, as those of a sample that was drawn with a class table
    encoding: Encoding = Encoding.PLAIN
    band_names: tuple[str, ...] = ()  # of a stack of scores: one for each band, perhaps blank

    @property
    def labels(self) -> list[Label]:
        """The codes and text labels among the values, in a fixed order."""
        found = [value for value in self.values if isinstance(value, (int, str))]
        return sorted(found, key=lambda label: (isinstance(label, str), label))


@dataclass(frozen=True)
class MapClass:
    """A class as the results show it."""

    code: int
    name: str
    color: str | None = None
    own_words: Message | None = field(default=None, compare=False)  # a `name` that GeoF1 made, to say in any language

    @property
    def is_named(self) -> bool:
        return self.name != str(self.code)

    @property
    def phrase(self) -> Message:
        """The class inside a sentence."""
        return QUOTED(text=self.label) if self.is_named else CLASS_CODE(code=self.code)

    @property
    def label(self) -> Message | str:
        """The class as a heading or in a legend."""
        return self.own_words or (self.name if self.is_named else CLASS_CODE(code=self.code))
