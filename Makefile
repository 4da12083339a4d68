.PHONY: test lint generate

# Every test, the examples in the docs among them.
test:
	cargo test --locked --all-features

lint:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-features --all-targets -- -D warnings
	cargo clippy --locked -p agentscroll --no-default-features --all-targets -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --locked -p agentscroll --all-features --no-deps

# Rewrites the schemas, the database fixtures and the page of agents.
generate:
	rm -rf schemas
	cargo run -p agentscroll --features schema --example schemas -- schemas
	find fixtures -name "*.sql" -exec cargo run -p agentscroll --example databases -- {} +
	AGENTSCROLL_GENERATE=1 cargo test --all-features -p agentscroll --lib page_of_agents
