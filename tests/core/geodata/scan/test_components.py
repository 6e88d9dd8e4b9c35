import numpy as np
import pytest
from builders import TILED, box, patchy, spoiled
from geof1.algorithms.core.geodata.geometry.shapes import to_wkb
from geof1.algorithms.core.geodata.io.raster import RasterSource
from geof1.algorithms.core.geodata.io.vector import Features, Records
from geof1.algorithms.core.geodata.scan.alignment import align
from geof1.algorithms.core.geodata.scan.components import count_patches, lowest_linked
from geof1.algorithms.core.geodata.scanner import Scanner
from geof1.algorithms.core.geodata.space.crs import Crs
from osgeo import ogr
from scipy import ndimage


@pytest.mark.parametrize("seed", range(12))
def test_patches_are_counted_as_scipy_counts_them_whatever_the_windows(make, scan_with, seed):
    rng = np.random.default_rng(seed)
    scan_with(int(rng.choice([64, 256, 1024, 2**20])))
    values = spoiled(rng, patchy(rng, rng.integers(30, 90, 2), [0, 1, 2, 3]), rng.choice([0.05, 0.9]))
    source = RasterSource(make.raster(values, options=TILED if seed % 3 else ()), "reference")
    area, inside = None, values
    if seed % 2:
        area = Features("area", Crs(), Records([1], [to_wkb(ogr.CreateGeometryFromWkt(box(3, 5, 29, 27)))], {}))
        inside = values[5:27, 3:29]
    aligned = align([source], source, area, Scanner())
    aligned.scan(lambda runs: None, lambda nothing: None)
    classes = np.array([{1: 0, 2: 1, 3: 1}.get(value, -3) for value in aligned.reference.codebook.values])
    expected = [ndimage.label(inside == 1)[1], ndimage.label(inside >= 2)[1], 0]
    assert count_patches(aligned, classes, 3).tolist() == expected


@pytest.mark.parametrize("step", [1, -1])
def test_a_comb_of_many_teeth_is_one_component(step):
    teeth = np.arange(50_000)[::step]
    assert not lowest_linked(len(teeth) + 1, teeth, np.full(len(teeth), len(teeth))).any()
