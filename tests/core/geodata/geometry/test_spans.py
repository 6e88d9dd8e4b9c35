"""Rules 12, 13 and 16: vector references as pixels."""

import os
from collections import Counter

import numpy as np
import pytest
from builders import TILED, UTM, X0, Y0, box, coordinates, point, polygon, read, ring, star
from osgeo import gdal, ogr
from running import assess, refused


def burned(make, vector, shape, **options):
    """What a single whole-grid gdal_rasterize makes of the features."""
    path = make.raster(np.zeros(shape))
    gdal.Rasterize(gdal.Open(path, gdal.GA_Update), vector, **options)
    return read(path)


def cells_of(truth, mapped):
    return Counter(zip(truth[truth > 0], mapped[truth > 0]))


@pytest.mark.parametrize("seed", range(6))
def test_polygons_agree_with_gdal_rasterize_in_any_order_and_window(make, scan_with, seed):
    rng = np.random.default_rng(seed)
    mapped = rng.integers(2, 40, (90, 110))
    features = [(star(rng, *rng.uniform(-5, 115, 2), rng.uniform(0.3, 9)), 2 + index % 3) for index in range(50)]
    crs = "EPSG:4326" if seed % 2 else UTM
    vector = make.vector(features, crs=crs)
    masks = [burned(make, vector, mapped.shape, burnValues=[1], where=f"class={code}") > 0 for code in (2, 3, 4)]
    truth = np.where(np.sum(masks, axis=0) == 1, np.argmax(masks, axis=0) + 2, 0)
    source = make.raster(mapped, options=TILED)
    result = assess(source, vector)
    assert result.cells == cells_of(truth, mapped)
    assert result.ledger("pixels").get("in a conflicting overlap", 0) == (np.sum(masks, axis=0) > 1).sum()
    scan_with(256, 3)
    shuffled = assess(source, make.vector([features[i] for i in rng.permutation(50)], crs=crs))
    assert (shuffled.cells, shuffled.log) == (result.cells, result.log)


@pytest.mark.parametrize("seed", range(3))
def test_lines_take_the_pixels_that_they_cross(make, scan_with, seed):
    rng = np.random.default_rng(seed)
    mapped = rng.integers(2, 40, (60, 60))
    lines = [(f"LINESTRING ({coordinates(*rng.uniform(0, 60, (4, 2)))})", 2) for _ in range(5)]
    lines += [(f"LINESTRING ({coordinates((3.5, 7.5), (20.2, 7.5), (20.2, 30.4))})", 2)]
    vector = make.vector(lines)
    scan_with(256)
    truth = burned(make, vector, mapped.shape, attribute="class", allTouched=True)
    assert assess(make.raster(mapped, options=TILED), vector).cells == cells_of(truth, mapped)


@pytest.mark.parametrize("pixels", [256, 2**20])
def test_a_few_small_sites_on_a_large_map_agree_with_gdal_rasterize_within_an_area(make, scan_with, pixels):
    rng = np.random.default_rng(7)
    mapped = rng.integers(2, 40, (300, 400))
    sites = [(star(rng, *rng.uniform(-3, 303, 2), rng.uniform(1, 4)), 2) for _ in range(25)]
    vector = make.vector([*sites, (box(0, 0, 4, 4), 2), (box(2, 2, 6, 6), 2), (box(198, 98, 204, 104), 2)])
    truth = burned(make, vector, mapped.shape, attribute="class")
    scan_with(pixels)
    source = make.raster(mapped, options=TILED)
    assert assess(source, vector).cells == cells_of(truth, mapped)
    within = assess(source, vector, AREA=make.vector([(box(3, 1, 200, 100), 1), (box(250, 0, 400, 300), 1)]))
    inside = np.zeros(mapped.shape, bool)
    inside[1:100, 3:200] = inside[:, 250:] = True
    assert within.cells == cells_of(truth * inside, mapped)


@pytest.mark.parametrize("vertices", [31, 32, 33, 64, 65, 500])
@pytest.mark.parametrize("is_line", [False, True])
def test_outlines_of_many_vertices_agree_with_gdal_rasterize_across_windows(make, scan_with, vertices, is_line):
    rng = np.random.default_rng(vertices)
    mapped, angles = rng.integers(2, 40, (90, 90)), np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    corners = 45 + rng.uniform(25, 44, (vertices, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    vector = make.vector([(f"LINESTRING ({coordinates(*corners)})" if is_line else polygon(*corners), 2)])
    scan_with(256)
    truth = burned(make, vector, mapped.shape, attribute="class", allTouched=is_line)
    assert assess(make.raster(mapped, options=TILED), vector).cells == cells_of(truth, mapped)


@pytest.mark.parametrize(
    ("geometry", "pixels"),
    [
        (f"POLYGON ({ring(0, 0, 6, 6)}, {ring(2, 2, 4, 4)})", 32),
        (f"MULTIPOLYGON (({ring(0, 0, 4, 4)}), ({ring(2, 2, 6, 6)}))", 28),  # parts that overlap
        (polygon((0, 0), (8, 4), (8, 0), (0, 4)), 16),  # a bow tie
        (f"POLYGON Z (({X0} {Y0} 1, {X0 + 30} {Y0} 2, {X0 + 30} {Y0 - 20} 3, {X0} {Y0 - 20} 4, {X0} {Y0} 1))", 6),
        (
            f"POLYGON ZM (({X0} {Y0} 1 5, {X0 + 30} {Y0} 2 5, {X0 + 30} {Y0 - 20} 3 5, "
            f"{X0} {Y0 - 20} 4 5, {X0} {Y0} 1 5))",
            6,
        ),
        (f"CURVEPOLYGON (CIRCULARSTRING ({coordinates((2, 4), (6, 4), (2, 4))}))", 12),
    ],
    ids=["hole", "overlapping parts", "bow tie", "Z", "ZM", "circle"],
)
def test_awkward_geometries_are_used(make, geometry, pixels):
    assert assess(make.raster(np.full((8, 8), 2)), make.vector([(geometry, 2)]))["SAMPLE_COUNT"] == pixels


def test_neighbours_that_meet_on_pixel_centres_share_no_pixel(make):
    quarters = [
        (box(x, y, x + 2, y + 2), 2 + i) for i, (x, y) in enumerate([(0.5, 0.5), (2.5, 0.5), (0.5, 2.5), (2.5, 2.5)])
    ]
    assert assess(make.raster(np.full((6, 6), 2)), make.vector(quarters)).cells == {
        (code, 2): 4 for code in (2, 3, 4, 5)
    }


def test_every_point_is_a_sample(make):
    corner, pair = f"POINT ({coordinates((1, 1))})", f"MULTIPOINT ({coordinates((0.2, 0.2), (0.7, 0.7))})"
    features = [(point(0, 0), 2), (pair, 2), (corner, 3), (point(5, 5), 3), (None, 3), (point(1, 0), None)]
    result = assess(make.raster([[2, 2], [2, 3]]), make.vector(features))
    assert result.cells == {(2, 2): 3, (3, 3): 1}
    assert result.ledger("points") == {"used": 4, "outside the map": 1, "with no label": 1, "with no geometry": 1}
    assert result.ledger("features") == {"used": 3, "outside the map": 1, "with no label": 1, "with no geometry": 1}


def test_overlaps_of_one_class_count_once_and_of_two_are_left_out(make):
    features = [(box(0, 0, 6, 1), 2), (box(3, 0, 10, 1), 2), (box(9, 0, 20, 1), 3)]
    result = assess(make.raster(np.full((1, 20), 2)), make.vector(features))
    assert result.cells == {(2, 2): 9, (3, 2): 10}
    assert "10.0% of class 2 overlaps features of class 3" in result.log


def test_classes_that_a_table_merges_do_not_conflict(make):
    reference = make.vector([(box(0, 0, 3, 1), 2), (box(0, 0, 2, 1), 3)])
    assert assess(make.raster([[2, 2, 2]]), reference, CLASS_TABLE=make.text("value,class\n3,2\n")).cells == {(2, 2): 3}


def test_pools_drawn_on_top_of_a_polygon_stop_the_run(make):
    mapped = make.raster(np.full((9, 9), 2), names={2: "residential", 3: "pool"})
    with refused("100% of class “pool” overlaps features of “residential”.*Difference"):
        assess(mapped, make.vector([(box(0, 0, 9, 9), 2), (box(2, 2, 4, 4), 3)]))


def test_only_ground_inside_the_area_is_assessed(make):
    area = make.vector([box(0, 0, 2, 1), box(1, 0, 3, 1)], crs="EPSG:4326")
    mapped = make.raster([[2, 3, 3, 0.5]], dtype="float32")
    for reference in (make.raster([[2, 3, 2, 2]]), make.vector([(point(x, 0), c) for x, c in enumerate([2, 3, 2, 2])])):
        result = assess(mapped, reference, AREA=area)
        assert result.cells == {(2, 2): 1, (3, 3): 1, (2, 3): 1}
        assert "1 outside AREA" in result.log


def test_an_area_as_large_as_the_world_takes_in_the_whole_map(make):
    world = make.text(
        '{"type": "Polygon", "coordinates": [[[-180,-90],[180,-90],[180,90],[-180,90],[-180,-90]]]}', ".geojson"
    )
    assert assess(make.raster([[2, 3]]), make.raster([[2, 3]]), AREA=world)["SAMPLE_COUNT"] == 2


def test_a_layer_of_mixed_geometry_kinds_is_refused(make):
    with refused("mixes points, lines and polygons"):
        assess(make.raster([[2, 3]]), make.vector([(point(0, 0), 2), (box(1, 0, 2, 1), 3)], kind=ogr.wkbUnknown))


@pytest.mark.parametrize("part", ["shp", "dbf"])
@pytest.mark.parametrize("label", [2, "2"])
def test_a_truncated_shapefile_fails_the_run(make, part, label):
    reference = make.vector([(box(x, 0, x + 1, 1), label) for x in range(50)], "cut.shp")
    os.truncate(make.path(f"cut.{part}"), os.path.getsize(make.path(f"cut.{part}")) // 2)
    with refused("cut.shp"):
        assess(make.raster(np.full((1, 50), 2)), reference)
