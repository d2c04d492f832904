"""Turns the 550 cube tosses of Pfrommer, Halm and Posa into the Parquet file of cube-toss.md.

    pip install numpy pyarrow
    python examples/cube_toss.py PATH/TO/dair_pll/assets/contactnets_cube

Each toss is cut as Acosta, Yang and Posa (2022) cut it. It starts three rows before the cube's
centre comes within half a space diagonal of the table, with velocities fitted to its flight.
"""

import argparse
import math
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

Array = NDArray[np.float64]

RATE = 148  # Hz
HALF_WIDTH = 0.0524  # m
GRAVITY = 9.81  # m/s^2
ROWS_BEFORE = 3
# With fewer rows of flight than this, the recorded velocities are kept.
SHORTEST_FLIGHT = 4
MOST_BYTES = 1 << 24
# A row of the source: orientation, position, spin in the body's axes, velocity in the world's.
QUAT, POS, SPIN, VELOCITY, WIDTH = slice(0, 4), slice(4, 7), slice(7, 10), slice(10, 13), 13
POSE_COLUMNS = ["qw", "qx", "qy", "qz", "x (m)", "y (m)", "z (m)"]
START_COLUMNS = [f"w{a} (rad/s)" for a in "xyz"] + [f"v{a} (m/s)" for a in "xyz"]


def read_toss(path: Path) -> Array:
    """The rows of a PyTorch file, from the zip member that holds them: nothing is unpickled."""
    with zipfile.ZipFile(path) as archive:
        members = [own for own in archive.infolist() if "/data/" in own.filename]
        size = members[0].file_size if len(members) == 1 else 0
        if not 0 < size <= MOST_BYTES or size % (8 * WIDTH):
            raise ValueError(f"it does not hold one table of {WIDTH} columns, of at most 16 MiB")
        return np.frombuffer(archive.read(members[0]), "<f8").reshape(-1, WIDTH)


def rotate(q: Array, vector: Array) -> Array:
    twice = 2 * np.cross(q[1:], vector)
    turned: Array = vector + q[0] * twice + np.cross(q[1:], twice)
    return turned


def rotation_vector(before: Array, after: Array) -> Array:
    """The turn from one orientation to another, in the body's axes."""
    cosine = float(before @ after)
    axis = before[0] * after[1:] - after[0] * before[1:] - np.cross(before[1:], after[1:])
    sine = float(np.linalg.norm(axis))
    angle = math.copysign(2 * math.atan2(sine, abs(cosine)), cosine)
    turn: Array = axis * (angle / sine if sine else 0.0)
    return turn


def launch(flight: Array) -> Array:
    """The spin and the velocity at the end of a free flight, both in the world's axes."""
    last = flight[-1]
    spin, velocity = last[SPIN], last[VELOCITY]
    if len(flight) > SHORTEST_FLIGHT:
        times = np.arange(1 - len(flight), 1) / RATE
        # A cube's inertia is the same about every axis, so its spin is constant.
        spin = rotation_vector(flight[0, QUAT], last[QUAT]) / -times[0]
        without_fall = flight[:, POS] + np.outer(times**2, [0, 0, GRAVITY / 2])
        velocity = np.polyfit(times, without_fall, 1)[0]
    return np.concatenate([rotate(last[QUAT] / np.linalg.norm(last[QUAT]), spin), velocity])


def cut(number: int, rows: Array) -> pa.Table:
    near = np.flatnonzero(rows[:, POS][:, 2] <= math.sqrt(3) * HALF_WIDTH)
    if not near.size:
        raise ValueError("the cube never comes near the table")
    start = max(0, int(near[0]) - ROWS_BEFORE)
    kept = rows[start:]
    columns = {"toss": pa.array(np.full(len(kept), number))}
    columns |= {name: pa.array(kept[:, index]) for index, name in enumerate(POSE_COLUMNS)}
    # The study reads only the first of these, so the other rows are left empty.
    for name, value in zip(START_COLUMNS, launch(rows[: start + 1]), strict=True):
        columns[name] = pa.array([value] + [None] * (len(kept) - 1), pa.float64())
    return pa.table(columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds 0.pt, 1.pt and so on")
    beside = Path(__file__).with_name("cube-tosses.parquet")
    parser.add_argument("--out", type=Path, default=beside, help="default: beside this script")
    arguments = parser.parse_args()
    files = [path for path in arguments.folder.glob("*.pt") if path.stem.isdecimal()]
    if not files:
        sys.exit(f"error: {arguments.folder} has no files named 0.pt, 1.pt and so on")
    tosses = []
    for path in sorted(files, key=lambda path: int(path.stem)):
        try:
            tosses.append(cut(int(path.stem), read_toss(path)))
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            sys.exit(f"error: cannot read {path}: {error}")
    try:
        pq.write_table(pa.concat_tables(tosses), arguments.out)
    except OSError as error:
        sys.exit(f"error: cannot write {arguments.out}: {error}")
    print(f"{arguments.out}: {len(tosses)} tosses")


if __name__ == "__main__":
    main()
