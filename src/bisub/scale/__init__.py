"""Selection from more rows than one machine's memory holds: in one pass, or on a Dask cluster."""

from bisub.core.dependence import BlockDependence
from bisub.scale.randgreedi import distributed
from bisub.scale.result import RowSelection
from bisub.scale.streaming import stream

__all__ = ["BlockDependence", "RowSelection", "distributed", "stream"]
