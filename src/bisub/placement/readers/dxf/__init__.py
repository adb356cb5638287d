"""CAD drawings in DXF, with their blocks, references and underlays."""
