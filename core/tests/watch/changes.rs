//! Each kind of change, as the system's events announce it and as polling finds it.

use super::common::{Home, jsonl};
use super::*;
use agentscroll::{Cancel, ErrorCode, Reader, follow};

/// Events with no sweep to help them, and polling alone.
fn both() -> [WatchOptions; 2] {
    let polling = WatchOptions::new().poll(true).poll_interval(Duration::from_millis(10));
    [WatchOptions::new().poll_interval(Duration::MAX), polling]
}

fn prompt(text: &str) -> String {
    claude("a", 0, None, text)
}

#[test]
fn appends_rewrites_renames_and_removal() {
    for options in both() {
        let home = Home::new();
        let path = home.write(CLAUDE, prompt("Cone 6?"));
        let file = Reader::new().follow_with(&path, options).unwrap();
        let mut folds = [file, home.history().watch_with(options).unwrap()].map(Fold::new);
        let mut expect = |wanted: &str, is_reset: bool| {
            for fold in &mut folds {
                let lines = fold.until(wanted);
                // A poll may see the file while it is empty.
                let starts_anew = lines.iter().any(|line| line == "reset" || line == "removed");
                assert_eq!(starts_anew, is_reset, "{lines:?}");
                fold.refresh();
                fold.assert_equals(agentscroll::read_all(&path).unwrap_or_default(), wanted);
            }
        };
        append(&path, claude("a", 1, Some(0), "1222 degrees."));
        expect("upsert 1222 degrees.", false);
        let length = prompt("Cone 6?").len() as u64;
        std::fs::File::options().write(true).open(&path).unwrap().set_len(length).unwrap();
        expect("upsert Cone 6?", true);
        std::fs::write(&path, prompt("And cone 10, in reduction?")).unwrap();
        expect("upsert And cone 10, in reduction?", true);
        std::fs::rename(home.write("spare", prompt("Raku?")), &path).unwrap();
        expect("upsert Raku?", true);
        std::fs::remove_file(&path).unwrap();
        expect("removed", true);
        std::fs::rename(home.write("spare", prompt("Again?")), &path).unwrap();
        expect("upsert Again?", false);
    }
}

#[test]
fn new_files_folders_and_agents() {
    let home = Home::new();
    let mut fold = Fold::new(home.history().watch_with(both()[1]).unwrap());
    home.write(CLAUDE, prompt("Cone 6?"));
    fold.until("upsert Cone 6?");
    home.write(COPILOT, jsonl(&[copilot_start(&[copilot_request(0, "Raku?")])]));
    fold.until("upsert Raku?");

    let mut fold = Fold::new(home.history().watch_with(both()[0]).unwrap());
    home.write("staged/b.jsonl", claude("b", 2, None, "Celadon?"));
    std::fs::rename(home.path("staged"), home.path(".claude/projects/glazes")).unwrap();
    fold.until("upsert Celadon?");

    // A folder that takes the place of another is watched in its turn.
    home.write("staged/b.jsonl", claude("b", 2, None, "Tenmoku?"));
    std::fs::remove_dir_all(home.path(".claude/projects/glazes")).unwrap();
    std::fs::rename(home.path("staged"), home.path(".claude/projects/glazes")).unwrap();
    fold.until("upsert Tenmoku?");
    fold.refresh();
    append(&home.path(".claude/projects/glazes/b.jsonl"), claude("b", 3, Some(2), "Iron."));
    fold.until("upsert Iron.");
}

#[cfg(feature = "sqlite")]
#[test]
fn a_commit_that_touches_only_the_wal() {
    for options in both() {
        let (home, name) = (Home::new(), ".config/Code/User/workspaceStorage/a1/state.vscdb");
        let sessions = |text| json!([copilot_start(&[copilot_request(0, text)])["v"]]);
        let schema = "CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)";
        let path = home.database(name, &format!("PRAGMA journal_mode = WAL; {schema}"));
        let writer = super::common::sql::open(&path);
        let store = |text| {
            let insert = "INSERT INTO ItemTable VALUES ('interactive.sessions', ?)";
            writer.execute(insert, [sessions(text).to_string()]).unwrap();
        };
        store("Cone 6?");
        let mut fold = Fold::new(Reader::new().follow_with(&path, options).unwrap());
        let before = path.metadata().unwrap().modified().unwrap();
        store("Cone 7?");
        fold.until("upsert Cone 7?");
        assert_eq!(path.metadata().unwrap().modified().unwrap(), before);
    }
}

#[test]
fn only_the_difference_is_told() {
    let home = Home::new();
    let path = home.write(CLAUDE, prompt("Cone 6?"));
    let mut fold = Fold::new(Reader::new().follow_with(&path, manual().from_now(true)).unwrap());
    assert!(fold.headers.is_empty() && fold.refresh().is_empty());

    let line = claude("a", 1, Some(0), "1222 degrees.");
    append(&path, &line[..40]);
    assert_eq!(fold.refresh(), ["header"]);
    assert!(fold.headers.values().all(|header| header.diagnostics.is_empty()));
    let steps: [(String, &[&str]); 4] = [
        (line[40..].to_owned(), &["upsert 1222 degrees.", "header"]),
        (claude("a", 2, Some(1), "Cone 8?"), &["upsert Cone 8?", "header"]),
        (claude("a", 4, Some(1), "Cone 9?"), &["upsert Cone 9?", "superseded", "header"]),
        // The abandoned branch is taken up again.
        (
            claude("a", 5, Some(2), "1263."),
            &["upsert 1263.", "superseded", "header", "upsert Cone 8?", "header"],
        ),
    ];
    for (bytes, expected) in steps {
        append(&path, bytes);
        assert_eq!(fold.refresh(), expected);
    }
}

#[test]
fn filters_and_copies_across_files() {
    let home = Home::new();
    let original = home.write(CLAUDE, prompt("Cone 6?"));
    let history = home.history().project("/home/dev/projects/kiln").agents(["claude-code"]);
    let mut fold = Fold::new(history.watch_with(manual()).unwrap());
    home.write(
        ".claude/projects/b/b.jsonl",
        claude("b", 2, None, "Rent?").replace("kiln", "stall"),
    );
    home.write(COPILOT, jsonl(&[copilot_start(&[copilot_request(0, "Raku?")])]));
    assert!(fold.refresh().is_empty());

    let inherited = |fold: &mut Fold| {
        fold.refresh();
        fold.assert_equals(history.sessions().map(Result::unwrap).collect(), "a fork");
        fold.chats.values().flatten().filter(|message| message.inherited).count()
    };
    home.write(".claude/projects/kiln/fork.jsonl", claude("fork", 0, None, "Cone 6?"));
    assert_eq!(inherited(&mut fold), 1);
    std::fs::remove_file(original).unwrap();
    assert_eq!(inherited(&mut fold), 0);
}

#[test]
fn a_file_that_is_never_quiet_is_read_and_starves_no_other() {
    let home = Home::new();
    let busy = home.write(CLAUDE, prompt("Cone 6?"));
    let other = home.write(".claude/projects/kiln/b.jsonl", claude("b", 2, None, "Celadon?"));
    let options = both()[0].delay(Duration::MAX).max_delay(Duration::from_millis(20));
    let (mut fold, done) = (Fold::new(home.history().watch_with(options).unwrap()), Cancel::new());
    append(&busy, claude("a", 1, Some(0), "Still here."));
    let stop = done.clone();
    let writer = std::thread::spawn(move || {
        while !stop.is_cancelled() && busy.exists() {
            append(&busy, "\n");
            std::thread::sleep(Duration::from_millis(1));
        }
    });
    fold.until("upsert Still here.");
    append(&other, claude("b", 3, Some(2), "Iron."));
    fold.until("upsert Iron.");
    done.cancel();
    writer.join().unwrap();
}

fn long_log(lines: std::ops::Range<usize>) -> String {
    lines.map(|number| claude("a", number, number.checked_sub(1), &number.to_string())).collect()
}

#[test]
fn a_slow_consumer_loses_nothing() {
    let home = Home::new();
    let path = home.write(CLAUDE, prompt("0"));
    let mut fold = Fold::new(follow(&path).unwrap());
    (1..600).for_each(|number| append(&path, long_log(number..number + 1)));
    fold.refresh();
    fold.assert_equals(agentscroll::read_all(&path).unwrap(), "600 lines");
}

#[test]
fn closing_from_another_thread_ends_it_and_frees_its_thread() {
    let home = Home::new();
    home.write(CLAUDE, long_log(0..600));
    // Only the watch's thread holds the callback, and so the sender.
    let (sender, receiver) = std::sync::mpsc::channel::<()>();
    let history = home.history().on_progress(move |_| drop(sender.clone()));
    let mut stuck = history.watch().unwrap();
    drop(history);
    assert!(stuck.next().is_some());
    stuck.closer().cancel();
    assert!(stuck.next().is_none());
    assert_eq!(stuck.next_timeout(PATIENCE).unwrap_err().code(), ErrorCode::Cancelled);
    drop(stuck);
    assert_eq!(receiver.try_recv(), Err(std::sync::mpsc::TryRecvError::Disconnected));

    let cancel = Cancel::new();
    let mut idle = Fold::new(home.history().cancel_on(cancel.clone()).watch().unwrap()).watch;
    assert!(idle.next_timeout(Duration::ZERO).unwrap().is_none());
    let waiting = std::thread::spawn(move || idle.count());
    cancel.cancel();
    assert_eq!(waiting.join().unwrap(), 0);
}

#[test]
fn what_cannot_be_followed_fails_at_once() {
    let home = Home::new();
    let outcomes = [
        (follow(home.path("absent.jsonl")), ErrorCode::NotFound),
        (follow(home.write("notes.txt", "Buy clay.")), ErrorCode::UnknownFormat),
        (agentscroll::History::at(home.path("absent")).watch(), ErrorCode::NotFound),
    ];
    outcomes.into_iter().for_each(|(outcome, code)| assert_eq!(outcome.unwrap_err().code(), code));
}
