"""Is this simulator's friction right, and at what cost?

    import stiction

    result = stiction.run("sliding", engines=["cpu", "mujoco"], params={"mu": [0.3, 0.5]})
    result.passed, result.verdicts, result.runs

The package starts the `study` program of its wheel, and reads what that writes.
"""

from importlib.metadata import version

from ._diagnostics import Diagnostic, StudyError, StudyWarning
from ._params import Params
from ._result import Result, Verdict
from ._run import run, studies

__version__ = version("stiction")

__all__ = [
    "Diagnostic",
    "Params",
    "Result",
    "StudyError",
    "StudyWarning",
    "Verdict",
    "__version__",
    "run",
    "studies",
]
