//! What a release promises to those who store its output, and the example.

#[path = "../common/mod.rs"]
mod common;
#[path = "../../examples/subagents.rs"]
#[allow(dead_code)]
mod subagents;

use agentscroll::{ErrorCode, Message, Part, Ref, Session};
use common::{fixture, fixture_home};
use serde_json::{Value, json};

/// Written by version 0.1.0, and never to be rewritten. A new `schema_version` gets its own file.
const EXPORT: &str = include_str!("export-1.jsonl");

/// Later versions may add members.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(_), Value::Object(old)) => old.iter().all(|(key, it)| holds(&new[key], it)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn an_export_of_the_first_release_loads_whole_and_fits_the_schema() {
    let schema = std::fs::read(fixture("../schemas/unified/session-v1.json")).unwrap();
    let schema = jsonschema::validator_for(&serde_json::from_slice(&schema).unwrap()).unwrap();
    assert_eq!(EXPORT.lines().count(), 8);
    for line in EXPORT.lines() {
        let (session, old): (Session, Value) =
            (line.parse().unwrap(), serde_json::from_str(line).unwrap());
        assert!(holds(&json!(session), &old) && schema.is_valid(&old), "{}", session.key);
    }
}

#[test]
fn a_ref_of_the_first_release_finds_its_record() {
    let first = r#"{"session_id":"a","ts":1772355600,"text":"Cone 6?"}"#;
    let second = r#"{"session_id":"a","ts":1772355660,"text":"Or 10?"}"#;
    let reference: Ref = "1|52|50|2df1ea839c08125d||/home/potter/history.jsonl".parse().unwrap();
    let found = agentscroll::raw_in(format!("{first}\n{second}\n"), &reference).unwrap();
    assert_eq!(found, second.as_bytes());
}

#[test]
fn what_a_later_version_adds_costs_only_itself() {
    let video = json!({"type": "video", "seconds": 4});
    let call = |category| json!({"type": "tool_call", "id": "c", "name": "fire", "category": category, "input": null});
    let mut session = json!(agentscroll::read(fixture("loose/chat.json")).unwrap());
    session["chats"][0]["messages"][0]["usage"] =
        json!([{"scope": "call", "costs": [], "partial": false}]);
    let note = |code, error| json!([{"code": code, "error": error, "severity": "info", "message": "", "count": 1}]);
    for (pointer, written, read) in [
        ("/chats/0/kind", json!("team"), json!("unknown")),
        ("/chats/0/messages/0/role", json!("critic"), json!("unknown")),
        ("/chats/0/messages/0/usage/0/scope", json!("week"), json!("unknown")),
        ("/diagnostics", note("smoke", "fire"), note("unknown", "unknown")),
        ("/chats/0/messages/0/parts/0", call("kiln"), call("other")),
        (
            "/chats/0/messages/0/parts/0",
            video.clone(),
            json!({"type": "other", "kind": "video", "raw": video}),
        ),
        (
            "/counts",
            json!({"prompts": 1, "messages": 2, "pots": 3}),
            json!({"prompts": 1, "messages": 2}),
        ),
    ] {
        let with = |value| {
            let mut session = session.clone();
            *session.pointer_mut(pointer).unwrap() = value;
            session
        };
        let loaded: Session = with(written).to_string().parse().unwrap();
        assert_eq!(json!(loaded), with(read), "{pointer}");
    }
    session["chats"][0]["messages"][0]["parts"][0] = json!({"text": "no type"});
    assert!(serde_json::from_value::<Session>(session).is_err());
    #[cfg(feature = "watch")]
    assert_eq!(
        serde_json::from_str::<agentscroll::Update>(r#"{"type": "moved", "to": 1}"#).unwrap(),
        agentscroll::Update::Unknown
    );
}

#[test]
fn a_vendors_json_loads_as_it_is() {
    let message = |part: &str| {
        let flags = r#""superseded":false,"inherited":false,"usage":[]"#;
        let parts = format!(r#"[{{"type":"text","text":"a"}},{part}]"#);
        format!(r#"{{"id":"m","role":"user",{flags},"parts":{parts},"refs":[]}}"#)
    };
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for (given, kept) in [
        (&*deep, &*deep),
        ("[1e999,123456789012345678901234567890]", "[1e999,123456789012345678901234567890]"),
        ("{ \"b\": \"\\\" \\\\\",\n \"a\": 1 }", r#"{"b":"\" \\","a":1}"#),
        ("null", "null"),
    ] {
        for part in [
            r#"{"type":"tool_call","id":"c","name":"fire","category":"other","input":@}"#,
            r#"{"type":"other","kind":"glaze","raw":@}"#,
        ] {
            let loaded: Message = message(&part.replace('@', given)).parse().unwrap();
            let written = serde_json::to_string(&loaded.parts[1]).unwrap();
            assert_eq!(written, part.replace('@', kept));
        }
    }
    let nameless = r#"{"type":"tool_call","input":[7]}"#;
    let loaded: Message = message(nameless).parse().unwrap();
    assert!(matches!(&loaded.parts[1], Part::Other { raw, .. } if raw.as_str() == nameless));
    assert_eq!("{}".parse::<Session>().unwrap_err().code(), ErrorCode::InvalidArgument);
}

#[test]
fn no_export_is_taken_for_an_agents_store() {
    let current = fixture_home().sessions().flatten();
    let current = current.map(|session| serde_json::to_string(&session).unwrap());
    for export in current.chain([EXPORT.to_owned()]) {
        let error = agentscroll::read_all_bytes(export).unwrap_err();
        assert_eq!(error.code(), ErrorCode::UnknownFormat);
        assert!(error.message().contains("an export of this program"), "{error}");
    }
}

#[test]
fn the_example_prints_a_tree_and_the_record_of_a_message() {
    let run = |more: &[&str]| {
        let (home, mut out) = (fixture("home"), Vec::new());
        let arguments = [&[home.to_str().unwrap(), "claude-code:3f6c"], more].concat();
        let arguments: Vec<_> = arguments.into_iter().map(String::from).collect();
        subagents::run(&arguments, &mut out).map(|()| String::from_utf8(out).unwrap())
    };
    let tree = "\
main: Slow the first bisque ramp
  34854702-a8d4-4934-b3e7-98a0e81f9b0c user: The bisque schedule test fails. Find out
  b2aa4460-ae93-4ad2-a9b1-1f69f58cf4ff assistant: I will run the tests first. [Bash]
  2af2d496-57a0-4869-b4b4-f69dbc95630b assistant: [Edit]
  b14383f8-b33c-45a2-8396-a62c15707977 assistant: The first ramp was too fast for damp war
  c626c12d-30a9-45d7-9e31-6e77a4f07892 user: Have a subagent check the logs for firin
  be83ae27-fbe8-4aae-9694-d6f0ac78f52b assistant: [Agent]
    subagent: Check firing logs
      be53c01b-06f4-4ead-b5cf-d87f6a4bcb76 user: List the firings in logs/ whose first ra
      10c6bbfe-33c5-4652-adda-7cb27a30a813 assistant: [Grep]
      10fb3123-ef8e-4a4a-9be9-78b25974ab21 assistant: Only the firing of 21 February.
  4293a658-2f3d-4ebe-9883-48646daa2e3f assistant: One firing ran too fast: 21 February.
";
    assert_eq!(run(&[]).unwrap(), tree);

    let sources = fixture_home().agents(["claude-code"]).sources().unwrap();
    let file = sources.iter().find(|it| it.path.ends_with("agent-a4e19c07b52d86f31.jsonl"));
    let log = std::fs::read_to_string(&file.unwrap().path).unwrap();
    assert_eq!(run(&["10c6bbfe"]).unwrap().trim_end(), log.lines().nth(1).unwrap());
    assert_eq!(run(&["ffff"]).unwrap_err().to_string(), "no such message");
}
