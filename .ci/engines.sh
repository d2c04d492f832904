#!/usr/bin/env bash
# Runs real studies on MuJoCo, Rapier, PyBullet, PhysX, Drake and Newton's solvers.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/lib.sh
bash .ci/venv.sh
# SAPIEN and Drake link these, though they open no window.
apt_install libglib2.0-0 libx11-6

# With REQUIRE_ENGINES set, a missing engine fails its tests instead of skipping them.
export STUDY_PYTHON=$venv/bin/python OLD_MUJOCO=$venv/old-mujoco REQUIRE_ENGINES=1
cargo test "${checked[@]}" --test suite -- "${engine_tests[@]}"
