#!/usr/bin/env bash
# Installs `study` from the crate's package or, with the argument `git`, from a git URL, and uses it
# far from this folder. The package also becomes the wheel, in target/wheels.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/lib.sh

repository=$PWD
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export STUDY_CACHE=$scratch/cache

# A debug build in the shared target folder compiles only our own crate again.
install() {
  cargo install --quiet --debug "${features[@]}" --target-dir "$target" "$@"
}

# Runs the built-in library in an empty folder, then a study and a snapshot of the user's own.
try() (
  study=$1/bin/study
  cd "$(mktemp -d -p "$scratch")"
  "$study" --version
  "$study" run --engine cpu
  for source in "$repository"/studies/*.md; do
    test -s "reports/$(basename "$source" .md)/index.html"
  done
  "$study" new mine
  "$study" verify --engine cpu --accept
  "$study" verify --engine cpu
  test -s golden/mine.snap
)

if [ "${1:-}" = git ]; then
  # A checkout may be shallow or detached, so the URL is that of a fresh repository of its files.
  git init --quiet "$scratch/git"
  git ls-files -z | tar -c --null -T - | tar -x -C "$scratch/git"
  git -C "$scratch/git" add --all --force
  git -C "$scratch/git" -c user.name=CI -c user.email=ci@localhost commit --quiet --message Package
  install --git "file://$scratch/git" --root "$scratch/from-git" stiction
  rm -rf "$scratch/git"
  try "$scratch/from-git"
else
  cargo package --quiet --no-verify --allow-dirty --locked --target-dir "$scratch/target"
  tar -xzf "$scratch"/target/package/stiction-*.crate -C "$scratch"
  install --path "$scratch"/stiction-*/ --root "$scratch/from-package"
  bash .ci/venv.sh
  # The wheel has the same profile and features, so this compiles nothing again.
  rm -f "$target"/wheels/stiction-*.whl
  (cd "$scratch"/stiction-*/ && "$venv/bin/maturin" build --target-dir "$target" --out "$target/wheels")
  # An installed program must not need its source.
  rm -r "$scratch"/stiction-*/
  try "$scratch/from-package"
fi
