"""Searches each engine's options for its `-accurate` preset, and writes presets.json.

From the engine's own advice it tries the other values of one option at a time, keeps the best, and
goes round until a whole round changes nothing. docs/engines.md states the objective and the limits.
"""

import argparse
import json
import math
import tempfile
from pathlib import Path
from typing import NamedTuple

from library import PRESETS, Json, Program, excerpt, runs_of, timing


class Space(NamedTuple):
    advice: Json
    # Each option's values, of which the first is the engine's default.
    values: dict[str, list[object]]
    # A study of which the preset must pass every check, because the engine is able to.
    must_pass: str | None = None


SPACES = {
    "mujoco": Space(
        {"cone": "elliptic", "impratio": 10, "noslip_iterations": 3, "integrator": "RK4"},
        {
            "integrator": ["Euler", "RK4", "implicitfast", "discrete"],
            "solimp": ["0.9 0.95", "0.99 0.99", "0.9999 0.9999"],
            "solref": ["0.02 1", "0.01 1", "0.05 1"],
            "impratio": [1, 10, 100],
            "noslip_iterations": [0, 3, 10],
            "noslip_tolerance": [1e-6, 0],
            "primalnoslip": [False, True],
            "diagexact": [False, True],
            "speculative": [False, True],
            "cone": ["pyramidal", "elliptic"],
        },
        must_pass="angular-momentum",
    ),
    "rapier": Space(
        {"solver_iterations": 12},
        {
            "contact_recycling": [True, False],
            "static_contact_frequency": [60, 240, 960, 3840],
            "contact_frequency": [30, 120, 480, 1920],
            "solver_iterations": [4, 8, 12, 24],
            "pgs_iterations": [1, 4],
            "stabilization_iterations": [1, 4],
            "friction_model": ["simplified", "coulomb"],
            "friction_in_bias_pass": [False, True],
            "static_contact_damping_ratio": [10, 1],
            "contact_damping_ratio": [10, 1],
        },
    ),
    "bullet": Space(
        {"friction_anchor": True},
        {
            "friction_anchor": [False, True],
            "residual_threshold": [1e-7, 0],
            "contactSlop": [1e-5, 1e-7, 0],
            "plane_as_box": [False, True],
            "cone_friction": [True, False],
            "iterations": [50, 200],
            "substeps": [1, 2, 4],
            "contact_erp": [0.08, 0.4],
            "restitution_threshold": [0.2, 0],
        },
        must_pass="slide-to-roll",
    ),
    "physx": Space(
        {"position_iterations": 32},
        {
            "solver": ["TGS", "PGS"],
            "position_iterations": [10, 32, 100, 255],
            "velocity_iterations": [1, 0, 8],
            "substeps": [1, 2, 4],
            "bounce_threshold": [2, 0.2, 0],
            "cylinder_sides": [32, 96],
            "pcm": [True, False],
            "contact_offset": [0.01, 0.001],
            "tolerance_length": [0.1, 0.01, 1],
            "friction_every_iteration": [True, False],
        },
    ),
    "drake": Space(
        {"stiction_tolerance": 1e-6},
        {
            "stiction_tolerance": [1e-4, 1e-6, 1e-8],
            "point_spheres": [False, True],
            "point_stiffness": [1e6, 1e8, 1e10],
            "hydroelastic_modulus": [1e7, 3e7, 1e9],
            "hunt_crossley_dissipation": [50, 10, 500],
            "discrete_contact_approximation": ["lagged", "similar", "sap"],
            "contact_model": ["hydroelastic_with_fallback", "point"],
        },
    ),
    "steel": Space(
        {"contact_warmstart": True},
        {
            "contact_regularization": [0, 0.002, 0.02],
            "friction_anchor_beta": [0.2, 0],
            "iterations": [12, 48],
            "velocity_iterations": [0, 4],
            "restitution_velocity_threshold": [0.5, 0],
            "contact_warmstart": [False, True],
        },
    ),
    "xpbd": Space(
        {"iterations": 10},
        {
            "contact_matching": ["disabled", "sticky"],
            "enable_restitution": [False, True],
            "rigid_contact_con_weighting": [True, False],
            "rigid_contact_relaxation": [0.8, 0.4, 1],
            "iterations": [2, 10, 40],
            "substeps": [4, 1, 16],
        },
    ),
    "kamino": Space(
        {"rho_0": 0.1},
        {
            "warmstart_scale": [0.9, 1],
            "gamma": [0.01, 0.2],
            "rho_0": [1, 0.1, 0.01],
            "dynamics_solver": ["padmm", "scc", "lox"],
            "max_iterations": [200, 1000],
            "primal_tolerance": [1e-6, 1e-7],
            "dual_tolerance": [1e-6, 1e-7],
            "use_acceleration": [True, False],
            "delta": [1e-6, 0],
        },
    ),
}

# The short runs of the library. The others stay unseen, and show whether a preset carries over.
RUNS = {
    "angular-momentum": runs_of("angular-momentum"),
    "billiards": ["head-on"],
    "coulomb-laws": ["rules"],
    "critical-angle": ["either-side"],
    "friction-pyramid": ["path"],
    "grasp": ["hold", "slipping"],
    "invariance": ["fast", "heavy"],
    "kicker": ["shot"],
    "patch-friction": ["cold", "creep", "slide"],
    "rolling": ["grip", "race"],
    "sideways-launch": ["launch"],
    "slide-to-roll": runs_of("slide-to-roll"),
    "sliding": ["slope", "level"],
    "stack-cost": ["stand"],
    "tip-or-slide": ["past"],
}

# A failed check costs 1, and up to 1 more as its error grows to this many decades over the bound.
DECADES = 4
# A change must gain a decade in one check, so that noise in a failing one chooses nothing.
LEAST_GAIN = 1 / DECADES
# The most that a step of the stack may cost, over one with the engine's defaults.
COST_LIMIT = 20


class Score(NamedTuple):
    required_failures: int
    penalty: float
    passed: int
    checks: int

    def beats(self, other: "Score") -> bool:
        return (self.required_failures, self.penalty + LEAST_GAIN) <= other[:2]


def penalty(check: Json) -> float:
    if check["verdict"] == "pass":
        return 0.0
    error, allowed = check["worst_row_error"], check["tolerance"]
    if error is None or not allowed:
        return 2.0
    return 1.0 + min(math.log10(max(error / allowed, 1.0)) / DECADES, 1.0)


class Search:
    def __init__(self, program: Program, folder: Path, engine: str) -> None:
        self.program, self.folder, self.engine = program, folder, engine
        self.space = SPACES[engine]
        self.scores: dict[str, Score] = {}
        self.version = ""

    def configure(self, options: Json) -> None:
        lines = [f"{name} = {json.dumps(value)}\n" for name, value in options.items()]
        head = f'[engine.trial]\nadapter = "{self.engine}"\n[engine.trial.options]\n'
        (self.folder / "engines.toml").write_text("".join([head, *lines]))

    def score(self, options: Json) -> Score:
        key = json.dumps(options, sort_keys=True)
        if key not in self.scores:
            self.configure(options)
            texts = {study: excerpt(study, runs) for study, runs in RUNS.items()}
            studies = self.program.run(self.folder, texts, "trial").studies()
            self.version = studies[0]["provenance"]["engines"]["trial"]["version"]
            judged = [
                (study["name"], penalty(check))
                for study in studies
                for check in study["checks"]
                if check["verdict"] in ("pass", "fail") and not check["parity"]
            ]
            self.scores[key] = Score(
                sum(cost > 0 for study, cost in judged if study == self.space.must_pass),
                round(sum(cost for _, cost in judged), 2),
                sum(cost == 0 for _, cost in judged),
                len(judged),
            )
            print(self.engine, key, self.scores[key], flush=True)
        return self.scores[key]

    def cost(self, options: Json) -> float:
        """Over the default's. Other work only adds time, so the least of two counts."""
        self.configure(options)
        stack, costs = {"stack": timing("stack-cost", "stand", "")}, []
        for _ in range(2):
            results = self.program.run(self.folder, stack, f"{self.engine},trial")
            costs.append([float(row["cost"] or "inf") for row in results.rows("stack", "cost")])
        default, own = map(min, zip(*costs, strict=True))
        return float(own / default)

    def is_allowed(self, options: Json) -> bool:
        cost = self.cost(options)
        conforms = self.program.call(self.folder, "conform", "trial")
        print(f"  {cost:.1f} times the default's cost; conforms: {conforms}", flush=True)
        return cost <= COST_LIMIT and conforms

    def improved(self, best: Json, name: str) -> Json:
        """`best`, with the best allowed value of one option. Defaults are left out."""
        default, *others = self.space.values[name]
        rest = {key: value for key, value in best.items() if key != name}
        trials = [rest | ({} if x == default else {name: x}) for x in (default, *others)]
        now = self.score(best)
        # An option that makes a check unsupported has not mended it.
        better = [
            t for t in trials if self.score(t).beats(now) and self.score(t).checks >= now.checks
        ]
        return next(filter(self.is_allowed, sorted(better, key=self.score)), best)

    def run(self) -> Json:
        best, before = self.space.advice, None
        while best != before:
            before = best
            for name in self.space.values:
                best = self.improved(best, name)
        if self.score(best).required_failures:
            raise SystemExit(f"no options of {self.engine} pass {self.space.must_pass}")
        stages = {"default": {}, "advice": self.space.advice, "preset": best}
        scores = {stage: self.score(options)._asdict() for stage, options in stages.items()}
        return {
            "options": dict(sorted(best.items())),
            "version": self.version,
            "trials": len(self.scores),
            "scores": scores,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", help=f"of {', '.join(SPACES)}; by default all")
    parser.add_argument("--study", help="the binary; by default cargo builds this checkout's")
    parser.add_argument("-j", "--jobs", type=int, help="as for `study run`")
    arguments = parser.parse_args()
    if unknown := set(arguments.engines) - set(SPACES):
        parser.error(f"no search for {', '.join(sorted(unknown))}")
    program = Program.find(arguments.study, arguments.jobs)
    for engine in arguments.engines or SPACES:
        with tempfile.TemporaryDirectory() as folder:
            found = Search(program, Path(folder), engine).run()
        presets = json.loads(PRESETS.read_text()) | {engine: found}
        PRESETS.write_text(json.dumps(presets, indent=2) + "\n")
        print(f"{engine}-accurate: {found['options']}", flush=True)


if __name__ == "__main__":
    main()
