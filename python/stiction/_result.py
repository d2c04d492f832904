"""What a study gave: its verdicts, tables and page."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal

from ._diagnostics import Diagnostic
from ._frames import Frame_co, Frames, Rows, Schema
from ._notebook import embedded
from ._program import Finished


@dataclass(frozen=True)
class Verdict:
    """One check on one engine."""

    check: str
    run: str
    engine: str
    verdict: Literal["pass", "fail", "known", "unsupported", "skipped"]
    rows: int
    worst_error: float | None
    """The largest error of any row, in `unit`."""
    tolerance: float | None
    """That of the worst row: the one whose error is the largest fraction of its tolerance."""
    unit: str
    worst_row: str | None
    """What that row measured and should have, in words."""
    reason: str | None
    rerun: str | None
    """For `fail` and `known`: the command that shows it again."""


class Result(Generic[Frame_co]):
    """A study that has run. As the last value of a notebook's cell, it shows its report.

    It holds all its data, so later runs do not change it, and it can be pickled. It is true if
    the study `passed`.
    """

    __module__ = "stiction"

    name: str
    title: str
    passed: bool
    """Whether `study run` exits with 0: no check fails, though one may be `known` to."""
    verdicts: list[Verdict]
    """One for each check and engine. pandas and polars make a frame of this list."""
    runs: list[str]
    """The names of the runs that have rows."""
    warnings: list[Diagnostic]
    summary: dict[str, Any]
    """The study's entry of summary.json."""
    html: str
    """The report: one self-contained page."""

    def __init__(self, reports: Path, finished: Finished, frames: Frames[Frame_co]) -> None:
        (self.summary,) = json.loads((reports / "summary.json").read_bytes())["studies"]
        self.name, self.title = self.summary["name"], self.summary["title"]
        folder = reports / self.name
        self.html = (folder / "index.html").read_text(encoding="utf-8")
        self.passed = finished.passed
        self.verdicts = [_verdict(check) for check in self.summary["checks"]]
        self.runs = [run["name"] for run in self.summary["runs"] if run["rows"]]
        self.warnings = finished.warnings + [
            Diagnostic(f"in the fit of {run} on {', '.join([fit['engine'], *fit['case']])}: {text}")
            for run, fit in self._fits()
            for text in fit["warnings"]
        ]
        self._frames = frames
        # The last line names the page's file, which is a temporary one.
        self._text = finished.output.rstrip().rpartition("\n")[0]
        self._tables = {run: (folder / f"{run}.parquet").read_bytes() for run in self.runs}
        traces = {run: folder / f"{run}.trace.parquet" for run in self.runs}
        self._traces = {run: file.read_bytes() for run, file in traces.items() if file.exists()}

    def table(self, run: str | None = None) -> Frame_co:
        """A run's table: a row for each engine, case and world. A lone run needs no name."""
        return self._frames.read(self._file(self._tables, run, "table"))

    def trace(self, run: str | None = None) -> Frame_co:
        """The values over time that a run's `trace` lists, with `engine`, its axes and `t`."""
        if not self._traces:
            raise KeyError(f'no run of {self.name} has a trace; give one `trace = ["box.x"]`')
        return self._frames.read(self._file(self._traces, run, "trace"))

    def units(self, run: str | None = None) -> dict[str, str]:
        """The SI unit of each column of a run's table and trace that has one."""
        units = self._frames.units(self._file(self._tables, run, "table"))
        trace = self._traces.get(run or self.runs[0])
        return (self._frames.units(trace) if trace else {}) | units

    def fits(self) -> Frame_co:
        """The fitted values and their standard errors, for each run, engine and swept case."""
        schema: Schema = {"run": str, "engine": str, "case": str, "parameter": str}
        schema |= {"value": float, "sd": float, "unit": str}
        rows: Rows = [
            (run, fit["engine"], ", ".join(fit["case"]), v["name"], v["value"], v["sd"], v["unit"])
            for run, fit in self._fits()
            for v in fit["values"]
        ]
        return self._frames.build(schema, rows)

    def _fits(self) -> list[tuple[str, dict[str, Any]]]:
        return [(run["name"], fit) for run in self.summary["runs"] for fit in run.get("fits", [])]

    def _file(self, files: dict[str, bytes], run: str | None, kind: str) -> bytes:
        if run is None and len(files) == 1:
            (run,) = files
        if run not in files:
            problem = "name a run" if run is None else f"there is no {kind} of a run {run!r}"
            raise KeyError(f"{problem}; the {kind}s of {self.name} are {list(files)}")
        return files[run]

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return embedded(self.html, self.title)


def _verdict(check: dict[str, Any]) -> Verdict:
    same = {key: check[key] for key in Verdict.__dataclass_fields__ if key != "check"}
    return Verdict(check=check["name"], **same)
