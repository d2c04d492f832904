"""What the tables compare, and the runs that measure it."""

import time
from pathlib import Path
from typing import NamedTuple

from library import ROOT, Program, Results, cells, excerpt, runs_of, timing

# The steps that a study and a MuJoCo model take unless they set one, s.
DEFAULT_STEP = 1 / 240
MUJOCO_STEP = 0.002


class Contender(NamedTuple):
    engine: str
    # In place of the studies' default step.
    dt: float | None = None

    @property
    def step(self) -> float:
        return self.dt or DEFAULT_STEP

    @property
    def folder(self) -> str:
        return f"{self.engine}-{self.dt}" if self.dt else self.engine


OURS = Contender("cpu")
CONTENDERS = [
    OURS,
    Contender("mujoco"),
    Contender("mujoco", MUJOCO_STEP),
    Contender("mujoco-accurate"),
    Contender("mujoco-accurate", MUJOCO_STEP),
    *(
        Contender(f"{engine}{preset}")
        for engine in ("rapier", "bullet", "physx", "drake", "steel", "xpbd", "kamino")
        for preset in ("", "-accurate")
    ),
]


class Figure(NamedTuple):
    """The worst error of one check."""

    title: str
    unit: str
    study: str
    check: str
    # The run whose scene is timed, if any, and the parameters of the one case that is.
    run: str = ""
    case: str = ""
    # Errors below this are those of the measurement, and tie.
    resolution: float = 0.0

    @property
    def scene(self) -> str:
        return f"{self.study}-{self.run}"


CREEP = Figure(
    "Creep in 10 s at 98% of the limit",
    "m",
    "patch-friction",
    "The box stays within 0.45 µm, even from a cold start",
    "cold",
)
SINKING = Figure("Sinking of that box", "m", "patch-friction", "It sinks less than 0.45 µm", "cold")
GRASP = Figure(
    "Creep in a grasp",
    "m",
    "grasp",
    "At 90% of the limit the block does not creep, still or shaken",
    "hold",
)
STACK = Figure(
    "Top of a stack of eight cubes",
    "m",
    "stack-cost",
    "The top cube stays within 0.1 mm of its resting place",
    "stand",
)
STACK_SINKING = Figure(
    "Sinking of that stack", "m", "stack-cost", "The stack sinks less than 0.1 mm", "stand"
)
SLIDING = Figure(
    "Acceleration just past the limit",
    "m/s²",
    "patch-friction",
    "The box slides as Coulomb's law says",
    "slide",
    "slope_ratio = 1.002",  # it stays on the ramp while it is timed
)
STOPPING = Figure(
    "Stopping distance",
    "m",
    "sliding",
    "It stops where friction has used up its energy",
    "level",
    "theta = 0\nstiction = 1\nmu_k = 0.04\nspeed = 4",  # it slides for as long as it is timed
)
PUCK = Figure(
    "Final speed of a puck across a slope",
    "m/s",
    "sideways-launch",
    "The puck ends at half its launch speed",
    "launch",
)
LIFT = Figure(
    "Lift of a fast box", "m", "invariance", "A fast box does not lift", "fast", "speed = 50"
)
ROLLING = Figure(
    "Acceleration of rolling bodies",
    "m/s²",
    "rolling",
    "It accelerates as a rolling body, or as a sliding one",
    "grip",
)
SKID = Figure(
    "Speed after a skid turns to rolling",
    "m/s",
    "slide-to-roll",
    "It rolls on at the speed that keeps its angular momentum",
    "skid",
)
TUMBLING = Figure(
    "Energy drift of a tumbling box", "", "angular-momentum", "The energy is kept", "flip"
)
WHEEL = Figure(
    "Spin-up of a wheel",
    "rad/s²",
    "torque",
    "The wheel speeds up at torque over inertia",
    "flywheel",
)

HOUSE = Figure(
    "Motion of a house of cards in 10 s", "m", "structures", "No card moves 1 µm in 10 s"
)
COARSE_HOUSE = Figure(
    "The house at a step of 1/60 s",
    "m",
    "structures",
    "No card moves 1 µm at a step of 1/60 s either",
)
TOWER = Figure(
    "Top of a tower of 36 blocks",
    "m",
    "structures",
    "The top of the tower moves less than 1 µm in 10 s",
)
PINCH = Figure(
    "Pad's depth in a 1 mm plate",
    "m",
    "thin-parts",
    "A pad enters the plate by less than 1% of its thickness",
)
PAPER = Figure(
    "Block's depth in a sheet, over its thickness",
    "",
    "thin-parts",
    "It sinks by less than 1% of the sheet's thickness",
)
SHIM = Figure(
    "Motion of up to a tonne on a gram",
    "m",
    "thin-parts",
    "The block moves less than 1% of the shim's thickness",
)
POST = Figure(
    "Share of velocity lost in a near miss",
    "",
    "near-misses",
    "A body that clears the post by 1 mm is untouched",
)
TILES = Figure("Share of speed lost to seams", "", "near-misses", "Flush tiles act as one slab")
ROLLERS = Figure(
    "Share of speed lost on rollers", "", "near-misses", "A crate keeps its speed on level rollers"
)
DRAWER = Figure(
    "Offset at which a drawer jams",
    "m",
    "jamming",
    "The drawer jams when it is pushed more than L / (2 μ) off centre",
    resolution=1e-3,
)
WEDGE = Figure(
    "Angle at which a wedge locks",
    "rad",
    "jamming",
    "A wedge locks itself below its friction angle",
    resolution=6e-4,
)
ROCKING = Figure(
    "Spin that a rocking block keeps, relative",
    "",
    "rocking",
    "The block keeps 1 − 1.5 sin²α of its spin at each blow",
)
ELASTIC = Figure(
    "Energy of an elastic box, relative", "", "rocking", "An elastic box keeps its energy"
)
COIN = Figure("Tilt of a wobbling coin", "rad", "rocking", "It keeps its tilt")

PERIOD = Figure(
    "Period of a pendulum", "s", "pendulum", "The period is 4 √(I / m g l) · K(sin²(θ₀/2))"
)
SWINGS = Figure(
    "Its energy over 100 swings, relative",
    "",
    "pendulum",
    "It keeps its energy to 0.1% over 100 swings",
)
STUCK = Figure(
    "Creep of a stuck hinge in 10 s",
    "rad",
    "pendulum",
    "It then moves less than a nanoradian in 10 s",
)
BRAKE = Figure(
    "Friction of a moving joint, relative",
    "",
    "joint-friction",
    "Beyond it, they move against that much friction",
)
BOTTLE = Figure(
    "Creep of a gripped bottle in 10 s",
    "m",
    "gripper",
    "At 90% of the limit the bottle does not creep",
)
FOUR_BAR = Figure(
    "Tip of the double four-bar",
    "m",
    "linkages",
    "The tip follows 3 θ″ = −3.5 g cos θ through the flat poses",
)
CHAIN = Figure(
    "Heavy ball on a chain",
    "m",
    "linkages",
    "Under that load it hangs and swings as a rigid pendulum",
)
SPOOL = Figure(
    "Acceleration of a spool",
    "m/s²",
    "compound-bodies",
    "It accelerates as the lever about its contact says",
)
SPOKES = Figure(
    "Share of speed that a rimless wheel keeps",
    "",
    "compound-bodies",
    "A rimless wheel keeps cos 2α of its speed at each spoke",
)
STOOL = Figure(
    "Turn of a stool below its limit",
    "rad",
    "compound-bodies",
    "A three-legged stool stands still below μ m g R",
)
ARCH = Figure(
    "Sinking of an arch 2% above its limit",
    "m",
    "arch",
    "The arch stands at 2% above its least thickness",
)
RAMP = Figure(
    "Acceleration of a hull, or on a mesh",
    "m/s²",
    "meshes",
    "Box or hull, on a plane or a mesh, it slides as Coulomb's law says",
)
EDGES = Figure(
    "Jolt at a mesh's inner edges, over the speed",
    "",
    "meshes",
    "A ball crosses a flat mesh's inner edges untouched",
)
BOWL = Figure(
    "Period of a ball in a mesh bowl",
    "s",
    "meshes",
    "A ball swings in a mesh bowl with the period 2π √(7 (R − r) / 5 g)",
)

HEADLINE = [HOUSE, TOWER, SHIM, TILES, ROCKING, DRAWER]
GROUPS = {
    "holding": [CREEP, SINKING, GRASP, STACK, STACK_SINKING],
    "sliding": [SLIDING, STOPPING, PUCK, LIFT],
    "turning": [ROLLING, SKID, TUMBLING, WHEEL],
    "standing": [HOUSE, COARSE_HOUSE, TOWER, PINCH, PAPER, SHIM],
    "passing": [POST, TILES, ROLLERS, DRAWER, WEDGE],
    "rocking": [ROCKING, ELASTIC, COIN],
    "joints": [PERIOD, SWINGS, STUCK, BRAKE, BOTTLE, FOUR_BAR, CHAIN],
    "parts": [SPOOL, SPOKES, STOOL],
    "meshes": [ARCH, RAMP, EDGES, BOWL],
}
FIGURES = [figure for group in GROUPS.values() for figure in group]
TIMED = [figure for figure in FIGURES if figure.run]


def library_runs() -> dict[str, list[str]]:
    """The rigid-body studies, less those of data, and less the runs that time."""
    studies = sorted(path.stem for path in (ROOT / "studies").glob("*.md"))
    rigid = [
        s for s in studies if not any("[soft." in c.body or c.kind == "data" for c in cells(s))
    ]
    timed = {(s, c.run) for s in rigid for c in cells(s) if c.kind == "run" and '"cost.' in c.body}
    runs = {study: [run for run in runs_of(study) if (study, run) not in timed] for study in rigid}
    return {study: own for study, own in runs.items() if own}


def measure_errors(program: Program, out: Path, contender: Contender, names: list[str]) -> Results:
    runs = library_runs()
    studies = {name: excerpt(name, runs[name], contender.dt) for name in names}
    return _run(program, out / "errors" / contender.folder, studies, contender)


def measure_costs(program: Program, out: Path, contender: Contender, names: list[str]) -> Results:
    timed = (figure for figure in TIMED if figure.study in names)
    studies = {f.scene: timing(f.study, f.run, f.case, contender.dt) for f in timed}
    return _run(program._replace(jobs=1), out / "costs" / contender.folder, studies, contender)


def _run(program: Program, folder: Path, studies: dict[str, str], contender: Contender) -> Results:
    began = time.monotonic()
    results = program.run(folder, studies, contender.engine)
    print(f"{folder}: {time.monotonic() - began:.0f} s", flush=True)
    return results
