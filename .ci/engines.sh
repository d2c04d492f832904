#!/usr/bin/env bash
# Other people's engines: lints the Python adapters, builds the Rapier feature, and runs real studies
# on MuJoCo, PyBullet, Rapier and Steel.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/lib.sh

python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
venv=${ENGINES_VENV:-$PWD/target/venv}
[ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
# PyBullet has wheels up to Python 3.11. Later ones build it from source, which takes minutes.
"$venv/bin/pip" install --quiet --disable-pip-version-check --requirement .ci/engines.txt
# An older MuJoCo, which lacks some of the options.
old_mujoco=$venv/old-mujoco
[ -d "$old_mujoco" ] ||
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --target "$old_mujoco" mujoco==3.2.7
# Only for the models among its files.
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps gymnasium==1.4.0

python_sources=(src/engine/external/adapters docs/example_adapter.py docs/comparison
  examples/cube_toss.py tests/suite/engines/faulty_adapter.py)
"$venv/bin/ruff" format --config .ci/ruff.toml --check "${python_sources[@]}" tests
"$venv/bin/ruff" check --config .ci/ruff.toml "${python_sources[@]}" tests
MYPYPATH=docs "$venv/bin/mypy" --config-file .ci/mypy.ini "${python_sources[@]}"

cargo clippy --locked --features rapier --all-targets -- -D warnings
# With this set, a missing engine fails its tests instead of skipping them.
export STUDY_PYTHON=$venv/bin/python OLD_MUJOCO=$old_mujoco REQUIRE_ENGINES=1
# Our solver runs only a few small scenes here, so our own crate need not wait for full optimisation.
cargo test --locked --features rapier --config profile.test.package.stiction.opt-level=1 \
  --test suite -- peers:: engines::linkages:: native_mechanisms:: robots::native:: robots::foreign:: robots::diagnosis::
