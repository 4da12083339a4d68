//! An updated index equals a fresh one, but loses nothing when a source does.

use crate::common::{Home, fixture, jsonl, sql};
use crate::{Scene, content, found, said, scratch, talk, with};
use agentscroll::{Cancel, DiagnosticCode, ErrorCode, Index, Query};
use serde_json::json;
use std::fs::{remove_dir_all, remove_file, rename};
use std::path::Path;

const GOOSE: &str = ".local/share/goose/sessions/sessions.db";

const CHATS: &str = r#"PRAGMA journal_mode = WAL;
    CREATE TABLE sessions (id TEXT PRIMARY KEY, name, session_type, working_dir);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, message_id, session_id, role, content_json, created_timestamp);
    INSERT INTO sessions (id) VALUES ('a'), ('b');
    INSERT INTO messages VALUES (1, 'm1', 'a', 'user', '[{"type":"text","text":"slip"}]', 1773306000),
        (2, 'm2', 'b', 'user', '[{"type":"text","text":"grog"}]', 1773306001)"#;

#[test]
fn only_what_has_changed_is_read() {
    let scene = Scene::of(&[("a", "slip"), ("b", "grog")]);
    assert_eq!(scene.update(), [2, 0, 0, 2]);
    assert_eq!(scene.update(), [0, 0, 0, 0]);
    let path = scene.write("a", &talk("a", &["slip", "frit"]));
    assert_eq!(scene.update(), [0, 1, 0, 1]);

    // The same size, and the same time.
    let time = path.metadata().unwrap().modified().unwrap();
    scene.write("a", &talk("a", &["slip", "flux"]));
    std::fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    assert_eq!(found(&scene.index, Query::new("frit").refresh(false)), ["a"]);
    #[cfg(unix)]
    assert_eq!([scene.find("frit").len(), scene.find("flux").len()], [0, 1]);

    scene.write("a", &talk("a", &["slip"]));
    assert!(scene.find("flux").is_empty());
    scene.assert_like_fresh();
}

#[test]
fn a_side_file_that_appears_is_read() {
    let (scene, folder) = (Scene::new(), ".config/Code/User/workspaceStorage/w");
    let chat =
        json!({ "sessionId": "a", "responderUsername": "", "requests": [{ "message": "slip" }] });
    scene.home.write(&format!("{folder}/chatSessions/a.json"), chat.to_string());
    assert_eq!(scene.update(), [1, 0, 0, 1]);
    scene.home.write(&format!("{folder}/workspace.json"), r#"{"folder":"file:///work/kiln"}"#);
    assert_eq!(found(&scene.index, Query::new("slip").project("/work/kiln")), ["a"]);
}

#[test]
fn a_database_changes_session_by_session() {
    let scene = Scene::new();
    // It stays open, so that its commits are only in its log.
    let owner = sql::open(&scene.home.database(GOOSE, CHATS));
    assert_eq!(scene.update(), [2, 0, 0, 1]);
    owner
        .execute_batch("UPDATE messages SET content_json = replace(content_json, 'slip', 'frit')")
        .unwrap();
    assert_eq!(scene.update(), [0, 1, 0, 1]);
    assert_eq!(scene.update(), [0, 0, 0, 0]);
    scene.assert_like_fresh();
    owner
        .execute_batch("DELETE FROM messages WHERE id = 2; DELETE FROM sessions WHERE id = 'b'")
        .unwrap();
    assert_eq!([scene.find("frit"), scene.find("grog")], [["a"], ["b!"]]);
}

#[test]
fn a_source_that_vanishes_stays_until_it_is_pruned() {
    let scene = Scene::of(&[("gone", "slip"), ("empty", "slip"), ("moved", "slip")]);
    scene.update();
    remove_file(scene.path("gone")).unwrap();
    scene.write("empty", &[]);
    let moved = scene.home.write(".claude/projects/q/moved.jsonl", "");
    rename(scene.path("moved"), &moved).unwrap();
    assert_eq!(scene.find("slip"), ["empty!", "gone!", "moved"]);
    assert_eq!(scene.index.get("moved").unwrap().path, Some(moved));
    assert_eq!(scene.texts("gone"), ["slip"]);
    assert_eq!(scene.update(), [0, 0, 2, 0]);

    scene.write("empty", &talk("empty", &["slip"]));
    let pruned = scene.index.prune().unwrap();
    assert_eq!(pruned.iter().map(|it| &it.id).collect::<Vec<_>>(), ["gone"]);
    scene.assert_like_fresh();

    rename(scene.home.path(".claude"), scene.home.path("away")).unwrap();
    assert_eq!(scene.find("slip"), ["empty!", "moved!"]);
    rename(scene.home.path("away"), scene.home.path(".claude")).unwrap();
    scene.assert_like_fresh();
    remove_dir_all(scene.home.path("")).unwrap();
    assert_eq!(scene.find("slip"), ["empty!", "moved!"]);
}

#[test]
fn a_source_that_fails_is_reported_and_not_missing() {
    let scene = Scene::new();
    scene.home.database(GOOSE, CHATS);
    scene.update();
    scene.home.write(GOOSE, [b'x'; 4096]);
    for _ in 0..2 {
        let results = scene.index.search(&Query::new("slip")).unwrap();
        let codes: Vec<_> = results.diagnostics.iter().map(|it| it.code).collect();
        assert_eq!((results.total, codes), (1, vec![DiagnosticCode::UnreadableSource]));
    }
    assert_eq!(scene.index.prune().unwrap(), []);
}

#[test]
fn what_is_left_of_a_session_does_not_replace_it() {
    let scene = Scene::new();
    let subagent = |texts: &[&str]| {
        let records = talk("s", texts).into_iter().map(|record| with(record, "sessionId", "a"));
        scene
            .home
            .write(".claude/projects/p/a/subagents/agent-s.jsonl", jsonl(&Vec::from_iter(records)))
    };
    subagent(&["Weigh it", "1750 g"]);
    let main = scene.write("a", &talk("a", &["Thin the slip", "Thinned"]));
    let rollout = jsonl(&[
        json!({ "id": "c", "timestamp": "2026-03-02T16:00:00Z", "instructions": null }),
        json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": "Silica?" }] }),
        json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": "Thirty" }] }),
    ]);
    let rollout = scene.home.write(".codex/sessions/rollout-c.jsonl", rollout);
    scene
        .home
        .write(".codex/history.jsonl", r#"{"session_id":"c","ts":1772467200,"text":"Silica?"}"#);
    assert_eq!(scene.update(), [2, 0, 0, 4]);
    [main, rollout].into_iter().try_for_each(remove_file).unwrap();
    assert_eq!([scene.find("thinned"), scene.find("thirty")], [["a!"], ["c!"]]);
    assert_eq!(scene.texts("a"), ["Thin the slip", "Thinned", "Weigh it", "1750 g"]);

    subagent(&["Weigh it", "1750 g", "Again"]);
    assert_eq!(scene.find("thinned again"), ["a!"]);
    assert_eq!(scene.index.prune().unwrap().len(), 2);
    scene.assert_like_fresh();
}

#[test]
fn what_a_fork_has_copied_is_found_in_its_original() {
    let scene = Scene::new();
    let copied = talk("a", &["slip", "grog"]);
    scene.write("fork", &[&copied[..], &[said("a", 2, "frit")]].concat());
    assert_eq!(scene.find("grog"), ["fork"]);
    let original = scene.write("a", &copied);
    assert_eq!([scene.find("grog"), scene.find("frit")], [["a"], ["fork"]]);
    scene.assert_like_fresh();
    remove_file(original).unwrap();
    assert_eq!(scene.find("grog"), ["a!", "fork"]);
}

#[test]
fn homes_and_roots_do_not_disturb_each_other() {
    let (scene, other) = (Scene::of(&[("a", "slip")]), Scene::of(&[("a", "grog"), ("b", "slip")]));
    let shared = Index::at(scene.index.path(), other.home.history());
    for _ in 0..2 {
        assert_eq!([scene.find("slip"), found(&shared, Query::new("slip"))], [["a"], ["b"]]);
    }
    let [own, others] = [&scene, &other].map(|it| Index::new(it.home.history()).unwrap());
    assert_ne!(own.path(), others.path());
    assert!(!own.path().starts_with(scene.home.path("")));

    let root = Home::new();
    let file = root.write("r.jsonl", jsonl(&[with(said("r", 0, "frit"), "sessionId", "r")]));
    let wider = Index::at(scene.index.path(), scene.home.history().roots([root.path("")]));
    assert_eq!(found(&wider, Query::new("frit")), ["r"]);
    assert_eq!(scene.find("frit"), ["r"]);
    remove_file(file).unwrap();
    assert_eq!(scene.find("frit"), ["r!"]);
}

#[test]
fn a_cancelled_update_is_taken_up_again() {
    for files in 0..6 {
        let (scene, cancel) =
            (Scene::of(&[("a", "slip"), ("b", "grog"), ("c", "frit")]), Cancel::new());
        let history = scene.home.history().cancel_on(cancel.clone());
        let history = history.on_progress(move |it| {
            if it.files_done >= files {
                cancel.cancel();
            }
        });
        let error = Index::at(scene.index.path(), history).update().unwrap_err();
        assert_eq!(error.code(), ErrorCode::Cancelled);
        scene.assert_like_fresh();
    }
}

#[test]
fn random_changes_leave_what_a_fresh_index_has() {
    let (scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(8));
    let mut logs = vec![Vec::<serde_json::Value>::new(); 4];
    for step in 0..30 {
        let (own, other) = (random.usize(..4), random.usize(..4));
        let (length, text) = (logs[own].len(), format!("word{}", random.u8(..9)));
        match random.u8(..6) {
            0 => logs[own] = logs[other].clone(),
            1 => logs[own].truncate(random.usize(..=length)),
            2 if length > 0 => {
                logs[own][random.usize(..length)]["message"]["content"] = text.into()
            }
            kind => {
                // Now and then it goes back to an earlier record.
                let parent = if kind == 3 { logs[own].first() } else { logs[own].last() };
                let mut record = said(&format!("t{step}"), step, &text);
                record["parentUuid"] = parent.map(|it| it["uuid"].clone()).into();
                logs[own].push(record);
            }
        }
        scene.write(&format!("s{own}"), &logs[own]);
        if logs[own].is_empty() {
            scene.index.prune().unwrap();
        }
        let (fresh, _data) = scratch(scene.home.history());
        assert_eq!(content(&scene.index), content(&fresh), "step {step}");
        let query = Query::new(format!("word{}", step % 9));
        assert_eq!(
            scene.index.search(&query).unwrap(),
            fresh.search(&query).unwrap(),
            "step {step}"
        );
    }
}

#[test]
fn a_home_that_fills_up_folder_by_folder_ends_like_a_fresh_one() {
    fn copy(from: &Path, home: &Home, relative: &str) {
        for entry in from.join(relative).read_dir().unwrap().map(Result::unwrap) {
            let name = format!("{relative}/{}", entry.file_name().to_str().unwrap());
            match entry.path().is_dir() {
                true => copy(from, home, &name),
                false => _ = home.write(&name, std::fs::read(entry.path()).unwrap()),
            }
        }
    }
    let (scene, from) = (Scene::new(), fixture("home"));
    // The host of VS Code's Agents window comes after the transcripts that it joins.
    for folder in [".claude", ".codex", ".copilot", ".config", "."] {
        copy(&from, &scene.home, folder);
        scene.update();
    }
    scene.assert_like_fresh();
}
