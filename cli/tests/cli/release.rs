//! What the packages, the manual and the workflow must agree on.

use crate::manual::text;
use serde_json::Value;

/// The crates and the Python package take theirs from the workspace.
#[test]
fn every_package_has_the_same_version() {
    let version = env!("CARGO_PKG_VERSION");
    for file in ["package.json", "bindings-node/package.json", "bindings-node/package-lock.json"] {
        let package: Value = serde_json::from_str(&text(file)).unwrap();
        assert_eq!(package["version"], version, "{file}");
    }
    for folder in ["core", "cli", "bindings-node", "bindings-python"] {
        assert!(text(format!("{folder}/Cargo.toml")).contains("\nversion.workspace = true\n"));
    }
    assert!(text("cli/Cargo.toml").contains(&format!(r#""../core", version = "{version}""#)));
    assert!(!text("bindings-python/pyproject.toml").contains("\nversion ="));
}

#[test]
fn the_oldest_rust_is_the_one_that_is_promised_and_checked() {
    let version = env!("CARGO_PKG_RUST_VERSION");
    for file in ["README.md", "docs/install.md", ".github/workflows/ci.yml"] {
        assert!(text(file).contains(&format!("Rust {version}")), "{file}");
    }
    assert!(text(".github/workflows/ci.yml").contains(&format!("toolchain: '{version}'")));
}

#[test]
fn no_lock_file_names_a_mirror() {
    let crates_io = r#"source = "registry+https://github.com/rust-lang/crates.io-index""#;
    for file in ["Cargo.lock", "fuzz/Cargo.lock"] {
        let text = text(file);
        assert!(text.lines().all(|it| !it.starts_with("source =") || it == crates_io), "{file}");
    }
    for folder in ["bindings-node", "bindings-node/examples/vscode"] {
        let text = text(format!("{folder}/package-lock.json"));
        let mut addresses = text.split(r#""resolved": "http"#).skip(1);
        assert!(addresses.all(|it| it.starts_with("s://registry.npmjs.org/")), "{folder}");
    }
}
