//! The command, run as a user would, always with a scratch home and an empty environment.

mod manual;
mod markdown;
mod redact;
mod release;
mod search;
#[cfg(target_os = "linux")]
mod terminal;
mod text;

use agentscroll::{History, Session};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, content: &str) -> &Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_agentscroll"));
        let home = self.0.path();
        command.args(arguments).current_dir(home).env_clear();
        command.env("HOME", home).env("USERPROFILE", home).env("TZ", "UTC0");
        command
    }

    fn run(&self, arguments: &[&str]) -> Run {
        finish(self.command(arguments))
    }
}

fn finish(mut command: Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

fn fixture_home() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join("fixtures").join("home")
}

fn on_fixtures(arguments: &[&str]) -> String {
    let run = Scratch::new()
        .run(&[arguments, &["--strict", "--home", fixture_home().to_str().unwrap()]].concat());
    assert_eq!((run.status, &*run.err), (Some(0), ""));
    run.out
}

/// One Claude Code turn.
fn turn(id: &str, prompt: &str, reply: &str) -> String {
    let time = "2026-03-01T10:00:00Z";
    let usage = json!({"input_tokens": 1200, "cache_read_input_tokens": 30, "output_tokens": 4});
    let answer = json!({"id": id, "model": "m", "content": [{"type": "text", "text": reply}], "usage": usage});
    let lines = [
        json!({"type": "user", "sessionId": id, "timestamp": time, "cwd": "/kiln", "message": {"content": prompt}}),
        json!({"type": "assistant", "sessionId": id, "timestamp": time, "message": answer}),
    ];
    lines.map(|line| format!("{line}\n")).concat()
}

/// A Claude Code session with a text from `field` in every place that reaches the output.
fn session_of(mut field: impl FnMut() -> String) -> String {
    let (id, time) = (format!("s{}", field()), "2026-03-01T10:00:00Z");
    let mut field = || format!("{}x{}", field(), field());
    let answer = json!({"id": "a", "model": field(), "usage": {"input_tokens": 1}, "content": [
        {"type": "thinking", "thinking": field()},
        {"type": "text", "text": field()},
        {"type": "tool_use", "id": "t", "name": field(), "input": {"command": field()}},
        {"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": field(), "content": field()}},
    ]});
    let result = |id, text| json!({"content": [{"type": "tool_result", "tool_use_id": id, "content": text}]});
    let lines = [
        json!({"type": "user", "cwd": field(), "gitBranch": field(), "message": {"content": field()}}),
        json!({"type": "assistant", "message": answer}),
        json!({"type": "user", "message": result("t", field())}),
        json!({"type": "user", "message": result("w", field())}),
        json!({"type": "custom-title", "customTitle": field()}),
        json!({"type": field()}),
    ];
    let line = |mut line: Value| {
        (line["sessionId"], line["timestamp"]) = (json!(id), json!(time));
        format!("{line}\n")
    };
    lines.map(line).concat()
}

#[test]
fn export_is_what_the_library_reads() {
    let exported: Vec<Session> =
        on_fixtures(&["export"]).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let read: Vec<_> = History::at(fixture_home()).sessions().map(Result::unwrap).collect();
    assert!(read.iter().any(|session| session.chats.len() > 1));
    assert_eq!(exported, read);

    let listed: Vec<Session> = serde_json::from_str(&on_fixtures(&["list", "--json"])).unwrap();
    let counts = |sessions: &[Session]| -> std::collections::BTreeMap<_, _> {
        sessions.iter().map(|it| (it.key.clone(), it.counts)).collect()
    };
    assert_eq!(counts(&listed), counts(&read));
    assert!(listed.is_sorted_by_key(|it| it.created_at));
    let shown: Session =
        serde_json::from_str(&on_fixtures(&["show", "--json", &read[1].key])).unwrap();
    assert_eq!(shown, read[1]);
}

#[test]
fn scan_and_list_print_plain_tables_when_piped() {
    let scratch = Scratch::new();
    scratch.write("a.jsonl", &turn("s1", "Fire it.", "Done."));
    let scan = scratch.run(&["scan", "a.jsonl"]).out;
    assert_eq!(
        scan.lines().take(2).collect::<Vec<_>>(),
        [
            "AGENT        SESSIONS  PROMPTS  MESSAGES  INPUT  CACHED  OUTPUT",
            "claude-code         1        1         2  1,200      30       4"
        ]
    );
    assert_eq!(
        scratch.run(&["list", "."]).out.lines().collect::<Vec<_>>(),
        [
            "UPDATED           KEY             PROMPTS  PROJECT  TITLE",
            "2026-03-01 10:00  claude-code:s1        1  /kiln    Fire it."
        ]
    );
    let totals: Value =
        serde_json::from_str(&scratch.run(&["scan", "--json", "a.jsonl"]).out).unwrap();
    let keys =
        ["files", "sessions", "prompts", "messages"].map(|key| totals[key].as_u64().unwrap());
    assert_eq!((keys, &totals["usage"]["input"]), ([1, 1, 1, 2], &json!(1200)));
}

#[test]
fn filters_take_dates_ages_and_folders() {
    let scratch = Scratch::new();
    scratch.write("a.jsonl", &turn("s1", "Fire it.", "Done."));
    for (flag, value, is_kept) in [
        ("--since", "2026-03-01", true),
        ("--since", "2026-03-01T11:01:00+01:00", false),
        ("--since", "900w", true),
        ("--since", "1h", false),
        ("--project", "/kiln", true),
        ("--project", ".", false),
        ("--agent", "codex,claude-code", true),
        ("--agent", "codex", false),
    ] {
        let run = scratch.run(&["list", "a.jsonl", flag, value]);
        assert_eq!((run.status, run.out.contains("s1")), (Some(0), is_kept), "{flag} {value}");
    }
}

#[test]
fn the_environment_moves_a_store_unless_a_home_is_given() {
    let scratch = Scratch::new();
    scratch.write(".claude/projects/p/a.jsonl", &turn("default", "Hi", "Hi"));
    scratch.write("moved/projects/p/a.jsonl", &turn("moved", "Hi", "Hi"));
    let key = |arguments: &[&str]| {
        let mut command = scratch.command(arguments);
        command.env("CLAUDE_CONFIG_DIR", scratch.0.path().join("moved"));
        let sessions: Vec<Session> = serde_json::from_str(&finish(command).out).unwrap();
        sessions.into_iter().map(|session| session.id).collect::<Vec<_>>()
    };
    assert_eq!(key(&["list", "--json"]), ["moved"]);
    assert_eq!(key(&["list", "--json", "--home", "."]), ["default"]);
}

#[test]
fn with_no_history_it_says_where_it_looked() {
    for command in ["scan", "list", "export"] {
        let run = Scratch::new().run(&[command]);
        assert_eq!((run.status, &*run.out), (Some(0), ""));
        assert!(
            run.err.starts_with("No history found. Looked in:") && run.err.contains(".codex"),
            "{}",
            run.err
        );
    }
    assert!(Scratch::new().run(&["doctor"]).out.contains(".claude"));
}

#[test]
fn the_exit_status_tells_how_it_went() {
    let scratch = Scratch::new();
    scratch
        .write("torn.jsonl", &(turn("s1", "Hi", "Hi") + "{\"type\""))
        .write("notes.txt", "Buy clay.");
    for (arguments, status, said) in [
        (&["scan", "torn.jsonl"][..], 0, "line 3: the file ends inside a record [torn_tail]"),
        (&["scan", "torn.jsonl", "--strict"], 1, "[torn_tail]"),
        (&["export", "torn.jsonl", "--strict"], 1, "[torn_tail]"),
        (&["export", "torn.jsonl", "gone.jsonl"], 1, "[not_found]"),
        (&["list", "notes.txt"], 1, "it is plain text [unknown_format]"),
        (&["show", "gone.jsonl"], 1, "[not_found]"),
        (&["show", "codex:gone"], 1, "[no_session]"),
        (&["show", "s1", "torn.jsonl"], 0, "[torn_tail]"),
        (&["scan", "--root", "gone"], 1, "[not_found]"),
        (&["scan", "--home", "gone"], 1, "[not_found]"),
        (&["scan", "torn.jsonl", "--limits", "nesting=1"], 0, "[limit_exceeded]"),
        (&["scan", "--agent", "clippy"], 2, "copilot-chat"),
        (&["scan", "--since", "lately"], 2, "expected a date"),
        (&["scan", "--home", ".", "torn.jsonl"], 2, "--root"),
    ] {
        let run = scratch.run(arguments);
        assert_eq!(run.status, Some(status), "{arguments:?}");
        assert!(run.err.contains(said), "{arguments:?}: {}", run.err);
    }
    assert!(scratch.run(&["doctor", "torn.jsonl"]).out.contains("[torn_tail]"));
}

#[test]
fn completions_name_the_commands_and_the_agents() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Scratch::new().run(&["completions", shell]).out;
        assert!(script.contains("doctor") && script.contains("claude-code"), "{shell}");
    }
    assert_eq!(Scratch::new().run(&["completions", "tcsh"]).status, Some(2));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let scratch = Scratch::new();
    scratch.write("a.jsonl", &turn("s1", "Hi", &"more than a pipe holds\n".repeat(50_000)));
    for command in ["export", "show"] {
        let mut command = scratch.command(&[command, "a.jsonl"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    }
}
