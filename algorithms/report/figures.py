"""Numbers and names as readers see them."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterable

from ..metrics.matrix import MapClass

UNDEFINED = "–"


def percent(share: float, decimals: int = 1) -> str:
    """A share in per cent, with enough decimals never to round to 0% or 100%."""
    if math.isnan(share):
        return UNDEFINED
    if share in (0, 1):
        return f"{share:.0%}"
    return f"{share:.{max(decimals, _decimals_needed(share) - 2)}%}"


def decimal(score: float, decimals: int = 3) -> str:
    """A score from 0 to 1, with enough decimals never to round to either."""
    return UNDEFINED if math.isnan(score) else f"{score:.{max(decimals, _decimals_needed(score))}f}"


def signed(difference: float) -> str:
    """A difference of scores."""
    return UNDEFINED if math.isnan(difference) else f"{difference:+.3f}".replace("-", "−")


def whole(count: float) -> str:
    return UNDEFINED if math.isnan(count) else f"{count:,.0f}"


def amount(size: float) -> str:
    """A length, area or threshold, to at least three digits."""
    return whole(size) if math.isnan(size) or abs(size) >= 100 else f"{round(size, 12):.3g}"


def isolated(text: str) -> str:
    """Keep right-to-left text from reordering the sentence around it."""
    right_to_left = any(unicodedata.bidirectional(char) in ("R", "AL") for char in text)
    return f"\u2068{text}\u2069" if right_to_left else text


def quoted(text: str) -> str:
    return f"“{isolated(text)}”"


def named(entry: MapClass) -> str:
    """A class inside a sentence."""
    return quoted(entry.name) if entry.is_named else f"class {entry.code}"


def label(entry: MapClass) -> str:
    """A class as a heading or in a legend."""
    return isolated(entry.name) if entry.is_named else f"class {entry.code}"


def series(words: Iterable[str], most: int = 6) -> str:
    """ "a, b and c", cut short if long."""
    items = list(words)
    if len(items) > most:
        items[most:] = [f"{len(items) - most:,} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def all_named(entries: Iterable[MapClass], most: int = 6) -> str:
    return series(map(named, entries), most)


def _decimals_needed(share: float) -> int:
    gap = min(abs(share), abs(1 - share))
    return min(math.ceil(-math.log10(gap) - 1e-6), 12) if gap > 1e-13 else 0
