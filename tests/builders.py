"""Builds small real files. Unless told otherwise, pixels are 10 m and the top left corner is (X0, Y0)."""

import itertools

import numpy as np
from osgeo import gdal, gdal_array, ogr, osr

X0, Y0 = 500_000, 5_000_000
TRANSFORM = (X0, 10, 0, Y0, 0, -10)
UTM = "EPSG:32633"
TILED = ("TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16")
_DRIVERS = {"tif": "GTiff", "png": "PNG", "img": "HFA", "nc": "netCDF", "bil": "EHdr", "dat": "ENVI"}
_DRIVERS |= {"gpkg": "GPKG", "shp": "ESRI Shapefile", "geojson": "GeoJSON", "xlsx": "XLSX", "fgb": "FlatGeobuf"}


def srs(crs):
    reference = osr.SpatialReference()
    reference.SetFromUserInput(crs)
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


def coordinates(*pixels):
    """WKT coordinates of (column, row) positions."""
    return ", ".join(f"{X0 + 10 * float(column)!r} {Y0 - 10 * float(row)!r}" for column, row in pixels)


def ring(left, top, right, bottom):
    return f"({coordinates((left, top), (right, top), (right, bottom), (left, bottom), (left, top))})"


def box(left, top, right, bottom):
    return f"POLYGON ({ring(left, top, right, bottom)})"


def polygon(*pixels):
    return f"POLYGON (({coordinates(*pixels, pixels[0])}))"


def point(column, row):
    """The centre of a pixel."""
    return f"POINT ({coordinates((column + 0.5, row + 0.5))})"


def star(rng, column, row, radius, corners=7):
    """A random polygon that is valid, and mostly not convex."""
    angles = (np.arange(corners) + rng.uniform(0, 0.4, corners)) * 2 * np.pi / corners + rng.uniform(0, 7)
    radii = rng.uniform(0.4, 1, corners) * radius
    return polygon(*zip(column + radii * np.cos(angles), row + radii * np.sin(angles)))


def patchy(rng, shape, classes, *, patch=5):
    """Random square patches of the given codes."""
    cells = rng.choice(classes, (shape[0] // patch + 1, shape[1] // patch + 1))
    return cells.repeat(patch, 0).repeat(patch, 1)[: shape[0], : shape[1]]


def spoiled(rng, truth, share=0.2):
    """A copy in which some pixels have a random class."""
    return np.where(rng.random(truth.shape) < share, rng.choice(np.unique(truth), truth.shape), truth)


def read(path):
    dataset = gdal.Open(str(path))
    return dataset.ReadAsArray()


class Builder:
    def __init__(self, folder):
        self.folder = folder
        self._numbers = itertools.count(1)

    def path(self, name):
        """A path in the test's folder; a bare suffix gets a new name."""
        return str(self.folder / (f"layer{next(self._numbers)}{name}" if name.startswith(".") else name))

    def raster(
        self, values, name=".tif", *, dtype="uint8", nodata=None, transform=TRANSFORM, crs=UTM, options=(),
        names=None, driver=None, edit=None,
    ):  # fmt: skip
        """`edit` may change the dataset before it is saved."""
        bands = np.array(values, dtype, ndmin=3)
        kind = gdal_array.NumericTypeCodeToGDALTypeCode(bands.dtype)
        dataset = gdal.GetDriverByName("MEM").Create("", bands.shape[2], bands.shape[1], len(bands), kind)
        if transform:
            dataset.SetGeoTransform(transform)
        if crs and transform:
            dataset.SetSpatialRef(srs(crs))
        for number, band in enumerate(bands, start=1):
            dataset.GetRasterBand(number).WriteArray(band)
            if nodata is not None:
                dataset.GetRasterBand(number).SetNoDataValue(nodata)
        if names:
            dataset.GetRasterBand(1).SetCategoryNames([names.get(code, "") for code in range(max(names) + 1)])
        if edit:
            edit(dataset)
        path = self.path(name)
        gdal.GetDriverByName(driver or _DRIVERS[path.rsplit(".")[-1]]).CreateCopy(path, dataset, options=list(options))
        return path

    def vector(self, features, name=".gpkg", *, fields=("class",), crs=UTM, kind=None):
        """Each feature is WKT in UTM, or a tuple of WKT and its values. It is transformed to `crs`."""
        rows = [feature if isinstance(feature, tuple) else (feature,) for feature in features]
        geometries = [row[0] and ogr.CreateGeometryFromWkt(row[0]) for row in rows]
        kinds = {geometry.GetGeometryType() for geometry in geometries if geometry is not None}
        if kind is None:
            kind = max(kinds, default=ogr.wkbNone)
        path = self.path(name)
        dataset = ogr.GetDriverByName(_DRIVERS[path.rsplit(".")[-1]]).CreateDataSource(path)
        options = ["ENCODING=UTF-8"] if path.endswith(".shp") else []
        layer = dataset.CreateLayer("features", crs and srs(crs), kind, options)
        fields = fields[: max(map(len, rows), default=2) - 1]
        for index, field in enumerate(fields, start=1):
            types = {type(row[index]) for row in rows}
            kind = ogr.OFTString if str in types else ogr.OFTReal if float in types else ogr.OFTInteger64
            layer.CreateField(ogr.FieldDefn(field, kind))
        move = osr.CoordinateTransformation(srs(UTM), srs(crs)) if crs not in (UTM, None) else None
        layer.StartTransaction()
        for geometry, row in zip(geometries, rows):
            feature = ogr.Feature(layer.GetLayerDefn())
            if geometry is not None:
                if move:
                    geometry.Transform(move)
                feature.SetGeometry(ogr.ForceTo(geometry, layer.GetGeomType()) if layer.GetGeomType() else geometry)
            for index, value in enumerate(row[1:]):
                if value is not None:
                    feature.SetField(index, value)
            layer.CreateFeature(feature)
        layer.CommitTransaction()
        return path

    def text(self, content, name=".csv", encoding="utf-8"):
        path = self.path(name)
        with open(path, "w", encoding=encoding, newline="") as file:
            file.write(content)
        return path
