use crate::common::{Home, diagnostics, fixture_home, script};
use agentscroll::DiagnosticCode::{BadRecord, RepairedText, TornTail};
use base64::Engine;
use serde_json::{Value, json};

const IDE: &str = ".config/JetBrains/GoLand2026.1";

fn workspace(uid: &str, modified: u64, prompts: &[&str]) -> String {
    let message = |text| {
        let option = format!(r#"<option name="displayContent" value="{text}" />"#);
        format!("<SerializedChatMessage>{option}</SerializedChatMessage>")
    };
    let messages: String = prompts.iter().map(message).collect();
    format!(
        r#"<project><component name="ChatSessionStateTemp"><SerializedChat>{messages}
        <option name="modifiedAt" value="{modified}" /><option name="uid" value="{uid}" />
        </SerializedChat></component></project>"#
    )
}

fn log(records: &[Value]) -> String {
    let line = |it: &Value| base64::prelude::BASE64_STANDARD.encode(it.to_string()) + "\r\n";
    records.iter().map(line).collect()
}

fn prompt(text: &str) -> Value {
    json!({"type": "a.ChatSessionUserPromptEvent", "prompt": text, "agentId": {"id": "x"}})
}

fn markdown(member: &str, text: &str) -> Value {
    let event = json!({"kind": "b.MarkdownBlockUpdatedEvent", "stepId": "1", member: text});
    json!({"type": "a.ChatSessionMessageBlockEvent", "event": event})
}

#[test]
fn a_plain_chat_is_in_the_xml_and_an_agents_in_its_log() {
    let get = |n| fixture_home().get(&format!("jetbrains:3b9d0c44-71aa-4e02-8c5d-0f6e1a2b3c0{n}"));
    let (plain, agent) = (get(1).unwrap(), get(2).unwrap());
    assert_eq!(
        script(&plain.chats[0]),
        [
            "user: Why go slowly at 573 °C?",
            "assistant: Quartz expands there.\nStay at < 100 °C an hour."
        ]
    );
    let reply = &plain.messages()[1];
    assert_eq!((&*reply.id, reply.model.as_deref()), ("a2", Some("openai-gpt-5")));
    assert!(agentscroll::raw(&reply.refs[0]).unwrap().starts_with(b"<SerializedChatMessage>"));
    assert_eq!(plain.title.as_deref(), Some("Quartz inversion"));
    assert_eq!(plain.created_at.unwrap().to_string(), "2026-03-11T10:00:00.000Z");
    assert_eq!(
        script(&agent.chats[0]),
        [
            "user: List the shelves in a file | attachment stack.png",
            "assistant: reasoning Count them.",
            r#"assistant: call terminal {"command":"ls shelves"}"#,
            "tool: result ok top",
            "assistant: call file_changes null",
            "tool: result unknown | edit create /home/dev/projects/kiln/shelves.txt",
            "assistant: There is one shelf.",
        ]
    );
    assert_eq!(agentscroll::read(&agent.sources[1].path).unwrap().chats, agent.chats);
}

#[test]
fn an_orphan_log_folds_its_steps_within_each_turn() {
    let home = Home::new();
    let first = [prompt("A"), markdown("textChunk", "x"), markdown("text", "y")];
    let second = [markdown("textChunk", "z"), prompt("B"), markdown("textChunk", "w")];
    let content = [log(&first), "?\n".into(), log(&second), "eyJ0".into()].concat();
    home.write(&format!("{IDE}/aia-task-history/lost.events"), &content);
    let session = &home.sessions()[0];
    assert_eq!(script(&session.chats[0]), ["user: A", "assistant: yz", "user: B", "assistant: w"]);
    assert_eq!(diagnostics(session), [(BadRecord, Some(4)), (TornTail, Some(8))]);
    assert_eq!(agentscroll::read_bytes(content).unwrap().format, "jetbrains-events");
}

#[test]
fn a_chat_that_its_agent_also_stores_counts_once() {
    let home = Home::new();
    home.write(&format!("{IDE}/workspace/w.xml"), workspace("c", 1, &["Fire it"]));
    home.write(&format!("{IDE}/aia-task-history/c.agentsession"), "acp.registry.junie:s\n");
    let prompts = || -> Vec<_> {
        home.sessions().into_iter().map(|it| (it.agent, it.counts.prompts)).collect()
    };
    assert_eq!(prompts(), [("jetbrains".into(), 1)]);
    let line = r#"{"kind":"UserPromptEvent","prompt":"Fire it","timestampMs":1772355600000}"#;
    home.write(".junie/sessions/s/events.jsonl", line);
    assert_eq!(prompts(), [("jetbrains".into(), 0), ("junie".into(), 1)]);
}

#[test]
fn the_latest_copy_wins_and_other_workspaces_are_silent() {
    let home = Home::new();
    home.write(&format!("{IDE}/workspace/w.xml"), workspace("c", 2, &["New"]));
    home.write(".config/JetBrains/GoLand2025.3/workspace/w.xml", workspace("c", 1, &["Old"]));
    home.write(&format!("{IDE}/workspace/other.xml"), "<project><component name=\"Other\"><a b=\"");
    let recent = r#"<entry key="$USER_HOME$/kiln"><RecentProjectMetaInfo projectWorkspaceId="w"/>"#;
    home.write(&format!("{IDE}/options/recentProjects.xml"), recent);
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!(script(&session.chats[0]), ["user: New"]);
    assert_eq!(session.cwd.as_deref().map(Into::into), Some(home.path("kiln")));
    assert_eq!(home.history().diagnose().unwrap().scan.diagnostics, []);
}

#[test]
fn an_id_does_not_lead_out_of_the_folder() {
    let home = Home::new();
    home.write(&format!("{IDE}/workspace/w.xml"), workspace("../x", 1, &["Inside"]));
    home.write(&format!("{IDE}/aia-task-history/other.lastid"), "1");
    home.write(&format!("{IDE}/x.events"), log(&[prompt("Outside")]));
    assert_eq!(script(&home.sessions()[0].chats[0]), ["user: Inside"]);
}

#[test]
fn damage_costs_one_tag_and_custom_entities_stay_as_written() {
    let xml = workspace("c", 1, &["&big; &amp; &#55357;", "a\"b", "bad ~", "last"]);
    let xml = format!("\u{feff}<!DOCTYPE project [<!ENTITY big \"boom\">]>{xml}");
    let bytes: Vec<_> = xml.bytes().map(|byte| if byte == b'~' { 0xff } else { byte }).collect();
    let session = agentscroll::read_bytes(bytes).unwrap();
    assert_eq!(
        script(&session.chats[0]),
        ["user: &big; & \u{fffd}", "user: bad \u{fffd}", "user: last"]
    );
    assert_eq!(diagnostics(&session), [(RepairedText, None), (BadRecord, None)]);
}

#[test]
fn the_xml_has_native_records() {
    let home = Home::new();
    let file = home.write("w.xml", workspace("c", 7, &["One", "a\"b", "Two"]));
    let mut seen = Vec::new();
    let damage = agentscroll::formats::jetbrains::read_chats(file, |chat| seen.push(chat)).unwrap();
    assert_eq!(seen[0].uid.as_deref(), Some("c"));
    assert_eq!(seen[0].messages[0].display_content.as_deref(), Some("One"));
    assert_eq!((seen.len(), damage[0].code), (1, BadRecord));
}

#[test]
fn a_log_may_start_with_a_byte_order_mark() {
    let session =
        agentscroll::read_bytes(format!("\u{feff}AUI_EVENTS_V1\n{}", log(&[prompt("A")])));
    assert_eq!(script(&session.unwrap().chats[0]), ["user: A"]);
}
