//! What a file is, and which files make up a session.
//!
//! One `sessionId` can have several files: copies, continuations, and the subagents of 2025.
//! Later subagents have ids of their own, and lie in `chats/<id of the session>/`.

use super::{Conversation, prompt};
use crate::container::Input;
use crate::container::json::Walker;
use crate::formats::support::{Context, Listed, file_name, stem};
use crate::model::{Origin, Result, Span, Timestamp};
use memchr::memmem;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Log,
    Document,
    /// With the way to its messages.
    Checkpoint(&'static str),
    Prompts,
}

/// What the first bytes of a file tell.
pub(super) struct Head {
    pub own_id: Option<String>,
    /// The session whose folder of subagents the file lies in.
    folder_id: Option<String>,
    pub start: Option<Timestamp>,
    pub is_subagent: bool,
    /// It holds the prompt that a built-in subagent starts with.
    pub has_task: bool,
    seeming: Shape,
    is_indented: bool,
    /// No record of a log ends in it.
    is_cut: bool,
}

impl Head {
    pub(super) fn of(input: &Input) -> Result<Self> {
        let mut bytes = vec![0; 2048];
        let len = input.without_progress().read_at(0, &mut bytes)?;
        bytes.truncate(len);
        let holds = |text: &str| memmem::find(&bytes, text.as_bytes()).is_some();
        let (is_indented, has_ids) = (holds("\n  \"messages\""), holds("\"messageId\":"));
        let is_cut = len == 2048 && !holds("\n{");
        let has_task = prompt::TASKS.iter().any(|task| holds(task));
        let sample = Input::bytes(bytes, Origin::default(), &Arc::default())?;
        let listed = Listed::open(&sample, &["messages", "history"])?;
        let header = Conversation::from(listed.head());
        let first = Walker::new(&sample, Span { start: 0, end: sample.size }).gap(drop)?;
        let seeming = match first {
            Some(b'[') if has_ids => Shape::Prompts,
            Some(b'[') => Shape::Checkpoint(""),
            _ if listed.head().has("history") => Shape::Checkpoint("history"),
            _ if listed.head().has("messages") => Shape::Document,
            _ => Shape::Log,
        };
        let folder_id = input.path().and_then(subagents_folder).map(|it| file_name(it).to_owned());
        Ok(Self {
            own_id: header.session_id().map(Cow::into_owned),
            is_subagent: folder_id.is_some() || header.kind().is_some_and(|it| it == "subagent"),
            folder_id,
            start: header.start_time(),
            has_task,
            seeming,
            is_indented,
            is_cut,
        })
    }

    fn at(path: &Path, cx: &Context) -> Option<Self> {
        Self::of(&cx.open_file(path).ok()?).ok()
    }

    pub(super) fn session_id(&self) -> Option<&str> {
        self.folder_id.as_deref().or(self.own_id.as_deref())
    }

    /// The header of a log may hold messages too, and then only what follows tells it apart.
    pub(super) fn shape(&self, input: &Input) -> Result<Shape> {
        // The messages of a document may come after more than the head holds.
        if self.seeming == Shape::Log && self.is_cut {
            let told = input.is_document(&["$set"], &["messages"])?;
            if told != Some(true) {
                return Ok(Shape::Log);
            }
        } else if self.seeming != Shape::Document || self.is_indented {
            return Ok(self.seeming);
        }
        let input = input.without_progress();
        let mut walker = Walker::new(&input, Span { start: 0, end: input.size });
        walker.gap(drop)?;
        let goes_on = walker.skip().is_ok() && walker.gap(drop)? == Some(b'{');
        Ok(if goes_on { Shape::Log } else { Shape::Document })
    }
}

fn subagents_folder(path: &Path) -> Option<&Path> {
    let folder = path.parent().filter(|_| !file_name(path).starts_with("session-"))?;
    (file_name(folder.parent()?) == "chats").then_some(folder)
}

/// `tmp/<project>`, if the file lies in a store.
pub(super) fn project_folder(path: &Path) -> Option<&Path> {
    let folder = subagents_folder(path).unwrap_or(path).parent()?;
    match file_name(folder) {
        "chats" => folder.parent(),
        _ => (file_name(folder.parent()?) == "tmp").then_some(folder),
    }
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let chats = subagents_folder(path).unwrap_or(path).parent();
    let chats = chats.filter(|folder| file_name(folder) == "chats");
    let head = chats.and_then(|_| Head::at(path, cx));
    let Some((chats, id)) = chats.zip(head.as_ref().and_then(Head::session_id)) else {
        return Vec::new();
    };
    let short = id.get(..8).unwrap_or(id);
    let related = |entry: &PathBuf| match file_name(entry) == id {
        true => cx.list(entry),
        false => Vec::from_iter(stem(entry).ends_with(short).then(|| entry.clone())),
    };
    let mut files: Vec<_> = cx.shared(chats, || cx.list(chats)).iter().flat_map(related).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "json" || end == "jsonl"));
    files
}

/// Sorts files into sessions, each with its main files first, oldest first.
pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let mut sessions: BTreeMap<String, Vec<(Head, PathBuf)>> = BTreeMap::new();
    let mut units = Vec::new();
    for file in files {
        let head = Head::at(&file, cx);
        match head.and_then(|head| Some((head.session_id()?.to_owned(), head))) {
            Some((id, head)) => sessions.entry(id).or_default().push((head, file)),
            None => units.push(vec![file]),
        }
    }
    for mut files in sessions.into_values() {
        // Of the copies under one name, a log carries on a document, and a longer one a shorter.
        files.sort_by_cached_key(|(head, file)| {
            (head.seeming != Shape::Log, Reverse(file.metadata().map_or(0, |it| it.len())))
        });
        let mut names = HashSet::new();
        files.retain(|(_, file)| names.insert(stem(file).to_owned()));
        files.sort_by_key(|(head, _)| (head.is_subagent, head.start));
        units.push(files.into_iter().map(|(_, file)| file).collect());
    }
    units
}
