//! What the file holds, who may read it, and which files are taken for an index.

use crate::common::{Home, sql};
use crate::{Scene, found, said, talk, tool, with};
use agentscroll::{ErrorCode, History, Index, Query};
use serde_json::json;

/// All its text, which compression may hide from `holds`.
fn stored(scene: &Scene) -> String {
    format!("{:?}", crate::content(&scene.index))
}

#[test]
fn a_planted_secret_is_in_no_byte() {
    let (scene, body) = (Scene::new(), "Zq7XwK93vTb1Lm5RcY8dHs2NfG6jPa4EuV0o");
    let token = ["gh", "p_", body].concat();
    let url = format!("postgres://app:{body}@db/shop");
    // The title and the head of the output are both cut inside the secret.
    let prompt = format!("{} {url}", "x".repeat(90));
    let output = format!("{}:{token}", "y".repeat(980));
    let edit = json!({ "file_path": format!("/tmp/{token}.txt"), "content": "" });
    let records = [
        &[with(said("a", 0, &prompt), "cwd", &format!("/work/{token}"))][..],
        &tool("a", 1, "Bash", json!({ "command": format!("TOKEN={token} make") }), Err(&output)),
        &tool("a", 3, "Write", edit, Ok("")),
        &[said("a", 5, &format!("{}={token}", "z".repeat(16_370)))],
    ];
    scene.write("a", &records.concat());
    let title = json!({ "type": "custom-title", "customTitle": &url[..30] });
    scene.write("b", &[said("b", 0, &url), title]);
    scene.index.update().unwrap();
    // While another connection is open, the log stays too.
    let reader = sql::open(scene.index.path());
    reader.execute_batch("SELECT * FROM meta").unwrap();
    scene.write("c", &[said("c", 0, &token)]);
    assert_eq!(scene.find("redacted").len(), 3);
    assert!(scene.find(&format!("{}*", &body[..4])).is_empty());
    assert!(!stored(&scene).contains(&body[..6]));
    assert!(scene.data.path("own/index.db-wal").exists());
    assert!(scene.holds("postgres") && !scene.holds(&body[..6]));

    #[cfg(unix)]
    for (name, mode) in [
        ("", 0o700),
        ("index.db", 0o600),
        ("index.db-wal", 0o600),
        ("index.db-shm", 0o600),
        ("index.db-lock", 0o600),
    ] {
        let metadata = scene.data.path("own").join(name).metadata().unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o777, mode, "{name}");
    }
}

#[test]
fn forget_and_prune_leave_no_byte() {
    let scene = Scene::of(&[("kept", "slip")]);
    let many = |word: &str| (0..600).map(|number| format!("{number}{word}")).collect::<Vec<_>>();
    for (id, word) in [("a", "wombat"), ("b", "quokka")] {
        scene.write(id, &talk(id, &many(word).iter().map(String::as_str).collect::<Vec<_>>()));
    }
    scene.update();
    let reader = sql::open(scene.index.path());
    reader.execute_batch("SELECT * FROM meta").unwrap();
    // An earlier version of its text counts too.
    scene.write("a", &talk("a", &["numbat"]));
    std::fs::remove_file(scene.path("b")).unwrap();
    scene.update();
    let held = || ["wombat", "numbat", "quokka", "slip"].map(|word| scene.holds(word));
    assert_eq!(held(), [true; 4]);
    assert_eq!(scene.index.forget("a").unwrap().key, "claude-code:a");
    assert_eq!(held(), [false, false, true, true]);
    assert_eq!(scene.index.prune().unwrap().len(), 1);
    assert_eq!(held(), [false, false, false, true]);

    scene.write("a", &talk("a", &["numbat", "numbat"]));
    assert_eq!(scene.find(""), ["kept"]);
    assert!(!scene.holds("numbat"));
    assert_eq!(scene.index.status().unwrap().forgotten, 1);
    scene.index.remember("a").unwrap();
    assert_eq!(scene.find("numbat"), ["a"]);
    assert_eq!(scene.index.remember("a").unwrap_err().code(), ErrorCode::NoSession);
}

#[test]
fn only_an_update_makes_a_file() {
    let scene = Scene::of(&[("a", "slip")]);
    let status = scene.index.status().unwrap();
    assert_eq!((status.sessions, status.size, status.updated_at), (0, 0, None));
    assert!(found(&scene.index, Query::new("slip").refresh(false)).is_empty());
    assert_eq!(scene.index.forget("a").unwrap_err().code(), ErrorCode::NoSession);
    let lost = Index::at(scene.index.path(), History::at(scene.home.path("nowhere")));
    assert_eq!(lost.update().unwrap_err().code(), ErrorCode::NotFound);
    assert!(!scene.data.path("own").exists());

    scene.data.write("own/index.db", "");
    scene.update();
    let status = Index::at(scene.data.path("own"), scene.home.history()).status().unwrap();
    assert_eq!((status.version, status.sessions, status.passages), (1, 1, 1));
}

#[test]
fn a_foreign_or_newer_file_is_refused_and_left_alone() {
    let (home, first) = (Home::new(), include_str!("version-1.sql"));
    for (path, reason) in [
        (home.write("notes.txt", "Not a database, but long enough. ".repeat(9)), "no index"),
        (home.database("other.db", "CREATE TABLE notes (text)"), "no index"),
        (home.database("newer.db", &format!("{first}; PRAGMA user_version = 2")), "newer"),
    ] {
        let (before, index) = (std::fs::read(&path).unwrap(), Index::at(&path, home.history()));
        let errors = [
            index.update().err(),
            index.status().err(),
            index.forget("a").err(),
            index.prune().err(),
        ];
        for error in errors.map(Option::unwrap) {
            assert_eq!((error.code(), error.path()), (ErrorCode::IncompatibleIndex, Some(&*path)));
            assert!(error.message().contains(reason), "{error}");
        }
        assert!(std::fs::read(&path).unwrap() == before);
    }
    assert_eq!(home.path("").read_dir().unwrap().count(), 3);
}

#[test]
fn an_index_of_version_1_opens_whole() {
    let scene = Scene::new();
    let place = scene.home.path("").canonicalize().unwrap();
    let text = include_str!("version-1.sql").replace("/home/dev", place.to_str().unwrap());
    scene.data.database("own/index.db", &text);
    scene.write("dropped", &talk("dropped", &["bisque"]));
    scene.write("new", &talk("new", &["bisque"]));
    assert_eq!(scene.find("bisque"), ["new", "old!"]);
    assert_eq!(found(&scene.index, Query::new("pool_size").file("ramp.toml")), ["old!"]);
    assert_eq!(
        serde_json::to_value(scene.index.get("old").unwrap()).unwrap(),
        json!({
            "key": "codex:old", "agent": "codex", "id": "old", "title": "Ramps", "project": "/work/kiln",
            "created_at": "2026-03-01T00:00:00.000Z", "updated_at": "2026-03-01T00:01:00.000Z",
            "path": "/gone/old.jsonl", "missing": true, "prompts": 1, "passages": 5,
        })
    );
    let passages = scene.index.passages("old", 0, 9).unwrap().into_iter();
    let line = |it: agentscroll::Passage| {
        format!(
            "{} {} {} {} {}",
            it.message_id.unwrap(),
            it.role.unwrap(),
            it.kind,
            it.superseded,
            it.text
        )
    };
    assert_eq!(
        passages.map(line).collect::<Vec<_>>(),
        [
            "m1 user text false Slow the bisque",
            "m2 assistant text true Raise poolSize",
            "m3 assistant command false make",
            "m4 tool failure false No rule",
            "m5 tool path false /work/kiln/ramp.toml",
        ]
    );
}

#[test]
fn an_index_of_newer_rules_is_searched_but_not_updated() {
    let scene = Scene::of(&[("a", "slip")]);
    scene.update();
    let set = |sql: &str| scene.data.database("own/index.db", sql);
    set("UPDATE meta SET value = 2 WHERE name = 'rules'");
    assert_eq!(scene.index.update().unwrap_err().code(), ErrorCode::IncompatibleIndex);
    assert_eq!(found(&scene.index, Query::new("slip").refresh(false)), ["a"]);
}
