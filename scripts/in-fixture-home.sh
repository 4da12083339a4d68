#!/bin/sh
# Runs a program, given by its full path, in an empty environment. Its home and its working folder
# are a copy of fixtures/home that also has the loose exports.
set -eu
fixtures=$(cd "$(dirname "$0")/../fixtures" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -Rp "$fixtures/home" "$scratch/home"
cp -p "$fixtures/loose/chat.json" "$fixtures"/loose/ccreq/* "$scratch/home"
ln -s "$fixtures" "$scratch/fixtures"
cd "$scratch/home"
# The second variable lets merged doctests run in a process each.
env -i HOME="$PWD" RUSTDOC_DOCTEST_BIN_PATH="$1" "$@"
