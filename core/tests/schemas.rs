//! `schemas/` is current, and real files and output fit it.

#![cfg(feature = "schema")]

mod common;

use agentscroll::Reader;
use common::{fixture, fixture_home};
use jsonschema::Validator;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::PathBuf;

fn folder() -> PathBuf {
    fixture("").parent().unwrap().join("schemas")
}

fn validator(name: &str) -> Validator {
    let schema = serde_json::from_slice(&std::fs::read(folder().join(name)).unwrap()).unwrap();
    jsonschema::options().should_validate_formats(true).build(&schema).unwrap()
}

fn check(validator: &Validator, value: &impl serde::Serialize) {
    let value = serde_json::to_value(value).unwrap();
    let errors: Vec<_> =
        validator.iter_errors(&value).map(|error| error.instance_path().to_string()).collect();
    assert!(errors.is_empty(), "{errors:?} in {value}");
}

#[test]
fn the_files_are_current() {
    let generated: Vec<_> = agentscroll::json_schemas()
        .into_iter()
        .map(|(name, schema)| (folder().join(name), schema))
        .collect();
    for (path, schema) in &generated {
        let stored = std::fs::read_to_string(path).unwrap_or_default();
        assert!(stored == format!("{schema:#}\n"), "{path:?} is out of date: run `make generate`");
    }
    let stored =
        folder().read_dir().unwrap().flat_map(|entry| entry.unwrap().path().read_dir().unwrap());
    assert_eq!(stored.count(), generated.len(), "a schema is left over: run `make generate`");
}

#[test]
fn output_validates() {
    let (session, event) =
        (validator("unified/session-v1.json"), validator("unified/event-v1.json"));
    fixture_home().sessions().for_each(|item| check(&session, &item.unwrap()));
    fixture_home().list().unwrap().sessions.iter().for_each(|header| check(&session, header));
    for source in fixture_home().sources().unwrap() {
        agentscroll::stream(source.path).unwrap().for_each(|item| check(&event, &item.unwrap()));
    }
    let damaged = agentscroll::read_bytes(
        "{\"responderUsername\": \"\", \"requests\": [{\"timestamp\": true",
    )
    .unwrap();
    assert!(!damaged.diagnostics.is_empty());
    check(&session, &damaged);
    check(&validator("unified/scan-v1.json"), &fixture_home().scan().unwrap());
}

#[test]
fn string_sets_are_open_and_the_rest_is_not() {
    let validator = validator("unified/session-v1.json");
    let session =
        serde_json::to_value(agentscroll::read(fixture("loose/chat.json")).unwrap()).unwrap();
    for (pointer, value, valid) in [
        ("/chats/0/messages/0/role", json!("critic"), true),
        ("/chats/0/messages/0/parts/0", json!({"type": "video"}), true),
        ("/chats/0/messages/0/parts/0", json!({"type": "text"}), false),
        ("/chats/0/messages/0/role", json!(1), false),
        ("/chats/0/messages/0/timestamp", json!("Tuesday"), false),
    ] {
        let mut changed = session.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        assert_eq!(validator.is_valid(&changed), valid, "{pointer}");
    }
}

#[test]
fn every_schema_compiles() {
    for (name, schema) in agentscroll::json_schemas() {
        assert!(jsonschema::validator_for(&schema).is_ok(), "{name}");
    }
}

/// For the files whose records are all of one kind. `validate` covers the others.
#[test]
fn the_fixtures_fit_their_native_schemas() {
    let mut checked = HashSet::new();
    for source in fixture_home().sources().unwrap() {
        let bytes = std::fs::read(&source.path).unwrap();
        let records = serde_json::Deserializer::from_slice(&bytes).into_iter();
        let Ok(records) = records.collect::<Result<Vec<Value>, _>>() else { continue };
        let format =
            Reader::new().agent(source.agent).read_all_bytes(bytes).unwrap().remove(0).format;
        let name = match &*format {
            "copilot-chat-log" => "copilot-chat/log-entry".to_owned(),
            "copilot-chat-flat" => {
                format!("copilot-chat/session-v{}", records[0]["version"].as_u64().unwrap_or(1))
            }
            "copilot-chat-transcript" => "copilot-chat/transcript-event".to_owned(),
            "codex-document" => "codex/document".to_owned(),
            _ if records.len() == 1 => continue,
            _ => {
                format!("{}/record", format.rsplit_once('-').map_or(&*format, |(family, _)| family))
            }
        };
        if folder().join(format!("{name}.json")).exists() {
            let validator = validator(&format!("{name}.json"));
            records.iter().for_each(|record| check(&validator, record));
            checked.insert(name);
        }
    }
    assert!(checked.len() >= 14, "{checked:?}");
}

#[test]
fn native_schemas_reject_wrong_types_and_pass_new_kinds() {
    let validator = validator("copilot-chat/session-v3.json");
    let with = |part: Value| json!({"version": 3, "requests": [{"response": [part]}]});
    assert!(validator.is_valid(&with(json!({"kind": "hologram", "value": 1}))));
    assert!(validator.is_valid(&with(json!({"kind": "thinking", "value": ["a", "b"]}))));
    assert!(!validator.is_valid(&with(json!({"kind": "thinking", "value": 1}))));
    assert!(!validator.is_valid(&json!({"version": 2, "requests": []})));
}
