# What both benchmarks need. TABHAND_BIN names a binary to use instead of a release build.
# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/setup.sh"

need_browser
need_npm_packages .
if [ -z "${TABHAND_BIN:-}" ]; then
  need_rust
  cargo build --release --locked
  export TABHAND_BIN=${CARGO_TARGET_DIR:-target}/release/tabhand
fi
