//! OpenClaw.

use crate::common::{Home, diagnostics, jsonl, script, with};
use agentscroll::{ChatKind, DiagnosticCode, Session};
use serde_json::{Value, json};

const SESSIONS: &str = ".openclaw/agents/main/sessions";

fn time(second: u32) -> String {
    format!("2026-03-01T09:00:{second:02}.000Z")
}

fn header(id: &str, second: u32) -> Value {
    json!({"type": "session", "version": 3, "id": id, "timestamp": time(second), "cwd": "/k"})
}

/// Entry `n` is written at second `n`. A parent of 0 is none.
fn entry(n: u32, parent: u32, more: Value) -> Value {
    let parent = (parent > 0).then(|| format!("e{parent}"));
    with(
        json!({"type": "message", "id": format!("e{n}"), "parentId": parent, "timestamp": time(n)}),
        more,
    )
}

fn user(n: u32, parent: u32, text: &str) -> Value {
    entry(n, parent, json!({"message": {"role": "user", "content": text}}))
}

fn reply(n: u32, parent: u32, text: &str, more: Value) -> Value {
    let message = json!({"role": "assistant", "content": [{"type": "text", "text": text}]});
    entry(n, parent, json!({"message": with(message, more)}))
}

fn read(entries: &[Value]) -> Session {
    let text = jsonl(&[header("s", 0)]) + &jsonl(entries);
    let session =
        agentscroll::read(Home::new().write(&format!("{SESSIONS}/s.jsonl"), text)).unwrap();
    assert_eq!((&*session.key, &session.diagnostics[..]), ("openclaw:s", &[][..]));
    session
}

fn ids(sessions: &[Session]) -> Vec<&str> {
    sessions.iter().map(|session| &*session.id).collect()
}

#[test]
fn the_gateways_words_are_context() {
    for (stored, expected) in [
        ("[Sun 2026-03-01 09:00 GMT+1] Hi", "context envelope | Hi"),
        (
            "[Telegram studio id:1 +2m] Hi\n[message_id: 7]",
            "context envelope | Hi | context metadata",
        ),
        ("[log 12] 2026-03-01 09:00] Hi", "[log 12] 2026-03-01 09:00] Hi"),
        ("[Slack is down] Why?", "[Slack is down] Why?"),
        (
            "Sender (untrusted metadata):\n```json\n{}\n```\n\n[Sun 2026-03-01 09:00 UTC] Hi\n\n```\nx\n```",
            "context metadata | context envelope | Hi\n\n```\nx\n```",
        ),
        (
            "Chat: ⟦openclaw:ctx⟧\nx\ny\n\nHi\n\nContext: ⟦openclaw:ctx⟧\nx\n\ny",
            "context metadata | Hi | context metadata",
        ),
        (
            "Context:\n<active_memory_plugin>\nx\n</active_memory_plugin>\n\nHi",
            "context memory | Hi",
        ),
        ("Context:\nmy kiln is old", "Context:\nmy kiln is old"),
        ("System: [09:00] Exec done\n\nHi\nSystem: [mine]", "context system | Hi\nSystem: [mine]"),
        ("[Sun 2026-03-01 09:00 UTC] [cron:1 tidy] Tidy up.", "context envelope | context cron"),
        ("A new session was started via /new or /reset. Greet.", "context reset"),
    ] {
        assert_eq!(script(&read(&[user(1, 0, stored)]).chats[0]), [format!("user: {expected}")]);
    }
    let routed =
        json!({"role": "user", "content": "Done", "provenance": {"kind": "inter_session"}});
    let session = read(&[
        entry(1, 0, json!({"message": routed})),
        reply(2, 1, "[[reply_to: 7]] [[audio_as_voice]] See [[notes]]", json!({"model": "m"})),
        reply(3, 2, "See", json!({"provider": "openclaw", "model": "delivery-mirror"})),
    ]);
    let expected = [
        "user: context inter_session",
        "assistant: See [[notes]]",
        "system: context delivery-mirror",
    ];
    assert_eq!(script(&session.chats[0]), expected);
    assert_eq!((session.counts.prompts, &session.messages()[2].model), (0, &None));
}

#[test]
fn the_visible_branch_stands() {
    let side = |entry| with(entry, json!({"appendMode": "side"}));
    let leaf = |n, more| with(entry(n, n - 1, json!({"type": "leaf"})), more);
    let reset = entry(3, 0, json!({"type": "reset", "reason": "new"}));
    for (more, live) in [
        (vec![side(user(3, 2, "c"))], "ab"),
        (vec![side(user(3, 1, "c")), user(4, 3, "d")], "abd"),
        (vec![leaf(3, json!({"targetId": "e1"}))], "a"),
        (vec![leaf(3, json!({"targetId": "e1"})), user(4, 3, "d")], "ad"),
        (vec![leaf(3, json!({"targetId": "e1", "appendParentId": "e2"})), user(4, 2, "d")], "ad"),
        (vec![leaf(3, json!({"targetId": null}))], ""),
        (vec![leaf(3, json!({"targetId": "gone"}))], "ab"),
        (vec![user(3, 1, "c")], "ac"),
        (vec![user(3, 59, "c")], "abc"),
        (vec![reset, user(4, 1, "d"), leaf(5, json!({"targetId": "e1"}))], "abd"),
    ] {
        let session = read(&[vec![user(1, 0, "a"), user(2, 1, "b")], more].concat());
        let standing = session.messages().iter().filter(|it| it.is_live());
        assert_eq!(standing.map(|it| it.text()).collect::<String>(), live);
    }
}

#[test]
fn a_retried_prompt_counts_once() {
    let failed = |n| reply(n, n - 1, "", json!({"stopReason": "error", "usage": {"input": 2}}));
    let session = read(&[
        user(1, 0, "a"),
        failed(2),
        user(3, 2, "a"),
        reply(4, 3, "b", json!({"usage": {"input": 5}})),
        user(5, 4, "a"),
        failed(6),
        user(7, 6, "c"),
    ]);
    let undone: Vec<_> = session.messages().iter().map(|it| it.superseded).collect();
    assert_eq!(undone, [true, true, false, false, false, false, false]);
    assert_eq!((session.counts.prompts, session.usage.unwrap().input), (3, Some(9)));
}

#[test]
fn details_tell_a_failure() {
    for (status, expected) in
        [("error", "error"), ("failed", "error"), ("forbidden", "denied"), ("running", "ok")]
    {
        let result = json!({"role": "toolResult", "toolCallId": "c", "isError": false, "details": {"status": status}});
        let session = read(&[entry(1, 0, json!({"message": result}))]);
        assert_eq!(script(&session.chats[0]), [format!("tool: result {expected}")]);
    }
}

#[test]
fn files_make_sessions() {
    let home = Home::new();
    let write =
        |name: &str, records: &[Value]| home.write(&format!("{SESSIONS}/{name}"), jsonl(records));
    write("a.jsonl.reset.2026-03-01T09-00-09.000Z", &[header("a", 0), user(1, 0, "one")]);
    write("b.jsonl.deleted.17", &[header("b", 10), user(11, 0, "two")]);
    write("b.jsonl", &[header("b", 10), user(11, 0, "two"), user(12, 11, "three")]);
    let child = write("c.jsonl", &[header("c", 20), user(21, 0, "task")]);
    write(
        "d.jsonl.deleted.17",
        &[header("d", 30), user(31, 0, "[Subagent Context] x\n\n[Subagent Task]: lost")],
    );
    let fork = with(header("f", 40), json!({"parentSession": "/x/b-topic-4.jsonl"}));
    write("f.jsonl", &[fork, user(11, 0, "two"), user(41, 11, "four")]);
    write("b.checkpoint.1.jsonl", &[header("x", 0), user(2, 0, "copy")]);
    write("b.trajectory.jsonl", &[json!({"traceSchema": "openclaw-trajectory"})]);
    let index =
        json!({"k": {"sessionId": "b", "label": "B"}, "l": {"sessionId": "c", "spawnedBy": "k"}});
    write("sessions.json", &[index]);

    let sessions = home.sessions();
    assert_eq!(ids(&sessions), ["a", "b", "d", "f"]);
    let [a, b, d, f] = &sessions[..] else { unreachable!() };
    assert_eq!((a.archived, b.archived, b.title.as_deref()), (Some(true), None, Some("B")));
    assert_eq!(script(&b.chats[0]), ["user: two", "user: three"]);
    assert_eq!(
        (b.chats[1].kind, script(&b.chats[1])),
        (ChatKind::Subagent, vec!["user: task".into()])
    );
    assert_eq!(&agentscroll::read(child).unwrap(), b);
    assert!(d.messages().is_empty());
    assert_eq!(script(&d.chats[1]), ["user: context subagent | context subagent | lost"]);
    assert_eq!(script(&f.chats[0]), ["user (inherited): two", "user: four"]);
    assert_eq!(f.forked_from.as_ref().unwrap().key.as_deref(), Some("openclaw:b"));
    assert_eq!(home.history().diagnose().unwrap().scan.diagnostics, []);
}

#[test]
fn a_stray_word_costs_nothing_else() {
    let text = jsonl(&[header("s", 0)]) + "undefined\n" + &jsonl(&[user(1, 0, "a")]);
    let session = agentscroll::read(Home::new().write("agents/x/sessions/s.jsonl", text)).unwrap();
    assert_eq!((&*session.agent, session.counts.prompts), ("openclaw", 1));
    assert_eq!(diagnostics(&session), [(DiagnosticCode::BadRecord, Some(2))]);
}

#[cfg(all(feature = "sqlite", feature = "zstd"))]
mod database {
    use super::*;
    use crate::common::{counts, fixture_home};

    const PATH: &str = ".openclaw/agents/main/agent/openclaw-agent.sqlite";
    const TABLES: &str = "CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);
        CREATE TABLE session_windows (session_id, session_key, previous_session_id, created_at, spawned_by);";

    fn events(id: &str, records: &[Value]) -> String {
        let row = |(seq, it)| {
            format!("INSERT INTO transcript_events VALUES ('{id}', {seq}, '{it}', NULL);")
        };
        records.iter().enumerate().rev().map(row).collect()
    }

    #[test]
    fn the_fixture() {
        let get = |n| {
            fixture_home().get(&format!("openclaw:c1a30000-7d41-4e0a-9b52-00000000000{n}")).unwrap()
        };
        let session = get(1);
        assert_eq!(
            script(&session.chats[0]),
            [
                "user: context envelope | Log the bisque firing.",
                r#"assistant: reasoning Look for a log first. | call exec {"command":"cat firings.md"}"#,
                "tool: result error No such file",
                r#"assistant: call write {"path":"firings.md","content":"Bisque, cone 04\n"} | call sessions_spawn {"task":"Count the shelves."}"#,
                "tool: result ok Written | edit create /home/dev/projects/kiln/firings.md",
                "tool: result ok Accepted",
                "assistant: It is logged.",
                "system: compaction A firing was logged.",
            ]
        );
        let (usage, child) = (session.usage.unwrap(), &session.chats[1]);
        assert_eq!((counts(&usage), usage.costs[0].amount), ([380, 4000, 40, 65].map(Some), 1.0));
        assert_eq!(
            [session.title, session.client, session.git.unwrap().branch],
            ["Firing log", "webchat", "firings"].map(|it| Some(it.into()))
        );
        assert_eq!(child.parent.as_ref().unwrap().tool_call_id.as_deref(), Some("claw_3"));
        assert_eq!(child.title.as_deref(), Some("Shelves"));
        let older = get(3);
        assert_eq!(
            script(&older.chats[0]),
            ["user: context metadata | How hot is cone 6?", "assistant: About 1222 °C."]
        );
        assert_eq!([older.title, older.client], ["Cones", "telegram"].map(|it| Some(it.into())));
    }

    #[test]
    fn a_subagent_joins_the_transcript_of_its_time() {
        let home = Home::new();
        let all = [("a", 0), ("b", 20), ("c", 10), ("d", 30), ("y", 40), ("z", 50)];
        let rows: String =
            all.map(|(id, at)| events(id, &[header(id, at), user(at + 1, 0, id)])).concat();
        let windows = "INSERT INTO session_windows VALUES
            ('a', 'k', NULL, 1772355600000, NULL), ('b', 'k', 'a', 1772355620000, NULL),
            ('c', 'l', NULL, 1772355610000, 'k'), ('d', 'm', NULL, 1772355630000, 'k'),
            ('y', 'y', NULL, 1772355640000, 'z'), ('z', 'z', NULL, 1772355650000, 'y')";
        home.database(PATH, &format!("{TABLES}{rows}{windows}"));
        home.write(&format!("{SESSIONS}/c.jsonl"), jsonl(&[header("c", 10), user(11, 0, "c")]));
        let chats = |session: &Session| {
            session.chats.iter().map(|it| &*it.id).collect::<Vec<_>>().join(" ")
        };
        let sessions = home.sessions();
        assert_eq!(ids(&sessions), ["a", "b", "y"]);
        assert_eq!(
            sessions.iter().map(chats).collect::<Vec<_>>(),
            ["main c", "main d", "main y z"]
        );
    }

    #[test]
    fn archives_are_read_once() {
        let home = Home::new();
        let cold = |records: &[Value]| {
            let event =
                |it: &Value| json!({"kind": "event", "row": {"event_json": it.to_string()}});
            jsonl(&[json!({"kind": "header"}), json!({"kind": "fts"})])
                + &jsonl(&records.iter().map(event).collect::<Vec<_>>())
        };
        let closed = jsonl(&[header("a", 0), user(1, 0, "one")]);
        let blob = cold(&[header("b", 10), user(11, 0, "two")]);
        let live = events("a", &[header("a", 0), user(1, 0, "one"), user(2, 1, "more")]);
        home.database(PATH, &format!("{TABLES}{live}
            CREATE TABLE session_transcript_archives (session_id, generation, archive_blob);
            INSERT INTO session_transcript_archives VALUES ('a', 'g', zstd('{closed}'));
            CREATE TABLE session_transcript_cold_archives (session_id, archive_name, archive_blob);
            INSERT INTO session_transcript_cold_archives VALUES
                ('b', '', zstd('{blob}')), ('c', 'c0.jsonl.zst', NULL), ('d', '../cold/c0.jsonl.zst', NULL)"));
        let file = cold(&[header("c", 20), user(21, 0, "three")]);
        home.write(
            &format!("{SESSIONS}/cold/c0.jsonl.zst"),
            zstd::encode_all(file.as_bytes(), 1).unwrap(),
        );
        let mut sessions = agentscroll::read_all(home.path(PATH)).unwrap();
        assert_eq!(diagnostics(&sessions.pop().unwrap()), [(DiagnosticCode::MissingSource, None)]);
        let found: Vec<_> =
            sessions.iter().map(|it| (script(&it.chats[0]).join(", "), it.archived)).collect();
        let expected = [
            ("user: one, user: more", None),
            ("user: two", Some(true)),
            ("user: three", Some(true)),
        ];
        assert_eq!(found, expected.map(|(text, archived)| (text.to_owned(), archived)));
        for session in &sessions {
            assert_eq!(session.diagnostics, []);
            assert!(agentscroll::raw(&session.messages()[0].refs[0]).unwrap().ends_with(b"}"));
        }
    }

    #[test]
    fn a_bad_row_costs_only_itself() {
        let rows =
            events("s", &[header("s", 0), user(1, 0, "a"), user(2, 1, "b"), user(3, 2, "c")]);
        let damage = "UPDATE transcript_events SET event_json = NULL, event_zstd = x'28b52ffd01' WHERE seq = 2";
        let home = Home::new();
        let session =
            agentscroll::read(home.database(PATH, &format!("{TABLES}{rows}{damage}"))).unwrap();
        assert_eq!(script(&session.chats[0]), ["user: a", "user: c"]);
        assert_eq!(diagnostics(&session), [(DiagnosticCode::BadRecord, None)]);
    }
}

#[test]
fn bytes_are_told_from_pis_by_what_the_gateway_adds() {
    let start =
        r#"{"type":"session","version":3,"id":"s","timestamp":"2026-03-01T09:00:00Z","cwd":"/k"}"#;
    for (entry, agent) in [
        (reply(1, 0, "[[reply_to_current]] Dry.", json!({})), "openclaw"),
        (entry(1, 0, json!({"appendMode": "side"})), "openclaw"),
        (reply(1, 0, r#"It says "text":"[[reply_to_current]]"."#, json!({})), "pi"),
    ] {
        assert_eq!(agentscroll::read_bytes(format!("{start}\n{entry}\n")).unwrap().agent, agent);
    }
}
