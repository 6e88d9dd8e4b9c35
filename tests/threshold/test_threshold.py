import numpy as np
import pytest
from builders import TILED, box, patchy, point, read
from osgeo import gdal
from running import assess, reference_parameters, refused, rows, run
from scipy.special import softmax
from sklearn import metrics

RNG = np.random.default_rng(0)
TRUTH = patchy(RNG, (80, 90), [0, 0, 0, 0, 1])
LOGITS = RNG.normal(size=TRUTH.shape) * 1.5 + 3 * TRUTH - 2
CHANCES = 1 / (1 + np.exp(-LOGITS))
SCORES = {
    "uniform": np.where(RNG.random(TRUTH.shape) < 0.3, CHANCES, RNG.random(TRUTH.shape)).astype("float32"),
    "saturated": (1 - 1e-4 * (1 - CHANCES)).astype("float32"),
    "tiny": (CHANCES * 1e-30).astype("float32"),
    "tied": np.round(CHANCES, 1).astype("float32"),
    "negative": np.where(np.abs(LOGITS) < 0.2, np.copysign(0, LOGITS), LOGITS).astype("float32"),
    "8-bit": (CHANCES * 255).astype("uint8"),
    "16-bit": (LOGITS * 1000).astype("int16"),
    "32-bit": (LOGITS * 1e5).astype("int32"),
    "Float64": LOGITS,
    "saturated Float64": 1 - 1e-11 * (1 - CHANCES),
}


def tune(scores, reference, field="class", **parameters):
    return run("tunethreshold", INPUT=scores, **reference_parameters(reference, field), **parameters)


def best_by_scikit_learn(scores, truth=TRUTH, beta=1, min_precision=0, min_recall=0, sizes=None):
    precision, recall, thresholds = metrics.precision_recall_curve(truth.ravel(), scores.ravel(), sample_weight=sizes)
    precision, recall = precision[:-1], recall[:-1]
    merit = (1 + beta**2) * precision * recall / np.maximum(beta**2 * precision + recall, 1e-300)
    merit[(precision < min_precision) | (recall < min_recall)] = -1
    best = np.flatnonzero(merit >= merit.max() - 1e-14)[-1]
    return float(thresholds[best]), precision[best], recall[best]


@pytest.mark.parametrize("little_memory", [False, True])
@pytest.mark.parametrize("kind", SCORES)
def test_the_threshold_is_exactly_scikit_learns(make, monkeypatch, scan_with, kind, little_memory):
    if little_memory:  # as on a large raster, where bins must be split step by step
        monkeypatch.setattr("geof1.algorithms.threshold.best_threshold.EXACT_SAMPLES", 20)
        scan_with(3000, 3)
    scores, reference = SCORES[kind], make.raster(TRUTH)
    result = tune(make.raster(scores, dtype=scores.dtype, options=TILED), reference, OUTPUT_RASTER=make.path(".tif"))
    threshold, precision, recall = best_by_scikit_learn(scores)
    assert result["THRESHOLD"] == threshold
    assert (result["PRECISION"], result["RECALL"]) == pytest.approx((precision, recall))
    y = TRUTH.ravel(), scores.ravel()
    assert result["AVERAGE_PRECISION"] == pytest.approx(metrics.average_precision_score(*y), abs=1e-4)
    assert result["ROC_AUC"] == pytest.approx(metrics.roc_auc_score(*y), abs=1e-4)
    assert assess(result["OUTPUT_RASTER"], reference).by_class("f1")[1] == result["F1"]
    curve = rows(result["OUTPUT"])
    assert len(curve) <= 1000 and [row["threshold"] for row in curve if row["best"]] == [threshold]
    for row in curve[::97]:
        assert row["tp"] == ((scores.astype(float) >= row["threshold"]) & (TRUTH == 1)).sum()


@pytest.mark.parametrize("goal", [{"beta": 2}, {"beta": 0.5}, {"min_precision": 0.9}, {"min_recall": 0.95}])
def test_other_goals_give_their_own_best_threshold(make, monkeypatch, goal):
    monkeypatch.setattr("geof1.algorithms.threshold.best_threshold.EXACT_SAMPLES", 20)
    result = tune(make.raster(CHANCES, dtype="float64"), make.raster(TRUTH), **{k.upper(): v for k, v in goal.items()})
    assert result["THRESHOLD"] == best_by_scikit_learn(CHANCES, **goal)[0]


def test_a_goal_that_no_threshold_reaches_is_said_so(make):
    with refused("No threshold reaches MIN_PRECISION 0.95 and MIN_RECALL 0.95: the highest precision"):
        tune(make.raster(CHANCES, dtype="float32"), make.raster(TRUTH), MIN_PRECISION=0.95, MIN_RECALL=0.95)


@pytest.mark.parametrize(("scale", "offset"), [(1 / 255, 0), (-1 / 255, 1)])
def test_scale_and_offset_are_honoured(make, scale, offset):
    def stretch(dataset):
        dataset.GetRasterBand(1).SetScale(scale)
        dataset.GetRasterBand(1).SetOffset(offset)

    raw = SCORES["8-bit"] if scale > 0 else 255 - SCORES["8-bit"]
    result = tune(make.raster(raw, edit=stretch), make.raster(TRUTH))
    shown = raw * scale + offset
    assert result["THRESHOLD"] == pytest.approx(best_by_scikit_learn(shown)[0])
    assert f"against {metrics.f1_score(TRUTH.ravel(), shown.ravel() >= 0.5):.3f} at 0.5" in result.report


def test_no_data_is_left_out_and_kept_in_the_thresholded_map(make):
    scores = CHANCES.astype("float32")
    scores[:5], scores[5:9], scores[9, 0] = np.nan, -1, -np.inf
    result = tune(make.raster(scores, dtype="float32", nodata=-1), make.raster(TRUTH), OUTPUT_RASTER=make.path(".tif"))
    assert result["THRESHOLD"] == best_by_scikit_learn(np.maximum(scores[9:], -9), TRUTH[9:])[0]
    assert result.ledger("pixels") == {"used": 71 * 90, "on map no-data": 9 * 90}
    assert (
        read(result["OUTPUT_RASTER"]) == np.where(np.arange(80)[:, None] < 9, 255, scores >= result["THRESHOLD"])
    ).all()
    info = gdal.Info(result["OUTPUT_RASTER"], format="json")
    assert (info["bands"][0]["noDataValue"], info["bands"][0]["block"]) == (255, [512, 512])
    assert info["metadata"]["IMAGE_STRUCTURE"]["COMPRESSION"] == "DEFLATE"


def test_a_score_of_zero_that_is_declared_no_data_is_pointed_out(make):
    result = tune(make.raster(SCORES["tied"], dtype="float32", nodata=0), make.raster(TRUTH))
    share = np.mean(SCORES["tied"][TRUTH == 0] == 0)
    assert f"covers {share:.1%} of" in result.warnings[0] and "switch the layer's no-data off" in result.warnings[1]


@pytest.mark.parametrize("kind", ["raster", "polygons", "footprints", "points"])
def test_with_any_reference_the_thresholded_map_scores_the_tuned_f1(make, kind):
    classes = np.where(TRUTH, 3, patchy(np.random.default_rng(1), TRUTH.shape, [1, 2, 4]))
    corners = [(x, y) for x in range(0, 90, 5) for y in range(0, 80, 5)]
    table = make.text("value,name\n1,cloud\n2,lawn\n3,pool\n4,roof\n")
    options = {
        "POSITIVE_CLASS": "pool",
        "IGNORE": "cloud",
        "CLASS_TABLE": table,
        "AREA": make.vector([box(3, 3, 70, 77)]),
    }
    reference, field = {
        "raster": lambda: (make.raster(classes), None),
        "polygons": lambda: (make.vector([(box(x, y, x + 4, y + 4), int(classes[y, x])) for x, y in corners]), "class"),
        "footprints": lambda: (make.vector([box(x, y, x + 5, y + 5) for x, y in corners if TRUTH[y, x]]), None),
        "points": lambda: (make.vector([(point(x, y), int(classes[y, x])) for x, y in corners * 2]), "class"),
    }[kind]()
    scores = make.raster(np.where(np.arange(90) == 20, np.nan, CHANCES), dtype="float32")
    for count_unmapped in (False, True):
        options["COUNT_UNMAPPED"] = count_unmapped
        result = tune(scores, reference, field, OUTPUT_RASTER=make.path(".tif"), **options)
        assert assess(result["OUTPUT_RASTER"], reference, field, **options).by_class("f1")[3] == result["F1"] > 0.6


def test_cross_validation_removes_the_flattery_of_tuning_on_few_points(make):
    gaps = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        truth = (rng.random((12, 12)) < 0.08).astype(int)
        result = tune(make.raster(rng.normal(size=truth.shape) + 1.5 * truth, dtype="float32"), make.raster(truth))
        gaps.append(result["F1"] - result["CROSS_VALIDATED_F1"])
    assert 0.04 < np.mean(gaps) < 0.25
    plenty = tune(make.raster(CHANCES, dtype="float32"), make.raster(TRUTH))
    assert plenty["CROSS_VALIDATED_F1"] == pytest.approx(plenty["F1"], abs=0.02)


def test_cross_validation_equals_a_count_by_hand(make):
    """Five positives land in five folds. Without the one at 0.6, the cut rises to 0.9 and misses it."""
    scores = np.array([[0.9, 0.9, 0.9, 0.9, 0.6, 0.1, 0.1, 0.1, 0.1, 0.1]])
    result = tune(make.raster(scores, dtype="float64"), make.raster(scores > 0.5))
    assert (result["F1"], result["CROSS_VALIDATED_F1"]) == (1, 8 / 9)


@pytest.mark.parametrize("seed", range(6))
def test_equal_weights_settle_ties_as_plain_counts_do(make, seed):
    rng = np.random.default_rng(seed)
    truth = patchy(rng, (60, 60), [0, 0, 1])
    scores = make.raster(0.3 * truth + 0.7 * rng.random(truth.shape), dtype="float32")
    points = make.vector([(point(x, y), int(truth[y, x])) for x, y in rng.integers(0, 60, (70, 2))])
    weighted = tune(scores, points, STRATA=make.raster(np.ones(truth.shape)))
    assert weighted.numbers == pytest.approx(tune(scores, points, AREA_ADJUSTED=False).numbers)


def stratified_points(make):
    """Equally many points in two strata of very different sizes, and the ground that each pixel's point stands for."""
    strata, rng, sizes = TRUTH == 1, np.random.default_rng(2), np.zeros(TRUTH.shape)
    for stratum in (strata, ~strata):
        sizes.flat[rng.choice(np.flatnonzero(stratum), 150, replace=False)] = stratum.sum() / 150
    return make.vector([(point(x, y), int(TRUTH[y, x])) for y, x in np.argwhere(sizes)]), make.raster(strata), sizes


@pytest.mark.parametrize("little_memory", [False, True])
def test_points_are_weighted_by_their_strata_but_counted_plainly(make, monkeypatch, little_memory):
    if little_memory:
        monkeypatch.setattr("geof1.algorithms.threshold.best_threshold.EXACT_SAMPLES", 20)
    (points, strata, sizes), values = stratified_points(make), SCORES["saturated Float64"]
    drawn, scores = sizes > 0, make.raster(values, dtype="float64")
    result = tune(scores, points, STRATA=strata, OUTPUT_RASTER=make.path(".tif"))
    expected = best_by_scikit_learn(values[drawn], TRUTH[drawn], sizes=sizes[drawn])
    assert result["THRESHOLD"] == expected[0] and (result["PRECISION"], result["RECALL"]) == pytest.approx(expected[1:])
    for name, oracle in (("AVERAGE_PRECISION", metrics.average_precision_score), ("ROC_AUC", metrics.roc_auc_score)):
        assert result[name] == pytest.approx(oracle(TRUTH[drawn], values[drawn], sample_weight=sizes[drawn]), abs=1e-4)
    (best,) = (row for row in rows(result["OUTPUT"]) if row["best"])
    assert best["tp"] == (drawn & (TRUTH == 1) & (values >= expected[0])).sum()
    assert assess(result["OUTPUT_RASTER"], points, STRATA=strata).by_class("f1")[1] == pytest.approx(result["F1"])
    assert "On new ground expect" in result.log
    plain = tune(scores, points, STRATA=strata, AREA_ADJUSTED=False)
    assert plain["THRESHOLD"] == best_by_scikit_learn(values[drawn], TRUTH[drawn])[0] != result["THRESHOLD"]


@pytest.mark.parametrize("kind", ["sites", "sparse pixels", "other points", "random points"])
def test_picked_ground_promises_nothing_and_says_how_much_is_mapped(make, kind):
    corners = [(x, y) for x in range(0, 90, 5) for y in range(0, 80, 5)]
    reference = {
        "sites": lambda: make.vector([(box(x, y, x + 2, y + 2), int(TRUTH[y, x])) for x, y in corners]),
        "sparse pixels": lambda: make.raster(np.where(np.arange(90) % 5, 9, TRUTH), nodata=9),
        "other points": lambda: stratified_points(make)[0],
        "random points": lambda: make.vector([(point(x, y), int(TRUTH[y, x])) for x, y in corners]),
    }[kind]()
    scores, area = make.raster(CHANCES, dtype="float64"), make.vector([box(0, 0, 60, 80)])
    result, is_picked = tune(scores, reference, AREA=area), kind != "random points"
    share = np.mean(CHANCES[:, :60] >= result["THRESHOLD"])
    assert ("On new ground expect" in result.report) != is_picked
    assert (f"maps {share:.1%} of the raster" in result.report) == is_picked
    assert "On new ground expect" in tune(scores, reference, AREA_ADJUSTED=False).report


def test_a_reference_that_labels_all_the_scored_ground_is_complete(make):
    is_scored = np.arange(90) < 20
    scores = make.raster(np.where(is_scored, CHANCES, np.nan), dtype="float32")
    assert "On new ground expect" in tune(scores, make.raster(np.where(is_scored, TRUTH, 9), nodata=9)).report


def test_unequal_pixels_are_weighted_by_their_ground(make):
    sphere = {"transform": (0, 1, 0, 85, 0, -1), "crs": "+proj=longlat +R=6371000"}
    sizes = np.cos(np.radians(84.5 - np.arange(80))).repeat(90)
    values, reference = (LOGITS + np.linspace(3, 0, 80)[:, None]).astype("float32"), make.raster(TRUTH, **sphere)
    result = tune(make.raster(values, dtype="float32", **sphere), reference, OUTPUT_RASTER=make.path(".tif"))
    assert result["THRESHOLD"] == best_by_scikit_learn(values, sizes=sizes)[0] != best_by_scikit_learn(values)[0]
    assert assess(result["OUTPUT_RASTER"], reference).by_class("f1")[1] == pytest.approx(result["F1"], abs=1e-9)


def test_unlabelled_values_of_the_reference_are_left_out(make):
    labels = np.where(np.arange(90) < 10, 255, TRUTH)
    result = tune(make.raster(CHANCES, dtype="float64"), make.raster(labels), UNLABELLED="255")
    assert result["THRESHOLD"] == best_by_scikit_learn(CHANCES[:, 10:], TRUTH[:, 10:])[0]
    assert result.ledger("pixels") == {"used": 6400, "with no label": 800}


def test_a_band_of_logits_is_tuned_on_its_softmax_share_and_a_better_band_is_named(make):
    """Logits may have any common offset, which says nothing about the class."""
    offset = 5 * np.random.default_rng(3).normal(size=TRUTH.shape)
    logits = (np.stack([0 * LOGITS, LOGITS, 0.5 * offset[::-1]]) + offset).astype("float32")
    stack, reference = make.raster(logits, dtype="float32"), make.raster(TRUTH)
    result = tune(stack, reference, BAND=2)
    expected = best_by_scikit_learn(softmax(logits.astype(float), axis=0)[1])
    assert (result["THRESHOLD"], result["PRECISION"], result["RECALL"]) == pytest.approx(expected, abs=1e-6)
    assert "softmax" in result.report and not result.warnings
    for band in (1, 3):
        assert f"Band 2 fits this class far better than band {band}" in tune(stack, reference, BAND=band).warnings[0]


def test_inputs_that_cannot_be_tuned_get_clear_messages(make):
    scores, truth = make.raster(CHANCES, dtype="float32"), make.raster(TRUTH)
    for layers, cause in [
        ((scores, make.raster(TRUTH * 0)), "no positives"),
        ((scores, make.raster(TRUTH * 0 + 1)), "no negatives"),
        ((make.raster(TRUTH * 0 + 0.3, dtype="float32"), truth), r"constant \(0.3\)"),
        ((make.raster(1 - CHANCES, dtype="float32"), truth), "run the wrong way"),
        ((scores, make.raster(TRUTH + 1)), "classes 1, 2: say with POSITIVE_CLASS"),
        ((scores, make.vector([(point(0, 0), "pool")])), "“pool”: say with POSITIVE_CLASS"),
        ((make.raster(TRUTH * np.nan, dtype="float32"), truth), "Nothing was counted"),
    ]:
        with refused(cause):
            tune(*layers)


def test_the_forest_change_case_gives_the_recount(data):
    folder = data / "forest_change_scores"
    result = tune(folder / "Prob_Map2.rst", folder / "Change_Map2b.rst", POSITIVE_CLASS="1")
    assert (result["THRESHOLD"], result.ledger("pixels")["used"]) == (24107, 79_104)
    found = result["F1"], result["AVERAGE_PRECISION"], result["ROC_AUC"]
    assert found == pytest.approx((0.698753, 0.747588, 0.892186), abs=1e-6)
