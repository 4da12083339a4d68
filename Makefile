.PHONY: test lint generate python-build python-test python-lint python-packages

# Every test, the examples in the docs among them.
test:
	cargo test --locked --all-features
	$(MAKE) python-test

lint:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-features --all-targets -- -D warnings
	cargo clippy --locked -p agentscroll --no-default-features --all-targets -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --locked -p agentscroll --all-features --no-deps
	$(MAKE) python-lint

# Rewrites the schemas, the database fixtures, the page of agents and the Python classes.
generate:
	rm -rf schemas
	cargo run -p agentscroll --features schema --example schemas -- schemas
	find fixtures -name "*.sql" -exec cargo run -p agentscroll --example databases -- {} +
	AGENTSCROLL_GENERATE=1 cargo test --all-features -p agentscroll --lib page_of_agents
	$(MAKE) python-build
	$(PYTHON) bindings-python/scripts/generate.py

VENV ?= $(CURDIR)/target/venv
PYTHON = $(VENV)/bin/python

$(VENV)/installed: bindings-python/requirements-dev.txt
	python3 -m venv $(VENV)
	$(PYTHON) -m pip install --quiet --no-compile --requirement $<
	touch $@

python-build: $(VENV)/installed
	cd bindings-python && VIRTUAL_ENV=$(VENV) $(VENV)/bin/maturin develop --locked --features schema

# Its tests compare with the command that `cargo test` has built.
python-test: python-build
	cd bindings-python && $(PYTHON) -m pytest --quiet
	cd bindings-python && $(PYTHON) -m mypy.stubtest --mypy-config-file pyproject.toml agentscroll._native

python-lint: $(VENV)/installed
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	cd bindings-python && $(PYTHON) -m mypy

# Builds the wheel and the sdist, and tries each way to install. It takes three release builds.
python-packages:
	bindings-python/scripts/packages.sh
