use crate::common::{Home, counts, fixture, fixture_home, jsonl, script};
use agentscroll::formats::agents_window::ChatUri;
use agentscroll::{ChatKind, Detail, DiagnosticCode, Event, History, Part, Session};
use serde_json::{Value, json};
use std::collections::HashSet;

const KEY: &str = "copilot-cli:a6e17000-7b2c-4e90-8d15-6c4f0b9a3d00";
const CLIENT: &str = "vscode-agents-window";
const CATALOG: &str = ".config/Code/User/globalStorage/agent-host.db";

const SESSIONS: &str = "CREATE TABLE sessions (session_uri, provider, start_time, external);
    CREATE TABLE metadata (key, value);";

fn uri(chat: &str) -> String {
    let session = "claude:/host";
    ChatUri::peer(session, chat).or(ChatUri::default_chat(session, None)).unwrap().to_string()
}

/// A Claude Code transcript. A turn is `(id, minute, prompt)`, and costs 10 tokens in and 1 out.
fn claude(home: &Home, id: &str, cwd: &str, turns: &[(&str, u32, &str)]) {
    let (mut lines, mut parent) = (Vec::new(), Value::Null);
    for (turn, minute, prompt) in turns {
        let reply = json!({"id": format!("msg-{turn}"), "role": "assistant", "model": "m",
            "content": [{"type": "text", "text": "Yes"}],
            "usage": {"input_tokens": 10, "output_tokens": 1}});
        let prompt = json!({"role": "user", "content": prompt});
        for (uuid, message) in [(turn.to_string(), prompt), (format!("{turn}-a"), reply)] {
            lines.push(json!({"type": message["role"], "uuid": uuid, "parentUuid": parent,
                "sessionId": id, "cwd": cwd, "message": message,
                "timestamp": format!("2026-03-01T09:{minute:02}:00Z")}));
            parent = json!(uuid);
        }
    }
    home.write(&format!(".claude/projects/p/{id}.jsonl"), jsonl(&lines));
}

/// A `session.db` with these keys.
fn store(home: &Home, key: &str, values: &[(&str, &str)], more: &str) {
    let row = |(key, value): &(&str, &str)| {
        format!("INSERT INTO session_metadata (key, value) VALUES ('{key}', '{value}');")
    };
    let rows: String = values.iter().map(row).collect();
    let sql = format!(
        "CREATE TABLE IF NOT EXISTS session_metadata (key, value);
        CREATE TABLE IF NOT EXISTS turns (id, event_id);
        CREATE TABLE IF NOT EXISTS local_turns (turn_id, chat_uri, anchor_turn_id, seq, payload);
        {rows} {more}"
    );
    home.database(&format!(".config/Code/agentSessionData/{key}/session.db"), &sql);
}

fn peer(chat: &str, transcript: &str) -> Value {
    json!({"uri": uri(chat), "providerData": json!({"sdkSessionId": transcript}).to_string()})
}

/// The transcripts `a` and `b`, and the host's session, whose main chat is `a`.
fn two_transcripts(values: &[(&str, &str)]) -> Home {
    let home = Home::new();
    claude(&home, "a", "/kiln", &[("a1", 1, "One"), ("a2", 5, "Two")]);
    claude(&home, "b", "/kiln", &[("b1", 9, "Three")]);
    store(&home, "host", &[("defaultChatProviderData", r#"{"sdkSessionId":"a"}"#)], "");
    store(&home, "host", values, "");
    home
}

/// Each session as `id: chat chat`.
fn listed(history: &History) -> Vec<String> {
    let line = |session: &Session| {
        let chats: Vec<_> = session.chats.iter().map(|chat| &*chat.id).collect();
        format!("{}: {}", session.id, chats.join(" "))
    };
    history.list().unwrap().sessions.iter().map(line).collect()
}

fn problems(history: &History) -> Vec<DiagnosticCode> {
    history.scan().unwrap().diagnostics.iter().map(|it| it.code).collect()
}

#[test]
fn the_fixture_is_one_session_with_every_kind_of_chat() {
    let history = fixture_home().agents(["copilot-cli"]);
    let mut hosted = history.list().unwrap().sessions;
    hosted.retain(|session| session.id.starts_with("a6e17"));
    let [header] = &hosted[..] else { panic!("{hosted:?}") };
    assert_eq!((&*header.key, header.client.as_deref()), (KEY, Some(CLIENT)));
    assert_eq!((header.title.as_deref(), header.archived), (Some("Tenmoku cooling"), Some(true)));
    assert_eq!(header.project.as_deref(), Some("/home/dev/projects/kiln"));
    let chats: Vec<_> = header.chats.iter().map(|it| (it.kind, it.title.as_deref())).collect();
    assert_eq!(
        chats,
        [
            (ChatKind::Main, None),
            (ChatKind::Peer, Some("Shelves")),
            (ChatKind::Fork, Some("Slower still")),
            (ChatKind::Side, None),
            (ChatKind::Subagent, Some("Cooling rates")),
        ]
    );
    // Main 4600 and 100, subagent 300 and 5, peer 1100 and 13, fork 2000 and 50, side 3000 and 60.
    assert_eq!(counts(header.usage.as_ref().unwrap()), [11000, 0, 0, 228].map(Some));
    // 11 in the main chat, 4 in the peer, and 2 each in the others.
    assert_eq!((header.counts.prompts, header.counts.messages), (3, 21));
    assert_eq!(header.sources.len(), 6);

    let session = history.get(KEY).unwrap();
    let file = "/home/dev/projects/kiln/tenmoku.toml";
    assert_eq!(
        script(&session.chats[0])[2..8],
        [
            &*format!("tool: result ok Updated. | edit update {file}"),
            "assistant: It now cools at 80 degrees an hour.",
            "user: !make check",
            r#"assistant: call terminal "make check""#,
            "tool: result ok 3 schedules are sound.",
            "user: Which other glazes cool fast?",
        ]
    );
    let Part::FileEdit(edit) = &session.messages()[2].parts[1] else { panic!() };
    assert_eq!([edit.old.as_deref(), edit.new.as_deref()], [Some("cool = 150"), Some("cool = 80")]);
    let side = &session.chats[3];
    assert!(side.messages[..4].iter().all(|message| message.inherited));
    assert_eq!(
        script(side)[4..],
        ["user: context side-chat-context | Why so slow?", "assistant: Iron crystals need time."]
    );
    let parent = side.parent.as_ref().unwrap();
    assert_eq!(
        (&*parent.chat_id, parent.selection.as_deref()),
        ("main", Some("80 degrees an hour"))
    );
    assert_eq!(parent.message_id.as_ref(), Some(&session.messages()[3].id));
    assert!(agentscroll::raw(&session.messages()[4].refs[0]).unwrap().starts_with(b"{\"id\""));
}

#[test]
fn every_call_gives_the_same_session() {
    let history = fixture_home().agents(["copilot-cli"]);
    let session = history.get(KEY).unwrap();
    for key in ["a6e17000", "a6e17003-7b2c-4e90-8d15-6c4f0b9a3d03", "copilot-cli:a6e17002", "a6e17"]
    {
        assert_eq!(history.get(key).unwrap(), session, "{key}");
    }
    assert!(history.sessions().any(|it| it.unwrap() == session));
    let mut header = session.clone();
    header.detail = Detail::Summary;
    header.chats.iter_mut().for_each(|chat| chat.messages.clear());
    assert!(history.list().unwrap().sessions.contains(&header));

    let (mut chats, mut ids) = (Vec::new(), HashSet::new());
    for event in history.stream() {
        match event.unwrap() {
            Event::ChatStart { session, chat, .. } if &*session == KEY => chats.push(chat),
            Event::Message { session, chat, message, .. } if &*session == KEY => {
                assert!(chats.contains(&chat) && ids.insert(message.id));
            }
            _ => {}
        }
    }
    assert!(chats.iter().map(|id| &**id).eq(session.chats.iter().map(|chat| &*chat.id)));
    // The fork and the side chat have each copied four.
    assert_eq!(ids.len(), 21 + 8);

    let given =
        History::of([fixture("home/.copilot"), fixture("home/.config/Code/agentSessionData")]);
    assert_eq!(given.get(KEY).unwrap(), session);
}

#[test]
fn filters_see_the_whole_session() {
    let home = two_transcripts(&[("peerChats", &json!([peer("c", "b")]).to_string())]);
    let since = |time: &str| home.history().since(format!("2026-03-01T{time}Z").parse().unwrap());
    for (history, is_kept) in [
        (since("09:09:00"), true),
        (since("09:09:01"), false),
        (home.history().project("/kiln"), true),
        (home.history().project("/wheel"), false),
        (home.history().agents(["claude-code"]), true),
        (home.history().agents(["codex"]), false),
    ] {
        assert_eq!(listed(&history), ["host: main c"][..is_kept.into()], "{history:?}");
    }
    let locations = home.history().locations().unwrap();
    let own = locations.iter().filter(|it| it.agent.as_deref() == Some(CLIENT));
    assert!(own.clone().any(|it| it.path == home.path(CATALOG) && !it.exists));
    assert_eq!(own.map(|it| it.files).sum::<u64>(), 1);
}

#[test]
fn one_list_of_chats_counts_in_each_generation() {
    let link = |id| json!({"sdkSessionId": id}).to_string();
    let (stored, main) = (json!([peer("stored", "b")]).to_string(), uri("default"));
    let row = format!("{SESSIONS} INSERT INTO sessions VALUES ('claude:/host', 'claude', 1, 0);");
    let first = format!(
        "{row} CREATE TABLE session_chat_catalogs (session_uri, revision);
        INSERT INTO session_chat_catalogs VALUES ('claude:/host', 1);
        CREATE TABLE session_chats (session_uri, chat_uri, chat_order, provider_data);
        INSERT INTO session_chats VALUES ('claude:/host', '{}', 1, NULL), ('claude:/host', '{}', 0, '{}');",
        uri("unsent"),
        uri("first"),
        link("b"),
    );
    let second = format!(
        "{first} ALTER TABLE session_chat_catalogs ADD authority_version DEFAULT 2;
        ALTER TABLE session_chat_catalogs ADD default_chat_uri DEFAULT 'ahp-chat:/m';
        CREATE TABLE chats_v2 (chat_uri, owner_session_uri, chat_order, provider_data, tombstoned);
        INSERT INTO chats_v2 VALUES ('ahp-chat:/main', 'claude:/host', 0, '{}', 0),
            ('ahp-chat:/m', 'claude:/host', 1, '{}', 0), ('ahp-chat:/x', 'claude:/host', 2, NULL, 1),
            ('ahp-chat:/private', 'claude:/host', NULL, NULL, 0);",
        link("b"),
        link("a"),
    );
    let mark = |key| format!("{row} INSERT INTO metadata VALUES ('{key}', 'true')");
    let backing = format!("{row} INSERT INTO sessions VALUES ('claude:/b', 'claude', 1, 0)");
    let plain = &["a: main", "b: main"][..];
    for (catalog, expected) in [
        (None, &["host: main stored"][..]),
        (Some(row.clone()), &["host: main stored"]),
        (Some(backing), &["host: main stored"]),
        (Some(first), &["host: main first unsent"]),
        (Some(second), &["host: main main~"]),
        (Some(mark("sessionTombstone:claude:/host")), plain),
        (Some(mark("sessionsV2Excluded:claude:claude:/host")), plain),
    ] {
        let home = two_transcripts(&[("peerChats", &stored)]);
        catalog.iter().for_each(|sql| drop(home.database(CATALOG, sql)));
        assert_eq!(listed(&home.history()), expected, "{catalog:?}");
        assert_eq!(problems(&home.history()), [], "{catalog:?}");
        assert_eq!(home.history().scan().unwrap().totals.usage.input, Some(30));
    }

    let home = two_transcripts(&[("claude.chats", r#"{"older": {"sdkSessionId": "b"}}"#)]);
    assert_eq!(listed(&home.history()), ["host: main older"]);
    let [title, source] = ["", "Source"].map(|it| format!("customChatTitle{it}:{}", uri("stored")));
    let home = two_transcripts(&[("peerChats", &stored), (&title, ""), (&source, "")]);
    assert_eq!(listed(&home.history()), ["host: main", "b: main"]);
    let own = format!("customChatTitle:{main}");
    let home =
        two_transcripts(&[("peerChats", &stored), (&title, "T"), (&own, "M"), ("isDone", "true")]);
    let session = home.sessions().remove(0);
    let titles: Vec<_> = session.chats.iter().map(|chat| chat.title.as_deref()).collect();
    assert_eq!((titles, session.archived), (vec![Some("M"), Some("T")], Some(true)));
}

#[test]
fn a_surprise_leaves_the_plain_transcripts() {
    let stored = json!([peer("c", "b")]).to_string();
    let cut = json!([{"uri": uri("c"), "providerData": "{\"cut"}]).to_string();
    let changes: [&dyn Fn(&Home); 6] = [
        &|home| drop(home.write(CATALOG, "no database".repeat(99))),
        &|home| drop(home.database(CATALOG, "CREATE TABLE sessions_v9 (uri)")),
        &|home| drop(home.write(".config/Code/agentSessionData/host/session.db", [7; 999])),
        &|home| store(home, "host", &[], "ALTER TABLE session_metadata RENAME value TO v"),
        &|home| store(home, "host", &[("peerChats", "{}")], ""),
        &|home| store(home, "host", &[("peerChats", &cut)], ""),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let home = two_transcripts(&[("peerChats", &stored)]);
        change(&home);
        assert_eq!(listed(&home.history()), ["a: main", "b: main"], "{number}");
        assert_eq!(problems(&home.history()), [DiagnosticCode::UnreadableSource], "{number}");
        assert_eq!(home.history().stream().messages().map(Result::unwrap).count(), 6);
    }
}

#[test]
fn each_call_counts_once_whatever_value_or_column_is_damaged() {
    let id = KEY.strip_prefix("copilot-cli:").unwrap();
    let (home, store) = (Home::new(), format!(".config/Code/agentSessionData/{id}/session.db"));
    let copy = |path: &str| home.write(path, std::fs::read(fixture("home").join(path)).unwrap());
    for n in 1..=4 {
        copy(&format!(
            ".copilot/session-state/a6e1700{n}-7b2c-4e90-8d15-6c4f0b9a3d0{n}/events.jsonl"
        ));
    }
    for database in [CATALOG, &store] {
        copy(CATALOG);
        copy(&store);
        let connection = crate::common::sql::open(&home.path(database));
        let sql = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c";
        let columns: Vec<(String, String)> = (connection.prepare(sql).unwrap())
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))
            .unwrap()
            .map(Result::unwrap)
            .collect();
        drop(connection);
        for (table, column) in columns {
            let changes = ["NULL", "x'ff00'", "'{\"cut'", "9223372036854775807"]
                .map(|value| format!("UPDATE OR IGNORE {table} SET {column} = {value}"));
            for change in
                changes.iter().chain([&format!("ALTER TABLE {table} RENAME {column} TO c")])
            {
                copy(database);
                home.database(database, change);
                let sessions = home.history().agents(["copilot-cli"]).sessions();
                let sessions: Vec<_> = sessions.map(Result::unwrap).collect();
                let usage = sessions.iter().filter_map(|session| session.usage.as_ref()?.output);
                assert_eq!(usage.sum::<u64>(), 228, "{change}");
            }
        }
    }
}

#[test]
fn a_missing_transcript_is_reported_and_its_session_stays() {
    let home = two_transcripts(&[("peerChats", &json!([peer("c", "b")]).to_string())]);
    for (gone, messages, missing) in [("a", [0, 2], 1), ("b", [0, 0], 2)] {
        std::fs::remove_file(home.path(&format!(".claude/projects/p/{gone}.jsonl"))).unwrap();
        let session = home.history().get("claude-code:host").unwrap();
        assert!(session.chats.iter().map(|chat| chat.messages.len()).eq(messages));
        assert_eq!(problems(&home.history()), vec![DiagnosticCode::MissingSource; missing]);
        assert_eq!(home.history().scan().unwrap().agents[0].totals.sessions, 1);
    }
    // This one never began.
    store(&home, "unused", &[("claude.model", "m")], "");
    assert_eq!(listed(&home.history()), ["host: main c"]);
}

#[test]
fn the_key_stays_as_chats_are_added_and_is_never_another_sessions() {
    let home = two_transcripts(&[("customTitle", "Kiln")]);
    store(&home, "a", &[("claude.model", "m")], "");
    assert_eq!(listed(&home.history()), ["host: main", "b: main"]);
    assert_eq!(home.history().get("a").unwrap().interactive, Some(true));
    store(&home, "host", &[("peerChats", &json!([peer("c", "b")]).to_string())], "");
    assert_eq!(listed(&home.history()), ["host: main c"]);
    claude(&home, "host", "/kiln", &[("h1", 0, "Abandoned")]);
    assert_eq!(listed(&home.history()), ["host: main", "a: main c"]);
}

#[test]
fn the_catalog_describes_a_session_unless_its_own_database_does() {
    let home = two_transcripts(&[]);
    let payload = json!({"payloadVersion": 1, "data": {"summary": "Copy", "isArchived": true,
        "project": {"uri": "file:///c%3A/repo"}, "workingDirectories": ["file:///c%3A/tree"],
        "_meta": {"git": {"branchName": "glaze"}}}});
    let described = |catalog: &str| {
        home.database(CATALOG, catalog);
        let Session { title, archived, project, folders, git, .. } = home.sessions().remove(0);
        let branch = git.and_then(|git| git.branch).unwrap_or_default();
        format!(
            "{} {} {} {} {branch}",
            title.unwrap(),
            archived.unwrap(),
            project.unwrap(),
            folders.join(",")
        )
    };
    let interim = "CREATE TABLE sessions_v2 (session_uri, provider, title, chats_json);
        INSERT INTO sessions_v2 VALUES ('claude:/host', 'claude', 'Interim', '[]')";
    assert_eq!(described(interim), "Interim false /kiln /kiln ");
    let copy = format!(
        "ALTER TABLE sessions_v2 ADD payload; UPDATE sessions_v2 SET payload = '{payload}'"
    );
    assert_eq!(described(&copy), r"Copy true c:\repo /kiln,c:\tree glaze");
    let of_a_turn = "ALTER TABLE session_metadata ADD turn_id;
        INSERT INTO session_metadata VALUES ('customTitle', 'Of a turn', 't')";
    store(&home, "host", &[("customTitle", "Own"), ("isArchived", "")], of_a_turn);
    assert!(described("").starts_with("Own false"));
    let moved = "CREATE TABLE session_state_values (session_uri, key, value);
        INSERT INTO session_state_values VALUES ('claude:/host', 'customTitle', 'Moved')";
    assert!(described(moved).starts_with("Moved false"));
}

#[test]
fn a_scratch_folder_is_no_project() {
    let home = two_transcripts(&[("agentHost.workspaceless", "true")]);
    claude(&home, "b", "/home/dev/.copilot/chats/1", &[("b1", 9, "Three")]);
    let projects: Vec<_> = home.sessions().into_iter().map(|it| (it.id, it.project)).collect();
    assert_eq!(projects, [("host".to_owned(), None), ("b".to_owned(), None)]);
}

#[test]
fn copies_with_new_ids_are_known_from_the_host() {
    let body = "Quoted: </side-chat-context> 🏺";
    let wrapped = format!(
        "<side-chat-context>\nlength=31\n{body}\n</side-chat-context>\n\nIs </side-chat-context> a tag?"
    );
    let branch = |chat, kind, inherited: Option<&str>| {
        let mut chat = peer(chat, chat);
        chat["origin"] = json!({"kind": kind, "chat": uri("default"), "turnId": "a1"});
        chat["inheritedTurnId"] = json!(inherited);
        chat
    };
    let chats = json!([branch("b", "fork", Some("t9")), branch("s", "sideChat", None)]);
    let home = two_transcripts(&[("peerChats", &chats.to_string())]);
    claude(&home, "b", "/kiln", &[("x1", 1, "One"), ("x2", 7, "Own")]);
    claude(&home, "s", "/kiln", &[("y1", 1, "One"), ("y2", 8, &wrapped)]);
    store(&home, "b-Y2xhdWRlOi9ob3N0", &[], "INSERT INTO turns VALUES ('t9', 'x1')");
    let session = home.sessions().remove(0);
    let copied = ["user (inherited): One", "assistant (inherited): Yes"];
    assert_eq!(script(&session.chats[1]), [&copied[..], &["user: Own", "assistant: Yes"]].concat());
    let own =
        ["user: context side-chat-context | Is </side-chat-context> a tag?", "assistant: Yes"];
    assert_eq!(script(&session.chats[2]), [copied, own].concat());
    assert_eq!(session.chats[1].messages[1].parent_id.as_deref(), Some("b/x1"));
    assert_eq!(home.history().scan().unwrap().totals.usage.input, Some(40));
}

#[test]
fn a_fork_of_a_chats_transcript_names_the_hosts_session() {
    let home = two_transcripts(&[("peerChats", &json!([peer("c", "b")]).to_string())]);
    claude(&home, "f", "/kiln", &[("b1", 9, "Three"), ("f1", 20, "Four")]);
    let fork = home.history().get("f").unwrap();
    assert_eq!(fork.forked_from.unwrap().key.as_deref(), Some("claude-code:host"));
    assert_eq!(home.history().scan().unwrap().totals.usage.input, Some(40));
}

#[test]
fn a_local_turn_follows_its_anchor_or_else_its_time() {
    let home = two_transcripts(&[]);
    let turn = |text: &str, minute: u32, parts: Value| {
        json!({"message": {"text": text}, "responseParts": parts, "state": "complete",
            "startedAt": format!("2026-03-01T09:{minute:02}:30Z")})
    };
    let parts = json!([{"kind": "markdown", "content": "Re"}, {"kind": "markdown", "content": "named"},
        {"kind": "hologram"}]);
    let rows = [
        ("'gone'", turn("/late", 30, json!([])).to_string()),
        ("'gone'", turn("/timed", 2, json!([])).to_string()),
        ("NULL", turn("/rename", 0, parts).to_string()),
        ("'a2'", "{\"cut".to_owned()),
    ];
    for (seq, (anchor, payload)) in rows.iter().enumerate() {
        let row = format!("'l{seq}', '{}', {anchor}, {seq}, '{payload}'", uri("default"));
        store(&home, "host", &[], &format!("INSERT INTO local_turns VALUES ({row})"));
    }
    let session = home.sessions().remove(0);
    let said =
        script(&session.chats[0]).join(", ").replace("user: ", "").replace("assistant: ", "");
    assert_eq!(said, "/rename, Renamed | other hologram, One, Yes, /timed, Two, Yes, /late");
    assert_eq!(session.updated_at.unwrap().to_string(), "2026-03-01T09:30:30.000Z");
    let codes: Vec<_> = session.diagnostics.iter().map(|it| (it.code, it.count)).collect();
    assert_eq!(codes, [(DiagnosticCode::UnknownRecord, 1), (DiagnosticCode::BadRecord, 1)]);
}

#[test]
fn each_type_of_edit_follows_its_result() {
    let home = Home::new();
    let event = |kind, data| json!({"type": kind, "data": data, "parentId": null});
    let call = json!({"toolCallId": "t", "name": "bash", "arguments": {}});
    let events = [
        event("session.start", json!({"sessionId": "s"})),
        event("assistant.message", json!({"toolRequests": [call]})),
        event("tool.execution_complete", json!({"toolCallId": "t", "success": true})),
    ];
    home.write(".copilot/session-state/s/events.jsonl", jsonl(&events));
    let edits = "CREATE TABLE file_edits
            (tool_call_id, file_path, edit_type, original_path, before_content, after_content);
        INSERT INTO file_edits VALUES ('t', '/z', 'create', NULL, x'', 'new'), ('u', '/u', NULL, NULL, '', ''),
            ('t', '/b', 'rename', '/a', 'old', x'ff'), ('t', '/c', 'delete', NULL, 'old', NULL)";
    store(&home, "s", &[], edits);
    let edit = |part: &Part| match part {
        Part::FileEdit(it) => {
            Some(format!("{} {} {:?}", it.op, it.path, [&it.old_path, &it.old, &it.new]))
        }
        _ => None,
    };
    assert_eq!(
        home.sessions()[0].messages()[1].parts.iter().filter_map(edit).collect::<Vec<_>>(),
        [
            r#"create /z [None, None, Some("new")]"#,
            r#"rename /b [Some("/a"), Some("old"), None]"#,
            r#"delete /c [None, Some("old"), None]"#,
        ]
    );
}

#[test]
fn codex_is_found_by_its_thread_and_a_discovered_session_keeps_its_client() {
    let home = Home::new();
    let thread = |n| format!("0196aaaa-0000-7000-8000-00000000000{n}");
    for n in 1..=3 {
        let line = |kind, payload| json!({"timestamp": format!("2026-03-01T09:0{n}:00Z"), "type": kind, "payload": payload});
        let lines = [
            line(
                "session_meta",
                json!({"id": thread(n), "cwd": "/kiln", "originator": "codex_cli_rs"}),
            ),
            line("event_msg", json!({"type": "user_message", "message": format!("Cone {n}?")})),
        ];
        let name = format!("rollout-2026-03-01T09-0{n}-00-{}.jsonl", thread(n));
        home.write(&format!(".codex/sessions/2026/03/01/{name}"), jsonl(&lines));
    }
    let peers = json!([{"uri": "ahp-chat:/c", "providerData": r#"{"sessionId":"runtime"}"#}]);
    store(&home, "host", &[("codex.threadId", &thread(1)), ("peerChats", &peers.to_string())], "");
    store(&home, "runtime", &[("codex.threadId", &thread(2))], "");
    store(&home, &thread(3), &[("customTitle", "Found")], "");
    let rows = format!(
        "{SESSIONS} INSERT INTO sessions VALUES ('ahp-session:/host', 'codex', 1, 0),
        ('codex:/{}', 'codex', 1, 1), ('codex:/gone', 'codex', 1, 1), ('new:/1', 'new', 1, 0)",
        thread(3)
    );
    home.database(CATALOG, &rows);
    assert_eq!(
        listed(&home.history()),
        ["host: main c".to_owned(), format!("{}: main", thread(3))]
    );
    let sessions = home.sessions();
    assert_eq!(script(&sessions[0].chats[1]), ["user: Cone 2?"]);
    assert_eq!(sessions[1].title.as_deref(), Some("Found"));
    assert_ne!(sessions[1].client.as_deref(), Some(CLIENT));
    let diagnosis = home.history().diagnose().unwrap();
    assert_eq!(diagnosis.scan.diagnostics, []);
    assert_eq!(diagnosis.notes[0].message, "unknown provider `new`");
}
