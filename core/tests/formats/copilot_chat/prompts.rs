use super::*;

#[test]
fn only_what_was_typed_is_text() {
    for (more, line, prompts) in [
        (json!({"message": {"text": "@workspace /fix it"}}), "user: @workspace /fix it", 1),
        (json!({"confirmation": "Continue"}), "user: context confirmation", 0),
        (json!({"isSystemInitiated": true}), "user: context system", 0),
        (json!({"requestHiddenFromTranscript": true}), "user: context system", 0),
        (json!({"isHidden": true}), "user (superseded): ask", 0),
        (json!({"shouldBeRemovedOnSend": {"requestId": "ask"}}), "user (superseded): ask", 0),
        (json!({"variableData": {"variables": {}}}), "user: ask", 1),
    ] {
        let session = turn(more);
        assert_eq!((lines(&session), session.counts.prompts), (vec![line.into()], prompts));
    }
}

fn attaching(variable: Value) -> String {
    flat(json!([request("ask", json!({"variableData": {"variables": [variable]}}))])).to_string()
}

#[test]
fn variables_are_attachments_or_context() {
    let remote = json!({"scheme": "vscode-remote", "authority": "wsl+ubuntu", "path": "/a"});
    let url = "https://example.org/a.png";
    let added = json!({"kind": "promptFile", "value": uri("/a"), "automaticallyAdded": true});
    for (variable, part) in [
        (json!({"kind": "file", "value": uri("/c:/a/b.rs")}), r"attachment c:\a\b.rs"),
        (json!({"kind": "implicit", "value": {"uri": remote, "range": {}}}), "attachment /a"),
        (json!({"kind": "tool", "name": "search"}), "attachment search"),
        (json!({"kind": "image", "value": url}), &format!("attachment {url}")),
        (json!({"name": "old", "values": [{"value": "body"}]}), "context variable"),
        (json!({"kind": "workspace", "value": "Branch: main"}), "context workspace"),
        (json!({"kind": "promptText", "value": "y".repeat(20_000)}), "context promptText"),
        (json!({"kind": "paste", "code": "x = 1"}), "context paste"),
        (json!({"kind": "terminalCommand", "output": "ok"}), "context terminalCommand"),
        (added, "context promptFile"),
    ] {
        assert_eq!(lines(&read(attaching(variable))), [format!("user: ask | {part}")]);
    }
}

#[test]
fn images_of_any_form_and_size_give_their_bytes() {
    // The large ones are never loaded: their size is told from their ends.
    for triples in [1, 9000] {
        let bytes = [b"pot".repeat(triples), b"s".to_vec()].concat();
        let members = bytes.iter().enumerate().map(|(at, byte)| format!(r#""{at}": {byte}"#));
        let per_byte = format!("{{{}}}", members.collect::<Vec<_>>().join(", "));
        let base64 = format!(r#"{{"$base64": "{}cw=="}}"#, "cG90".repeat(triples));
        let image = json!("image");
        for (kind, value) in [(&image, &per_byte), (&Value::Null, &per_byte), (&image, &base64)] {
            let file = attaching(json!({"kind": kind, "value": "?"}));
            let file = file.replace(r#""?""#, value);
            let session = read(&file);
            let image = attachments(&session)[0];
            assert_eq!(image.size, Some(3 * triples as u64 + 1));
            let fetched = agentscroll::attachment_bytes_in(file, image.reference.as_ref().unwrap());
            assert_eq!(fetched.unwrap(), bytes);
        }
    }
}
