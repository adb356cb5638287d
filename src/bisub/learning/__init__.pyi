from .active.batch import select_batch as select_batch
from .features.selectors import CoupledSelector as CoupledSelector
from .features.selectors import ForwardRegressionSelector as ForwardRegressionSelector
from .features.selectors import InformationGainSelector as InformationGainSelector
from .sensors.search import estimate_covariance as estimate_covariance
from .sensors.search import select_sensors as select_sensors
from .sensors.selection import SensorSelection as SensorSelection
