#!/usr/bin/env bash
# Installs the Python engines and tools that lint.sh, engines.sh and package.sh use.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/lib.sh

python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
[ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
# PyBullet has wheels up to Python 3.11. Later ones build it from source, which takes minutes.
pip_install "$venv" drake mujoco newton pybullet sapien \
  pyarrow maturin mypy ruff pandas-stubs polars pytest
# An older MuJoCo, which lacks some of the options.
[ -d "$venv/old-mujoco" ] ||
  "$venv/bin/pip" install --quiet --no-deps --target "$venv/old-mujoco" mujoco==3.2.7
# Only for the models among its files.
pip_install "$venv" --no-deps gymnasium
