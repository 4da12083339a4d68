//! Live updates.

#[path = "../common/mod.rs"]
mod common;

mod changes;
mod cost;
mod property;

use agentscroll::{Diagnostic, DiagnosticCode, Message, Session, Update, Watch, WatchOptions};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Only a broken watch takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// Looks only when it is told to.
fn manual() -> WatchOptions {
    WatchOptions::new().poll(true).poll_interval(Duration::MAX)
}

fn append(path: &Path, bytes: impl AsRef<[u8]>) {
    std::fs::File::options().append(true).open(path).unwrap().write_all(bytes.as_ref()).unwrap();
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|it| if it.is_dir() { files_under(&it) } else { vec![it] }).collect()
}

/// A copy of a folder of fixtures, and its logs with their content.
fn copy(folder: &Path) -> (common::Home, Vec<(PathBuf, Vec<u8>)>) {
    let (home, mut logs) = (common::Home::new(), Vec::new());
    for path in files_under(folder) {
        let content = std::fs::read(&path).unwrap();
        let name = path.strip_prefix(folder).unwrap().to_str().unwrap();
        let is_log = [".jsonl", ".events", ".history.md"].iter().any(|end| name.ends_with(end));
        let path = home.write(name, &content);
        logs.extend(is_log.then_some((path, content)));
    }
    (home, logs)
}

fn lines(content: &[u8]) -> Vec<&[u8]> {
    content.split_inclusive(|byte| *byte == b'\n').collect()
}

/// A consumer, as the manual describes one.
struct Fold {
    watch: Watch,
    headers: BTreeMap<String, Session>,
    chats: BTreeMap<(String, String), Vec<Message>>,
    loose: Vec<Diagnostic>,
}

impl Fold {
    /// Takes in what is there at the start.
    fn new(watch: Watch) -> Self {
        let mut fold =
            Self { watch, headers: BTreeMap::new(), chats: BTreeMap::new(), loose: Vec::new() };
        fold.until("ready");
        fold
    }

    /// The updates up to one that reads so.
    fn until(&mut self, wanted: &str) -> Vec<String> {
        let mut lines = Vec::new();
        while lines.last().is_none_or(|line| line != wanted) {
            let update = self.watch.next_timeout(PATIENCE).unwrap();
            lines.push(self.apply(update.unwrap_or_else(|| panic!("no `{wanted}` in {lines:?}"))));
        }
        lines
    }

    /// All that has changed.
    fn refresh(&mut self) -> Vec<String> {
        self.watch.refresh();
        let mut lines = self.until("ready");
        lines.pop();
        lines
    }

    fn chat(&mut self, session: &str, chat: &str) -> &mut Vec<Message> {
        self.chats.entry((session.to_owned(), chat.to_owned())).or_default()
    }

    fn apply(&mut self, update: Update) -> String {
        let kind = serde_json::to_value(&update).unwrap()["type"].as_str().unwrap().to_owned();
        match update {
            Update::Upsert { session, chat, message, .. } => {
                let (line, chat) =
                    (format!("upsert {}", message.text()), self.chat(&session, &chat));
                match chat.iter_mut().find(|old| old.id == message.id) {
                    Some(old) => *old = message,
                    None => chat.push(message),
                }
                return line;
            }
            Update::Superseded { session, chat, ids, .. } => {
                let chat = self.chat(&session, &chat);
                chat.iter_mut().for_each(|message| message.superseded |= ids.contains(&message.id));
            }
            Update::Withdrawn { session, chat, ids, .. } => {
                self.chat(&session, &chat).retain(|message| !ids.contains(&message.id));
            }
            Update::Header { session, header, .. } => {
                drop(self.headers.insert(session.to_string(), *header))
            }
            Update::Reset { session, .. } | Update::Removed { session, .. } => {
                self.chats.retain(|(key, _), _| **key != *session);
                self.headers.remove(&*session);
            }
            Update::Diagnostic { diagnostic, .. } => self.loose.push(diagnostic),
            _ => {}
        }
        kind
    }

    #[track_caller]
    fn assert_equals(&self, mut fresh: Vec<Session>, case: &str) {
        fresh.sort_by(|a, b| a.key.cmp(&b.key));
        let keys: Vec<_> = fresh.iter().map(|session| &session.key).collect();
        assert_eq!(self.headers.keys().collect::<Vec<_>>(), keys, "{case}");
        let mut chats = self.chats.clone();
        for (mut folded, mut fresh) in self.headers.values().cloned().zip(fresh) {
            for chat in &mut folded.chats {
                chat.messages =
                    chats.remove(&(folded.key.clone(), chat.id.clone())).unwrap_or_default();
            }
            // `read_all` hands these to the next session.
            let is_loose =
                |it: &Diagnostic| self.loose.contains(it) && !folded.diagnostics.contains(it);
            fresh.diagnostics.retain(|it| it.code != DiagnosticCode::TornTail && !is_loose(it));
            if folded != fresh {
                let [left, right] = [&folded, &fresh].map(|it| format!("{it:#?}"));
                let first = left.lines().zip(right.lines()).find(|(left, right)| left != right);
                panic!("{case}: {} differs first at {first:?}\n{folded:?}\n{fresh:?}", fresh.key);
            }
        }
        assert!(chats.values().all(Vec::is_empty), "{case}: messages of no chat");
    }
}

const CLAUDE: &str = ".claude/projects/kiln/00000000-0000-4000-8000-000000000001.jsonl";
const COPILOT: &str = ".config/Code/User/workspaceStorage/a1/chatSessions/kiln.jsonl";

/// A line of Claude Code's. Even ones are prompts.
fn claude(session: &str, number: usize, parent: Option<usize>, text: &str) -> String {
    let uuid = |number| format!("00000000-0000-4000-9000-{number:012}");
    let role = ["user", "assistant"][number % 2];
    common::jsonl(&[json!({
        "type": role, "sessionId": session, "uuid": uuid(number), "parentUuid": parent.map(uuid),
        "cwd": "/home/dev/projects/kiln", "timestamp": "2026-03-02T09:00:00Z",
        "message": { "role": role, "id": format!("msg_{number:020}"), "content": [{ "type": "text", "text": text }] },
    })])
}

fn copilot_start(requests: &[Value]) -> Value {
    json!({ "kind": 0, "v": { "version": 3, "sessionId": "kiln", "creationDate": 1772442000000_u64, "requests": requests } })
}

fn copilot_request(number: usize, text: &str) -> Value {
    json!({
        "requestId": format!("request_{number:016}"), "timestamp": 1772442000000 + number * 1000,
        "message": { "text": text }, "response": [], "modelState": { "value": 0 },
    })
}
