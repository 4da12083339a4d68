#!/usr/bin/env bash
# Checks the crate with no feature and no C compiler, and then with each feature alone.
set -euo pipefail
cd "$(dirname "$0")/../core"

CC=false cargo clippy --locked --no-default-features -- -D warnings
cargo test --locked --no-default-features --test features
features=$(sed -n '/^\[features\]/,/^\[dep/s/^\([a-z0-9-]*\) = .*/\1/p' Cargo.toml | grep -vx default)
for feature in $features; do
  echo "With only $feature"
  cargo check --quiet --locked --no-default-features --features "$feature"
done
