from .batch import select_batch as select_batch
from .covariance import estimate_covariance as estimate_covariance
from .selectors import CoupledSelector as CoupledSelector
from .selectors import ForwardRegressionSelector as ForwardRegressionSelector
from .selectors import InformationGainSelector as InformationGainSelector
from .sensor_selection import SensorSelection as SensorSelection
from .sensors import select_sensors as select_sensors
