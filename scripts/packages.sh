#!/usr/bin/env bash
# Packs both crates into target/package. Then they, a Git dependency and `cargo install --git` (of the
# last commit) must read the fixture home from outside the checkout.
# AGENTSCROLL_PROFILE=dev is quicker.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Shared, so that the dependencies are built once.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
profile=${AGENTSCROLL_PROFILE:-release}
home=$root/fixtures/home

cd "$root"
version=$(cargo pkgid -p agentscroll | sed 's/.*[@#]//')
cargo package --locked --no-verify -p agentscroll -p agentscroll-cli

cd "$scratch"
for crate in agentscroll agentscroll-cli; do
  tar -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate"
  mv "$crate-$version" $crate
  diff <(LC_ALL=C ls $crate) <(printf '%s\n' Cargo.{lock,toml,toml.orig} LICENSE-{APACHE,MIT} README.md src)
  cmp $crate/LICENSE-MIT "$root/LICENSE-MIT"
done

# The packed command on the packed library, which is in no registry yet.
cargo install --quiet --profile "$profile" --root packed --path agentscroll-cli \
  --config "patch.crates-io.agentscroll.path='$scratch/agentscroll'"
cargo install --quiet --profile "$profile" --root cloned --locked --git "file://$root" agentscroll-cli
for place in packed cloned; do
  env -i HOME="$scratch" $place/bin/agentscroll list --strict --json --home "$home" >$place.json
done
cmp packed.json cloned.json

cargo new --quiet --vcs none user
cd user
cargo add --quiet --git "file://$root" agentscroll
cat >src/main.rs <<'RUST'
fn main() {
    let history = agentscroll::History::at(std::env::args().nth(1).unwrap());
    println!("{}", history.sessions().map(Result::unwrap).count());
}
RUST
sessions=$(cargo run --quiet -- "$home")
[ "$sessions" -eq "$(grep -o '"schema_version"' ../packed.json | wc -l)" ]
echo "the crates, cargo install and a Git dependency: $sessions sessions"
