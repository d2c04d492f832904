#!/usr/bin/env bash
# Lints all Python code and checks its types.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/lib.sh
bash .ci/venv.sh

sources=(src/engine/external/adapters docs/example_adapter.py docs/comparison examples
  tests/suite/engines/faulty_adapter.py python)
"$venv/bin/ruff" format --config .ci/ruff.toml --check "${sources[@]}" tests
"$venv/bin/ruff" check --config .ci/ruff.toml "${sources[@]}" tests
MYPYPATH=docs "$venv/bin/mypy" --config-file .ci/mypy.ini "${sources[@]}"
