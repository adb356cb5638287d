"""Turns a plan's file into a `FloorPlan`.

Each format has a folder, whose `reader.py` has a function `read(path, reading)` that returns a
`FloorPlan`, and a line in the table in `formats.py`. A format made of pixels passes its grey levels
to `raster.picture.read_picture`. One made of lines passes its shapes to `vector.linework.Linework`.
"""
