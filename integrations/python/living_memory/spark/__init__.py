"""`tables` and `convert` on Spark, for a DataFrame with one column of JSON texts.

The work runs in the executors, which need this package installed, and no record passes through the
driver. Both functions do it at once, and keep the result in a checkpoint, so that every table comes
from the same reading of the input.
"""

from ._sheets import convert
from ._tables import tables

__all__ = ["convert", "tables"]
