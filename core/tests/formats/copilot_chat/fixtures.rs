use super::*;

fn session(number: u8) -> Session {
    let key = format!("copilot-chat:c0de000{number}-0000-4000-8000-00000000000{number}");
    let session = fixture_home().agents(["copilot-chat"]).get(&key).unwrap();
    at_every_level(|reader| reader.read(&session.sources[0].path));
    assert_eq!(session.diagnostics, []);
    session
}

#[test]
fn each_system_and_container_is_found() {
    assert_eq!(fixture_home().agents(["copilot-chat"]).list().unwrap().sessions.len(), 4);
    for (number, format, client, project) in [
        (1, "copilot-chat-log", "Code", Some("/home/dev/projects/kiln")),
        (2, "copilot-chat-log", "Code", None),
        (3, "copilot-chat-flat", "Code - Insiders", Some("/Users/dev/projects/glazes")),
        (4, "copilot-chat-transcript", "Code", Some(r"c:\Users\dev\projects\wheel")),
    ] {
        let session = session(number);
        assert_eq!(session.format, format);
        assert_eq!(session.client.as_deref(), Some(client));
        assert_eq!(session.project.as_deref(), project);
        assert_eq!(session.agent_version.as_deref(), Some("0.45.1"));
    }
}

#[test]
fn the_log_gives_the_last_version_of_every_turn() {
    let session = session(1);
    assert_eq!(
        lines(&session),
        [
            "user: The bisque test fails. Can you fix it?",
            r#"assistant: reasoning The failure will name the limit. | I will run the tests first. | call run_in_terminal {"command":"pytest -q"}"#,
            "tool: result error FAILED test_ramp: 150 is over the limit of 100",
            r#"assistant: call replace_string_in_file {"filePath":"/home/dev/projects/kiln/schedule.py","oldString":"RAMP_PER_HOUR = 150","newString":"RAMP_PER_HOUR = 100"}"#,
            "tool: result ok Edited schedule.py | edit update /home/dev/projects/kiln/schedule.py",
            "assistant: The ramp in schedule.py is now 100 °C an hour.",
            "user (superseded): Where else is the ramp rate used?",
            "assistant (superseded): Probably nowhere.",
            "user: Where else is the ramp rate used?",
            r#"assistant: call runSubagent {"description":"Find uses of the ramp rate","prompt":"List the files that use RAMP_PER_HOUR."}"#,
            "tool: result ok Only controller.py uses it.",
            "assistant: The controller reads it, and nothing else does.",
        ]
    );
    assert_eq!(session.title.as_deref(), Some("Slow the bisque ramp"));
    assert_eq!(session.git.as_ref().unwrap().branch.as_deref(), Some("main"));
    assert_eq!((session.counts.prompts, session.counts.messages), (2, 12 + 4));
    assert_eq!(session.updated_at, "2026-03-02T09:06:12Z".parse().ok());
    let usage = session.usage.as_ref().unwrap();
    assert_eq!(counts(usage), [Some(5200 + 5400 + 5600), None, None, Some(310 + 20 + 140)]);
    assert_eq!((usage.costs[0].amount, &*usage.costs[0].unit), (1.5 + 0.5 + 1.0, "credits"));
    let failed = results(&session)[0];
    assert_eq!((failed.exit_code, failed.duration_ms), (Some(1), Some(800)));
    let raw = agentscroll::raw(&session.messages()[0].refs[0]).unwrap();
    assert!(String::from_utf8(raw).unwrap().contains(r#""The bisque test fails. Can"#));
}

#[test]
fn the_subagent_is_a_chat_under_its_call() {
    let session = session(1);
    let chat = &session.chats[1];
    assert_eq!(
        script(chat),
        [
            "user: List the files that use RAMP_PER_HOUR.",
            "assistant: call grep_search null",
            "tool: result ok /home/dev/projects/kiln/controller.py",
            "assistant: Only controller.py uses it.",
        ]
    );
    assert_eq!((chat.kind, chat.agent_name.as_deref()), (ChatKind::Subagent, Some("Explore")));
    assert_eq!(chat.messages[3].model.as_deref(), Some("Claude Haiku 4.5"));
    let parent = chat.parent.as_ref().unwrap();
    assert_eq!(parent.tool_call_id.as_deref(), Some("call_scout"));
    assert_eq!(parent.message_id.as_ref(), Some(&session.messages()[9].id));
}

#[test]
fn the_image_can_be_fetched() {
    let session = session(3);
    let [image, recipe] = attachments(&session)[..] else { panic!("two attachments") };
    let bytes = agentscroll::attachment_bytes(image.reference.as_ref().unwrap()).unwrap();
    assert_eq!((image.size, bytes.len(), &bytes[..4]), (Some(69), 69, &b"\x89PNG"[..]));
    assert_eq!(recipe.uri.as_deref(), Some("/Users/dev/projects/glazes/celadon.csv"));
}

#[test]
fn the_transcript_has_calls_and_no_usage() {
    let session = session(4);
    assert_eq!(
        lines(&session),
        [
            "user: How fast can the wheel turn?",
            r#"assistant: call read_file {"filePath":"c:\\Users\\dev\\projects\\wheel\\motor.ini"}"#,
            "tool: result ok",
            "assistant: Up to 240 turns a minute.",
        ]
    );
    assert_eq!(session.usage, None);
}
