use crate::token;
use agentscroll::{Event, History, Part, Redactions, Redactor, Session};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn history() -> History {
    History::at(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home"))
}

/// Adds the secret to every string but those of closed sets, and to the keys in free JSON.
fn plant(value: &mut Value, name: &str, secret: &str) {
    const CLOSED: &str = "type detail role status category op scope code severity timestamp \
        created_at updated_at";
    match value {
        Value::String(text) if matches!(name, "refs" | "ref") => text.push_str(secret),
        Value::String(text) if !CLOSED.split(' ').any(|it| it == name) => {
            let closed = ["main", "subagent", "fork", "side", "peer", "utf16"];
            if !(matches!(name, "kind" | "unit") && closed.contains(&text.as_str())) {
                *text += &format!(" {secret}");
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| plant(item, name, secret)),
        Value::Object(members) => {
            members.iter_mut().for_each(|(name, member)| plant(member, name, secret));
            if matches!(name, "input" | "raw") {
                members.insert(secret.to_owned(), Value::Null);
            }
        }
        _ => {}
    }
}

fn planted<T: Serialize + DeserializeOwned>(value: &T, secret: &str) -> T {
    let mut value = serde_json::to_value(value).unwrap();
    plant(&mut value, "", secret);
    serde_json::from_value(value).unwrap()
}

#[test]
fn no_string_of_any_agent_is_passed_over() {
    let (secret, redactor) = (token(1), Redactor::new());
    let mut count = 0;
    for event in history().stream() {
        let mut event: Event = planted(&event.unwrap(), &secret);
        redactor.event(&mut event);
        let json = serde_json::to_string(&event).unwrap();
        assert!(!json.contains(&secret), "{json}");
        assert!(redactor.event(&mut event).is_empty());
        count += json.matches("[REDACTED:github_token").count();
    }
    assert!(count > 1000);
}

#[test]
fn ids_still_join_and_events_count_as_their_session() {
    let redactor = Redactor::new().pattern("any", "[a-z0-9]+").unwrap();
    let history = history().agents(["claude-code"]);
    let (mut by_session, mut by_event) = (Redactions::default(), Redactions::default());
    // For each id, the place where it first occurs.
    let joins = |session: &Session| {
        let mut ids = Vec::new();
        for message in session.chats.iter().flat_map(|chat| &chat.messages) {
            ids.extend(message.parent_id.iter().chain([&message.id]));
            ids.extend(message.parts.iter().filter_map(|part| match part {
                Part::ToolCall(call) => Some(&call.id),
                Part::ToolResult(result) => Some(&result.call_id),
                _ => None,
            }));
        }
        ids.iter().map(|id| ids.iter().position(|it| it == id)).collect::<Vec<_>>()
    };
    for session in history.sessions() {
        let mut session = session.unwrap();
        let before = joins(&session);
        by_session += redactor.session(&mut session);
        assert_eq!(joins(&session), before);
        assert!(session.id.starts_with("[REDACTED:any:"));
        assert_eq!(session.key, format!("claude-code:{}", session.id));
        assert_eq!(session.chats[0].id, "main");
    }
    history.stream().for_each(|event| by_event += redactor.event(&mut event.unwrap()));
    assert!(!by_session.is_empty());
    assert_eq!(by_event, by_session);
}

fn session() -> Session {
    history().agents(["codex"]).sessions().next().unwrap().unwrap()
}

#[test]
fn json_stays_json() {
    let marker = "[REDACTED:password]";
    for (input, expected) in [
        (
            json!({"a": {"password": "x\"y\\"}, "b": "tiger"}),
            json!({"a": {"password": marker}, "b": "tiger"}),
        ),
        (
            json!({"password": 271828, "port": -1.5e30}),
            json!({"password": marker, "port": -1.5e30}),
        ),
        (
            json!([{"password": ["one1", "two2"]}, "tiger"]),
            json!([{"password": [marker, marker]}, "tiger"]),
        ),
        (json!({"password": {"type": "tiger"}}), json!({"password": {"type": "tiger"}})),
        (json!([{"password": null}, "tiger"]), json!([{"password": null}, "tiger"])),
        // Only its first marker makes this value look like a secret.
        (
            json!({"api_key": format!("a({}\n-----END PRIVATE KEY-----)", "Ab1".repeat(9))}),
            json!({"api_key": "[REDACTED:secret]"}),
        ),
        (json!({"name": "DB_PASS", "value": "tiger"}), json!({"name": "DB_PASS", "value": marker})),
        (json!(["--password", "tiger", "shop"]), json!(["--password", marker, "shop"])),
        (json!("A=1\nDB_PASS=\"tiger\"\n"), json!(format!("A=1\nDB_PASS=\"{marker}\"\n"))),
    ] {
        let part = |raw| {
            serde_json::from_value(json!({"type": "other", "kind": "a", "raw": raw})).unwrap()
        };
        let mut session = session();
        session.chats[0].messages[0].parts = vec![part(input)];
        Redactor::new().session(&mut session);
        assert_eq!(session.chats[0].messages[0].parts, [part(expected)]);
    }
}

#[test]
fn a_title_that_is_cut_inside_a_secret_loses_its_start() {
    for (title, expected) in [
        (format!("use {}…", &token(1)[..15]), "use [REDACTED:github_token]…"),
        ("open ftp://app:tig...".into(), "open ftp://app:[REDACTED:url_password]..."),
        ("fix the pool…".into(), "fix the pool…"),
    ] {
        let mut session = session();
        session.title = Some(title);
        Redactor::new().session(&mut session);
        assert_eq!(session.title.unwrap(), expected);
    }
}
