//! The trees of JSON files: a file for each session, message and part.

use super::map::{Link, families};
use crate::container::Input;
use crate::container::json::{Document, Str};
use crate::formats::support::{Context, file_name, stem};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// The folder that holds `message` and `part`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tree<'a>(&'a Path);

/// A file of a tree.
pub(super) struct Node<'a> {
    pub tree: Tree<'a>,
    pub session: String,
    pub is_session: bool,
}

fn is_name(id: &str) -> bool {
    Path::new(id).file_name().is_some_and(|name| name == id)
}

fn documents(folder: &Path, cx: &Context) -> Vec<PathBuf> {
    let mut files = cx.list(folder);
    files.retain(|file| file.extension().is_some_and(|end| end == "json"));
    files
}

/// Faults are passed over here, because the read itself reports them.
fn member(path: &Path, key: &str, cx: &Context) -> Option<String> {
    let bytes = Input::open(path, &cx.control).ok()?.without_progress().read_all().ok()?;
    Document::parse(bytes).ok()?.root().peek::<Str<'_>>(key).map(Into::into)
}

impl Tree<'_> {
    /// Whether it is one of the older trees, of which each project has its own.
    pub(super) fn is_projects(self) -> bool {
        file_name(self.0) == "session"
    }

    pub(super) fn messages(self, session: &str, cx: &Context) -> Vec<PathBuf> {
        documents(&self.0.join("message").join(session), cx)
    }

    pub(super) fn parts(self, session: &str, message: &str, cx: &Context) -> Vec<PathBuf> {
        documents(
            &self.0.join("part").join(if self.is_projects() { session } else { "" }).join(message),
            cx,
        )
    }

    pub(super) fn project(self, id: &str) -> Option<PathBuf> {
        is_name(id).then(|| self.0.join("project").join(format!("{id}.json")))
    }

    fn session_folders(self, cx: &Context) -> Vec<PathBuf> {
        if self.is_projects() {
            vec![self.0.join("info")]
        } else {
            cx.list(&self.0.join("session"))
        }
    }
}

impl<'a> Node<'a> {
    pub(super) fn at(path: &'a Path, cx: &Context) -> Option<Self> {
        let folders: Vec<_> = path.ancestors().skip(1).take(4).collect();
        let names: Vec<_> = folders.iter().map(|folder| file_name(folder)).collect();
        let (session, level) = match names[..] {
            _ if !cx.companions || !file_name(path).ends_with(".json") => return None,
            ["info", "session", ..] => (stem(path).to_owned(), 1),
            [_, "session", ..] => (stem(path).to_owned(), 2),
            [session, "message", ..] => (session.to_owned(), 2),
            [_, "part", ..] => (member(path, "sessionID", cx)?, 2),
            [_, session, "part", "session"] => (session.to_owned(), 3),
            _ => return None,
        };
        let (tree, is_session) = (Tree(folders.get(level)?), names.get(1) == Some(&"session"));
        is_name(&session).then_some(Self { tree, session, is_session })
    }

    pub(super) fn link(&self, path: &Path, cx: &Context) -> Link {
        let parent = self.is_session.then(|| member(path, "parentID", cx)).flatten();
        Link { id: self.session.clone(), parent, created: None }
    }
}

/// The sessions of the file's project, among which are its parents and subagents.
pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let Some(node) = Node::at(path, cx) else { return Vec::new() };
    let holds = |folder: &PathBuf| folder.join(format!("{}.json", node.session)).exists();
    node.tree
        .session_folders(cx)
        .into_iter()
        .filter(holds)
        .flat_map(|it| documents(&it, cx))
        .collect()
}

/// A unit for each session with its subagents. The files of sessions come before the others.
pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let mut units = Vec::new();
    let mut trees: BTreeMap<_, HashMap<_, Vec<_>>> = BTreeMap::new();
    // `share` holds the secrets of shared sessions.
    for file in
        files.iter().filter(|file| file.parent().is_none_or(|it| !it.ends_with("session/share")))
    {
        match Node::at(file, cx) {
            Some(node) => {
                let sessions = trees.entry(node.tree).or_default();
                sessions.entry(node.session.clone()).or_default().push((node, file));
            }
            None => units.push(vec![file.clone()]),
        }
    }
    for mut sessions in trees.into_values() {
        sessions.values_mut().for_each(|files| files.sort_by_key(|(node, _)| !node.is_session));
        let firsts = sessions.values().filter_map(|files| files.first());
        for (_, members) in families(firsts.map(|(node, file)| node.link(file, cx)).collect()) {
            let files = members.iter().filter_map(|link| sessions.get(&link.id)).flatten();
            units.push(files.map(|(_, file)| (*file).clone()).collect());
        }
    }
    units
}
