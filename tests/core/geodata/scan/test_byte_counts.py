"""Rasters of bytes are counted two pixels at a time; the oracle counts them one by one."""

from collections import Counter

import numpy as np
import pytest
from builders import TILED, box, patchy, point, spoiled
from geof1.algorithms.core.geodata.scan.byte_counts import count_bytes
from running import assess

CODES = {
    "small": range(1, 10),
    "sixteen": range(16),
    "seventeen": range(17),
    "tens": range(10, 101, 10),
    "ends": [0, 2, 254, 255],
    "all": range(256),
}


@pytest.mark.parametrize("size", [1, 2, 3, 64, 1001, 20_000])
@pytest.mark.parametrize("run", [1, 3, 25, 400])
def test_combinations_equal_a_count_one_by_one(size, run):
    rng, choices = np.random.default_rng([size, run]), [[0], [255], *CODES.values()]
    for first in choices:
        for second in (None, *choices):
            layers = [
                rng.choice(codes, size // run + 1).repeat(run)[:size].astype(np.uint8)
                for codes in (first, second)
                if codes is not None
            ]
            tally = count_bytes(layers)
            found = dict(zip(zip(*(column.tolist() for column in tally.columns)), tally.counts.tolist()))
            assert found == Counter(zip(*(layer.tolist() for layer in layers)))


@pytest.mark.parametrize("codes", CODES)
@pytest.mark.parametrize("pixels", [100, 1000, 2**20])
def test_byte_maps_give_the_cells_and_the_picture_of_wider_types(make, scan_with, codes, pixels):
    rng = np.random.default_rng([len(codes), pixels])
    truth = patchy(rng, (67, 83), CODES[codes], patch=7)
    mapped = spoiled(rng, truth, 0.05)
    scan_with(pixels)
    narrow, wide = (
        assess(make.raster(mapped, dtype=dtype, options=TILED), make.raster(truth, dtype=dtype, options=TILED))
        for dtype in ("uint8", "int16")
    )
    assert narrow.cells == wide.cells == Counter(zip(truth.ravel(), mapped.ravel()))
    pictures = [result.html.split("data:image/png")[1].split('"')[0] for result in (narrow, wide)]
    assert pictures[0] == pictures[1]


def test_no_data_an_area_and_a_smaller_reference_are_left_out_of_byte_maps(make, scan_with):
    rng = np.random.default_rng(1)
    truth = patchy(rng, (90, 90), [2, 3, 4, 255])
    mapped = spoiled(rng, truth)
    scan_with(256)
    layers = make.raster(mapped, nodata=255, options=TILED), make.raster(truth[:71, :77], nodata=255, options=TILED)
    result = assess(*layers, AREA=make.vector([(box(3, 5, 90, 60), 1)]))
    pairs = Counter(zip(truth[5:60, 3:77].ravel(), mapped[5:60, 3:77].ravel()))
    assert result.cells == {(r, None if m == 255 else m): n for (r, m), n in pairs.items() if r != 255}
    assert result.ledger("pixels")["outside AREA"] == 90 * 90 - 55 * 87


@pytest.mark.parametrize("with_strata", [False, True])
def test_byte_maps_give_the_areas_of_wider_types(make, with_strata):
    """Far from the central meridian, so that the pixels' area changes along each row."""
    rng = np.random.default_rng(2)
    mapped, strata = (patchy(rng, (9, 3001), [2, 3, 4], patch=3) for _ in range(2))
    places = zip(rng.integers(0, 3001, 300), rng.integers(0, 9, 300), rng.integers(2, 5, 300).tolist())
    west = (200_000, 10, 0, 5_000_000, 0, -10)
    points = make.vector([(point(column - 30_000, row), code) for column, row, code in places])
    narrow, wide = (
        assess(
            make.raster(mapped, dtype=dtype, transform=west),
            points,
            STRATA=make.raster(strata, dtype=dtype, transform=west) if with_strata else None,
        )
        for dtype in ("uint8", "int16")
    )
    assert narrow.cells == wide.cells and narrow["SAMPLE_COUNT"] == 300
    assert narrow.column("area_ha") == pytest.approx(wide.column("area_ha"), rel=1e-7)
