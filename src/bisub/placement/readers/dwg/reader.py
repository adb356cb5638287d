"""DWG files go to the DXF reader, which converts them as it opens them."""

from bisub.placement.readers.dxf.reader import read

__all__ = ["read"]
