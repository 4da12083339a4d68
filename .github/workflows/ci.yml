name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: '0'
  CARGO_PROFILE_DEV_DEBUG: '0'

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      # A newer clippy has new lints, so its version is fixed.
      - uses: dtolnay/rust-toolchain@master
        with: { toolchain: '1.95', components: 'clippy, rustfmt' }
      - uses: actions/setup-python@v6
        with: { python-version: '3.11' }
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - run: make lint features fuzz-build

  oldest-rust:
    name: Rust 1.91
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@master
        with: { toolchain: '1.91' }
      - run: cargo check --locked --workspace --all-features --all-targets
      - run: cargo check --locked -p agentscroll --no-default-features --all-targets

  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, python: '3.10', node: 20 }
          - { runner: ubuntu-24.04-arm, python: '3.13', node: 24 }
          - { runner: macos-15, python: '3.13', node: 22 }
          - { runner: windows-2025, python: '3.13', node: 22 }
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.longpaths true && git config --global core.symlinks true
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: scripts/test.sh

  build:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Linux runners, since a binary needs the glibc that it was built on.
          - { runner: ubuntu-22.04, platform: linux-x64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
          - { runner: macos-15-intel, platform: macos-x64 }
          - { runner: macos-15, platform: macos-arm64 }
          - { runner: windows-2025, platform: windows-x64 }
          - { runner: windows-11-arm, platform: windows-arm64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.longpaths true && git config --global core.symlinks true
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-python@v6
        with: { python-version: '3.13' }
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - name: Build the command
        run: |
          cargo install --locked --path cli --root target/command
          cp LICENSE-APACHE LICENSE-MIT README.md target/command/bin
          mkdir out
          tar -czf out/agentscroll-${{ matrix.platform }}.tar.gz -C target/command/bin .
      - name: Build the addon
        run: |
          scripts/tools.sh node
          node bindings-node/scripts/build.mjs
          cp bindings-node/dist/*.node out
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          working-directory: bindings-python
          args: --release --locked --out ../wheels --target-dir ../target/wheel
          manylinux: '2_28'
      - name: Try all three
        run: |
          cp wheels/*.whl out
          python -m pip install out/*.whl
          target/command/bin/agentscroll scan --strict --home fixtures/home
          python -c "import agentscroll; assert agentscroll.read('fixtures/loose/chat.json').messages"
          node -e "require('./bindings-node').read('fixtures/loose/chat.json')"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: out

  # One artifact with all that is published. Its npm tarball has the addon of every platform.
  release:
    needs: [lint, oldest-rust, test, build]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - run: AGENTSCROLL_PROFILE=dev make packages
      - uses: actions/download-artifact@v5
        with: { path: out, merge-multiple: true }
      - run: |
          cp target/wheels/*.tar.gz out
          mv out/*.node bindings-node/dist
          cd bindings-node && npm pack --ignore-scripts --pack-destination ../out
      - uses: actions/upload-artifact@v4
        with: { name: release, path: out }
