#!/usr/bin/env bash
# Builds the wheel and the sdist. Then each of them, and an install from Git (of the last commit),
# must read the fixture home from a fresh environment outside the checkout.
# AGENTSCROLL_PROFILE=dev is quicker.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
wheels=$root/target/wheels
export MATURIN_PEP517_ARGS="--profile ${AGENTSCROLL_PROFILE:-release}"
# Shared, so that the dependencies are built once.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}

python3 -m venv "$scratch/tools"
"$scratch/tools/bin/pip" install --quiet "maturin>=1.9.4,<2"
rm -rf "$wheels"
cd "$root/bindings-python"
"$scratch/tools/bin/maturin" build --profile "${AGENTSCROLL_PROFILE:-release}" --out "$wheels"
"$scratch/tools/bin/maturin" sdist --out "$wheels"

wheel=$(python3 -m zipfile --list "$wheels"/*.whl)
grep -q licenses/LICENSE-MIT <<<"$wheel"
sdist=$(tar -tzf "$wheels"/*.tar.gz)
grep -q '^[^/]*/LICENSE-MIT' <<<"$sdist"
if grep -E '/(tests|examples|scripts|fixtures|__pycache__)/|requirements|\.gitignore' <<<"$wheel$sdist"; then
  echo "These do not belong in a package." >&2
  exit 1
fi

cd "$scratch"
for package in "$wheels"/*-abi3-*.whl "$wheels"/*.tar.gz "git+file://$root#subdirectory=bindings-python"; do
  python3 -m venv --clear venv
  venv/bin/pip install --quiet --no-cache-dir "$package"
  venv/bin/python - "$root/fixtures/home" "$package" <<'PYTHON'
import sys
from importlib.resources import files

import agentscroll

history = agentscroll.History(sys.argv[1])
sessions = list(history.sessions())
assert len(sessions) == len(history.tables().sessions) > 0 and sessions[0].messages
assert all((files(agentscroll) / name).is_file() for name in ("py.typed", "_native.pyi"))
print(f"{sys.argv[2]}: {len(sessions)} sessions")
PYTHON
done
