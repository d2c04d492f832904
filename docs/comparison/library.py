"""Cuts runs out of the library's studies, and runs them with `study`."""

import csv
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
PRESETS = ROOT / "src/engine/external/presets.json"

# Long enough that a request to an adapter is lost among its steps, s.
TIMED_FOR = 10

# The kinds of cell that a run may depend on.
SETTING = ("params", "scene", "ode")


class Cell(NamedTuple):
    kind: str
    # The run that it is, or that it follows.
    run: str
    body: str
    name: str = ""

    def __str__(self) -> str:
        name = f" {self.name}" if self.name else ""
        return f"```toml {self.kind}{name}\n{self.body}```\n"


def cells(study: str, dt: float | None = None) -> list[Cell]:
    """A study's cells. `dt` replaces the default step, but not one that the study chooses."""
    text = (ROOT / "studies" / f"{study}.md").read_text(encoding="utf-8")
    found, run = [Cell("params", "", f"dt = {dt}\n")] if dt else [], ""
    for kind, name, body in re.findall(r"^```toml (\w+) ?(\S*)\n(.*?)^```", text, re.M | re.S):
        run = name if kind == "run" else run
        found.append(Cell(kind, run, body, name))
    return found


def runs_of(study: str) -> list[str]:
    return [cell.run for cell in cells(study) if cell.kind == "run"]


def excerpt(study: str, runs: Iterable[str], dt: float | None = None) -> str:
    """Those runs and their checks. Plots and replays would each cost another simulation."""
    wanted = {(kind, run) for run in runs for kind in ("run", "check")}
    kept = (c for c in cells(study, dt) if c.kind in SETTING or c[:2] in wanted)
    return "\n".join([f"# {study}\n", *map(str, kept)])


def timing(study: str, run: str, case: str, dt: float | None = None) -> str:
    """A study that times one world of a run's scene, with the parameters of `case`."""
    all_cells = cells(study, dt)
    above = all_cells[: [cell[:2] for cell in all_cells].index(("run", run))]
    measures = 'cost = "cost.step_time / dt"\n'
    timed = Cell("run", "cost", f"duration = {TIMED_FOR}\n{case}\n[measure]\n{measures}", "cost")
    kept = [cell for cell in above if cell.kind in SETTING]
    return "\n".join([f"# {study}\n", *map(str, [*kept, timed])])


class Results(NamedTuple):
    """A report folder."""

    folder: Path

    def studies(self) -> list[Json]:
        summary = json.loads((self.folder / "summary.json").read_text(encoding="utf-8"))
        return list(summary["studies"])

    def rows(self, study: str, run: str) -> list[dict[str, str]]:
        with (self.folder / study / f"{run}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


class Program(NamedTuple):
    """The `study` binary."""

    path: str
    jobs: int | None

    @staticmethod
    def find(path: str | None, jobs: int | None) -> "Program":
        """The given one, or else this checkout's, built with Rapier."""
        if path:
            return Program(str(Path(shutil.which(path) or path).absolute()), jobs)
        build = ["cargo", "build", "--features=rapier", "--bin=study", "--message-format=json"]
        built = subprocess.run(build, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
        made = (json.loads(line).get("executable") for line in built.stdout.splitlines())
        return Program(next(filter(None, made)), jobs)

    def call(self, folder: Path, *arguments: str) -> bool:
        """Whether nothing failed. Bad input and missing engines end the script."""
        ran = subprocess.run([self.path, *arguments], cwd=folder, capture_output=True, text=True)
        if ran.returncode not in (0, 1):
            sys.exit(f"`study {' '.join(arguments)}` in {folder}:\n{ran.stderr}")
        return ran.returncode == 0

    def run(self, folder: Path, studies: dict[str, str], engine: str) -> Results:
        """Writes the studies into `folder`, in place of any earlier ones, and runs them."""
        for name in ("studies", "reports"):
            shutil.rmtree(folder / name, ignore_errors=True)
        # The files that studies read come along.
        shutil.copytree(ROOT / "studies", folder / "studies", ignore=shutil.ignore_patterns("*.md"))
        for name, text in studies.items():
            (folder / "studies" / f"{name}.md").write_text(text, encoding="utf-8")
        jobs = ["-j", str(self.jobs)] if self.jobs else []
        self.call(folder, "run", "--engine", engine, *jobs)
        return Results(folder / "reports")
