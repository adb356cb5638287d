from .floor_plan import FloorPlan as FloorPlan
from .readers.reading import Reading as Reading
