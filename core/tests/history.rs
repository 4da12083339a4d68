//! Discovery, filters, merging, progress, cancellation and retries.

mod common;

use agentscroll::{Cancel, DiagnosticCode, ErrorCode, Event, History, Progress};
use common::{Home, counts, jsonl};
use serde_json::{Value, json};
use std::io::Write;
use std::sync::{Arc, Mutex};

const A: &str = "aaaaaaaa-0000-4000-8000-000000000000";
const B: &str = "bbbbbbbb-0000-4000-8000-000000000000";
const CHATS: &str = ".config/Code/User/workspaceStorage";

/// A prompt and a reply that costs `day` output tokens.
fn turn(day: u32, cwd: &str) -> [Value; 2] {
    let (time, id) = (format!("2026-03-{day:02}T10:00:00Z"), |kind| format!("{kind}-{day:020}"));
    let reply = json!({"id": id("msg"), "content": [{"type": "text", "text": "Done."}], "usage": {"output_tokens": day}});
    [
        json!({"type": "user", "uuid": id("u"), "isSidechain": false, "timestamp": time, "cwd": cwd, "message": {"content": format!("Day {day}")}}),
        json!({"type": "assistant", "uuid": id("a"), "parentUuid": id("u"), "timestamp": time, "message": reply}),
    ]
}

fn claude(home: &Home, id: &str, days: &[u32], cwd: &str) -> std::path::PathBuf {
    let lines: Vec<_> = days.iter().flat_map(|day| turn(*day, cwd)).collect();
    home.write(&format!(".claude/projects/p/{id}.jsonl"), jsonl(&lines))
}

fn copilot(id: &str, prompts: &[&str]) -> Value {
    let request = |(n, text): (usize, &&str)| json!({"requestId": text, "timestamp": 1_772_000_000_000 + n, "message": {"text": text}});
    json!({"version": 3, "sessionId": id, "creationDate": 1_772_000_000_000_u64, "requests": prompts.iter().enumerate().map(request).collect::<Vec<_>>()})
}

fn ids(history: History) -> Vec<String> {
    history.list().unwrap().sessions.into_iter().map(|session| session.id).collect()
}

#[test]
fn a_home_is_read_in_the_layouts_of_all_systems() {
    let home = Home::new();
    let roots = [
        ".config/VSCodium",
        "Library/Application Support/Code - Insiders",
        "AppData/Roaming/Code",
        ".vscode-server/data",
        ".local/share/code-server",
        ".var/app/com.visualstudio.code/config/Code",
    ];
    for (n, root) in roots.iter().enumerate() {
        let path = format!("{root}/User/globalStorage/emptyWindowChatSessions/{n}.json");
        home.write(&path, copilot(&n.to_string(), &["hi"]).to_string());
    }
    home.write(
        "portable/data/user-data/User/workspaceStorage/w/chatSessions/6.json",
        copilot("6", &["hi"]).to_string(),
    );
    assert_eq!(ids(home.history()), ["0", "1", "2", "3", "4", "5"]);
    assert_eq!(ids(home.history().roots([home.path("portable")])).len(), 7);
    assert_eq!(ids(History::of([home.path("portable")])), ["6"]);
    assert_eq!(History::at(home.path("nowhere")).scan().unwrap_err().code(), ErrorCode::NotFound);
}

#[test]
fn filters_keep_what_they_say() {
    let home = Home::new();
    claude(&home, A, &[1, 5], "/work/kiln");
    claude(&home, B, &[3], r"C:\Work\kiln-2");
    home.write(
        &format!("{CHATS}/w/chatSessions/undated.json"),
        r#"{"sessionId":"undated","requests":[{"message":"hi"}]}"#,
    );
    home.write(&format!("{CHATS}/w/chatSessions/empty.json"), copilot("empty", &[]).to_string());
    let since = |time: &str| ids(home.history().since(time.parse().unwrap()));
    assert_eq!(ids(home.history()), ["undated", A, B]);
    assert_eq!(ids(home.history().include_empty(true)), ["undated", "empty", A, B]);
    assert_eq!(since("2026-03-05T10:00:00Z"), ["undated", A]);
    assert_eq!(since("2026-03-05T10:00:01Z"), ["undated"]);
    assert_eq!(ids(home.history().agents(["claude-code"])), [A, B]);
    assert_eq!(ids(home.history().project("/work/x/../")), [A]);
    assert_eq!(ids(home.history().project("/work/ki")), [""; 0]);
    assert_eq!(ids(home.history().project("c:/work")), [B]);
    assert_eq!(
        home.history().agents(["clippy"]).scan().unwrap_err().code(),
        ErrorCode::InvalidArgument
    );
    assert_eq!(home.history().sources().unwrap().len(), 4);
}

#[test]
fn a_forks_copies_count_once_whatever_the_filter() {
    let home = Home::new();
    claude(&home, B, &[1, 2], "/original");
    let fork = claude(&home, A, &[1, 2, 9], "/original");
    let output = |history: History| history.scan().unwrap().totals.usage.output;
    assert_eq!(agentscroll::read(fork).unwrap().usage.unwrap().output, Some(1 + 2 + 9));
    assert_eq!(output(home.history()), Some(1 + 2 + 9));
    assert_eq!(output(home.history().since("2026-03-08T00:00:00Z".parse().unwrap())), Some(9));

    let fork = home.history().get(&format!("claude-code:{A}")).unwrap();
    let inherited: Vec<_> = fork.messages().iter().map(|message| message.inherited).collect();
    assert_eq!(inherited, [true, true, true, true, false, false]);
    assert_eq!(counts(fork.usage.as_ref().unwrap()), [None, None, None, Some(9)]);
    assert_eq!(fork.forked_from.clone().unwrap().key.unwrap(), format!("claude-code:{B}"));
    assert_eq!(home.sessions()[1], fork);
    let listed = &home.history().list().unwrap().sessions[1];
    assert_eq!(
        (listed.counts, &listed.usage, &listed.forked_from),
        (fork.counts, &fork.usage, &fork.forked_from)
    );
}

#[test]
fn a_listing_counts_forks_as_a_read_of_them_does() {
    let (home, mut random) = (Home::new(), fastrand::Rng::with_seed(1));
    for number in 0..60 {
        let mut lines = Vec::new();
        for day in (1..=9).filter(|_| random.bool()).collect::<Vec<_>>() {
            let [mut prompt, mut reply] = turn(day + 9 * random.u32(..3), "/work/kiln");
            // A prompt that hangs on an earlier line abandons the turns between.
            let parent = random.choice(&lines).map(|line: &Value| line["uuid"].clone());
            prompt["parentUuid"] = parent.filter(|_| random.bool()).unwrap_or(json!("lost"));
            match random.u8(..8) {
                0 => reply["message"]["usage"]["input_tokens"] = json!(7),
                1 => reply["message"]["usage"]["input_tokens"] = json!(1_u64 << 40),
                2 => reply["costUSD"] = json!(0.1 * f64::from(day)),
                _ => {}
            }
            if random.bool() {
                reply["message"]["id"] = json!(format!("own-{number}-{day:020}"));
            }
            lines.extend([prompt, reply]);
        }
        home.write(&format!(".claude/projects/p/{number:08}{}.jsonl", &A[8..]), jsonl(&lines));
    }
    let listed = home.history().list().unwrap().sessions;
    assert!(listed.iter().filter(|it| it.forked_from.is_some()).count() > 30);
    for (listed, read) in listed.iter().zip(home.history().sessions()) {
        let read = read.unwrap();
        assert_eq!((&listed.counts, &listed.usage), (&read.counts, &read.usage), "{}", read.key);
    }
}

#[test]
fn of_two_copies_the_later_is_the_session() {
    let home = Home::new();
    let older =
        home.write(&format!("{CHATS}/w1/chatSessions/s.json"), copilot("s", &["one"]).to_string());
    let newer = home.write(
        &format!("{CHATS}/w2/chatSessions/s.json"),
        copilot("s", &["one", "two"]).to_string(),
    );
    let sessions = home.sessions();
    assert_eq!(sessions.iter().map(|session| session.counts.prompts).collect::<Vec<_>>(), [2]);
    assert_eq!(
        sessions[0].sources.iter().map(|source| &source.path).collect::<Vec<_>>(),
        [&newer, &older]
    );
    let totals = home.history().scan().unwrap().totals;
    assert_eq!((totals.files, totals.sessions, totals.prompts), (2, 1, 2));
}

#[test]
fn a_copy_that_has_gone_its_own_way_is_reported() {
    let home = Home::new();
    let write = |workspace, prompts| {
        home.write(
            &format!("{CHATS}/{workspace}/chatSessions/s.json"),
            copilot("s", prompts).to_string(),
        )
    };
    let loser = write("w1", &["one", "other"]);
    write("w2", &["one", "two", "three"]);
    write("w3", &["one"]);
    let listing = home.history().list().unwrap();
    let problems: Vec<_> =
        listing.diagnostics.iter().map(|it| (it.code, it.path.as_ref())).collect();
    assert_eq!(problems, [(DiagnosticCode::DivergedCopy, Some(&loser))]);
}

#[test]
fn get_takes_a_key_or_its_start() {
    let home = Home::new();
    claude(&home, A, &[1], "/a");
    claude(&home, B, &[2], "/b");
    let get = |key| home.history().get(key).map(|session| session.id).map_err(|error| error.code());
    assert_eq!(get("claude-code:bb"), Ok(B.to_owned()));
    assert_eq!(get("aaaa"), Ok(A.to_owned()));
    claude(&home, "b", &[3], "/c");
    assert_eq!(get("b"), Ok("b".to_owned()));
    assert_eq!(get("no:agent"), Err(ErrorCode::NoSession));
    assert_eq!(get("claude-code:"), Err(ErrorCode::ManySessions));
    assert_eq!(get("codex:aaaa"), Err(ErrorCode::NoSession));
}

#[cfg(unix)]
#[test]
fn a_source_that_fails_is_reported_and_the_others_go_on() {
    let home = Home::new();
    claude(&home, A, &[1], "/a");
    let broken = home.path(&format!(".claude/projects/p/{B}.jsonl"));
    std::os::unix::fs::symlink("gone", &broken).unwrap();
    std::fs::create_dir_all(home.path(".codex/sessions")).unwrap();
    std::os::unix::fs::symlink("..", home.path(".codex/sessions/loop")).unwrap();

    std::os::unix::fs::symlink("p", home.path(".claude/projects/q")).unwrap();
    assert_eq!(
        home.history()
            .sources()
            .unwrap()
            .iter()
            .filter(|it| it.path.ends_with(format!("{A}.jsonl")))
            .count(),
        1
    );
    std::fs::remove_file(home.path(".claude/projects/q")).unwrap();

    let scan = home.history().scan().unwrap();
    let problems: Vec<_> =
        scan.diagnostics.iter().map(|it| (it.severity, it.error, it.path.as_ref())).collect();
    assert_eq!(
        (scan.totals.sessions, problems),
        (1, vec![(agentscroll::Severity::Error, Some(ErrorCode::NotFound), Some(&broken))])
    );
    let items: Vec<_> = home
        .history()
        .sessions()
        .map(|item| item.map(|it| it.id).map_err(|it| it.code()))
        .collect();
    assert_eq!(items, [Err(ErrorCode::NotFound), Ok(A.to_owned())]);
    assert!(matches!(
        home.history().stream().next(),
        Some(Ok(Event::Diagnostic { session: None, .. }))
    ));
}

#[test]
fn damage_in_a_file_without_messages_is_still_reported() {
    let home = Home::new();
    let path = home.write(&format!(".claude/projects/p/{A}.jsonl"), r#"{"type":"user","mess"#);
    let listing = home.history().list().unwrap();
    let problems: Vec<_> =
        listing.diagnostics.iter().map(|it| (it.code, it.path.as_ref())).collect();
    assert_eq!(
        (listing.sessions.len(), problems),
        (0, vec![(DiagnosticCode::TornTail, Some(&path))])
    );
}

#[test]
fn diagnose_counts_unknown_records_over_all_files() {
    let home = Home::new();
    for (id, day) in [(A, 1), (B, 2)] {
        let lines =
            [&turn(day, "/a")[..], &[json!({"type": "hologram"}), json!({"type": "hologram"})]]
                .concat();
        home.write(&format!(".claude/projects/p/{id}.jsonl"), jsonl(&lines));
    }
    let diagnosis = home.history().diagnose().unwrap();
    let notes: Vec<_> =
        diagnosis.notes.iter().map(|note| (&*note.message, note.count, note.line)).collect();
    assert_eq!(notes, [("unknown record `hologram`", 4, Some(3))]);
    let present: Vec<_> =
        diagnosis.locations.iter().filter(|it| it.exists).map(|it| (&it.path, it.files)).collect();
    assert_eq!(present, [(&home.path(".claude"), 2)]);
}

#[test]
fn progress_only_grows_and_ends_complete() {
    let home = Home::new();
    let size: u64 = [(A, 1), (B, 2)]
        .iter()
        .map(|(id, day)| claude(&home, id, &[*day], "/a").metadata().unwrap().len())
        .sum();
    let seen = Arc::new(Mutex::new(Vec::<Progress>::new()));
    let record = Arc::clone(&seen);
    home.history()
        .threads(2)
        .on_progress(move |progress| record.lock().unwrap().push(progress))
        .scan()
        .unwrap();
    let seen: Vec<_> = seen
        .lock()
        .unwrap()
        .iter()
        .map(|it| [it.files_done, it.files_total, it.bytes_done, it.bytes_total])
        .collect();
    assert_eq!((seen[0], seen[seen.len() - 1]), ([0, 2, 0, size], [2, 2, size, size]));
    assert!(seen.is_sorted());
}

#[test]
fn cancelling_from_the_callback_stops_the_call() {
    let home = Home::new();
    claude(&home, A, &[1], "/a");
    let history = || {
        let cancel = Cancel::new();
        home.history().cancel_on(cancel.clone()).on_progress(move |_| cancel.cancel())
    };
    assert_eq!(history().scan().unwrap_err().code(), ErrorCode::Cancelled);
    let items: Vec<_> = history().sessions().map(|item| item.unwrap_err().code()).collect();
    assert_eq!(items, [ErrorCode::Cancelled]);
}

#[test]
fn dropping_a_stream_stops_its_work() {
    let home = Home::new();
    let lines: Vec<_> = (0..20_000)
        .map(|n| json!({"type": "user", "uuid": n.to_string(), "message": {"content": "x"}}))
        .collect();
    home.write(&format!(".claude/projects/p/{A}.jsonl"), jsonl(&lines));
    let calls = Arc::new(Mutex::new(0));
    let count = Arc::clone(&calls);
    let history = home.history().threads(1).on_progress(move |_| *count.lock().unwrap() += 1);
    assert!(matches!(history.stream().next(), Some(Ok(Event::SessionStart { .. }))));
    let dropped = std::mem::take(&mut *calls.lock().unwrap());
    assert!(history.stream().count() > 20_000);
    assert!(dropped + 3 < *calls.lock().unwrap(), "the rest of the file was still read");
}

/// The large file is mapped by all threads, and the sessions around it by one.
#[test]
fn visiting_gives_the_events_of_iterating_until_it_fails() {
    let home = Home::new();
    let prompts: Vec<_> = (0..300).map(|n| format!("{n:>4000}")).collect();
    let prompts: Vec<_> = prompts.iter().map(String::as_str).collect();
    home.write(&format!("{CHATS}/w/chatSessions/c.json"), copilot("c", &prompts).to_string());
    claude(&home, A, &[1, 2], "/srv/kiln");
    let history = home.history().threads(3);
    let all: Vec<_> = history.stream().map(Result::unwrap).collect();
    for (skipped, last) in [(0, 1), (0, 200), (0, all.len() - 2), (0, usize::MAX), (5, 200)] {
        let (mut stream, mut seen) = (history.stream(), Vec::new());
        seen.extend(stream.by_ref().take(skipped).map(Result::unwrap));
        let outcome =
            stream.visit(|event| -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
                seen.push(event);
                if seen.len() == last { Err("enough".into()) } else { Ok(()) }
            });
        let failure = outcome.err().map(|error| error.to_string());
        assert_eq!(failure.as_deref(), (last < all.len()).then_some("enough"));
        assert!(seen == all[..last.min(all.len())], "until {last}");
    }
}

/// The progress callback stands in for a writer that finishes just after the reader has looked.
#[test]
fn a_half_written_file_is_read_again() {
    let log = jsonl(&turn(1, "/a"));
    let flat = copilot("s", &["one", "two"]).to_string();
    for (path, content) in [
        (format!(".claude/projects/p/{A}.jsonl"), log),
        (format!("{CHATS}/w/chatSessions/s.json"), flat),
    ] {
        let home = Home::new();
        let (start, rest) = content.split_at(content.len() - 20);
        let file = std::fs::File::options().append(true).open(home.write(&path, start)).unwrap();
        let (rest, size) = (Mutex::new(Some(rest.to_owned())), start.len() as u64);
        let history = home.history().on_progress(move |progress| {
            if let Some(rest) = rest.lock().unwrap().take_if(|_| progress.bytes_done == size) {
                (&file).write_all(rest.as_bytes()).unwrap();
            }
        });
        let scan = history.scan().unwrap();
        assert_eq!((scan.totals.messages, scan.diagnostics), (2, vec![]), "{path}");
    }
}

#[test]
fn a_log_that_is_rewritten_mid_read_is_read_afresh() {
    let home = Home::new();
    let log = |prompts: &[&str]| jsonl(&[json!({"kind": 0, "v": copilot("s", prompts)})]);
    let path = home.write(&format!("{CHATS}/w/chatSessions/s.jsonl"), log(&["one"]));
    let rewrite = Mutex::new(Some(log(&["zero", "one", "two"])));
    let history = home.history().on_progress(move |progress| {
        if let Some(content) =
            rewrite.lock().unwrap().take_if(|_| progress.bytes_done == progress.bytes_total)
        {
            std::fs::write(&path, content).unwrap();
        }
    });
    let scan = history.scan().unwrap();
    assert_eq!((scan.totals.prompts, scan.diagnostics), (3, vec![]));
}

#[cfg(feature = "sqlite")]
#[test]
fn a_locked_database_is_reported_and_reads_once_it_is_free() {
    let home = Home::new();
    let owner =
        rusqlite::Connection::open(home.write(&format!("{CHATS}/w/state.vscdb"), "")).unwrap();
    let row = json!([copilot("s", &["one"])]);
    let sql = format!(
        "CREATE TABLE ItemTable (key, value); INSERT INTO ItemTable VALUES ('interactive.sessions', '{row}')"
    );
    owner.execute_batch(&format!("{sql}; BEGIN EXCLUSIVE")).unwrap();
    let errors: Vec<_> =
        home.history().scan().unwrap().diagnostics.iter().map(|it| it.error).collect();
    assert_eq!(errors, [Some(ErrorCode::Locked)]);
    owner.execute_batch("COMMIT").unwrap();
    assert_eq!(ids(home.history()), ["s"]);

    let reference = home.sessions()[0].messages()[0].refs[0].to_string();
    let raw = |text: &str| agentscroll::raw(&text.parse().unwrap()).map_err(|error| error.code());
    assert_eq!(raw(&reference), Ok(br#"{"text":"one"}"#.to_vec()));
    assert_eq!(
        raw(&reference.replace("interactive.sessions", "secret")),
        Err(ErrorCode::InvalidArgument)
    );
}

#[test]
fn raw_gives_the_exact_bytes_until_they_change() {
    let home = Home::new();
    let record =
        r#"{ "type": "user", "sessionId": "s", "message": {"content": "caf\u00e9"}, "new": 1.50 }"#;
    let path = home.write("50% of #1 é.jsonl", format!("{record}\r\n"));
    let stored = agentscroll::read(&path).unwrap().messages()[0].refs[0].to_string();
    let raw = || agentscroll::raw(&stored.parse().unwrap()).map_err(|error| error.code());
    assert_eq!(raw(), Ok(record.into()));
    std::fs::write(&path, format!("{record}\r\nmore")).unwrap();
    assert_eq!(raw(), Ok(record.into()));
    std::fs::write(&path, record.replace("1.50", "1.51")).unwrap();
    assert_eq!(raw(), Err(ErrorCode::SourceChanged));
    std::fs::remove_file(&path).unwrap();
    assert_eq!(raw(), Err(ErrorCode::SourceChanged));

    let reference = agentscroll::read_bytes(record).unwrap().messages()[0].refs[0].clone();
    assert_eq!(agentscroll::raw_in(record, &reference).unwrap(), record.as_bytes());
    assert_eq!(agentscroll::raw(&reference).unwrap_err().code(), ErrorCode::InvalidArgument);
}
