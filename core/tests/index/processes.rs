//! Several at once, and one that is killed.

use crate::{Scene, found};
use agentscroll::{History, Index, Query};
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Only a broken update takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

const SESSIONS: [(&str, &str); 5] =
    [("a", "slip"), ("b", "slip"), ("c", "slip"), ("d", "slip"), ("e", "slip")];

/// Runs a test of this module again, where `as_child` has the scene.
fn spawn(test: &str, scene: &Scene) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", &format!("processes::{test}"), "--nocapture"]);
    command.env("CHILD_HOME", scene.home.path("")).env("CHILD_INDEX", scene.index.path());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

fn as_child() -> Option<(String, History)> {
    Some((std::env::var("CHILD_INDEX").ok()?, History::at(std::env::var_os("CHILD_HOME")?)))
}

#[test]
fn a_kill_loses_nothing_and_holds_up_no_search() {
    if let Some((path, history)) = as_child() {
        // The second pass begins at file 5, so it stops behind two sessions.
        let history = history.on_progress(|progress| {
            if progress.files_done == 7 {
                std::io::stdin().read_exact(&mut [0]).unwrap();
            }
        });
        Index::at(path, history).update().unwrap();
        return;
    }
    let scene = Scene::of(&[("old", "slip")]);
    scene.update();
    std::fs::remove_file(scene.path("old")).unwrap();
    SESSIONS.iter().for_each(|(id, text)| _ = scene.write(id, &crate::talk(id, &[text])));
    let mut child = spawn("a_kill_loses_nothing_and_holds_up_no_search", &scene);
    let start = Instant::now();
    while scene.index.status().unwrap().sessions < 3 && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(20));
    }
    let results = scene.index.search(&Query::new("slip")).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((results.stale, results.total), (true, 3));
    assert_eq!(scene.update(), [3, 0, 1, 0]);
    assert_eq!(scene.find("slip"), ["a", "b", "c", "d", "e", "old!"]);
}

#[test]
fn processes_make_and_update_one_index_at_once() {
    if let Some((path, history)) = as_child() {
        let index = Index::at(path, history);
        for _ in 0..5 {
            index.search(&Query::new("slip")).unwrap();
            index.prune().unwrap();
            assert_eq!(found(&index, Query::new("slip").refresh(false)).len(), 5);
        }
        return;
    }
    let scene = Scene::of(&SESSIONS);
    let children = [(); 4].map(|()| spawn("processes_make_and_update_one_index_at_once", &scene));
    for child in children {
        let output = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
    }
    scene.assert_like_fresh();
}
