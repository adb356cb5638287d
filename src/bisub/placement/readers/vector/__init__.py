"""The steps that every format made of lines shares: shapes, layers, scale and rasterizing."""
