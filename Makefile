.PHONY: test lint features generate api rust-api packages rust-packages
.PHONY: python-tools python-build python-lint python-packages
.PHONY: node-tools node-lint node-packages extension editor-test
.PHONY: fuzz fuzz-build bench neon-test

TARGET = $(or $(CARGO_TARGET_DIR),target)

test:
	scripts/test.sh

lint:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-features --all-targets -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --locked -p agentscroll --all-features --no-deps
	$(MAKE) rust-api
	diff -u api/rust.txt $(TARGET)/rust-api.txt || { echo 'If that is meant, run `make api`.'; false; }
	$(MAKE) python-lint
	$(MAKE) node-lint

features:
	scripts/features.sh

# Builds every package, and tries each way to install it. AGENTSCROLL_PROFILE=dev is quicker.
packages: rust-packages python-packages node-packages

rust-packages:
	scripts/packages.sh

# Rewrites the schemas, the database fixtures, the page of agents and the bindings' types.
generate:
	rm -rf schemas
	cargo run --all-features --example schemas -- schemas
	find fixtures -name "*.sql" -exec cargo run --all-features --example databases -- {} +
	AGENTSCROLL_GENERATE=1 cargo test --all-features --lib page_of_agents
	$(MAKE) python-build
	$(PYTHON) bindings-python/scripts/generate.py
	node bindings-node/scripts/generate.mjs

# Rewrites the listings of the public names.
api: rust-api python-build node-tools
	cp $(TARGET)/rust-api.txt api/rust.txt
	AGENTSCROLL_GENERATE=1 cargo test --all-features --bin agentscroll surface
	$(PYTHON) bindings-python/scripts/api.py > api/python.txt
	node bindings-node/scripts/api.mjs > api/node.txt

rust-api:
	RUSTDOC=$(CURDIR)/scripts/rustdoc-json.sh cargo rustdoc --locked -p agentscroll --lib \
		--all-features -- -Z unstable-options --output-format json
	python3 scripts/api.py $(TARGET)/doc/agentscroll.json > $(TARGET)/rust-api.txt

# Builds and lints the fuzz targets, without instrumentation, on the workspace's dependencies.
fuzz-build:
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	RUSTC_WRAPPER=$(CURDIR)/fuzz/rustc.sh cargo build --manifest-path fuzz/Cargo.toml \
		--target-dir $(TARGET)

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/targets/*.rs)))
FUZZ_SECONDS ?= 300

# Needs cargo-fuzz. libFuzzer's default schedule would take two thirds of the time.
fuzz:
	python3 fuzz/seeds.py fuzz/corpus
	for target in $(FUZZ_TARGETS); do \
		cargo fuzz run --sanitizer none --codegen-units 16 $$target -- \
			-max_total_time=$(FUZZ_SECONDS) -max_len=20000 -timeout=40 -entropic=0 || exit; \
	done

target/bench/peers/bin/franken: benches/peers/install.sh
	$< target/bench/peers

# Needs GNU time and 3.5 GB of disk. `make bench ARGS=--help` lists the options.
bench: target/bench/peers/bin/franken
	cargo build --release --locked -p agentscroll-cli
	cargo build --release --locked -p agentscroll-benches --bin framer --bin engines --bin cursor-store
	python3 benches/compare $(ARGS)

neon-test:
	scripts/neon.sh

export VENV ?= $(CURDIR)/target/venv
PYTHON = $(VENV)/bin/python

python-tools:
	scripts/tools.sh python

python-build: python-tools
	cd bindings-python && VIRTUAL_ENV=$(VENV) $(VENV)/bin/maturin develop --locked --features schema

python-lint: python-tools
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	cd bindings-python && $(PYTHON) -m mypy

python-packages:
	bindings-python/scripts/packages.sh

EXAMPLE = bindings-node/examples/vscode

node-tools:
	scripts/tools.sh node

node-lint: node-tools
	cd bindings-node && npx biome ci --error-on-warnings . ../benches/node ../benches/peers/*.mjs
	cd bindings-node && npx tsc --project tsconfig.lint.json

node-packages: node-tools
	node bindings-node/scripts/packages.mjs

# Packs the example extension.
extension: node-tools
	node bindings-node/scripts/build.mjs
	cd $(EXAMPLE) && npm ci --ignore-scripts --no-audit --no-fund && npm run package

# Needs code-server and chromium on the PATH.
editor-test: extension
	cd $(EXAMPLE) && npm test
