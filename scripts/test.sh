#!/usr/bin/env bash
# Runs every test, the code in the manual among them, or only the parts that are named. `python` and
# `node` compare with the command that `rust` has built.
set -euo pipefail
cd "$(dirname "$0")/.."
export AGENTSCROLL_CLI=${AGENTSCROLL_CLI:-${CARGO_TARGET_DIR:-$PWD/target}/debug/agentscroll}
export VENV=${VENV:-$PWD/target/venv}

test_rust() {
  # The manual's programs read "this machine's history", so they run only in a made-up home.
  if [[ $OSTYPE != msys* && $OSTYPE != cygwin* ]]; then
    local -x RUSTDOCFLAGS='--cfg manual --test-runtool sh --test-runtool-arg ../scripts/in-fixture-home.sh'
  fi
  cargo test --locked --all-features
}

test_python() (
  scripts/tools.sh python
  bin=$VENV/bin
  [ -d "$bin" ] || bin=$VENV/Scripts
  cd bindings-python
  VIRTUAL_ENV=$VENV "$bin/maturin" develop --locked --features schema
  "$bin/python" -m pytest --quiet
  "$bin/python" -m mypy.stubtest --mypy-config-file pyproject.toml agentscroll._native
  cd ..
  "$bin/python" -m pytest --quiet -p no:cacheprovider cli/tests/test_mcp.py
)

test_node() (
  scripts/tools.sh node
  cd bindings-node
  AGENTSCROLL_PROFILE=dev node scripts/build.mjs
  node --test --test-timeout=300000 test/*.test.mjs
)

[ $# -gt 0 ] || set -- rust python node
for part in "$@"; do
  case $part in
    rust | python | node) "test_$part" ;;
    *) echo "usage: $0 [rust] [python] [node]" >&2 && exit 2 ;;
  esac
done
