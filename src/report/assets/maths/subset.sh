#!/usr/bin/env bash
# Makes the two fonts in this folder from STIX Two Math 2.12, whose licence is OFL.txt.
# Needs npm, and `pip install fonttools brotli`.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
(cd "$scratch" && tar xzf "$(npm pack --silent @fontsource/stix-two-math@5.3.0)")

# The MATH table stays, with every size of the roots and brackets. So do the name table's credit and licence.
subset() {
  pyftsubset "$scratch/package/files/stix-two-math-latin-400-normal.woff2" --flavor=woff2 --no-hinting \
    --name-IDs='0,1,2,5,13,14' --layout-features= --text-file=common.txt "$@"
}

subset --output-file=common.woff2
# Accents, Greek, letter-like signs, arrows, operators, brackets, and the bold, script and other alphabets.
subset --output-file=wide.woff2 \
  --unicodes=A0-FF,131,237,2C6-2DD,300-338,370-3FF,2010-2057,20D0-20EF,2100-214F,2190-22FF,2308-2323,23B4-23E1,25A0-25CF,27C2-27FF,2A00-2A06,2A7D-2A7E,1D400-1D7FF
