//! Looks for files. A folder that cannot be listed is reported, and the search goes on.

use crate::agents::{alternatives, may_be_history};
use crate::container::Control;
use crate::model::{Error, ErrorCode, Result};
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Deeper than any store, and an end to loops of links.
const MAX_DEPTH: usize = 12;

/// The bounds of the search of a home for projects.
const PROJECT_DEPTH: usize = 3;
const MAX_PROJECTS: usize = 2000;

pub(super) struct Walk<'a> {
    control: &'a Control,
    /// Patterns share their first folders.
    listings: HashMap<PathBuf, Rc<[Entry]>>,
    /// Folders that were asked for on the way to a root, and whether each is missing.
    missing: HashMap<OsString, bool>,
    /// Where links have led a `**` of the pattern at hand.
    followed: HashSet<PathBuf>,
    pub failures: Vec<Error>,
}

struct Entry {
    name: String,
    path: PathBuf,
    is_folder: bool,
    is_link: bool,
}

impl<'a> Walk<'a> {
    pub(super) fn new(control: &'a Control) -> Self {
        let (listings, missing, followed) = Default::default();
        Self { control, listings, missing, followed, failures: Vec::new() }
    }

    /// Whether nothing is at `root`. Hundreds of roots lie in a few folders, most of them missing.
    pub(super) fn is_missing(&mut self, root: &Path) -> bool {
        let (mut unknown, mut is_missing) = (Vec::new(), false);
        for folder in root.ancestors().filter(|it| it.file_name().is_some()) {
            if let Some(known) = self.missing.get(folder.as_os_str()) {
                is_missing = *known;
                break;
            }
            unknown.push(folder);
        }
        let is_absent = |error| Error::io(&error).code() == ErrorCode::NotFound;
        for folder in unknown.into_iter().rev() {
            is_missing = is_missing || folder.metadata().is_err_and(is_absent);
            self.missing.insert(folder.into(), is_missing);
        }
        is_missing
    }

    fn list(&mut self, folder: &Path) -> Result<Rc<[Entry]>> {
        if let Some(entries) = self.listings.get(folder) {
            return Ok(Rc::clone(entries));
        }
        self.control.check()?;
        let entry = |entry: std::fs::DirEntry| {
            let (path, kind) = (entry.path(), entry.file_type().ok());
            let is_link = kind.is_some_and(|kind| kind.is_symlink());
            let is_folder =
                if is_link { path.is_dir() } else { kind.is_some_and(|kind| kind.is_dir()) };
            Entry {
                name: entry.file_name().to_string_lossy().into_owned(),
                path,
                is_folder,
                is_link,
            }
        };
        let entries =
            folder.read_dir().and_then(|entries| entries.map(|one| one.map(entry)).collect());
        let entries: Rc<[Entry]> = entries.unwrap_or_else(|error| {
            let error = Error::io(&error).at(folder);
            self.failures.extend((error.code() != ErrorCode::NotFound).then_some(error));
            Rc::default()
        });
        self.listings.insert(folder.to_owned(), Rc::clone(&entries));
        Ok(entries)
    }

    /// The paths that a root with `*` in its names stands for.
    pub(super) fn expand(&mut self, root: &Path) -> Result<Vec<PathBuf>> {
        let has_star = root.as_os_str().as_encoded_bytes().contains(&b'*');
        let is_pattern = has_star && (self.is_missing(root) || !root.exists());
        let Some((parent, name)) = root.parent().zip(root.file_name()).filter(|_| is_pattern)
        else {
            return Ok(vec![root.to_owned()]);
        };
        let mut paths = Vec::new();
        for parent in self.expand(parent)? {
            if self.is_missing(&parent) || !parent.is_dir() {
                continue;
            }
            let entries = self.list(&parent)?;
            let fitting =
                entries.iter().filter(|it| fits(it.name.as_bytes(), name.as_encoded_bytes()));
            paths.extend(fitting.map(|entry| entry.path.clone()));
        }
        paths.sort();
        Ok(paths)
    }

    /// The home and the folders near it that may be projects, nearest first.
    pub(super) fn shallow(&mut self, home: &Path) -> Result<Vec<PathBuf>> {
        // The system guards some of these, and asks the user before it lets a program in.
        const NOT_PROJECTS: [&str; 13] = [
            "AppData",
            "Applications",
            "Library",
            "Movies",
            "Music",
            "Pictures",
            "Videos",
            "snap",
            "__pycache__",
            "node_modules",
            "target",
            "vendor",
            "venv",
        ];
        let (mut folders, mut next, failures) =
            (vec![(home.to_owned(), 0)], 0, self.failures.len());
        while let Some((folder, depth @ ..PROJECT_DEPTH)) = folders.get(next).cloned()
            && folders.len() < MAX_PROJECTS
        {
            next += 1;
            let entries = self.list(&folder)?;
            let is_repository = depth > 0 && entries.iter().any(|entry| entry.name == ".git");
            let mut inner: Vec<_> = entries
                .iter()
                .filter(|entry| entry.is_folder && !entry.is_link && !is_repository)
                .filter(|entry| {
                    !entry.name.starts_with('.') && !NOT_PROJECTS.contains(&&*entry.name)
                })
                .map(|entry| (entry.path.clone(), depth + 1))
                .collect();
            inner.sort();
            folders.append(&mut inner);
        }
        // These folders are not known to hold history.
        self.failures.truncate(failures);
        self.listings.clear();
        Ok(folders.into_iter().take(MAX_PROJECTS).map(|(folder, _)| folder).collect())
    }

    /// The files under `root` that fit one of an agent's patterns.
    pub(super) fn matching(&mut self, root: &Path, patterns: &[&str]) -> Result<Vec<PathBuf>> {
        if root.metadata().is_ok_and(|it| !it.is_dir()) {
            return Ok(vec![root.to_owned()]);
        }
        let mut files = Vec::new();
        for pattern in patterns.iter().flat_map(|pattern| alternatives(pattern)) {
            self.followed.clear();
            self.descend(root, &pattern.split('/').collect::<Vec<_>>(), 0, &mut files)?;
        }
        // A link can make one file reachable by two paths.
        if self.listings.drain().any(|(_, entries)| entries.iter().any(|entry| entry.is_link)) {
            let mut seen = HashSet::new();
            // The path with the fewest links says most about the file's place in its store.
            let links = |file: &PathBuf| file.ancestors().filter(|it| it.is_symlink()).count();
            files.sort_by_cached_key(|file| (links(file), file.clone()));
            files.retain(|file| file.canonicalize().map_or(true, |real| seen.insert(real)));
        }
        Ok(files)
    }

    fn descend(
        &mut self,
        folder: &Path,
        pattern: &[&str],
        depth: usize,
        files: &mut Vec<PathBuf>,
    ) -> Result<()> {
        let Some((&first, rest)) = pattern.split_first().filter(|_| depth < MAX_DEPTH) else {
            return Ok(());
        };
        if first == "**" {
            self.descend(folder, rest, depth, files)?;
        }
        for entry in self.list(folder)?.iter() {
            if first == "**" && entry.is_folder && (!entry.is_link || self.leads_on(&entry.path)) {
                self.descend(&entry.path, pattern, depth + 1, files)?;
            } else if first != "**" && fits(entry.name.as_bytes(), first.as_bytes()) {
                if entry.is_folder {
                    self.descend(&entry.path, rest, depth + 1, files)?;
                } else if rest.is_empty() {
                    files.push(entry.path.clone());
                }
            }
        }
        Ok(())
    }

    /// Whether a link points neither at a folder above itself nor where another has led.
    fn leads_on(&mut self, link: &Path) -> bool {
        match (link.canonicalize(), link.parent().map(Path::canonicalize)) {
            (Ok(target), Some(Ok(here))) => {
                !here.starts_with(&target) && self.followed.insert(target)
            }
            _ => true,
        }
    }

    /// The files under any folder that could be history, to be told by their content, and the number
    /// of other files and of folders too deep.
    pub(super) fn candidates(&mut self, root: &Path) -> Result<(Vec<PathBuf>, u64)> {
        let mut others = 0;
        let (mut files, mut folders, mut seen) =
            (Vec::new(), vec![(root.to_owned(), 0)], HashSet::new());
        while let Some((folder, depth)) = folders.pop() {
            if !seen.insert(folder.canonicalize().unwrap_or_else(|_| folder.clone())) {
                continue;
            }
            for entry in self.list(&folder)?.iter() {
                if !entry.is_folder && may_be_history(&entry.name) {
                    files.push(entry.path.clone());
                } else if entry.is_folder
                    && depth < MAX_DEPTH
                    && !matches!(&*entry.name, ".git" | "node_modules")
                {
                    folders.push((entry.path.clone(), depth + 1));
                } else {
                    others += 1;
                }
            }
            self.listings.clear();
        }
        Ok((files, others))
    }
}

/// Whether a name fits a pattern in which `*` stands for anything. Case does not count.
fn fits(name: &[u8], pattern: &[u8]) -> bool {
    let Some(star) = pattern.iter().position(|byte| *byte == b'*') else {
        return name.eq_ignore_ascii_case(pattern);
    };
    let Some((start, rest)) = name.split_at_checked(star) else { return false };
    start.eq_ignore_ascii_case(&pattern[..star])
        && (0..=rest.len()).rev().any(|skipped| fits(&rest[skipped..], &pattern[star + 1..]))
}
