use super::*;

#[test]
fn the_fixture_store_has_three_sound_sessions() {
    let sessions = fixture_home().agents(["codex"]).list().unwrap().sessions;
    let rows: Vec<_> = (sessions.iter())
        .map(|it| (it.title.as_deref().unwrap(), it.counts.prompts, it.archived.unwrap()))
        .collect();
    let expected = [
        ("How much silica is in the celadon?", 1, true),
        ("Slower bisque ramp", 2, false),
        ("Overnight hold", 1, false),
    ];
    assert_eq!(rows, expected);
    for session in &sessions {
        assert_eq!(diagnostics(session), []);
        for source in &session.sources {
            assert_eq!(agentscroll::validate(&source.path).unwrap(), []);
        }
    }
}

#[test]
fn a_current_rollout_with_a_failure_a_patch_and_a_subagent() {
    let session = get(&fixture_home().agents(["codex"]), KILN);
    let lines = script(&session.chats[0]);
    let starts = [
        "system: context developer",
        "user: context environment_context",
        "user: The bisque firing cracks thick bowls. Slow the first ramp.",
        "assistant: reasoning Water leaves thick walls slowly, so the early ramp matters. \
         | I will check the schedule first. | call exec_command",
        "tool: result error ramp 1: 150 C/h is above the limit of 80",
        "assistant: call apply_patch",
        "tool: result ok Updated bisque.toml | edit update /home/dev/projects/kiln/bisque.toml",
        "assistant: The first ramp now climbs 60 °C an hour.",
        "user: Have a helper count the cracked pieces in the log.",
        "assistant: call spawn_agent",
        "tool: result unknown",
        "user: context agent_message",
        "assistant: The log lists seven cracked pieces.",
    ];
    assert_eq!(lines.len(), starts.len());
    lines.iter().zip(starts).for_each(|(line, start)| assert!(line.starts_with(start), "{line}"));

    // Input 12,000 + 1,900 of the subagent, of which 9,200 + 900 were cached; output 260 + 40.
    let usage = session.usage.as_ref().unwrap();
    assert_eq!(counts(usage), [Some(3800), Some(10_100), None, Some(300)]);
    assert_eq!(usage.reasoning, Some(40));
    assert_eq!(session.interactive, Some(true));
    assert_eq!(session.git.as_ref().unwrap().branch.as_deref(), Some("main"));

    let [main, helper] = &session.chats[..] else { panic!("expected two chats") };
    assert_eq!(main.messages[3].model.as_deref(), Some("gpt-5.4"));
    assert_eq!((helper.kind, helper.agent_name.as_deref()), (ChatKind::Subagent, Some("explorer")));
    let parent = helper.parent.as_ref().unwrap();
    assert_eq!(parent.message_id.as_ref(), Some(&main.messages[9].id));
    assert_eq!(parent.tool_call_id.as_ref(), Some(&calls(&session)[2].id));
    assert_eq!(agentscroll::read(&session.sources[0].path).unwrap(), session);
}

#[test]
fn the_fixture_fork_pays_only_for_its_own_turn() {
    let name = "rollout-2026-03-11T14-30-00-019cdd4d-f640-7000-8000-0000c0de0003.jsonl";
    let path = fixture("home/.codex/sessions/2026/03/11").join(name);
    let fork = agentscroll::read(&path).unwrap();
    assert_eq!(fork.forked_from.as_ref().unwrap().key.as_deref(), Some(KILN));
    let inherited: Vec<_> = fork.messages().iter().map(|it| it.inherited).collect();
    assert_eq!(inherited, [vec![true; 8], vec![false; 2]].concat());
    assert_eq!(counts(fork.usage.as_ref().unwrap()), [Some(100), Some(2400), None, Some(30)]);
    assert_eq!(fork.sources[0].path, path);
}

#[test]
fn bare_items_have_no_times_and_no_usage() {
    let session = get(&fixture_home().agents(["codex"]), "3f6b1c52-8d47-4e0a-9b35-7a21c0de0004");
    let expected = [
        "user: context environment_context",
        "user: How much silica is in the celadon?",
        r#"assistant: call shell {"command":["grep","silica","celadon.txt"]}"#,
        "tool: result ok silica 30",
        "assistant: Thirty parts in a hundred.",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!(session.cwd.as_deref(), Some("/home/dev/projects/glazes"));
    assert!(session.usage.is_none() && session.messages().iter().all(|it| it.timestamp.is_none()));
}

/// The document of the TypeScript CLI after some turns.
fn document(id: &str, turns: u8) -> String {
    let items = (1..=turns).flat_map(|n| {
        let answer = reply(&format!("a{n}"))["payload"].clone();
        let id = json!({"id": format!("msg_0123456789abcdef{n}")});
        [user(&format!("q{n}"))["payload"].clone(), with(answer, id)]
    });
    let session = json!({"timestamp": format!("2025-04-20T10:0{turns}:00Z"), "id": id});
    format!("{{\n\"session\": {session:#},\n\"items\": {:#}\n}}", Value::from_iter(items))
}

#[test]
fn a_later_save_of_a_document_inherits_the_earlier() {
    let home = Home::new();
    for (id, turns) in [(A, 1), (B, 2)] {
        home.write(&format!(".codex/sessions/rollout-2025-04-20-{id}.json"), document(id, turns));
    }
    let sessions = home.sessions();
    assert_eq!(sessions.iter().map(marks).collect::<Vec<_>>(), ["q1 a1", "^q1 ^a1 q2 a2"]);
    assert_eq!(sessions[1].format, "codex-document");
    assert_eq!(diagnostics(&sessions[1]), []);
}

#[test]
fn a_torn_document_keeps_its_whole_items() {
    let whole = document(A, 2);
    let session = read_text(&whole[..whole.find("\"a2").unwrap()]);
    assert_eq!((&*session.id, &*marks(&session)), (A, "q1 a1 q2"));
    assert_eq!(session.diagnostics[0].code, DiagnosticCode::TornTail);
}
