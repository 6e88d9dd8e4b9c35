"""Numbers as readers see them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

UNDEFINED = "–"


class Figure(str):
    """A number as English writes it, which a Language rewrites in its own digits and signs."""


def percent(share: float, decimals: int = 1) -> Figure:
    """A share in per cent, with enough decimals never to round to 0% or 100%."""
    if math.isnan(share):
        return Figure(UNDEFINED)
    if (whole_share := round(share, 13)) in (0, 1):  # sums of areas miss these by their last bits
        return Figure(f"{abs(whole_share):.0%}")
    return Figure(f"{share:.{max(decimals, _decimals_needed(share) - 2)}%}")


def decimal(score: float, decimals: int = 3) -> Figure:
    """A score from 0 to 1, with enough decimals never to round to either."""
    return Figure(UNDEFINED if math.isnan(score) else f"{score:.{max(decimals, _decimals_needed(score))}f}")


def signed(difference: float) -> Figure:
    """A difference of scores."""
    return Figure(UNDEFINED if math.isnan(difference) else f"{difference:+.3f}".replace("-", "−"))


def whole(count: float) -> Figure:
    return Figure(UNDEFINED if math.isnan(count) else f"{count:,.0f}")


def amount(size: float) -> Figure:
    """A length, area or threshold, to at least three digits."""
    return Figure(whole(size) if math.isnan(size) or abs(size) >= 100 else f"{round(size, 12):.3g}")


def exact(number: float) -> Figure:
    """A number with all its digits, such as a target or a threshold."""
    return Figure(repr(float(number)).removesuffix(".0"))


def rounded(threshold: float) -> Figure:
    """A threshold to three decimals, or to more near 0 and 1."""
    return exact(round(threshold, max(_decimals_needed(threshold), 1) + 2) if math.isfinite(threshold) else threshold)


def literal(number: float) -> str:
    """A number to copy: exact, and written alike in every language."""
    return str(exact(number))


FORMATS: dict[str, Callable[[Any], str]] = {
    function.__name__: function for function in (percent, decimal, signed, whole, amount, exact, rounded, literal)
}


def _decimals_needed(share: float) -> int:
    gap = min(abs(share), abs(1 - share))
    return min(math.ceil(-math.log10(gap) - 1e-6), 12) if gap > 1e-13 else 0
