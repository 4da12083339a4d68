use super::*;

fn saying(text: &str) -> Value {
    flat(json!([request(text, json!({}))]))
}

fn log(session: Value) -> String {
    jsonl(&[json!({"kind": 0, "v": session})])
}

fn chat_file(extension: &str) -> String {
    format!("{STORAGE}/chatSessions/{ID}.{extension}")
}

fn transcript(events: &[(&str, Value)]) -> String {
    let start = [("session.start", json!({"sessionId": ID, "vscodeVersion": "1.112.0"}))];
    let line = |(at, (kind, data)): (usize, &(&str, Value))| {
        json!({"type": kind, "data": data, "id": format!("e{at}"), "parentId": null,
            "timestamp": format!("2026-03-01T00:00:{at:02}Z")})
    };
    jsonl(&start.iter().chain(events).enumerate().map(line).collect::<Vec<_>>())
}

fn only(home: &Home) -> Session {
    let [session] = <[Session; 1]>::try_from(home.sessions()).unwrap();
    session
}

#[test]
fn the_log_wins_then_the_flat_file_then_the_transcript() {
    let home = Home::new();
    let stub = home.write(&chat_file("jsonl"), log(flat(json!([]))));
    assert_eq!(home.sessions(), []);
    let events = transcript(&[("user.message", json!({"content": "transcript"}))]);
    for (file, content, winner) in [
        (format!("{STORAGE}/GitHub.copilot-chat/transcripts/{ID}.jsonl"), events, "transcript"),
        (chat_file("json"), saying("flat").to_string(), "flat"),
        (chat_file("jsonl"), log(saying("log")), "log"),
    ] {
        home.write(&file, content);
        assert_eq!(only(&home).title.as_deref(), Some(winner));
        assert_eq!(agentscroll::read(&stub).unwrap().title.as_deref(), Some(winner));
    }
}

#[test]
fn the_project_comes_from_the_workspace() {
    let ran = terminal("p", "ls", json!({"cwd": uri("/srv/kiln/tests")}));
    let content = flat(json!([request("ask", json!({"response": [ran]}))])).to_string();
    for (file, about, project) in [
        ("workspace.json", json!({"folder": "file:///c%3A/my%20kiln"}), Some(r"c:\my kiln")),
        ("workspace.json", json!({"folder": "vscode-remote://wsl%2Bu/home/k"}), Some("/home/k")),
        (
            "workspace.json",
            json!({"workspace": "file:///a.code-workspace"}),
            Some("/a.code-workspace"),
        ),
        ("meta.json", json!({"name": "kiln"}), Some("/srv/kiln")),
        ("meta.json", json!({"name": "wheel"}), None),
    ] {
        let home = Home::new();
        home.write(&chat_file("json"), &content);
        home.write(&format!("{STORAGE}/{file}"), about.to_string());
        assert_eq!(only(&home).project.as_deref(), project);
    }
    let own = read(with(saying("ask"), json!({"workingDirectory": "file:///srv/k"})));
    assert_eq!(own.cwd.as_deref(), Some("/srv/k"));
}

#[test]
fn a_transcript_gives_each_call_once_in_either_order() {
    let announce = |id| {
        (
            "assistant.message",
            json!({"reasoningText": "Hm.",
            "toolRequests": [{"toolCallId": id, "name": "look", "arguments": "1"}]}),
        )
    };
    let start = |id| {
        ("tool.execution_start", json!({"toolCallId": id, "toolName": "look", "arguments": 2}))
    };
    let session = read_odd(transcript(&[
        announce("a__vscode-1"),
        start("a"),
        ("tool.execution_complete", json!({"toolCallId": "a", "success": false})),
        start("b"),
        announce("b"),
        ("session.nap", json!({})),
    ]));
    assert_eq!(
        lines(&session),
        [
            "assistant: reasoning Hm. | call look 1",
            "tool: result error",
            "assistant: call look 2",
            "assistant: reasoning Hm.",
        ]
    );
    assert_eq!(results(&session)[0].call_id, calls(&session)[0].id);
    assert_eq!(codes(&session), [UnknownRecord]);
}

/// Each call is its time after `T`, and its input, cached share and output.
fn debug_log(home: &Home, name: &str, calls: &[[i64; 4]]) {
    let entry = |[after, input, cached, output]: &[i64; 4]| {
        json!({"ts": T + after, "type": "llm_request", "spanId": "s", "attrs":
            {"model": "m", "inputTokens": input, "cachedTokens": cached, "outputTokens": output}})
    };
    let mut entries: Vec<_> = calls.iter().map(entry).collect();
    entries.push(json!({"ts": T, "type": "tool_call", "spanId": "t", "attrs": {}}));
    home.write(
        &format!("{STORAGE}/GitHub.copilot-chat/debug-logs/{ID}/{name}.jsonl"),
        jsonl(&entries),
    );
}

fn timed(id: &str, start: i64, more: Value) -> Value {
    let state = json!({"value": 1, "completedAt": T + start + 900});
    request(id, with(json!({"timestamp": T + start, "modelState": state}), more))
}

#[test]
fn a_debug_log_takes_the_place_of_the_turns_counts() {
    let own = json!({"promptTokens": 200, "completionTokens": 30, "copilotCredits": 2});
    let home = Home::new();
    let path = home.write(&chat_file("jsonl"), log(flat(json!([timed("ask", 1000, own)]))));
    let read = || at_every_level(|reader| reader.read(&path));

    debug_log(&home, "main", &[[1500, 200, 150, 20]]);
    let trimmed = read().usage.unwrap();
    assert_eq!((counts(&trimmed), trimmed.partial), ([Some(50), Some(150), None, Some(30)], true));

    debug_log(&home, "main", &[[1100, 100, 0, 10], [1500, 200, 150, 20]]);
    debug_log(&home, "title-x", &[[5000, 7, 0, 1]]);
    let session = read();
    let total = session.usage.as_ref().unwrap();
    assert_eq!(counts(total), [Some(100 + 50 + 7), Some(150), None, Some(10 + 20 + 1)]);
    assert_eq!((total.costs[0].amount, total.partial), (2.0, false));
    let scopes: Vec<_> = session.messages()[1].usage.iter().map(|usage| usage.scope).collect();
    assert_eq!(scopes, [UsageScope::Call, UsageScope::Call, UsageScope::Turn]);
    assert_eq!(lines(&session), ["user: ask", "assistant:", "system:"]);

    let alone = Reader::new().companions(false).read(&path).unwrap();
    assert_eq!(counts(&alone.usage.unwrap()), [Some(200), None, None, Some(30)]);
}

#[test]
fn a_compaction_counts_once_whether_the_debug_log_covers_it_or_not() {
    let compacted = |tokens| {
        let summary = json!({"toolCallRoundId": "r", "usage": {"prompt_tokens": tokens}});
        json!({"result": {"metadata": {"toolCallRounds": [{"id": "r"}], "summary": summary}}})
    };
    let turns = json!([timed("a", 1000, compacted(40)), timed("b", 3000, compacted(500))]);
    let home = Home::new();
    home.write(&chat_file("jsonl"), log(flat(turns)));
    debug_log(&home, "main", &[[3100, 500, 0, 0]]);
    assert_eq!(only(&home).usage.unwrap().input, Some(40 + 500));
}

#[test]
fn a_turn_that_never_ended_takes_no_call_of_the_next() {
    let crashed = request("a", json!({"modelState": {"value": 0}, "completionTokens": 3}));
    let turns = json!([crashed, timed("b", 3000, json!({"completionTokens": 20}))]);
    let home = Home::new();
    home.write(&chat_file("jsonl"), log(flat(turns)));
    debug_log(&home, "main", &[[1100, 1, 0, 3], [3100, 1, 0, 20]]);
    let session = only(&home);
    let usage = session.messages().iter().flat_map(|message| &message.usage);
    assert_eq!(usage.map(|it| it.tokens.output).collect::<Vec<_>>(), [Some(3), Some(20)]);
}

#[test]
fn a_debug_log_gives_a_transcript_its_usage() {
    let home = Home::new();
    let events =
        [("user.message", json!({"content": "a"})), ("assistant.message", json!({"content": "b"}))];
    home.write(
        &format!("{STORAGE}/GitHub.copilot-chat/transcripts/{ID}.jsonl"),
        transcript(&events),
    );
    debug_log(&home, "main", &[[1500, 10, 4, 2]]);
    let session = only(&home);
    assert_eq!(last(&session).model.as_deref(), Some("m"));
    assert_eq!(counts(&last(&session).usage[0].tokens), [Some(6), Some(4), None, Some(2)]);
}

#[cfg(feature = "sqlite")]
mod database {
    use super::*;

    const SECRET: &str = "marker-secret-7f3a";

    fn database(home: &Home, key: &str, value: Value) -> std::path::PathBuf {
        let path = home.write(&format!("{STORAGE}/state.vscdb"), "");
        let sql = format!(
            "CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
             INSERT INTO ItemTable VALUES ('secret://github', '{SECRET}'), ('{key}', '{value}');"
        );
        rusqlite::Connection::open(&path).unwrap().execute_batch(&sql).unwrap();
        path
    }

    #[test]
    fn the_legacy_row_holds_sessions_and_no_other_row_is_shown() {
        let home = Home::new();
        let unnamed = |text| json!({"requests": [{"message": text, "response": "Yes."}]});
        let row = json!([saying("row"), unnamed("one"), unnamed("two")]);
        let path = database(&home, "interactive.sessions", row);
        let before = std::fs::read(&path).unwrap();

        let sessions = agentscroll::read_all(&path).unwrap();
        assert_eq!(
            sessions.iter().map(lines).collect::<Vec<_>>(),
            [
                &["user: row"][..],
                &["user: one", "assistant: Yes."],
                &["user: two", "assistant: Yes."],
            ]
        );
        assert_eq!(sessions[0].format, "copilot-chat-database");
        let raw = agentscroll::raw(&sessions[0].messages()[0].refs[0]).unwrap();
        assert_eq!(raw, br#"{"text":"row"}"#);
        let refusal = agentscroll::read(&path).unwrap_err();
        assert_eq!(refusal.code(), agentscroll::ErrorCode::ManySessions);

        // The editor copies the row to files, and leaves it there.
        home.write(&chat_file("json"), saying("file").to_string());
        let mut titles: Vec<_> = home.sessions().into_iter().filter_map(|it| it.title).collect();
        titles.sort();
        assert_eq!(titles, ["file", "one", "two"]);

        let found = (agentscroll::validate(&path), home.history().diagnose(), home.sessions());
        assert!(!format!("{sessions:?} {refusal:?} {found:?}").contains(SECRET));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }

    #[test]
    fn a_bad_element_of_the_row_costs_only_itself() {
        let home = Home::new();
        database(&home, "interactive.sessions", json!([null, 7, saying("row")]));
        assert_eq!(lines(&only(&home)), ["user: row"]);
        let reported = home.history().list().unwrap().diagnostics;
        assert!(reported.iter().any(|it| it.code == BadRecord), "{reported:?}");
    }

    #[test]
    fn the_index_gives_only_titles() {
        for (stored, indexed, title) in [
            (None, "Indexed", "Indexed"),
            (None, "New Chat", "ask"),
            (Some("Own"), "Indexed", "Own"),
        ] {
            let home = Home::new();
            let entries = json!({ID: {"title": indexed}, "gone": {"title": "No file"}});
            database(
                &home,
                "chat.ChatSessionStore.index",
                json!({"version": 1, "entries": entries}),
            );
            home.write(
                &chat_file("jsonl"),
                log(with(saying("ask"), json!({"customTitle": stored}))),
            );
            assert_eq!(only(&home).title.as_deref(), Some(title));
        }
    }
}
