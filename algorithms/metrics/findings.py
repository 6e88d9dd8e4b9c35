"""Things worth telling the reader, as data. Their sentences are in `report.wording`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Finding:
    """A kind of observation, with the classes and numbers that its sentence needs."""

    kind: str
    is_warning: bool
    facts: Mapping[str, Any]


def warning(kind: str, **facts: Any) -> Finding:
    """A finding that changes how the scores should be read."""
    return Finding(kind, True, facts)


def note(kind: str, **facts: Any) -> Finding:
    """A finding that only explains."""
    return Finding(kind, False, facts)
