//! What is not a plain, readable file neither hangs a read, nor stops it, nor passes in silence.

use super::child::{capped, unprivileged};
use crate::common::{Home, fixture};
use crate::trial::{Failures, Outcome, draw, stores};
use agentscroll::{ErrorCode, Event, History, Reader};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

fn pipe(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

fn copy(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("-R").args([from, to]).status().unwrap().success());
}

/// Whether the loss of `path` changed nothing or was reported, and cost no session that lay elsewhere.
fn bears(outcome: &Outcome, clean: &Outcome, path: &Path) -> Result<(), String> {
    let is_near = |other: &Path| other.starts_with(path);
    let is_told = outcome.diagnostics.iter().any(|it| it.path.as_deref().is_some_and(is_near));
    let apart = clean.headers.iter().filter(|it| !it.sources.iter().any(|it| is_near(&it.path)));
    let mut lost = apart.filter(|old| outcome.headers.iter().all(|new| new.key != old.key));
    match (is_told, lost.next()) {
        (false, _) => outcome.equals(clean).map_err(|why| format!("in silence, {why}")),
        (true, Some(session)) => Err(format!("{} is lost", session.key)),
        (true, None) => Ok(()),
    }
}

#[test]
fn any_file_may_be_a_pipe_a_device_or_a_loop() {
    let kinds: [(_, fn(&Path)); 3] = [
        ("pipe", pipe),
        ("device", |path| symlink("/dev/zero", path).unwrap()),
        ("loop", |path| symlink(path, path).unwrap()),
    ];
    capped(|| {
        let (mut failures, mut random) = (Failures::default(), fastrand::Rng::with_seed(9));
        for store in stores() {
            let (clean, aside) = (store.read(), store.home.path("aside"));
            for file in &store.files {
                let path = store.home.path(file);
                fs::rename(&path, &aside).unwrap();
                for (kind, make) in draw(&mut random, kinds) {
                    make(&path);
                    failures.note(format!("{file}: {kind}"), bears(&store.read(), &clean, &path));
                    fs::remove_file(&path).unwrap();
                }
                fs::rename(&aside, &path).unwrap();
            }
        }
        failures.assert_none_but(&[]);
    });
}

#[test]
fn a_pipe_beside_a_database_is_reported() {
    capped(|| {
        for suffix in ["-wal", "-shm", "-journal"] {
            let home = Home::new();
            let bytes = fs::read(fixture("home/.hermes/state.db")).unwrap();
            let odd = PathBuf::from(format!(
                "{}{suffix}",
                home.write(".hermes/state.db", bytes).display()
            ));
            pipe(&odd);
            let paths: Vec<_> =
                home.history().scan().unwrap().diagnostics.into_iter().map(|it| it.path).collect();
            assert_eq!(paths, [Some(odd)]);
        }
    });
}

const SESSION: &str = ".claude/projects/-w/0c0c0c0c-0000-4000-8000-000000000000";

fn line(number: usize) -> String {
    let message = serde_json::json!({"role": "user", "content": format!("Fire {number:06}")});
    format!(
        "{}\n",
        serde_json::json!({"type": "user", "uuid": number.to_string(), "sessionId": "s", "message": message})
    )
}

fn with_a_subagent(home: &Home) -> PathBuf {
    home.write(&format!("{SESSION}/subagents/agent-a.jsonl"), line(1));
    home.write(&format!("{SESSION}.jsonl"), line(0))
}

#[test]
fn loops_of_folders_give_each_file_once() {
    capped(|| {
        let home = Home::new();
        let main = with_a_subagent(&home);
        // Twelve folders that each link to all, and to the folders above.
        for root in [home.path(&format!("{SESSION}/subagents")), home.path(".codex/sessions")] {
            for from in (0..12).map(|it| root.join(it.to_string())) {
                fs::create_dir_all(&from).unwrap();
                (0..12).for_each(|to| {
                    symlink(root.join(to.to_string()), from.join(to.to_string())).unwrap()
                });
                symlink(&root, from.join("up")).unwrap();
                symlink(home.path(""), from.join("home")).unwrap();
            }
        }
        for history in [home.history(), History::of([home.path("")]), History::of([main])] {
            let scan = history.scan().unwrap();
            assert_eq!(
                (scan.totals.sessions, scan.totals.messages, scan.diagnostics),
                (1, 2, vec![])
            );
        }
    });
}

#[test]
fn what_may_not_be_read_is_reported() {
    fn below(path: &Path) -> Vec<PathBuf> {
        let inner = path.read_dir().into_iter().flatten().flat_map(|it| below(&it.unwrap().path()));
        std::iter::once(path.to_owned()).chain(inner).collect()
    }
    // A log with subagents, one with an index, a tree of files, and a database.
    let agents = [
        ("claude-code", ".claude"),
        ("codex", ".codex"),
        ("opencode", ".local/share/opencode"),
        ("grok", ".grok"),
    ];
    let prepare = |folder: &Path| copy(&fixture("home"), &folder.join("home"));
    unprivileged(prepare, |folder| {
        let (home, mut failures) = (folder.join("home"), Failures::default());
        let closed = |path: &Path, read: &dyn Fn() -> Outcome| {
            let open = path.metadata().unwrap().permissions();
            fs::set_permissions(path, fs::Permissions::from_mode(0o000)).unwrap();
            (read(), fs::set_permissions(path, open).unwrap()).0
        };
        for (agent, root) in agents {
            let read = || {
                Outcome::of(
                    History::at(&home).agents([agent]).include_empty(true).threads(1).stream(),
                )
            };
            let clean = read();
            for path in below(&home.join(root)) {
                failures
                    .note(path.display().to_string(), bears(&closed(&path, &read), &clean, &path));
            }
        }
        failures.assert_none_but(&[]);

        let subagents =
            below(&home.join(".claude")).into_iter().find(|it| it.ends_with("subagents")).unwrap();
        let main = subagents.parent().unwrap().with_extension("jsonl");
        let alone = closed(&subagents, &|| Outcome::of_sessions(agentscroll::read_all(&main)));
        let told: Vec<_> =
            alone.diagnostics.iter().map(|it| (it.path.as_ref(), it.error)).collect();
        assert_eq!(told, [(Some(&subagents), Some(ErrorCode::PermissionDenied))]);
    });
}

#[test]
fn a_home_may_have_a_name_that_is_not_utf8() {
    let scratch = Home::new();
    let home = scratch.path("").join(OsStr::from_bytes(b"h\xff"));
    copy(&fixture("home"), &home);
    let outcome = Outcome::of(History::at(&home).stream());
    let clean = History::at(fixture("home")).scan().unwrap().totals;
    let counted: u64 = outcome.headers.iter().map(|it| it.counts.messages).sum();
    assert_eq!((outcome.headers.len() as u64, counted), (clean.sessions, clean.messages));
    assert!(serde_json::to_string(&outcome.headers).unwrap().contains("h\u{fffd}"));
    assert!(serde_json::to_string(&History::at(&home).locations().unwrap()).is_ok());
    for reference in outcome.messages.iter().flat_map(|it| &it.refs).step_by(7) {
        let stored = serde_json::from_str(&serde_json::to_string(reference).unwrap()).unwrap();
        assert!(!agentscroll::raw(&stored).unwrap().is_empty());
    }
}

#[test]
fn names_that_are_not_utf8_stay_apart() {
    let home = Home::new();
    let tasks = home.path(".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks");
    for name in [b"a\xfe", b"a\xff"] {
        let folder = tasks.join(OsStr::from_bytes(name));
        fs::create_dir_all(&folder).unwrap();
        let text = r#"[{"role":"user","content":[{"type":"text","text":"<task>Fire</task>"}]}]"#;
        fs::write(folder.join("api_conversation_history.json"), text).unwrap();
    }
    let keys: Vec<_> = home.sessions().into_iter().map(|it| it.key).collect();
    assert_eq!(keys, ["cline:a%FE", "cline:a%FF"]);
}

/// A stream reads only so far ahead, so its file can be changed under it.
#[test]
fn a_file_that_shrinks_is_reported_and_one_that_vanishes_is_read() {
    let (home, count) = (Home::new(), 10_000);
    let shrink: fn(&Path) =
        |path| fs::File::options().write(true).open(path).unwrap().set_len(0).unwrap();
    let vanish: fn(&Path) = |path| fs::remove_file(path).unwrap();
    for (change, error) in [(shrink, Some(ErrorCode::SourceChanged)), (vanish, None)] {
        let path =
            home.write(&format!("{SESSION}.jsonl"), (0..count).map(line).collect::<String>());
        let mut events = Reader::new().threads(1).buffer_size(4096).stream(&path).unwrap();
        assert!(matches!(events.next(), Some(Ok(Event::SessionStart { .. }))));
        change(&path);
        let outcome = Outcome::of(events);
        assert_eq!(
            (outcome.error.map(|it| it.code()), outcome.messages.len() == count),
            (error, error.is_none())
        );
    }
}

#[test]
fn a_file_that_vanishes_between_two_passes_costs_only_itself() {
    let home = Home::new();
    let (main, subagent) =
        (with_a_subagent(&home), home.path(&format!("{SESSION}/subagents/agent-a.jsonl")));
    let doomed = subagent.clone();
    let history = History::of([main]).threads(1).on_progress(move |it| {
        if it.bytes_done > 0 {
            fs::remove_file(&doomed).ok();
        }
    });
    let outcome = Outcome::of(history.stream());
    assert_eq!(outcome.messages.len(), 1);
    assert_eq!(
        outcome.reports(Some(&subagent), |it| it.error == Some(ErrorCode::NotFound)),
        Ok(())
    );
}

/// Each id and path in the fixtures, in turn, leads to a folder outside that is full of pipes. To
/// touch one would leave a diagnostic with its path.
#[test]
fn no_id_leads_out_of_its_store() {
    use crate::trial::json::{self, Node, spliced};
    let outside = Home::new();
    let bait = outside.path("in/bait");
    fs::create_dir_all(&bait).unwrap();
    for end in [".json", ".jsonl", ".db", "/workspace.json", "/history_item.json", "/meta.json"] {
        pipe(Path::new(&format!("{}{end}", bait.display())));
    }
    let ways = [bait.display().to_string(), format!("{}{}", "../".repeat(20), bait.display())];
    crate::trial::each_piece(&[], |trial| {
        let bytes = &trial.piece.bytes;
        let roots = if trial.piece.is_json() && !trial.is_alone() {
            json::nodes(bytes)
        } else {
            Vec::new()
        };
        let is_name = |node: &&Node| {
            let key = String::from_utf8_lossy(&bytes[node.key.clone()]).to_lowercase();
            bytes[node.span.start] == b'"'
                && ["id", "path", "file", "parent", "dir"].iter().any(|it| key.contains(it))
        };
        let names = roots.iter().flat_map(Node::descendants).map(|(_, node)| node).filter(is_name);
        for (node, way) in
            trial.draw(names.flat_map(|node| ways.iter().map(move |way| (node, way))))
        {
            let outcome =
                trial.read(&spliced(bytes, node.span.clone(), serde_json::json!(way).to_string()));
            let mut paths = outcome.diagnostics.iter().filter_map(|it| it.path.as_ref()?.to_str());
            let touched = paths.find(|path| path.contains("in/bait"));
            trial.note(
                "outside",
                node.span.start,
                touched.map_or(Ok(()), |path| Err(path.to_owned())),
            );
        }
    });
}
