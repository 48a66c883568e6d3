"""Tells whether probability forecasts mean what they say.

    r = calsweep.analyze(frame, probability="p", outcome="y", question="market_id", by="model")
    r.verdict, r.bins.to_pandas(), r.plot(), r.save("results")

The tables are the same bytes as those of the `calsweep analyze` command.
"""

from calsweep._analyze import analyze
from calsweep._errors import InputError, MachineError, Notice
from calsweep._native import version as _version
from calsweep._results import Results, load
from calsweep._table import Table

__version__ = _version
__all__ = ["InputError", "MachineError", "Notice", "Results", "Table", "analyze", "load"]

for _name in __all__:
    globals()[_name].__module__ = __name__  # As tracebacks and help() should name them.
