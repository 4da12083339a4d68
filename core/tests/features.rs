//! What each cargo feature brings, and what a build without it says. `scripts/features.sh` runs this
//! with no feature.

use std::process::Command;

/// The crates that a user of these features builds.
fn dependencies(features: &str) -> Vec<String> {
    let output = Command::new(env!("CARGO"))
        .args("tree --locked --no-default-features --edges normal,build --prefix none".split(' '))
        .args(["--package", "agentscroll", "--features", features])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    tree.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn a_feature_brings_only_its_own_libraries() {
    let heavy = "arrow-array cc clap crossterm flate2 notify parquet ratatui regex rusqlite \
                 schemars tokio unicode-normalization zstd";
    for (features, expected) in [
        ("", ""),
        ("default", "cc flate2 rusqlite zstd"),
        ("archive", "flate2"),
        ("sqlite", "cc rusqlite"),
        ("zstd", "cc zstd"),
        ("tables", "arrow-array"),
        ("redact", "regex"),
        ("watch", "notify"),
        ("index", "cc regex rusqlite unicode-normalization zstd"),
        ("schema", "schemars"),
    ] {
        let built = dependencies(features);
        let found = heavy.split(' ').filter(|name| built.iter().any(|it| it == name));
        assert_eq!(found.collect::<Vec<_>>().join(" "), expected, "with {features:?}");
    }
}

#[cfg(not(any(feature = "archive", feature = "sqlite", feature = "zstd")))]
mod without_any {
    use agentscroll::{ErrorCode, History};

    const HOME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");

    #[test]
    fn a_file_names_the_feature_that_reads_it() {
        let folder = tempfile::tempdir().unwrap();
        let database = std::fs::read(format!("{HOME}/.hermes/state.db")).unwrap();
        let compressed = zstd::encode_all(&b"{}\n"[..], 0).unwrap();
        for (name, bytes, feature) in [
            ("state.db", &database[..], "`sqlite`"),
            ("rollout.jsonl.zst", &compressed, "`zstd`"),
            ("chat_exports.tar.gz", &[0x1f, 0x8b, 8], "`archive`"),
        ] {
            let path = folder.path().join(name);
            std::fs::write(&path, bytes).unwrap();
            let error = agentscroll::read(&path).unwrap_err();
            assert_eq!(error.code(), ErrorCode::FeatureDisabled, "{error}");
            assert!(error.message().contains(feature), "{error}");
        }
    }

    #[test]
    fn a_history_reads_the_json_formats_and_reports_the_databases() {
        let (read, failed): (Vec<_>, Vec<_>) =
            History::at(HOME).sessions().partition(Result::is_ok);
        let keys: Vec<_> = read.into_iter().map(|session| session.unwrap().key).collect();
        for agent in ["claude-code:", "codex:", "copilot-chat:", "gemini:"] {
            assert!(keys.iter().any(|key| key.starts_with(agent)), "{agent}");
        }
        let errors: Vec<_> = failed.into_iter().map(Result::unwrap_err).collect();
        assert!(errors.iter().all(|it| it.code() == ErrorCode::FeatureDisabled), "{errors:?}");
        assert!(errors.iter().any(|it| it.path().unwrap().ends_with(".hermes/state.db")));
    }
}
