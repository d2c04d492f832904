#!/usr/bin/env bash
# Installs the wheel that the argument names into an empty environment, far from this folder, and uses
# it there: alone, then with extras for the engines, the package's tests and the example notebook.
set -euo pipefail
wheel=$(realpath "$1")
cd "$(dirname "$0")/.."
source .ci/lib.sh

repository=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset STUDY_PYTHON PYTHONPATH
export STUDY_CACHE=$scratch/cache
python3 -m venv env

pip_install env --no-index "${wheel}[rapier]"
env/bin/study run --quick --engine cpu
env/bin/python -c '
import stiction
result = stiction.run("sliding", engines=["cpu", "rapier"], params={"mu_k": [0.3, 0.5]})
print(result)
assert {own.engine for own in result.verdicts if own.verdict == "pass"} == {"cpu", "rapier"}'

# First, since the other extras would bring NumPy if this one did not.
pip_install env --no-compile "${wheel}[bullet]"
env/bin/study run torque --engine bullet

pip_install env --no-compile "${wheel}[pandas,polars,mujoco]" pytest nbclient ipykernel
env/bin/pytest --quiet -p no:cacheprovider "$repository/python/tests"
cp "$repository/examples/tour.ipynb" .
env/bin/jupyter execute --inplace tour.ipynb
grep -q '<iframe' tour.ipynb

# The other engines are large, and engines.sh has run them. Their extras must accept those versions.
pip_install "$venv" --dry-run --no-index "${wheel}[physx,drake,newton,steel,xpbd,kamino]"
