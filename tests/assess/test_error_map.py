"""Where the map fails: the error map, the overview and zones."""

import base64
import re
from collections import Counter

import numpy as np
import pytest
from builders import TILED, TRANSFORM, box, patchy, read, spoiled, star
from osgeo import gdal
from qgis.core import QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtGui import QImage
from running import assess, refused, rows

NAMES = {2: "grass", 3: "roof", 4: "pool"}
TRUTH = patchy(np.random.default_rng(0), (300, 280), [2, 2, 3, 4])
MAPPED = spoiled(np.random.default_rng(1), TRUTH)


def legend_of(path):
    layer = QgsRasterLayer(path)
    return {int(item.value): item.label for item in layer.renderer().classes()}


@pytest.mark.parametrize("count_unmapped", [False, True])
@pytest.mark.parametrize("classes", [3, 40, 300])
def test_the_error_maps_histogram_is_the_confusion_matrix(make, scan_with, classes, count_unmapped):
    scan_with(256)
    rng = np.random.default_rng(classes)
    truth = patchy(rng, (300, 280), range(2, classes + 2))
    mapped = np.where(rng.random(truth.shape) < 0.02, 0, spoiled(rng, truth, 0.02))
    layers = [make.raster(values, dtype="int16", nodata=0, options=TILED) for values in (mapped, truth)]
    area = make.vector([star(rng, 140, 150, 190)])
    result = assess(*layers, AREA=area, COUNT_UNMAPPED=count_unmapped, OUTPUT_ERROR_MAP=make.path(".tif"))
    codes, legend = read(result["OUTPUT_ERROR_MAP"]), legend_of(result["OUTPUT_ERROR_MAP"])

    def label(reference, shown):
        ending = (
            " on map no-data" if shown is None else ", correct" if shown == reference else f" mapped as class {shown}"
        )
        return f"class {reference}{ending}"

    expected = {label(*cell): count for cell, count in result.cells.items() if cell[1] or count_unmapped}
    assert {legend[code]: count for code, count in Counter(codes[codes > 0].tolist()).items()} == expected
    row, column = np.argwhere((codes > 0) & (mapped > 0))[-1]
    assert legend[codes[row, column]] == label(truth[row, column], mapped[row, column])


@pytest.mark.parametrize("codes", [[2, 3, 4], [10, 20, 90, 250], range(2, 30)], ids=["few", "large", "many"])
@pytest.mark.parametrize("pixels", [256, 2**20])
def test_each_pixel_of_byte_maps_gets_its_own_cell(make, scan_with, codes, pixels):
    scan_with(pixels)
    rng = np.random.default_rng(len(codes))
    truth = patchy(rng, (551, 301), [*codes, 0])
    mapped = spoiled(rng, truth)
    mapped[:, 256:] = 1  # beyond the reference, so only TOLERANCE meets this value
    layers = [make.raster(values, nodata=0, options=TILED) for values in (mapped, truth[:, :256])]
    path = assess(*layers, TOLERANCE=1, OUTPUT_ERROR_MAP=make.path(".tif"))["OUTPUT_ERROR_MAP"]
    found, legend, truth[:, 256:] = read(path), legend_of(path), 0
    for reference, shown, code in set(zip(truth.ravel().tolist(), mapped.ravel().tolist(), found.ravel().tolist())):
        ending = ", correct" if shown == reference else f" mapped as class {shown}"
        assert legend[code] == f"class {reference}{ending}" if reference and shown else code == 0


def test_the_error_map_is_tiled_and_keeps_its_legend(make):
    result = assess(make.raster(MAPPED, names=NAMES), make.raster(TRUTH), OUTPUT_ERROR_MAP=make.path(".tif"))
    info = gdal.Info(result["OUTPUT_ERROR_MAP"], format="json")
    assert (tuple(info["geoTransform"]), info["bands"][0]["block"]) == (TRANSFORM, [512, 512])
    assert info["metadata"]["IMAGE_STRUCTURE"]["COMPRESSION"] == "DEFLATE"
    assert "grass mapped as roof" in info["bands"][0]["categories"]
    assert len(legend_of(result["OUTPUT_ERROR_MAP"])) == 9


def test_two_classes_are_hits_false_alarms_misses_and_background(make):
    result = assess(
        make.raster([[1, 1, 0, 0]]),
        make.vector([box(0, 0, 1, 1), box(2, 0, 3, 1)]),
        None,
        OUTPUT_ERROR_MAP=make.path(".tif"),
    )
    legend = legend_of(result["OUTPUT_ERROR_MAP"])
    found = [legend[code].split(":")[0] for code in read(result["OUTPUT_ERROR_MAP"])[0]]
    assert found == ["hit", "false alarm", "miss", "correct background"]


def test_the_overview_is_dark_where_errors_gather(make):
    truth = patchy(np.random.default_rng(0), (900, 1200), [2, 3])
    mapped = truth.copy()
    mapped[:300, 900:] = 5 - truth[:300, 900:]
    picture = re.findall(r'base64,([^"]+)', assess(make.raster(mapped), make.raster(truth)).html)[1]
    image = QImage.fromData(base64.b64decode(picture))
    corners = [image.pixelColor(x, y).lightness() for y in (0, image.height() - 1) for x in (0, image.width() - 1)]
    assert corners[1] < 100 < corners[0] == corners[2] == corners[3]


def test_the_overview_fills_large_polygons(make):
    mapped = np.full((900, 1200), 2)
    mapped[:450, 600:] = 3
    halves = make.vector([(box(0, 0, 600, 900), 2), (box(600, 0, 1200, 900), 3)])
    picture = re.findall(r'base64,([^"]+)', assess(make.raster(mapped), halves).html)[1]
    image = QImage.fromData(base64.b64decode(picture))
    colors = np.array([[image.pixelColor(x, y).name() for x in range(5, 400, 10)] for y in range(5, 300, 10)])
    assert set(colors[15:, 20:].ravel()) == {"#6b2503"}  # all wrong
    assert {*colors[:15].ravel(), *colors[:, :20].ravel()} == {"#a6c8e4"}  # no errors


@pytest.mark.parametrize("pixels", [256, 2**20])
def test_zones_that_tile_the_map_sum_to_the_whole(make, scan_with, pixels):
    scan_with(pixels * 16)
    corners = [(x, y) for y in range(0, 300, 100) for x in range(0, 280, 70)]
    zones = make.vector(
        [(box(x, y, x + 70, y + 100), f"{x} {y}") for x, y in corners], fields=("name",), crs="EPSG:4326"
    )
    result = assess(
        make.raster(MAPPED, options=TILED), make.raster(TRUTH), ZONES=zones, OUTPUT_ZONES="TEMPORARY_OUTPUT"
    )
    found = rows(result["OUTPUT_ZONES"])
    assert [row["name"] for row in found] == [f"{x} {y}" for x, y in corners]
    assert sum(row["samples"] for row in found) == result["SAMPLE_COUNT"]
    assert sum(row["samples"] * row["accuracy"] for row in found) == pytest.approx((MAPPED == TRUTH).sum())


def test_each_zone_scores_as_if_it_were_the_area_even_where_zones_overlap(make):
    rng = np.random.default_rng(2)
    mapped = MAPPED.copy()
    mapped[:60, :60] = np.where(TRUTH == 4, 2, TRUTH)[:60, :60]
    shapes = [box(0, 0, 60, 60), *(star(rng, 100, 100, 150) for _ in range(3)), box(900, 0, 901, 1)]
    zones = make.vector(
        [(shape, name) for shape, name in zip(shapes, ["<old town>", "a", "b", "c", "far"])], fields=("name",)
    )
    layers = make.raster(mapped, names=NAMES), make.raster(TRUTH)
    result = assess(*layers, ZONES=zones, ZONE_FIELD="name", OUTPUT_ZONES=make.path(".gpkg"))
    found = rows(result["OUTPUT_ZONES"])
    for shape, row in zip(shapes[:4], found):
        alone = assess(*layers, AREA=make.vector([shape]))
        assert (row["macro_f1"], row["accuracy"], row["verdict"]) == tuple(
            alone[n] for n in ("MACRO_F1", "OVERALL_ACCURACY", "VERDICT")
        )
        assert [row[f"f1_{code}"] for code in NAMES] == alone.column("f1")
    assert (found[0]["worst_name"], found[4]["verdict"], found[4]["macro_f1"]) == ("pool", "not_assessable", None)
    assert re.search("do not fail overall but fail in a zone.*<old town> pool 0.000", result.report)
    assert QgsVectorLayer(result["OUTPUT_ZONES"]).renderer().classAttribute() == "macro_f1"


def test_zone_output_needs_zones_that_meet_the_map(make):
    layer = make.raster([[2, 3]])
    with refused("OUTPUT_ZONES needs ZONES"):
        assess(layer, layer, OUTPUT_ZONES="TEMPORARY_OUTPUT")
    with refused("do not overlap"):
        assess(layer, layer, ZONES=make.vector([box(900, 0, 901, 1)]))


def test_the_flood_zones_equal_a_recount_with_gdal(data, make):
    folder = data / "flood"
    table = make.text("value,class,layer\n1,0,map\n")
    result = assess(
        folder / "candidate.tif",
        folder / "benchmark.tif",
        CLASS_TABLE=table,
        ZONES=folder / "zones.gpkg",
        OUTPUT_ZONES="memory:",
    )
    grid = gdal.Translate("", str(folder / "candidate.tif"), format="MEM")
    mapped = grid.ReadAsArray()
    grid.GetRasterBand(1).Fill(-9999)
    gdal.Warp(grid, str(folder / "benchmark.tif"))
    truth = grid.ReadAsArray()
    for row in rows(result["OUTPUT_ZONES"]):
        gdal.Rasterize(grid, str(folder / "zones.gpkg"), burnValues=[-row["fid"]], where=f"fid={row['fid']}")
        inside = (grid.ReadAsArray() == -row["fid"]) & (mapped > 0) & (truth >= 0)
        wet, really = mapped[inside] == 2, truth[inside] == 2
        assert row["f1_2"] == pytest.approx(2 * (wet & really).sum() / (wet.sum() + really.sum()), abs=5e-4)
