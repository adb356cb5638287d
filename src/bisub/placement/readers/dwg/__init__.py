"""CAD drawings in DWG, which are converted and then read as DXF."""
