"""Small pictures, as PNG data that a page can embed."""

from __future__ import annotations

import base64
import struct
import zlib
from collections.abc import Sequence

import numpy as np

from ..metrics.classes.values import MapClass
from . import colors

_RIGHT = "#e3e9ef"


def picture(indices: np.ndarray, palette: Sequence[str]) -> str:
    """The data address of a picture whose pixels are indices into #rrggbb colours."""
    table = np.frombuffer(bytes.fromhex("".join(color[1:] for color in palette)), np.uint8).reshape(-1, 3)
    height, width = indices.shape
    lines = np.pad(table.take(indices, axis=0).reshape(height, -1), ((0, 0), (1, 0)))  # each starts with filter type 0
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(lines.tobytes(), 1),
        b"IEND",
    )
    body = b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + body).decode()


def chip_thumbnails(reference: np.ndarray, mapped: np.ndarray, classes: Sequence[MapClass]) -> list[str]:
    """The reference, the map and the errors of a chip, from arrays of 1 + class index."""
    step = -(-max(reference.shape) // 256)
    reference, mapped = reference[::step, ::step], mapped[::step, ::step]
    palette = ["#ffffff", *map(colors.class_color, classes)]
    errors = np.where((reference > 0) & (mapped > 0), 1 + (reference != mapped), 0)
    return [
        picture(reference, palette),
        picture(mapped, palette),
        picture(errors, ("#ffffff", _RIGHT, colors.WRONG)),
    ]
