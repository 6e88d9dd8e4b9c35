"""Grids, windows, alignment, rasterizing and counting, on GDAL and numpy. No QGIS."""
