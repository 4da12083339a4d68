#!/usr/bin/env bash
# Installs the readers that agentscroll is compared with. Usage: install.sh FOLDER
set -euo pipefail
folder=$1

case $(uname -sm) in
  'Linux x86_64') platform=linux-x64-gnu ;;
  'Linux aarch64') platform=linux-arm64-gnu ;;
  'Darwin arm64') platform=darwin-arm64 ;;
  *) echo "no build of tokscale is known for this system" >&2 && exit 1 ;;
esac

python3 -m venv "$folder/venv"
"$folder/venv/bin/python" -m pip install --quiet --disable-pip-version-check 'orjson==3.*'

# The native program, without the script that would start it through Node.
npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$folder" \
  "@tokscale/cli-$platform@4.17.0"
mkdir -p "$folder/bin"
ln -sf "../node_modules/@tokscale/cli-$platform/bin/tokscale" "$folder/bin/"

cargo install --quiet --locked --force --root "$folder" --target-dir "$folder/target" \
  --path "$(dirname "$0")/franken"
