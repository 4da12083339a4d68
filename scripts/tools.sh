#!/usr/bin/env bash
# Installs the tools that test and lint a binding, unless they are up to date: `python` into $VENV,
# by default target/venv, and `node` into bindings-node/node_modules.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1-} in
  python)
    venv=${VENV:-target/venv}
    wanted=bindings-python/requirements-dev.txt
    cmp -s $wanted "$venv/installed" && exit
    # Debian has Python's installer in a package of its own; either that or pip will do.
    if python3 -c 'import ensurepip' 2>/dev/null; then
      python3 -m venv "$venv"
      python=$venv/bin/python
      [ -e "$python" ] || python=$venv/Scripts/python
      pip=("$python" -m pip)
    elif python3 -m pip --version >/dev/null 2>&1; then
      python3 -m venv --without-pip "$venv"
      pip=(python3 -m pip --python "$venv")
    else
      echo "The tests need python3 with venv or pip. On Debian and Ubuntu: apt install python3-venv" >&2
      exit 1
    fi
    "${pip[@]}" install --quiet --no-compile --requirement $wanted
    cp $wanted "$venv/installed"
    ;;
  node)
    cd bindings-node
    [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund
    ;;
  *)
    echo "usage: $0 python|node" >&2
    exit 2
    ;;
esac
