//! What holds for every database: secrets stay in, bytes stay as they are, the owner is not held up.

#![cfg(all(feature = "sqlite", feature = "zstd"))]

mod common;

use agentscroll::{ErrorCode, History, Part, Role, Session};
use common::{Home, fixture, fixture_home, sql};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const SECRET: &str = "MARKER-SECRET-7f3a";

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Each database of the fixtures, with the SQL that it is built from.
fn fixtures() -> Vec<(PathBuf, String)> {
    let texts = files_under(&fixture("")).into_iter();
    let texts = texts.filter(|path| path.extension().is_some_and(|end| end == "sql"));
    texts.map(|path| (path.with_extension(""), std::fs::read_to_string(path).unwrap())).collect()
}

/// Those that hold conversations, and not only an index.
fn stores() -> Vec<(PathBuf, String)> {
    let sources = fixture_home().sources().unwrap();
    let mut stores = fixtures();
    stores.retain(|(path, _)| {
        sources.iter().any(|source| source.path == *path) && !prompts(path).is_empty()
    });
    assert!(stores.len() >= 11);
    stores
}

fn prompts(path: &Path) -> Vec<String> {
    let sessions = agentscroll::Reader::new().companions(false).read_all(path).unwrap();
    let messages = sessions.iter().flat_map(Session::messages);
    messages.filter(|it| it.role == Role::User).map(|it| it.text()).collect()
}

#[test]
fn each_fixture_is_built_from_its_sql() {
    let home = Home::new();
    for (path, text) in fixtures() {
        sql::build(&home.path("built.db"), &text);
        assert!(
            sql::dump(&path) == sql::dump(&home.path("built.db")),
            "{path:?}: run `make generate`"
        );
    }
}

#[test]
fn a_secret_appears_in_no_output() {
    assert!(fixtures().iter().filter(|(_, text)| text.contains(SECRET)).count() >= 4);
    let sessions: Vec<_> = fixture_home().sessions().map(Result::unwrap).collect();
    let mut outputs =
        vec![serde_json::to_vec(&(&sessions, fixture_home().diagnose().unwrap())).unwrap()];
    for message in sessions.iter().flat_map(|it| &it.chats).flat_map(|chat| &chat.messages) {
        let attached = message.parts.iter().filter_map(|part| match part {
            Part::Attachment(attachment) => attachment.reference.as_ref(),
            _ => None,
        });
        outputs.extend(message.refs.iter().chain(attached).map(|it| agentscroll::raw(it).unwrap()));
    }
    let in_hex: String = SECRET.bytes().map(|byte| format!("{byte:02x}")).collect();
    for output in outputs.iter().map(|bytes| String::from_utf8_lossy(bytes)) {
        assert!(!output.contains(SECRET) && !output.contains(&in_hex), "{output}");
    }
}

#[test]
fn rows_that_are_only_in_the_log_are_read_and_no_byte_changes() {
    for (original, text) in stores() {
        let home = Home::new();
        let (path, log) = (home.path("live.db"), home.path("live.db-wal"));
        let owner = sql::open(&path);
        owner
            .execute_batch(&format!(
                "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; {text}"
            ))
            .unwrap();
        // As a crash leaves them.
        let name = original.file_name().unwrap().to_str().unwrap();
        let copies = [(&path, name.to_owned()), (&log, format!("{name}-wal"))];
        let copies = copies
            .map(|(file, name)| home.write(&format!("copy/{name}"), std::fs::read(file).unwrap()));
        let bytes = || copies.each_ref().map(|file| std::fs::read(file).unwrap());
        let before = bytes();
        assert!(before[0].len() <= 4096);
        assert_eq!(prompts(&copies[0]), prompts(&original), "{original:?}");
        assert!(bytes() == before, "{original:?}");
    }
}

#[test]
fn a_missing_table_or_column_or_a_bad_value_fails_a_read_only_if_no_session_is_left() {
    for (original, text) in stores() {
        let home = Home::new();
        let agent = agentscroll::read_all(&original).unwrap().remove(0).agent;
        let path = home.path("a.db");
        sql::build(&path, &text);
        let built = std::fs::read(&path).unwrap();
        let connection = sql::open(&path);
        let mut listing = connection
            .prepare("SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'")
            .unwrap();
        let columns = listing.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
        for (table, column) in columns.map(Result::<(String, String), _>::unwrap) {
            let values = ["NULL", "x'ff00'", "'{\"cut'", "-9e99", "9223372036854775807"];
            let changes =
                values.map(|value| format!("UPDATE OR IGNORE [{table}] SET [{column}] = {value}"));
            let rename = format!("ALTER TABLE [{table}] RENAME COLUMN [{column}] TO renamed");
            for change in changes.iter().chain([&rename]) {
                let changed = home.write("changed.db", &built);
                // The table's own constraints may refuse it.
                sql::open(&changed).execute_batch(change).ok();
                match agentscroll::Reader::new().agent(&agent).threads(1).read_all(&changed) {
                    Ok(_) => {}
                    Err(error) => assert!(
                        matches!(error.code(), ErrorCode::UnknownFormat | ErrorCode::NoSession),
                        "{agent}: {change}: {error}"
                    ),
                }
            }
        }
    }
}

#[test]
fn a_locked_database_is_reported_and_the_others_go_on() {
    let home = Home::new();
    let (_, text) = &stores()[0];
    let owner = sql::open(&home.database("locked.db", text));
    home.database("free.db", text);
    owner.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let scan = History::of([home.path("locked.db"), home.path("free.db")]).scan().unwrap();
    assert!(scan.totals.sessions > 0);
    let failures: Vec<_> =
        scan.diagnostics.iter().filter_map(|it| Some((it.error?, it.path.clone()?))).collect();
    assert_eq!(failures, [(ErrorCode::Locked, home.path("locked.db"))]);
}

const OPENCODE: &str = "PRAGMA journal_mode = WAL;
    CREATE TABLE project (id PRIMARY KEY, worktree);
    CREATE TABLE session (id PRIMARY KEY, project_id, parent_id, slug, directory, title, version, time_created, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
    INSERT INTO session VALUES ('ses_1', 'p', NULL, 'kiln', '/kiln', '0', '1.18.0', 1772355600000, 1772355600000)";

const WRITES: usize = 300;

/// The second process of the next test. Each commit adds a prompt and rewrites all the others.
#[test]
#[ignore = "another test starts it"]
fn writer() {
    let Some(path) = std::env::var_os("AGENTSCROLL_TEST_DATABASE") else { return };
    let owner = sql::open(Path::new(&path));
    for n in 1..=WRITES {
        let time = 1772355600000 + n as u64;
        let commit = format!(
            r#"BEGIN IMMEDIATE;
            INSERT INTO message VALUES ('msg_{n:04}', 'ses_1', {time}, {time}, '{{"role":"user"}}');
            INSERT INTO part VALUES ('prt_{n:04}', 'msg_{n:04}', 'ses_1', {time}, {time}, '');
            UPDATE part SET data = '{{"type":"text","text":"{n}"}}';
            COMMIT"#
        );
        owner.execute_batch(&commit).unwrap();
        if n % 10 == 0 {
            let mode = ["PASSIVE", "RESTART", "TRUNCATE"][n / 10 % 3];
            let busy =
                owner.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get(0));
            assert_eq!(busy, Ok(false), "checkpoint {n}");
        }
        std::thread::sleep(std::time::Duration::from_millis(3));
    }
}

#[test]
fn every_read_is_consistent_while_another_process_writes_and_checkpoints() {
    let home = Home::new();
    let path = home.database("opencode.db", OPENCODE);
    let mut writer = Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "--exact", "writer", "--nocapture"])
        .env("AGENTSCROLL_TEST_DATABASE", &path)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut seen = vec![0];
    loop {
        let status = writer.try_wait().unwrap();
        let session = agentscroll::read(&path).unwrap();
        let count = session.messages().len();
        assert_eq!(session.diagnostics, []);
        assert!(session.messages().iter().all(|message| message.text() == count.to_string()));
        seen.push(count);
        if let Some(status) = status {
            assert!(status.success());
            break;
        }
    }
    seen.dedup();
    assert!(seen.is_sorted() && seen.len() > 3 && seen.last() == Some(&WRITES), "{seen:?}");
}
