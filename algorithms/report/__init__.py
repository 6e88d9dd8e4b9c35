"""Results to HTML and to sentences. No QGIS, no GDAL."""
