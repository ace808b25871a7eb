"""JSON as related tables.

`tables` gives Arrow tables of any JSON, with no schema. `convert` gives the MTSV sheets that a JSON
Schema lays out. `living_memory.spark` does both on Spark.
"""

from . import spark
from ._converter import convert, sheets
from ._errors import NonConformingError, NonConformingInputError
from ._native import VERSION
from ._tables import tables

__all__ = ["NonConformingError", "NonConformingInputError", "convert", "sheets", "spark", "tables"]
__version__: str = VERSION
