use crate::common::{Home, counts, fixture, fixture_home, jsonl, script};
use serde_json::{Value, json};

fn reply(request: Option<&str>, id: Option<&str>, text: &str) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    let message = json!({"id": id, "content": content, "usage": {"output_tokens": 7}});
    let cwd = "/app/Data/Agents/system/2026-03-13/a";
    json!({"type": "assistant", "sessionId": "s", "cwd": cwd, "requestId": request, "message": message})
}

#[test]
fn snapshots_of_a_response_make_one_message() {
    let session = fixture_home().get("cherry-studio:c4e77a10-5d2b-4c83-9f06-00000000c501").unwrap();
    let write =
        r#"call Write {"file_path":"/home/dev/projects/kiln/prices.md","content":"Mug: 24\n"}"#;
    let task = r#"call Task {"prompt":"Check the sum","description":"Check"}"#;
    assert_eq!(
        script(&session.chats[0])[1],
        format!("assistant: reasoning A new file. | I will write it. | {write} | {task}")
    );
    assert_eq!(counts(&session.usage.unwrap()), [Some(600), Some(120), None, Some(36)]);
}

#[test]
fn the_request_id_decides_what_is_one_call() {
    let (m, r) = (Some("m"), Some("r"));
    for (lines, texts) in [
        ([reply(r, None, "a"), reply(r, m, "ab")], &["ab"][..]),
        ([reply(None, m, "a"), reply(r, m, "b")], &["ab"]),
        ([reply(r, m, "a"), reply(Some("r2"), m, "a")], &["a", "a"]),
        ([reply(None, None, "a"), reply(None, None, "a")], &["a", "a"]),
    ] {
        let home = Home::new();
        let file = home.write("moved/Data/Agents/.claude/projects/p/s.jsonl", jsonl(&lines));
        let session = agentscroll::read(file).unwrap();
        assert_eq!(session.messages().iter().map(|it| it.text()).collect::<Vec<_>>(), texts);
        assert_eq!(session.usage.unwrap().output, Some(7 * texts.len() as u64));
        assert_eq!((&*session.agent, session.project), ("cherry-studio", None));
    }
}

#[test]
fn every_runtime_is_found_and_an_upgrade_does_not_double_a_session() {
    let home = Home::new();
    let write = |path: &str, lines: &[Value]| {
        home.write(&format!("Library/Application Support/CherryStudio/{path}"), jsonl(lines))
    };
    write(".claude/projects/p/s.jsonl", &[reply(None, None, "a")]);
    write("Data/Agents/.claude/projects/p/s.jsonl", &[reply(None, None, "a")]);
    let said = json!({"role": "user", "content": [{"type": "text", "text": "Hi"}]});
    let header = json!({"type": "session", "version": 3, "id": "pi", "cwd": "/k"});
    write(
        "Data/Agents/.pi/sessions/a.jsonl",
        &[header, json!({"type": "message", "message": said})],
    );
    write(
        "Data/Agents/.dsh/sessions/k/dsh/session.jsonl",
        &[json!({"type": "session", "version": 4, "id": "dsh", "createdAt": 1})],
    );
    let sessions = home.history().include_empty(true).sessions();
    let mut keys: Vec<_> = sessions.map(|it| it.unwrap().key).collect();
    keys.sort();
    assert_eq!(keys, ["cherry-studio:dsh", "cherry-studio:pi", "cherry-studio:s"]);
}

#[test]
fn the_other_runtimes_are_mapped_in_full() {
    let said =
        |role: &str, text: &str| json!({"role": role, "content": [{"type": "text", "text": text}]});
    let mut answer = said("assistant", "Six.");
    answer["usage"] = json!({"input": 9, "output": 2});
    let pi = [
        json!({"type": "session", "version": 3, "id": "s", "timestamp": "2026-03-13T09:00:00.000Z", "cwd": "/app/Data/Agents/system/2026-03-13/a"}),
        json!({"type": "message", "id": "a", "message": said("user", "Cone?")}),
        json!({"type": "message", "id": "b", "parentId": "a", "message": answer}),
    ];
    let home = Home::new();
    let file = home.write(".config/CherryStudio/Data/Agents/.pi/sessions/s.jsonl", jsonl(&pi));
    for session in [agentscroll::read(file).unwrap(), home.sessions().remove(0)] {
        assert_eq!(script(&session.chats[0]), ["user: Cone?", "assistant: Six."]);
        assert_eq!((&*session.key, session.project), ("cherry-studio:s", None));
        assert_eq!(counts(&session.usage.unwrap()), [Some(9), None, None, Some(2)]);
    }

    let home = Home::new();
    let ids =
        ["session-6d5e0a7c-91b3-4c2e-8f47-2a9c1d0e5b11", "b82f4e19-07ad-4d35-a6c0-7e13f9d5c422"];
    let [(original, copy), _] = ids.map(|id| {
        let path = format!(".dsh/sessions/--home-dev-projects-kiln--/{id}/session.v4.jsonl");
        let original = fixture("home").join(&path);
        let place = format!("AppData/Roaming/CherryStudio/Data/Agents/{path}");
        (original.clone(), home.write(&place, std::fs::read(original).unwrap()))
    });
    let original = agentscroll::read(original).unwrap();
    let scripts = |it: &agentscroll::Session| it.chats.iter().map(script).collect::<Vec<_>>();
    for session in [agentscroll::read(copy).unwrap(), home.sessions().remove(0)] {
        assert_eq!((&*session.agent, session.chats.len()), ("cherry-studio", 2));
        assert_eq!((scripts(&session), &session.usage), (scripts(&original), &original.usage));
    }
}
