//! `search` and `index`.

use crate::{Scratch, turn};
use serde_json::{Value, json};

const FIRST: &str = ".claude/projects/p/s1.jsonl";

fn pottery() -> Scratch {
    let scratch = Scratch::new();
    let write = json!({"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": "/kiln/src/db.rs"}});
    let result = json!({"type": "tool_result", "tool_use_id": "w", "content": "ok"});
    let edit = [("assistant", write), ("user", result)].map(|(role, part)| {
        format!("{}\n", json!({"type": role, "sessionId": "s2", "message": {"content": [part]}}))
    });
    let later = turn("s2", "Which cone?", "Six, then git push --force and rm -rf.")
        .replace("03-01", "03-05")
        .replace("/kiln", "/wheel");
    scratch.write(FIRST, &turn("s1", "Fire it.", "Cone six melts the glaze. Push git later."));
    scratch.write(".claude/projects/p/s2.jsonl", &(later + &edit.concat()));
    scratch
}

fn json_of(scratch: &Scratch, arguments: &[&str]) -> Value {
    let run = scratch.run(arguments);
    assert_eq!(run.status, Some(0), "{arguments:?}: {}", run.err);
    serde_json::from_str(&run.out).unwrap()
}

fn found(scratch: &Scratch, arguments: &[&str]) -> String {
    let results = json_of(scratch, &[&["search", "--json"], arguments].concat());
    let sessions = results["sessions"].as_array().unwrap().iter();
    let mut ids: Vec<_> = sessions.map(|it| it["session"]["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    ids.join(" ")
}

#[test]
fn a_result_has_its_key_its_message_and_its_match() {
    let scratch = pottery();
    let id = json_of(&scratch, &["show", "s1", "--json"])["chats"][0]["messages"][1]["id"].clone();
    let expected = format!(
        "Fire it.\nclaude-code:s1 · 2026-03-01 10:00 · /kiln\n  assistant · {}\n    \
         Cone six melts the glaze. Push git later.\n",
        id.as_str().unwrap()
    );
    let run = scratch.run(&["search", "glaze"]);
    assert_eq!((run.out, &*run.err), (expected, ""));
    let mut command = scratch.command(&["search", "glaze"]);
    command.env("CLICOLOR_FORCE", "1");
    assert!(crate::finish(command).out.contains("the \u{1b}[1m\u{1b}[4m\u{1b}[33mglaze\u{1b}[0m."));
}

#[test]
fn words_and_filters_mean_what_they_look_like() {
    let scratch = pottery();
    for (arguments, expected) in [
        (&["cone", "six"][..], "s1 s2"),
        (&["cone six"], "s1"),
        (&["\"cone six\" glaze"], "s1"),
        (&["gla*"], "s1"),
        (&["--force"], "s2"),
        (&["rm", "-rf", "--limit", "5"], "s2"),
        (&["git", "push", "--force", "--agent=codex"], ""),
        (&["--", "cone", "--json"], ""),
        (&["search"], ""),
        (&["cone", "--role", "user"], "s2"),
        (&["cone", "--file", "src/db.rs"], "s2"),
        (&["", "--file", "db.rs"], "s2"),
        (&["cone", "--project", "/kiln"], "s1"),
        (&["cone", "--since", "2026-03-02"], "s2"),
        (&["cone", "--until", "2026-03-01"], "s1"),
        (&["cone", "--until", "2026-03-01T09:00"], ""),
    ] {
        assert_eq!(found(&scratch, arguments), expected, "{arguments:?}");
    }
    assert_eq!(
        json_of(&scratch, &["--agent", "claude-code", "search", "-rf", "--json"])["total"],
        1
    );
}

#[test]
fn it_says_what_is_left_out_or_wrong() {
    let scratch = pottery();
    scratch.write("notes.txt", &"Buy clay. ".repeat(20));
    for (arguments, status, said) in [
        (&["search", "cone", "--limit", "1"][..], 0, "… and 1 more session;"),
        (&["search", "cone", "--jsno"], 0, "No session matches: cone --jsno"),
        (&["search", "six cone"], 0, "must stand together"),
        (&["search", "cone", "--home", ".claude"], 0, "No history found."),
        (&["search"], 2, "needs WORDS"),
        (&["search", "--json"], 2, "WORDS"),
        (&["search", "cone", "--role", "potter"], 2, "assistant"),
        (&["search", "cone", "--index", "notes.txt"], 1, "[incompatible_index]"),
        (&["index", "forget", "s9"], 1, "[no_session]"),
        (&["index", "forget", "s"], 1, "2 sessions"),
    ] {
        let run = scratch.run(arguments);
        assert_eq!(run.status, Some(status), "{arguments:?}");
        assert!(run.err.contains(said), "{arguments:?}: {}", run.err);
    }
    assert!(scratch.run(&["search", "-h"]).out.contains("--until"));
}

#[test]
fn a_session_stays_until_it_is_pruned_or_forgotten() {
    let scratch = pottery();
    let out = |arguments: &[&str]| scratch.run(arguments).out;
    assert_eq!(out(&["index"]), "2 sessions in the index: 2 new, 0 changed; 2 files read.\n");
    assert_eq!(json_of(&scratch, &["index", "--json"])["files_read"], 0);

    std::fs::remove_file(scratch.0.path().join(FIRST)).unwrap();
    assert!(out(&["search", "glaze"]).starts_with("Fire it. [source missing]\n"));
    let shown = out(&["show", "claude-code:s1"]);
    assert!(shown.starts_with("Fire it.\nsource missing: ") && shown.contains("melts the glaze"));
    assert!(scratch.run(&["show", "claude-code:s1", "--json"]).err.contains("[no_session]"));
    assert!(out(&["index", "status"]).contains("\nMissing    1\n"));
    assert_eq!(
        out(&["index", "prune"]),
        "Removed 1 missing session.\n  claude-code:s1  Fire it.\n"
    );
    assert_eq!(found(&scratch, &["cone"]), "s2");

    assert!(out(&["index", "forget", "s2"]).starts_with("Forgot claude-code:s2  Which cone?\n"));
    assert_eq!(found(&scratch, &["cone"]), "");
    assert_eq!(json_of(&scratch, &["index", "remember", "s2", "--json"])["added"], 1);
}

#[test]
fn the_index_can_be_put_elsewhere() {
    let scratch = pottery();
    assert_eq!(found(&scratch, &["glaze", "--index", "own/kiln.db"]), "s1");
    let sessions = |more: &[&str]| {
        json_of(&scratch, &[&["index", "status", "--json"], more].concat())["sessions"].clone()
    };
    assert_eq!([sessions(&["--index", "own/kiln.db"]), sessions(&[])], [2, 0]);
}
