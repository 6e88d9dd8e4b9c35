"""A raster with a band of scores for each class is a map."""

import numpy as np
import pytest
from builders import TILED, X0, Y0, box, patchy, point, read
from geof1.algorithms.core.geodata.io.raster import RasterSource
from geof1.algorithms.core.geodata.io.score_stack import open_stack
from osgeo import gdal
from running import assess, refused, run


def logits_for(truth, count, seed=0):
    """Noisy logits for classes from 0."""
    return np.random.default_rng(seed).normal(0, 1, (count, *truth.shape)) + 2 * one_hot(truth, count)


def one_hot(truth, count):
    return np.arange(count).reshape(-1, 1, 1) == truth


def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=0)


def described(*names):
    def describe(dataset):
        for number, name in enumerate(names, start=1):
            dataset.GetRasterBand(number).SetDescription(name)

    return describe


def cells(truth, mapped):
    pairs, counts = np.unique([truth.ravel(), mapped.ravel()], axis=1, return_counts=True)
    return dict(zip(map(tuple, pairs.T.tolist()), counts.tolist()))


FORMS = {
    "logits": lambda logits: logits.astype("float32"),
    "shares": softmax,
    "sigmoids": lambda logits: (1 / (1 + np.exp(-logits))).astype("float32"),
    "bytes": lambda logits: (softmax(logits) * 255).astype("uint8"),
    "per cent": lambda logits: np.rint(softmax(logits) * 100).astype("uint8"),
    "words": lambda logits: np.rint(softmax(logits) * 10_000).astype("int16"),
    "one-hot": lambda logits: one_hot(logits.argmax(axis=0), len(logits)).astype("uint8"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("count", "first", "interleave"), [(2, 0, "BAND"), (3, 1, "PIXEL"), (4, 0, "PIXEL")])
def test_the_highest_score_is_the_class(make, scan_with, form, count, first, interleave):
    scan_with(500)
    truth = patchy(np.random.default_rng(1), (40, 50), range(count))
    scores = FORMS[form](logits_for(truth, count))
    stack = make.raster(scores, dtype=scores.dtype, options=[*TILED, f"INTERLEAVE={interleave}"])
    assert assess(stack, make.raster(truth + first)).cells == cells(truth + first, scores.argmax(axis=0) + first)


TRUTH = patchy(np.random.default_rng(2), (20, 20), range(4))
SHARES = softmax(logits_for(TRUTH, 4))
BEST = SHARES.argmax(axis=0)


def test_a_fourth_band_that_gdal_calls_alpha_is_a_class(make):
    stack = make.raster(one_hot(TRUTH, 4) * 255, options=["PHOTOMETRIC=RGB", "ALPHA=YES"])
    assert assess(stack, make.raster(TRUTH)).cells == cells(TRUTH, TRUTH)
    chosen = assess(stack, make.raster(TRUTH == 1), BAND=2)
    assert (chosen["SAMPLE_COUNT"], chosen["MACRO_F1"]) == (400, 1)


def test_a_true_alpha_band_hides_scores(make):
    truth = TRUTH % 3
    scores = FORMS["bytes"](logits_for(truth, 3))
    alpha = np.where(np.arange(20) < 15, 255, 0) * np.ones((1, 20, 1))
    stack = make.raster([*scores, *alpha], options=["PHOTOMETRIC=RGB", "ALPHA=YES"])
    assert assess(stack, make.raster(truth)).ledger("pixels") == {"used": 300, "on map no-data": 100}


@pytest.mark.parametrize(
    ("blank", "nodata"), [(np.nan, None), (-9999, -9999), (0, None), (0, 0), (-3e38, None), (-9999, None), (-1, None)]
)
def test_a_pixel_is_no_data_if_all_its_bands_are(make, blank, nodata):
    scores = np.array([[[0.8, 0, blank]], [[0.2, 1, blank]]])
    result = assess(make.raster(scores, dtype="float32", nodata=nodata), make.raster([[0, 1, 1]]))
    assert result.cells == {(0, 0): 1, (1, 1): 1, (1, None): 1}


def test_a_tile_without_any_score_is_unmapped(make):
    empty = make.raster(np.zeros((2, 1, 2)), dtype="float32")
    assert assess(empty, make.raster([[0, 1]]), ALLOW_NO_OVERLAP=True).cells == {(0, None): 1, (1, None): 1}


def test_descriptions_name_the_classes_and_match_them_in_any_order(make):
    stack = make.raster(SHARES, dtype="float32", edit=described("water", "Forest", "town", "snow"))
    truth = np.array([30, 10, 20, 20])[TRUTH]
    result = assess(stack, make.raster(truth, names={10: "forest", 20: "town", 30: "water"}))
    assert result.cells == cells(truth, np.array([30, 10, 20, 31])[BEST])
    assert result.by_class("name") == {10: "Forest", 20: "town", 30: "water", 31: "snow"}
    points = make.vector([(point(x, 0), ["water", "forest", "town", "snow"][BEST[0, x]]) for x in range(20)])
    assert assess(stack, points, AREA_ADJUSTED=False)["OVERALL_ACCURACY"] == 1


def test_descriptions_may_be_codes_and_band_numbers_are_none(make):
    coded = make.raster(SHARES, dtype="float32", edit=described("10", "20", "30", "95"))
    codes = np.array([10, 20, 30, 95])
    assert assess(coded, make.raster(codes[TRUTH])).cells == cells(codes[TRUTH], codes[BEST])
    plain = make.raster(SHARES, dtype="float32", edit=described("Band 1", "Band 2", "Band 3", "Band 4"))
    assert assess(plain, make.raster(TRUTH)).column("name") == ["0", "1", "2", "3"]


def test_bands_that_could_count_from_0_or_1_need_a_class_table(make):
    stack, truth = make.raster(SHARES, dtype="float32"), TRUTH.clip(1, 3)
    with refused("could be the classes 0 to 3 or 1 to 4.*CLASS_TABLE"):
        assess(stack, make.raster(truth))
    with refused("neither their descriptions nor their order fit.*10, 20, 30"):
        assess(stack, make.raster(truth * 10))
    for table, codes in (
        ("value,name\n0,a\n1,b\n2,c\n3,d\n", [0, 1, 2, 3]),
        ("value,class,layer\n1,3,map\n2,2,map\n3,1,map\n4,1,map\n", [3, 2, 1, 1]),
    ):
        result = assess(stack, make.raster(truth), CLASS_TABLE=make.text(table))
        assert result.cells == cells(truth, np.array(codes)[BEST])


def test_a_table_for_both_layers_merges_the_bands_as_it_does_the_reference(make):
    table, merged = make.text("value,class\n1,2\n2,1\n3,1\n4,2\n"), np.array([2, 1, 1, 2])
    result = assess(make.raster(SHARES, dtype="float32"), make.raster(TRUTH + 1), CLASS_TABLE=table)
    assert result.cells == cells(merged[TRUTH], merged[BEST])


def test_two_bands_are_a_mask_and_the_reference_may_be_one_hot(make):
    stack = make.raster([[[0.9, 0.2, 0.4]], [[0.1, 0.8, 0.6]]], dtype="float32")
    expected = {(0, 0): 1, (1, 1): 1, (0, 1): 1}
    assert assess(stack, make.raster([[0, 255, 0]])).cells == expected
    assert assess(stack, make.raster([[[1, 0, 1]], [[0, 1, 0]]])).cells == expected
    assert assess(stack, make.raster([[2, 5, 3]]), POSITIVE_CLASS="5").cells == {(0, 0): 1, (5, 5): 1, (0, 5): 1}


def test_a_fill_value_in_the_reference_is_named_before_the_bands_are_blamed(make):
    stack, reference = make.raster(SHARES, dtype="float32"), make.raster(np.where(np.arange(20) < 2, 255, TRUTH))
    with refused("UNLABELLED to 255"):
        assess(stack, reference)
    assert assess(stack, reference, UNLABELLED="255").cells == cells(TRUTH[:, 2:], BEST[:, 2:])


@pytest.mark.parametrize(
    ("bands", "dtype"),
    [([TRUTH, TRUTH.T, TRUTH[::-1]], "uint8"), ([BEST, SHARES.max(axis=0)], "float32"), ([*SHARES, BEST], "float32")],
)
def test_maps_of_several_years_or_classes_beside_scores_are_no_stack(make, bands, dtype):
    with refused("do not look like one score for each class.* BAND"):
        assess(make.raster(bands, dtype=dtype), make.raster(TRUTH))


def test_what_could_be_colours_or_scores_is_refused(make):
    truth = TRUTH % 3
    for bands in (one_hot(truth, 3) * 255, FORMS["sigmoids"](logits_for(truth, 3)) * 255):
        with refused("could be colours or scores.*geof1:classify"):
            assess(make.raster(bands), make.raster(truth))
    named = make.raster(one_hot(truth, 3) * 255, edit=described("a", "b", "c"))
    assert assess(named, make.raster(truth))["MACRO_F1"] == 1


def test_other_algorithms_take_a_stack_as_they_take_its_classes(make):
    stack, classes, reference = make.raster(SHARES, dtype="float32"), make.raster(BEST + 1), make.raster(TRUTH + 1)
    for algorithm in ("assessobjects", "hardexamples"):
        ours, theirs = (run(algorithm, INPUT=layer, REFERENCE_RASTER=reference) for layer in (stack, classes))
        assert ours.numbers == theirs.numbers
    ours, theirs = (run("drawsample", INPUT=layer, OUTPUT="TEMPORARY_OUTPUT") for layer in (stack, classes))
    assert ours.column("map_class") == theirs.column("map_class")
    for rules in ({}, {"IGNORE": "2"}):
        compared = run("compare", INPUTS=[stack, classes], REFERENCE_RASTER=reference, **rules)
        assert compared.column("macro_f1") == pytest.approx([assess(classes, reference, **rules)["MACRO_F1"]] * 2)


def test_a_large_stack_is_recognised_from_one_corner_and_read_in_pieces(make):
    scores = np.zeros((4, 1100, 1100), "float32")
    scores[:, -20:, -20:] = SHARES
    reference = make.raster(TRUTH, transform=(X0 + 10_800, 10, 0, Y0 - 10_800, 0, -10))
    assert assess(make.raster(scores, dtype="float32"), reference).cells == cells(TRUTH, BEST)


@pytest.mark.parametrize("form", ["logits", "shares", "per cent", "words"])
def test_shares_are_the_softmax_whatever_is_stored(make, form):
    logits = logits_for(TRUTH, 5)
    scores = FORMS[form](logits)
    stack = open_stack(RasterSource(make.raster(scores, dtype=scores.dtype), "stack"))
    (window,) = stack.raster.pieces(stack.grid.window)
    assert stack.shares(stack.read(window).values) == pytest.approx(softmax(logits), abs=0.02)


def cut(make, stack, **options):
    return read(run("classify", INPUT=stack, BAND=2, OUTPUT=make.path(".tif"), **options)["OUTPUT"]).tolist()


def test_one_bands_no_data_value_is_a_score_and_a_collar_of_fill_values_is_none(make):
    scores = np.array([[[0, 200, 255, 255]], [[255, 55, 0, 255]]])
    assert cut(make, make.raster(scores, nodata=255), THRESHOLD=128) == [[1, 0, 0, 255]]
    collared = make.raster([[[0.1, 0.6, -9999]], [[0.9, 0.4, -9999]]], dtype="float32")
    assert cut(make, collared) == [[1, 0, 255]]
    assert not open_stack(RasterSource(collared, "stack")).are_logits


@pytest.mark.parametrize(("first", "threshold"), [([-0.08, 1.05, 0.45, 0.7], None), ([0.3, 1.05, 0.9, -0.02], 0.5)])
def test_probabilities_that_resampling_has_overshot_are_no_logits(make, first, threshold):
    stack = make.raster([[first], [[1.08, -0.05, 0.55, 0.3]]], dtype="float32")
    assert cut(make, stack, THRESHOLD=threshold) == [[1, 0, 1, 0]]


def test_a_band_of_logits_may_be_masked_with_minus_infinity(make):
    logits = logits_for(TRUTH, 4)
    logits[3] = np.where(TRUTH == 3, 9, -np.inf)
    assert assess(make.raster(logits, dtype="float32"), make.raster(TRUTH)).cells == cells(TRUTH, logits.argmax(axis=0))


@pytest.mark.parametrize("count", [3, 5])
def test_bands_for_the_foreground_alone_need_a_background(make, count):
    truth = patchy(np.random.default_rng(3), (20, 20), range(count), patch=2)
    reference = make.raster(one_hot(truth, count)[1:])
    for mapped in (truth.T, truth.clip(1)):
        stack = make.raster(one_hot(mapped, count)[1:])
        with refused("0 in all bands.*BACKGROUND"):
            assess(stack, reference)
        for layers in ((stack, reference), (stack, make.raster(truth)), (make.raster(mapped), reference)):
            assert assess(*layers, BACKGROUND="0").cells == cells(truth, mapped)
    declared = make.raster(one_hot(truth, count)[1:], nodata=0)
    assert assess(stack, declared)["SAMPLE_COUNT"] == np.count_nonzero(truth)


def test_a_collar_of_zeros_is_no_background_where_a_band_is(make):
    stack = make.raster([[[0.8, 0.3, 0]], [[0.2, 0.7, 0]]], dtype="float32")
    assert assess(stack, make.raster([[0, 1, 0]]), BACKGROUND="0").cells == {(0, 0): 1, (1, 1): 1, (0, None): 1}


def test_weights_are_tuned_against_colours(make):
    palette = np.array([(255, 255, 255), (0, 0, 255), (0, 255, 255), (0, 255, 0)])
    table = make.text("value,color\n0,#ffffff\n1,#0000ff\n2,#00ffff\n3,#00ff00\n")
    layers = {"INPUT": make.raster(SHARES, dtype="float32"), "REFERENCE_RASTER": make.raster(palette.T[:, TRUTH])}
    result = run("tuneclasses", CLASS_TABLE=table, OUTPUT=make.path(".csv"), **layers)
    painted = gdal.Open(
        run("classify", INPUT=layers["INPUT"], WEIGHTS=result["OUTPUT"], OUTPUT=make.path(".tif"))["OUTPUT"]
    )
    colors = painted.GetRasterBand(1).GetColorTable()
    assert np.array_equal([colors.GetColorEntry(code)[:3] for code in range(4)], palette)
    f1 = [2 * np.sum((c == TRUTH) & (c == BEST)) / (np.sum(c == TRUTH) + np.sum(c == BEST)) for c in range(4)]
    assert result["ARGMAX_MACRO_F1"] == pytest.approx(np.mean(f1))


def test_classify_says_how_to_count_from_0(make):
    options = {"INPUT": make.raster(SHARES, dtype="float32"), "OUTPUT": "TEMPORARY_OUTPUT"}
    assert "count from 0, give CLASS_TABLE" in run("classify", **options).warnings[0]
    table = make.text("value,class,layer\n1,0,map\n2,1,map\n3,2,map\n4,3,map\n")
    result = run("classify", CLASS_TABLE=table, **options)
    assert not result.warnings and np.array_equal(read(result["OUTPUT"]), BEST)


@pytest.mark.parametrize(("top", "names"), [(0.9, ()), (1.8, ("EVI", "NDVI"))])
def test_one_of_several_indices_is_cut_as_it_is(make, top, names):
    indices = [[[top, -0.7, -0.4, 0.3, 0.2]], [[0.3, 0.1, -0.2, 0.25, -9999]]]
    stack = make.raster(indices, dtype="float32", nodata=-9999, edit=described(*names))
    assert cut(make, stack, THRESHOLD=0.2) == [[1, 0, 0, 1, 255]]


def test_a_threshold_is_tuned_for_the_class_that_a_band_is_described_as(make):
    scores = [[[0.7, 0.1, 0.1, 0.1]], [[0.2, 0.5, 0.2, 0.1]], [[0.1, 0.4, 0.7, 0.8]]]
    stack = make.raster(scores, dtype="float32", edit=described("ground", "tree", "Roof"))
    for reference in (
        {"REFERENCE_RASTER": make.raster([[0, 2, 1, 2]])},
        {"REFERENCE_VECTOR": make.vector([box(1, 0, 2, 1), box(3, 0, 4, 1)])},
    ):
        assert run("tunethreshold", INPUT=stack, BAND=3, POSITIVE_CLASS="roof", **reference)["F1"] == pytest.approx(0.8)
