#!/usr/bin/env bash
# Lints the reports' JavaScript, and tests the pages, the preview and the shaders in Chromium, and some pages
# in Firefox.
# Needs Node 20.19 or later.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/lib.sh

command -v chromium >/dev/null || command -v google-chrome >/dev/null || apt_install chromium
command -v firefox-esr >/dev/null || command -v firefox >/dev/null || apt_install firefox-esr
command -v npm >/dev/null || apt_install nodejs npm

npm ci --prefix tests/browser --no-audit --no-fund --loglevel=error
tests/browser/node_modules/.bin/eslint --config tests/browser/eslint.config.js --max-warnings 0 \
  src/report/assets src/preview/assets tests/browser

cargo build "${checked[@]}" --profile test --bin study
# This test writes out the shaders. After `cargo test`, it is already built.
cargo test "${checked[@]}" --lib every_shader
STUDY="$(realpath "${CARGO_TARGET_DIR:-target}/debug/study")" \
  node --test --test-concurrency=1 tests/browser/*.test.js
