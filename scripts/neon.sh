#!/usr/bin/env bash
# Runs the framer's tests on its NEON kernel, under emulation.
#
# It needs Debian's qemu-user and gcc-aarch64-linux-gnu, and on the PATH a Rust with the target
# aarch64-unknown-linux-gnu: from rustup, or conda-forge's rust-std-aarch64-unknown-linux-gnu.
set -euo pipefail
framer=$(cd "$(dirname "$0")/../core/src/container/json/framer" && pwd)
crate=$(mktemp -d)
trap 'rm -rf "$crate"' EXIT
cd "$crate"

cat >Cargo.toml <<TOML
[package]
name = "neon"
edition = "2024"

[lib]
path = "lib.rs"

[dev-dependencies]
fastrand = "2"

[profile.test]
opt-level = 2
TOML
cat >lib.rs <<RUST
#![cfg(test)]
#![allow(unexpected_cfgs)]

#[path = "$framer/mod.rs"]
mod framer;

/// Otherwise the portable kernel would be compared with itself.
#[test]
fn the_processor_has_neon() {
    assert!(std::arch::is_aarch64_feature_detected!("neon"));
}
RUST

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
cargo test --lib --target aarch64-unknown-linux-gnu --target-dir target
