//! Scratch copies of the fixtures, one for each program, so that a read is quick.

use super::{Outcome, Piece, variable};
use crate::common::{Home, fixture};
use agentscroll::{History, Source};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub struct Store {
    pub home: Home,
    /// Relative to the home.
    pub files: Vec<String>,
    pub sources: Vec<Source>,
    /// Exports, which no search finds.
    is_loose: bool,
}

/// The folders that hold those of several programs.
const SHARED: [&str; 5] = [".config", ".local", "share", "projects", "kiln"];

fn program(file: &str) -> &str {
    match file.split('/').find(|name| !SHARED.contains(name)).unwrap().trim_start_matches('.') {
        _ if file.contains("/agent-host.") || file.contains("/agentSessionData/") => "copilot",
        _ if file.contains("/tasks/") || file.contains("/state/task") => "cline tasks",
        name => name.split('.').next().unwrap(),
    }
}

fn files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = path.read_dir() else { return vec![path.to_owned()] };
    let mut all: Vec<_> = entries.flat_map(|entry| files(&entry.unwrap().path())).collect();
    all.sort();
    all
}

pub fn stores() -> impl Iterator<Item = Store> {
    let fixtures = || vec![fixture("home"), fixture("loose")];
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for root in variable("HOME").map_or_else(fixtures, |home| vec![home.into()]) {
        for path in files(&root).iter().filter(|it| it.extension().is_none_or(|it| it != "sql")) {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            let program = if variable("HOME").is_some() { "" } else { program(&name) };
            groups.entry((root.clone(), program.to_owned())).or_default().push(name);
        }
    }
    groups.into_iter().map(|((root, _), files)| {
        let home = Home::new();
        for file in &files {
            home.write(file, std::fs::read(root.join(file)).unwrap());
        }
        let is_loose = root.ends_with("loose");
        let mut store = Store { home, files, sources: Vec::new(), is_loose };
        store.sources = store.history(&store.home.path("")).sources().unwrap();
        assert!(!store.sources.is_empty(), "nothing is found in {:?}", store.files);
        store
    })
}

impl Store {
    pub fn read(&self) -> Outcome {
        self.read_at(&self.home.path(""))
    }

    /// Reads a copy in another folder.
    pub fn read_at(&self, home: &Path) -> Outcome {
        Outcome::of(self.history(home).stream())
    }

    fn history(&self, home: &Path) -> History {
        let history = match self.is_loose {
            true => History::of(self.files.iter().map(|file| home.join(file))),
            false => History::at(home),
        };
        // Searching for all agents would take most of the time.
        let mut agents: Vec<_> = self.sources.iter().map(|source| &source.agent).collect();
        agents.dedup();
        let history = history.threads(1).include_empty(true);
        if agents.is_empty() { history } else { history.agents(agents) }
    }

    pub fn pieces(&self) -> Vec<Piece> {
        let of_file = |file: &String| {
            let path = self.home.path(file);
            Piece::all_in(file, &path, self.sources.iter().any(|source| source.path == path))
        };
        // They go when their database is opened for writing.
        let is_log = |file: &&String| file.ends_with("-wal") || file.ends_with("-shm");
        self.files.iter().filter(|file| !is_log(file)).flat_map(of_file).collect()
    }
}
