//! A copy of the fixtures in which one file at a time is replaced.

use super::{rows, rules};
use agentscroll::{History, Reader, Source};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// The copy.
pub struct Scratch {
    folder: tempfile::TempDir,
    /// In the order of their names.
    pub files: Vec<Fixture>,
}

/// A history file or a companion of one.
pub struct Fixture {
    /// Its path under `fixtures`.
    pub name: String,
    /// Of a database, its rows.
    pub content: Vec<u8>,
    stored: Vec<u8>,
    /// The source that lies nearest.
    source: Source,
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// A reader waits for the writer of a fresh file.
fn date_back(path: &Path) {
    File::options().write(true).open(path).unwrap().set_modified(UNIX_EPOCH).unwrap();
}

fn is_database(bytes: &[u8]) -> bool {
    bytes.starts_with(b"SQLite format 3")
}

impl Scratch {
    /// Copies the folder `fixtures`.
    pub fn new(fixtures: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (root, mut originals) = (folder.path(), files_under(fixtures.into()));
        originals.retain(|path| path.extension().is_none_or(|it| it != "sql"));
        originals.sort();
        let names = originals.iter().map(|path| path.strip_prefix(fixtures).unwrap());
        for name in names.clone() {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::copy(fixtures.join(name), root.join(name)).unwrap();
            date_back(&root.join(name));
        }
        let sources = History::at(root.join("home")).roots([root.join("loose")]).sources().unwrap();
        let fixture = |name: &Path| {
            let path = root.join(name);
            let shared =
                |it: &&Source| it.path.iter().zip(&path).take_while(|(a, b)| a == b).count();
            let stored = fs::read(&path).unwrap();
            Fixture {
                name: name.to_str().unwrap().replace('\\', "/"),
                content: if is_database(&stored) { rows::dump(&path) } else { stored.clone() },
                source: sources.iter().max_by_key(shared).unwrap().clone(),
                stored,
            }
        };
        Self { files: names.map(fixture).collect(), folder }
    }

    /// Checks the rules while `fixture` has this content.
    pub fn check(&self, fixture: &Fixture, content: &[u8]) {
        let (Source { agent, path: source, .. }, root) = (&fixture.source, self.folder.path());
        let replaced = Replaced(root.join(&fixture.name), &fixture.stored);
        match is_database(&fixture.stored) {
            true => rows::fill(&replaced.0, content),
            false => fs::write(&replaced.0, content).unwrap(),
        }
        date_back(&replaced.0);

        let reader = Reader::new().agent(agent);
        rules::check_reads(reader.clone(), content.len(), |it| it.read_all(source));
        // These take longer, so only some inputs get them. The Agents window is no source.
        if fixture.name.contains("Code/agentSessionData") || fixture.name.contains("agent-host") {
            check_history(&History::at(root.join("home")).agents(["copilot-cli"]));
        } else if content.len().is_multiple_of(8) {
            check_history(&History::of([source.parent().unwrap()]).agents([agent]));
            drop(reader.validate(source));
        }
    }
}

/// Puts a file back, also after a panic.
struct Replaced<'a>(PathBuf, &'a [u8]);

impl Drop for Replaced<'_> {
    fn drop(&mut self) {
        fs::write(&self.0, self.1).unwrap();
        date_back(&self.0);
    }
}

fn check_history(history: &History) {
    let history = history.clone().threads(1);
    let sessions: Vec<_> = history.sessions().flatten().collect();
    sessions.iter().for_each(rules::check_session);
    for listed in history.list().unwrap().sessions {
        let loaded = sessions.iter().find(|it| it.key == listed.key);
        let [loaded, expected] =
            [loaded, Some(&listed)].map(|it| it.map(|it| (it.counts, &it.usage)));
        assert_eq!(loaded, expected, "{}: the listing differs", listed.format);
    }
}
