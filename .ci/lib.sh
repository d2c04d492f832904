# Shared by the CI scripts.

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the Debian packages that are missing.
apt_install() {
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -eq 0 ] && return
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# The Python environment of the engines and the tools, which venv.sh fills.
venv=${ENGINES_VENV:-$PWD/target/venv}
constraints=$PWD/.ci/constraints.txt
export PIP_DISABLE_PIP_VERSION_CHECK=1

# Installs into the environment that the first argument names, at the pinned versions.
pip_install() {
  "$1/bin/pip" install --quiet --constraint "$constraints" "${@:2}"
}

# Every stage builds with the same of these, since one that did not would compile our crate again.
features=(--locked --features "rapier,every-instruction-set")
checked=("${features[@]}" --config "$PWD/.ci/checked.toml")

# The integration tests that need other people's engines.
engine_tests=(peers:: engines::linkages:: native_mechanisms:: robots::native:: robots::foreign:: robots::diagnosis::)
