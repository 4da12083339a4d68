//! `records`: the vendor's JSON, whatever holds it.

mod common;

use agentscroll::{DiagnosticCode, ErrorCode, Reader};

#[test]
fn each_container_gives_its_records_and_its_damage() {
    use DiagnosticCode::{BadRecord, TornTail};
    let cases: [(&str, &str, &[&str], &[DiagnosticCode]); 6] = [
        (
            "codex",
            "{\"a\": 1}\n{oops}\n{\"a\":2}\n{\"a",
            &[r#"{"a":1}"#, r#"{"a":2}"#],
            &[BadRecord, TornTail],
        ),
        ("cline", "[{\"ts\":1},\n{\"ts\":2},{", &[r#"{"ts":1}"#, r#"{"ts":2}"#], &[TornTail]),
        ("amp", "{\"id\":1,\n\"messages\":[{}]}", &[r#"{"id":1,"messages":[{}]}"#], &[]),
        (
            "copilot-chat",
            r#"{"version":3,"requests":[{"n":1},{"n":2}],"z":0}"#,
            &[r#"{"version":3,"requests":[],"z":0}"#, r#"{"n":1}"#, r#"{"n":2}"#],
            &[],
        ),
        (
            "copilot-chat",
            r#"{"kind":0,"v":{"requests":[{}]}}"#,
            &[r#"{"kind":0,"v":{"requests":[{}]}}"#],
            &[],
        ),
        ("codex", "", &[], &[]),
    ];
    for (agent, text, expected, damage) in cases {
        let mut records = Reader::new().agent(agent).records_bytes(text).unwrap();
        let found: Vec<_> = records.by_ref().map(|it| it.unwrap().to_string()).collect();
        assert_eq!(found, expected, "{text}");
        let codes: Vec<_> = records.take_diagnostics().iter().map(|it| it.code).collect();
        assert_eq!(codes, damage, "{text}");
    }
}

#[test]
fn a_text_format_has_none() {
    let text = "# aider chat started at 2026-03-01 09:00:00\n\n#### Cone 6?\n";
    let error = agentscroll::records_bytes(text).unwrap().next().unwrap().unwrap_err();
    assert_eq!(error.code(), ErrorCode::UnknownFormat);
}

#[cfg(feature = "sqlite")]
#[test]
fn a_database_gives_only_its_declared_rows() {
    let sql = r#"CREATE TABLE ItemTable (key TEXT UNIQUE, value);
        INSERT INTO ItemTable VALUES ('interactive.sessions', '[{"requests": []}]'), ('token', 't')"#;
    let home = common::Home::new();
    let records = agentscroll::records(home.database("state.vscdb", sql)).unwrap();
    assert_eq!(
        records.map(|it| it.unwrap().to_string()).collect::<Vec<_>>(),
        [r#"{"table":"ItemTable","row":{"key":"interactive.sessions","value":[{"requests":[]}]}}"#]
    );
}

#[cfg(all(feature = "sqlite", feature = "zstd"))]
#[test]
fn every_fixture_gives_valid_json_without_secrets() {
    for source in common::fixture_home().sources().unwrap() {
        let mut records = Reader::new().agent(&source.agent).records(&source.path).unwrap();
        let found = match records.by_ref().collect::<Result<Vec<_>, _>>() {
            Err(error) if error.code() == ErrorCode::UnknownFormat => continue,
            found => found.unwrap(),
        };
        let is_sound = records.take_diagnostics().iter().all(|it| !it.is_problem());
        assert!(is_sound && !found.is_empty(), "{source:?}");
        for record in found {
            assert!(record.parse::<serde_json::Value>().unwrap().is_object(), "{source:?}");
            assert!(!record.as_str().contains("MARKER-SECRET"), "{source:?}");
        }
    }
}

#[test]
fn the_servers_of_a_request_log_export_are_left_out() {
    let export = r#"{"exportedAt":"2026-03-01T09:00:00Z","totalPrompts":0,"totalLogEntries":0,
        "prompts":[],"mcpServers":[{"type":"stdio","args":["--key","MARKER"]}]}"#;
    let records: Vec<_> = agentscroll::records_bytes(export).unwrap().map(Result::unwrap).collect();
    assert!(!records.is_empty() && records.iter().all(|it| !it.as_str().contains("MARKER")));
}
