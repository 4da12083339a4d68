use super::*;

#[test]
fn descendants_are_chats_of_the_roots_session() {
    let spawned = |by| json!({"source": {"subagent": {"thread_spawn": {"parent_thread_id": by}}}});
    let spawn = vec![call("s", "spawn_agent"), output("s", &json!({"agent_id": B}).to_string())];
    let home = Home::new();
    let root = file(meta(A, json!({})), &[turn(1, 10, 10), spawn]);
    let path = save(&home, A, &root);
    let forked = with(spawned(A), json!({"forked_from_id": A}));
    save(&home, B, &file(meta(B, forked), &[root, turn(2, 12, 2)]));
    save(&home, C, &file(meta(C, spawned(B)), &[turn(3, 4, 4)]));
    let session = get(&home.history(), A);
    assert_eq!((home.sessions().len(), session.counts.prompts, input(&session)), (1, 1, Some(16)));
    let parents: Vec<_> = (session.chats.iter().filter_map(|chat| chat.parent.as_ref()))
        .map(|parent| (&*parent.chat_id, parent.tool_call_id.as_deref()))
        .collect();
    assert_eq!(parents, [("main", Some("s")), (B, None)]);
    assert_eq!(session.forked_from, None);
    assert_eq!(Reader::new().companions(false).read(path).unwrap().chats.len(), 1);
}

#[test]
fn an_orphans_source_tells_its_kind() {
    let cases = [
        (json!({"parent_thread_id": A}), ChatKind::Subagent),
        (json!({"thread_source": "subagent"}), ChatKind::Subagent),
        (json!({"source": {"subagent": "review"}}), ChatKind::Subagent),
        (json!({"source": {"subagent": "compact"}}), ChatKind::Side),
        (json!({"source": {"subagent": {"other": "guardian"}}}), ChatKind::Side),
        (json!({"thread_source": "memory_consolidation"}), ChatKind::Side),
    ];
    for (source, kind) in cases {
        let first = meta(B, with(source, json!({"session_id": A})));
        let session = read_text(&jsonl(&file(first, &[turn(1, 1, 1)])));
        assert_eq!((&*session.id, session.messages().len(), session.chats[1].kind), (A, 0, kind));
    }
}

#[test]
fn of_two_files_of_a_rollout_the_longer_is_read() {
    for (live, stored, archived) in [(9, 5, false), (5, 9, true), (9, 9, false)] {
        let home = Home::new();
        save(&home, A, &two_turns()[..live]);
        home.write(&archived_path(A), jsonl(&two_turns()[..stored]));
        let [session] = &home.sessions()[..] else { panic!("expected one session") };
        assert_eq!((input(session), session.archived), (Some(30), Some(archived)));
    }
}

#[cfg(feature = "zstd")]
#[test]
fn a_compressed_rollout_is_read_unless_it_has_a_plain_twin() {
    let home = Home::new();
    let packed = zstd::encode_all(jsonl(&two_turns()).as_bytes(), 3).unwrap();
    home.write(&(path(A) + ".zst"), &packed);
    home.write(&(path(C) + ".zst.tmp"), &packed[..20]);
    save(&home, B, &third_turn(B));
    assert_eq!(home.sessions().len(), 2);
    assert_eq!(marks(&get(&home.history(), A)), "q1 a1 q2 a2");
    assert_eq!(marks(&get(&home.history(), B)), "^q1 ^a1 q3 a3");

    save(&home, A, &[]);
    assert_eq!(marks(&get(&home.history(), A)), "q1 a1 q2 a2");
    save(&home, A, &[two_turns(), turn(5, 31, 1)].concat());
    assert_eq!(input(&get(&home.history(), A)), Some(31));
}

#[test]
fn the_index_outranks_the_rollouts_name_and_that_the_prompt() {
    let home = Home::new();
    let title = || get(&home.history(), A).title.unwrap();
    save(&home, A, &two_turns());
    assert_eq!(title(), "q1");
    let named = event("thread_name_updated", json!({"thread_name": "own"}));
    save(&home, A, &[two_turns(), vec![named]].concat());
    assert_eq!(title(), "own");
    let names = [(A, "old"), (A, "new"), (B, "other")];
    let names = names.map(|(id, name)| json!({"id": id, "thread_name": name}));
    home.write(".codex/session_index.jsonl", jsonl(&names));
    assert_eq!(title(), "new");
}

#[cfg(feature = "sqlite")]
#[test]
fn the_newest_state_database_names_a_thread() {
    let cases = [
        ("'named' AS name, 'other' AS title", "named"),
        ("'renamed' AS title, 'q1' AS first_user_message", "renamed"),
        ("'copy' AS title, 'copy' AS first_user_message", "q1"),
        ("'old schema' AS title", "old schema"),
    ];
    for (columns, expected) in cases {
        let home = Home::new();
        save(&home, A, &two_turns());
        for (version, columns) in [(9, "'stale' AS name"), (10, columns)] {
            let path = home.path(&format!(".codex/state_{version}.sqlite"));
            let create = format!("CREATE TABLE threads AS SELECT '{A}' AS id, {columns}");
            rusqlite::Connection::open(path).unwrap().execute_batch(&create).unwrap();
        }
        assert_eq!(get(&home.history(), A).title.as_deref(), Some(expected));
    }
}

#[test]
fn the_prompt_history_serves_threads_without_a_rollout() {
    let home = Home::new();
    save(&home, A, &two_turns());
    let entries = [(B, 60, "one"), (A, 61, "q1"), (B, 62, "two")];
    let entries = entries.map(|(id, ts, text)| json!({"session_id": id, "ts": ts, "text": text}));
    home.write(".codex/history.jsonl", jsonl(&entries));
    home.write(".codex/session_index.jsonl", jsonl(&[json!({"id": B, "thread_name": "lost"})]));
    assert_eq!(home.sessions().iter().map(marks).collect::<Vec<_>>(), ["one two", "q1 a1 q2 a2"]);
    let lost = get(&home.history(), B);
    assert_eq!((&*lost.format, lost.title.as_deref()), ("codex-history", Some("lost")));
    assert_eq!(lost.updated_at.unwrap().as_millis(), 62_000);
}

#[test]
fn damage_costs_only_its_own_line() {
    use DiagnosticCode::{BadField, BadRecord, TornTail, UnknownRecord};
    let lines = two_turns();
    let around = |odd: &str| format!("{}{odd}{}", jsonl(&lines[..5]), jsonl(&lines[5..]));
    let odd = |line: Value| around(&jsonl(&[line]));
    let cases = [
        (jsonl(&lines) + r#"{"timestamp":"20"#, TornTail, 10),
        (around("{\"type\":\n"), BadRecord, 6),
        (around(r#"{"timestamp":"20"#), BadRecord, 6),
        (odd(line("turn_context", json!({"model": 5}))), BadField, 6),
        (odd(line("novelty", json!({}))), UnknownRecord, 6),
        (odd(event("novelty", json!({}))), UnknownRecord, 6),
        (odd(completed("Novelty", json!({}))), UnknownRecord, 6),
        (odd(item("novelty", json!({}))), UnknownRecord, 6),
    ];
    for (text, code, line) in cases {
        let session = read_text(&text);
        assert_eq!((&*marks(&session), input(&session)), ("q1 a1 q2 a2", Some(30)));
        assert_eq!(diagnostics(&session), [(code, Some(line))]);
    }
}

#[test]
fn an_append_changes_no_id() {
    let lines =
        [vec![typed("q"), user("q"), call("c", "f"), output("c", "")], turn(2, 1, 1)].concat();
    let ids = |end| Vec::from_iter(read(&lines[..end]).messages().iter().map(|it| it.id.clone()));
    let all = ids(lines.len());
    assert_eq!(all.len(), 5);
    (0..lines.len()).for_each(|end| assert!(all.starts_with(&ids(end)), "{end} lines"));
}

#[test]
fn the_output_of_exec_json_is_no_rollout() {
    let lines =
        [json!({"type": "thread.started", "thread_id": A}), json!({"type": "turn.started"})];
    let error = agentscroll::read_bytes(jsonl(&lines)).unwrap_err();
    assert_eq!(error.code(), agentscroll::ErrorCode::UnknownFormat);
}
