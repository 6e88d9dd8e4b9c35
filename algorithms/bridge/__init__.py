"""QGIS glue that the algorithms share."""
