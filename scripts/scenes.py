"""Generates the benchmark's inputs. Each is made once, from a fixed seed, and kept."""

from __future__ import annotations

import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, gdal_array, ogr, osr

gdal.UseExceptions()

SIDE = 10_980  # one Sentinel-2 tile
X0, Y0, PIXEL, UTM = 500_000, 5_000_000, 10, "EPSG:32633"
TILED = ["TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512", "COMPRESS=DEFLATE"]
PATCH = 60


def truth_cells(side: int, classes: int) -> np.ndarray:
    return np.random.default_rng(1).integers(1, classes + 1, (side // PATCH + 1,) * 2, np.uint8)


def class_rows(side: int, seed: int, classes: int = 9) -> Iterator[np.ndarray]:
    """Bands of rows: classes in patches, with 2% speckle. Seed 0 is the truth; others get a tenth of patches wrong."""
    rng, cells = np.random.default_rng([2, seed]), truth_cells(side, classes)
    if seed:
        cells = np.where(rng.random(cells.shape) < 0.1, rng.integers(1, classes + 1, cells.shape, np.uint8), cells)
    for top in range(0, side, 512):
        band = cells[np.arange(top, min(top + 512, side)) // PATCH].repeat(PATCH, 1)[:, :side].copy()
        band.put(rng.integers(0, band.size, band.size // 50), rng.integers(1, classes + 1, band.size // 50))
        yield band


def score_rows(side: int) -> Iterator[np.ndarray]:
    """Probabilities of class 1."""
    rng = np.random.default_rng(3)
    for band in class_rows(side, 0):
        logits = rng.standard_normal(band.shape, np.float32) * 1.5 + np.where(band == 1, 1, -3).astype(np.float32)
        yield 1 / (1 + np.exp(-logits))


def write_raster(path: str, side: int, bands: Iterable[np.ndarray], pixel: float = PIXEL) -> None:
    dataset, top = None, 0
    for band in bands:
        if dataset is None:
            kind = gdal_array.NumericTypeCodeToGDALTypeCode(band.dtype)
            dataset = gdal.GetDriverByName("GTiff").Create(path, side, side, 1, kind, [*TILED, "NUM_THREADS=2"])
            dataset.SetGeoTransform((X0, pixel, 0, Y0, 0, -pixel))
            dataset.SetProjection(UTM)
        dataset.GetRasterBand(1).WriteArray(band, 0, top)
        dataset.FlushCache()
        top += len(band)


def write_vector(path: str, shapes: np.ndarray, fields: dict[str, np.ndarray]) -> None:
    """`shapes` is (features, vertices, 2) in pixels: points if there is one vertex, otherwise polygons."""
    world = shapes * (PIXEL, -PIXEL) + np.array([X0, Y0], float)
    is_point = shapes.shape[1] == 1
    header = struct.pack("<BI", 1, 1) if is_point else struct.pack("<BIII", 1, 3, 1, shapes.shape[1] + 1)
    world = world if is_point else np.concatenate([world, world[:, :1]], axis=1)
    reference = osr.SpatialReference()
    reference.SetFromUserInput(UTM)
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(path)
    layer = dataset.CreateLayer("features", reference, ogr.wkbPoint if is_point else ogr.wkbPolygon)
    for name, values in fields.items():
        layer.CreateField(ogr.FieldDefn(name, ogr.OFTReal if values.dtype.kind == "f" else ogr.OFTInteger))
    layer.StartTransaction()
    for vertices, *cells in zip(world, *(values.tolist() for values in fields.values())):
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetGeometry(ogr.CreateGeometryFromWkb(header + vertices.tobytes()))
        for index, cell in enumerate(cells):
            feature.SetField(index, cell)
        layer.CreateFeature(feature)
    layer.CommitTransaction()


def centres(count: int, rng: np.random.Generator, side: float = SIDE) -> np.ndarray:
    """Points in random order, each near the middle of its own cell of a square lattice."""
    across = int(np.ceil(np.sqrt(count)))
    cells = np.stack(np.divmod(rng.permutation(across**2)[:count], across), axis=1)
    return (cells + rng.uniform(0.45, 0.55, cells.shape)) * side / across


def labelled(path: str, middles: np.ndarray, shapes: np.ndarray, classes: int = 9) -> None:
    column, row = (middles // PATCH).astype(int).T
    write_vector(path, shapes, {"class": truth_cells(SIDE, classes)[row, column]})


def points(path: str, count: int, classes: int = 9) -> None:
    middles = centres(count, np.random.default_rng(4))
    labelled(path, middles, middles[:, None], classes)


def polygons(path: str, count: int, radius: float, corners: int = 8) -> None:
    rng = np.random.default_rng(5)
    middles, angles = centres(count, rng), np.linspace(0, 2 * np.pi, corners, endpoint=False)
    if corners > 100:  # a coastline
        radii = radius * (0.8 + 0.1 * np.sin(9 * angles) + 0.01 * np.sin(4001 * angles))[None]
    else:
        radii = radius * rng.uniform(0.6, 1, (count, corners))
    labelled(path, middles, middles[:, None] + radii[..., None] * np.stack([np.cos(angles), np.sin(angles)], axis=1))


def footprints(path: str, count: int, *, detected: bool) -> None:
    """L-shaped houses at any angle. A detector shifts them a little, and misplaces a tenth."""
    rng = np.random.default_rng(6)
    outline = np.array([(-1, -1), (1, -1), (1, 0.3), (0.3, 0.3), (0.3, 1), (-1, 1)])
    middles, turn = centres(count, rng, 5 * np.sqrt(count)), np.exp(1j * rng.uniform(0, 7, (count, 1)))
    local = outline * rng.uniform(0.3, 1.2, (count, 1, 2))
    corners = (local[..., 0] + 1j * local[..., 1]) * turn
    shapes = middles[:, None] + np.stack([corners.real, corners.imag], axis=2)
    if detected:
        shift = rng.normal(0, 0.1, (count, 1, 2)) + 2.5 * (rng.random((count, 1, 1)) < 0.1)
        shapes = shapes + shift + rng.normal(0, 0.02, shapes.shape)
    write_vector(path, shapes, {"score": rng.random(count)})


def squares(path: str, across: int, size: float) -> None:
    corners = np.stack(np.divmod(np.arange(across**2), across), axis=1)[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1)]
    write_vector(path, corners * size, {"id": np.arange(across**2)})


class Scenes:
    """`scenes["map.tif"]` is the path of that input, which is generated if it is not there yet."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def __getitem__(self, name: str) -> str:
        path, mark = self._folder / name, self._folder / f"{name}.complete"
        if not mark.exists():
            print(f"generating {name}", file=sys.stderr)
            path.unlink(missing_ok=True)
            self._recipe(name)(str(path))
            mark.touch()
        return str(path)

    def _recipe(self, name: str) -> Callable[[str], Any]:
        stem, _, variant = Path(name).stem.partition("-")
        if stem in ("reference", "map", "second", "third"):
            return self._raster_recipe(stem, variant)
        recipes: dict[str, Callable[[str], Any]] = {
            "scores.tif": lambda path: write_raster(path, SIDE, score_rows(SIDE)),
            "polygons.gpkg": lambda path: polygons(path, 100_000, 15),
            "polygons.shp": lambda path: gdal.VectorTranslate(path, self["polygons.gpkg"]),
            "polygons-degrees.gpkg": lambda path: gdal.VectorTranslate(path, self["polygons.gpkg"], dstSRS="EPSG:4326"),
            "few.gpkg": lambda path: polygons(path, 200, 15),
            "coast.gpkg": lambda path: polygons(path, 1, 5000, 1_000_000),
            "points.gpkg": lambda path: points(path, 2000),
            "points-40.gpkg": lambda path: points(path, 2000, 40),
            "points-million.gpkg": lambda path: points(path, 1_000_000),
            "zones.gpkg": lambda path: squares(path, 100, SIDE / 100),
            "districts.gpkg": lambda path: squares(path, 10, SIDE / 10),
            "area.gpkg": lambda path: squares(path, 1, 500),
            "houses.gpkg": lambda path: footprints(path, 100_000, detected=False),
            "detections.gpkg": lambda path: footprints(path, 100_000, detected=True),
            "houses-million.gpkg": lambda path: footprints(path, 1_000_000, detected=False),
            "detections-million.gpkg": lambda path: footprints(path, 1_000_000, detected=True),
        }
        return recipes[name]

    def _raster_recipe(self, stem: str, variant: str) -> Callable[[str], Any]:
        seed = ("reference", "map", "second", "third").index(stem)
        sides = {"": SIDE, "huge": 34_722, "chip": 256}
        if variant in sides:
            return lambda path: write_raster(path, sides[variant], class_rows(sides[variant], seed))
        if variant.isdigit():
            return lambda path: write_raster(path, SIDE, class_rows(SIDE, seed, int(variant)))
        if variant == "noise":
            rng = np.random.default_rng([7, seed])
            noise = (rng.integers(1, 10, band.shape, np.uint8) for band in class_rows(SIDE, seed))
            return lambda path: write_raster(path, SIDE, noise)
        plain = self[f"{stem}.tif"]
        if variant == "degrees":
            return lambda path: gdal.Warp(path, plain, dstSRS="EPSG:4326", dstNodata=0, creationOptions=TILED)
        if variant == "mosaic":
            return lambda path: self._mosaic(path, plain)
        options: dict[str, dict[str, Any]] = {
            "strips": {"creationOptions": ["COMPRESS=DEFLATE"]},
            "lzw": {"creationOptions": [*TILED[:3], "COMPRESS=LZW"]},
            "zstd": {"creationOptions": [*TILED[:3], "COMPRESS=ZSTD"]},
            "raw": {"creationOptions": []},
            "int32": {"outputType": gdal.GDT_Int32, "scaleParams": [[0, 1, 0, 10_007]]},
            "tens": {"scaleParams": [[0, 1, 0, 10]], "noData": 255},
            "float32": {"outputType": gdal.GDT_Float32},
            "coarse": {"width": SIDE // 10, "height": SIDE // 10},
        }
        return lambda path: gdal.Translate(path, plain, **{"creationOptions": TILED, **options[variant]})

    @staticmethod
    def _mosaic(path: str, plain: str) -> None:
        folder, size = Path(path).with_suffix(""), SIDE // 20
        folder.mkdir(exist_ok=True)
        tiles = [str(folder / f"{number}.tif") for number in range(400)]
        for number, tile in enumerate(tiles):
            window = [number % 20 * size, number // 20 * size, size, size]
            gdal.Translate(tile, plain, srcWin=window, creationOptions=["TILED=YES", "COMPRESS=DEFLATE"])
        gdal.BuildVRT(path, tiles)
