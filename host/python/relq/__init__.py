"""Which state variables a policy can ignore, where, and how sure the data is.

result = relq.analyze("log.csv")    # or a DataFrame, offline-RL arrays, or episodes
print(result)
result.contexts
"""

from ._analysis import Analysis, analyze
from ._devices import devices
from ._gymnasium import collect, model
from ._library import (
    ConvergenceError,
    DataError,
    DeviceError,
    FileError,
    NoMemoryError,
    RelqError,
    RelqWarning,
    SettingError,
    decoded,
    lib,
)
from ._qtables import Relevance, qtest, vrl
from ._reduction import Reduction, abstract

__version__ = decoded(lib.relq_version())

__all__ = [
    "Analysis",
    "ConvergenceError",
    "DataError",
    "DeviceError",
    "FileError",
    "NoMemoryError",
    "Reduction",
    "Relevance",
    "RelqError",
    "RelqWarning",
    "SettingError",
    "abstract",
    "analyze",
    "collect",
    "devices",
    "model",
    "qtest",
    "vrl",
]
