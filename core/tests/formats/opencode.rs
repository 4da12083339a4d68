use crate::common::{Home, counts, fixture_home, script};
use agentscroll::{Session, Tokens};
use serde_json::{Value, json};

const T: i64 = 1_772_355_600_000;

fn spent(session: &Session) -> ([Option<u64>; 4], Option<f64>) {
    let usage = session.usage.as_ref().unwrap();
    (counts(usage), usage.costs.first().map(|cost| cost.amount))
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn tokens(input: u64, output: u64) -> Value {
    json!({"input": input, "output": output, "reasoning": 0, "cache": {"read": 0, "write": 0}})
}

fn export(version: &str, messages: Value) -> Session {
    let info =
        json!({"id": "ses_1", "version": version, "directory": "/k", "time": {"created": T}});
    agentscroll::read_bytes(json!({"info": info, "messages": messages}).to_string()).unwrap()
}

#[test]
fn the_tree_of_the_fixture_from_any_of_its_files() {
    let session = fixture_home().get("opencode:ses_0c7e41opencodeJ").unwrap();
    assert_eq!(
        script(&session.chats[0]),
        ["user: How thick should celadon be?", "assistant: About a millimetre."]
    );
    assert_eq!(spent(&session), ([80, 0, 0, 14].map(Some), Some(0.125)));
    assert_eq!(session.project.as_deref(), Some("/home/dev/projects/kiln"));
    for file in [
        "message/ses_0c7e41opencodeJ/msg_0c7e41opencode31.json",
        "part/msg_0c7e41opencode32/prt_0c7e41opencode32.json",
    ] {
        let path = crate::common::fixture(&format!("home/.local/share/opencode/storage/{file}"));
        assert_eq!(agentscroll::read(path).unwrap(), session);
    }
}

#[test]
fn a_projects_tree_with_inline_parts_a_subagent_and_a_torn_file() {
    let home = Home::new();
    let write = |path: &str, json: Value| {
        home.write(
            &format!(".local/share/opencode/project/k/storage/session/{path}.json"),
            json.to_string(),
        )
    };
    write("info/ses_a", json!({"id": "ses_a", "time": {"created": T}}));
    write("info/ses_b", json!({"id": "ses_b", "parentID": "ses_a", "time": {"created": T}}));
    write(
        "message/ses_a/msg_f",
        json!({"role": "user", "parts": [text("Fire")], "metadata": {"time": {"created": T}}}),
    );
    let call = json!({"state": "result", "toolCallId": "c", "toolName": "bash", "args": {}, "result": "cold"});
    write(
        "message/ses_a/msg_0",
        json!({"role": "assistant",
        "parts": [{"type": "tool-invocation", "toolInvocation": call}],
        "metadata": {"time": {"created": T + 1}, "tool": {"c": {"exit": 1}},
            "assistant": {"modelID": "m", "path": {"cwd": "/k/a", "root": "/k"}, "tokens": tokens(7, 2)}}}),
    );
    write("message/ses_b/msg_1", json!({"role": "user", "time": {"created": T + 2}}));
    write("part/ses_b/msg_1/prt_1", text("Look"));
    std::fs::write(write("part/ses_b/msg_1/prt_2", json!(0)), "{\"type\":").unwrap();
    let [session] = &home.sessions()[..] else { panic!() };
    assert_eq!(
        script(&session.chats[0]),
        ["user: Fire", "assistant: call bash {} | result error cold"]
    );
    assert_eq!(script(&session.chats[1]), ["user: Look"]);
    assert_eq!((session.cwd.as_deref(), session.project.as_deref()), (Some("/k/a"), Some("/k")));
    assert_eq!((spent(session).0, session.diagnostics.len()), ([7, 0, 0, 2].map(Some), 1));
}

#[test]
fn reasoning_is_added_to_output_only_where_it_was_left_out() {
    let later = 1_780_000_000_000;
    for (version, time, total, reasoning, expected) in [
        ("1.2.0", T, None, 3, 10),
        ("1.3.16", T, None, 3, 13),
        ("1.2.0", later, None, 3, 13),
        ("1.2.0", T, Some(113), 3, 13),
        ("1.18.0", later, Some(110), 3, 10),
        ("1.2.0", T, None, 30, 40),
    ] {
        let tokens = json!({"total": total, "input": 100, "output": 10, "reasoning": reasoning});
        let info = json!({"role": "assistant", "time": {"created": time}, "tokens": tokens});
        let usage: Tokens = export(version, json!([{"info": info}])).usage.unwrap();
        assert_eq!(usage.output, Some(expected), "{version} {time} {total:?}");
    }
}

#[test]
fn every_step_counts_and_the_message_does_not() {
    let step = |input| json!({"type": "step-finish", "tokens": tokens(input, 1), "cost": 0.25});
    let info = json!({"role": "assistant", "tokens": tokens(20, 1), "cost": 0.5});
    let session = export("0.5.0", json!([{"info": info, "parts": [step(10), step(20)]}]));
    assert_eq!(spent(&session), ([30, 0, 0, 2].map(Some), Some(0.5)));
}

#[test]
fn how_calls_end() {
    for (tool, state, expected) in [
        ("bash", json!({"status": "running"}), ""),
        ("invalid", json!({"status": "completed"}), " | result error"),
        (
            "shell",
            json!({"status": "completed", "metadata": {}, "structured": {"exit": 1}}),
            " | result error",
        ),
        (
            "edit",
            json!({"status": "error", "error": "Error: The user dismissed it"}),
            " | result denied Error: The user dismissed it",
        ),
        (
            "read",
            json!({"status": "error", "error": "Tool execution aborted"}),
            " | result cancelled Tool execution aborted",
        ),
        (
            "read",
            json!({"status": "error", "error": {"type": "permission.rejected", "message": "No"}}),
            " | result denied No",
        ),
    ] {
        let part = json!({"type": "tool", "callID": "c", "tool": tool, "state": state});
        let session = export("1.18.0", json!([{"info": {"role": "assistant"}, "parts": [part]}]));
        assert_eq!(script(&session.chats[0]), [format!("assistant: call {tool} null{expected}")]);
    }
}

#[test]
fn a_command_that_the_person_ran_is_context() {
    let notice = json!({"type": "text", "synthetic": true, "text": "The following tool was executed by the user"});
    let run =
        json!({"type": "tool", "tool": "bash", "state": {"status": "completed", "output": "a"}});
    let session = export(
        "1.18.0",
        json!([
            {"info": {"role": "user"}, "parts": [notice]},
            {"info": {"role": "assistant"}, "parts": [run]},
        ]),
    );
    assert_eq!(
        script(&session.chats[0]),
        ["user: context synthetic", "user: context shell | context shell-output"]
    );
}

#[test]
fn the_kinds_of_version_two() {
    let session = export(
        "2.0.0",
        json!([
            {"type": "user", "text": "Fire", "skills": [{"text": "Rules"}], "files": [{"data": "AAAA", "mime": "image/png"}]},
            {"type": "model-switched"},
            {"type": "location-switched", "location": {"directory": "/w"}},
            {"type": "assistant", "content": [{"type": "tool", "id": "c", "name": "edit",
                "state": {"status": "completed", "input": {"path": "a"}}}]},
            {"type": "shell", "command": "ls", "output": {"output": "a"}},
            {"type": "system", "text": "Note"},
            {"type": "compaction", "status": "completed", "summary": "Fired.", "tokens": tokens(9, 2)},
            {"type": "idle", "outcome": "failed", "error": {"type": "unknown", "message": "No model"}},
            {"type": "novel"},
        ]),
    );
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Fire | context skill | attachment image/png",
            r#"assistant: call edit {"path":"a"} | result ok | edit update /w/a"#,
            "user: context shell | context shell-output",
            "system: context system",
            "system: compaction Fired.",
            "system:",
        ]
    );
    assert_eq!(session.messages()[5].error.as_deref(), Some("No model"));
    assert_eq!(spent(&session), ([9, 0, 0, 2].map(Some), None));
    assert_eq!(session.diagnostics[0].message, "unknown message `novel`");
}

#[cfg(feature = "sqlite")]
mod database {
    use super::*;
    use agentscroll::Part;

    const TABLES: &str = "
        CREATE TABLE session (id PRIMARY KEY, parent_id, slug, directory, title, time_created, fork_session_id);
        CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
        CREATE TABLE part (id PRIMARY KEY, message_id, session_id, data);
        CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, data);";

    fn session(id: &str, title: &str, at: i64) -> String {
        format!(
            "INSERT INTO session (id, title, time_created) VALUES ('{id}', '{title}', {T} + {at});"
        )
    }

    /// A message of version 1. A reply costs 10 tokens of input.
    fn old(session: &str, id: &str, at: i64, role: &str, said: &str) -> String {
        let (info, part) = (json!({"role": role, "tokens": tokens(10, 1)}), text(said));
        format!(
            "INSERT INTO message VALUES ('{id}', '{session}', {T} + {at}, '{info}');
            INSERT INTO part VALUES ('prt_ff{id}', '{id}', '{session}', '{part}');"
        )
    }

    fn new(session: &str, id: &str, at: i64, kind: &str, said: &str) -> String {
        let data = json!({"text": said, "content": [text(said)], "tokens": tokens(10, 1)});
        format!(
            "INSERT INTO session_message VALUES ('{id}', '{session}', '{kind}', {at}, {T} + {at}, '{data}');"
        )
    }

    fn read(rows: &[String]) -> Vec<Session> {
        let home = Home::new();
        home.database(".local/share/opencode/opencode-next.db", &[TABLES, &rows.concat()].concat());
        home.sessions()
    }

    #[test]
    fn the_fixture() {
        let session = fixture_home().get("opencode:ses_0c7e41opencodeA").unwrap();
        assert_eq!(
            script(&session.chats[0]),
            [
                "user: Slow the bisque ramp. | context synthetic | attachment crack.png",
                concat!(
                    "assistant: reasoning Thick walls need time. | ",
                    r#"call edit {"filePath":"/home/dev/projects/kiln/bisque.toml","oldString":"150","newString":"80"} | "#,
                    "result ok Edit applied. | edit update /home/dev/projects/kiln/bisque.toml | ",
                    r#"call bash {"command":"kiln check"} | result error no hold"#
                ),
                r#"assistant: call task {"prompt":"Find logs.","subagent_type":"explore"} | result ok Two logs. | The ramp is 80 now."#,
                "system: compaction Ramp set to 80.",
                "user (superseded): Now skip the hold.",
                "assistant (superseded):",
            ]
        );
        assert_eq!(spent(&session), ([370, 950, 50, 50].map(Some), Some(0.5)));
        let child = &session.chats[1];
        assert_eq!(child.agent_name.as_deref(), Some("explore"));
        assert_eq!(
            child.parent.as_ref().unwrap().tool_call_id.as_deref(),
            Some("call_1@msg_0c7e41opencode03")
        );

        // The title's call shows only in the totals.
        let session = fixture_home().get("opencode:ses_0c7e41opencodeC").unwrap();
        assert_eq!(spent(&session), ([75, 0, 0, 13].map(Some), Some(0.5)));
        assert_eq!(session.messages()[2].usage[0].tokens.input, Some(15));
    }

    #[test]
    fn each_message_is_read_from_one_generation() {
        let start = [old("s", "m1", 1, "user", "a"), old("s", "m2", 2, "assistant", "b")].concat();
        let copied =
            [new("s", "m1", 1, "user", "a+"), new("s", "m2", 2, "assistant", "b+")].concat();
        let third = old("s", "m3", 3, "user", "c");
        let notice = new("s", "n", 2, "system", "Tools have new names");
        for (rows, expected) in [
            (new("s", "e", 5, "model-switched", ""), &["user: a", "assistant: b"][..]),
            (
                new("s", "e1", 1, "user", "x") + &new("s", "e2", 2, "assistant", "y"),
                &["user: x", "assistant: y"],
            ),
            (
                notice + &copied + &new("s", "m4", 4, "user", "d"),
                &["user: a", "assistant: b", "user: d"],
            ),
            (copied.clone() + &third, &["user: a", "assistant: b", "user: c"]),
            (
                copied + &third + &new("s", "m4", 4, "user", "d"),
                &["user: a", "assistant: b", "user (superseded): c", "user: d"],
            ),
        ] {
            let sessions = read(&[session("s", "", 0), start.clone(), rows]);
            assert_eq!(script(&sessions[0].chats[0]), expected);
            assert_eq!(spent(&sessions[0]).0[0], Some(10));
        }
    }

    #[test]
    fn a_fork_pays_only_for_its_own_calls() {
        for (write, title, link) in [
            (old as fn(&str, &str, i64, &str, &str) -> String, "Kiln (fork #1)", ""),
            (new, "Other", "UPDATE session SET fork_session_id = 'a' WHERE id = 'b';"),
        ] {
            let sessions = read(&[
                session("a", "Kiln", 0),
                session("b", title, 5),
                write("a", "m1", 1, "assistant", "x"),
                write("b", "m2", 1, "assistant", "x"),
                write("b", "m3", 6, "assistant", "y"),
                link.to_owned(),
            ]);
            let fork = &sessions[1];
            assert_eq!(script(&fork.chats[0]), ["assistant (inherited): x", "assistant: y"]);
            assert_eq!(fork.forked_from.as_ref().unwrap().key.as_deref(), Some("opencode:a"));
            assert_eq!(spent(fork).0[0], Some(10));
        }
    }

    #[test]
    fn order_survives_the_wrap_of_ids() {
        let sessions = read(&[
            session("s", "New session - 2026-03-01T09:00:00.000Z", 0),
            old("s", "msg_00", 2, "assistant", "b"),
            old("s", "msg_ff", 1, "user", "a"),
            format!("INSERT INTO part VALUES ('prt_0f1', 'msg_00', 's', '{}')", text("c")),
        ]);
        assert_eq!(script(&sessions[0].chats[0]), ["user: a", "assistant: b | c"]);
        assert_eq!(sessions[0].title.as_deref(), Some("a"));
    }

    #[test]
    fn lost_parents_and_loops_lose_no_message() {
        let mut rows =
            ["a", "b", "c"].map(|id| session(id, "", 0) + &old(id, id, 1, "user", id)).to_vec();
        rows.push(old("d", "d", 1, "user", "d"));
        rows.push("UPDATE session SET parent_id = CASE id WHEN 'a' THEN 'b' WHEN 'b' THEN 'a' ELSE 'gone' END".into());
        let shape =
            |it: &Session| (it.id.clone(), it.chats.iter().map(|it| it.messages.len()).collect());
        let mut found: Vec<(_, Vec<_>)> = read(&rows).iter().map(shape).collect();
        found.sort();
        assert_eq!(
            found,
            [("a".into(), vec![1, 1]), ("d".into(), vec![1]), ("gone".into(), vec![0, 1])]
        );
    }

    #[test]
    fn kilo_counts_a_subagents_cost_and_an_imported_task_once() {
        let sessions: Vec<_> =
            fixture_home().sessions().map(Result::unwrap).filter(|it| it.agent == "kilo").collect();
        let [task, session] = &sessions[..] else { panic!("{sessions:?}") };
        assert_eq!((&*task.format, task.counts.prompts), ("cline-task", 1));
        assert_eq!(spent(task), ([300, 200, 0, 4].map(Some), Some(0.25)));
        assert_eq!(spent(session), ([115, 300, 20, 16].map(Some), Some(0.75)));
    }

    #[test]
    fn a_task_that_kilo_took_from_roo_stays_roos() {
        // The start of the SHA-1 of `roo:task`.
        let id = "ses_migrated_7519c0b2381ebd620406d03a7b";
        let slug = "UPDATE session SET slug = 'task';".to_owned();
        let fork =
            read(&[session(id, "", 5), slug, old(id, "msg_migrated_0", 5, "user", "a")]).remove(0);
        assert_eq!(fork.counts.prompts, 0);
        assert_eq!(fork.forked_from.unwrap().key.as_deref(), Some("roo:task"));
    }

    #[test]
    fn kilo_continues_an_imported_task_as_a_fork() {
        let (home, id) = (Home::new(), "ses_migrated_1");
        let rows = [
            TABLES.to_owned(),
            session(id, "", 5) + "UPDATE session SET slug = 'task';",
            old(id, "msg_migrated_f", 5, "user", "a"),
            old(id, "msg_migrated_0", 5, "assistant", "b"),
        ];
        home.database(".local/share/kilo/kilo.db", &rows.concat());
        let alone = home.sessions().remove(0);
        assert_eq!((&*alone.key, alone.counts.prompts), ("kilo:task", 1));
        home.database(".local/share/kilo/kilo.db", &old(id, "msg_1", 9, "user", "c"));
        let fork = home.sessions().remove(0);
        assert_eq!(
            script(&fork.chats[0]),
            ["user (inherited): a", "assistant (inherited): b", "user: c"]
        );
        assert_eq!(fork.forked_from.unwrap().key.as_deref(), Some("kilo:task"));
    }

    #[test]
    fn content_and_files_in_tables_of_their_own() {
        let call = json!({"type": "tool", "id": "c", "name": "read", "state": {"status": "completed",
            "content": [{"type": "file", "uri": "media:ab"}, {"type": "file", "uri": "media:gone"}]}});
        let home = Home::new();
        let sql = format!(
            "{TABLES} CREATE TABLE session_part (message_id, ordinal, data);
            CREATE TABLE blob (hash, mime, data);
            INSERT INTO session_message VALUES ('m', 's', 'assistant', 1, {T}, '{{}}');
            INSERT INTO session_part VALUES ('m', 10, '{call}'), ('m', 2, '{}');
            INSERT INTO blob VALUES ('ab', 'image/png', x'8950')",
            text("Look")
        );
        home.database(".local/share/opencode/opencode.db", &sql);
        let session = home.sessions().remove(0);
        assert!(
            script(&session.chats[0])[0]
                .starts_with("assistant: Look | call read null | result ok")
        );
        let [.., Part::Attachment(image), Part::Attachment(gone)] =
            &session.messages()[0].parts[..]
        else {
            panic!()
        };
        assert_eq!(
            (image.media_type.as_deref(), image.size, gone.size),
            (Some("image/png"), Some(2), None)
        );
        assert_eq!(
            agentscroll::attachment_bytes(image.reference.as_ref().unwrap()).unwrap(),
            b"\x89P"
        );
    }

    #[test]
    fn an_imported_subtask_counts_once_beside_its_folder() {
        let (home, id) = (Home::new(), "ses_migrated_1");
        let rows = session(id, "", 5) + "UPDATE session SET slug = 'child';";
        let rows = rows + &old(id, "msg_migrated_0", 5, "user", "a");
        home.database(".local/share/kilo/kilo.db", &[TABLES, &rows].concat());
        for (task, parent) in [("top", None), ("child", Some("top"))] {
            let folder = format!(".kilocode/cli/global/tasks/{task}");
            let said = json!([{"ts": T, "type": "say", "say": "text", "text": "a"}]);
            home.write(&format!("{folder}/ui_messages.json"), said.to_string());
            let item = json!({"id": task, "parentTaskId": parent});
            home.write(&format!("{folder}/history_item.json"), item.to_string());
        }
        let found: Vec<_> = home.sessions().into_iter().map(|it| (it.id, it.chats.len())).collect();
        assert_eq!(found, [("top".to_owned(), 2)]);
    }
}
