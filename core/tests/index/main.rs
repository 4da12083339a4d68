//! The search index.

#[path = "../common/mod.rs"]
mod common;

mod file;
mod processes;
mod queries;
mod updates;

use agentscroll::{History, Index, IndexedSession, Passage, Query};
use common::{Home, jsonl};
use serde_json::{Value, json};
use std::path::PathBuf;

/// A home, and its index in another folder.
struct Scene {
    home: Home,
    data: Home,
    index: Index,
}

impl Scene {
    fn new() -> Self {
        let (home, data) = (Home::new(), Home::new());
        Self { index: Index::at(data.path("own/index.db"), home.history()), home, data }
    }

    /// With one session for each id, of one prompt.
    fn of(sessions: &[(&str, &str)]) -> Self {
        let scene = Self::new();
        sessions.iter().for_each(|(id, prompt)| _ = scene.write(id, &[said(id, 0, prompt)]));
        scene
    }

    fn path(&self, id: &str) -> PathBuf {
        self.home.path(&format!(".claude/projects/p/{id}.jsonl"))
    }

    /// A session of Claude Code.
    fn write(&self, id: &str, records: &[Value]) -> PathBuf {
        self.home.write(&format!(".claude/projects/p/{id}.jsonl"), jsonl(records))
    }

    fn find(&self, text: &str) -> Vec<String> {
        found(&self.index, Query::new(text))
    }

    fn texts(&self, key: &str) -> Vec<String> {
        self.index.passages(key, 0, usize::MAX).unwrap().into_iter().map(|it| it.text).collect()
    }

    /// Added, changed, missing, and the files read.
    fn update(&self) -> [u64; 4] {
        let update = self.index.update().unwrap();
        [update.added, update.changed, update.missing, update.files_read]
    }

    #[track_caller]
    fn assert_like_fresh(&self) {
        assert_eq!(content(&self.index), content(&scratch(self.home.history()).0));
    }

    /// Whether any file of the index has these bytes, in any case.
    fn holds(&self, text: &str) -> bool {
        self.data.path("own").read_dir().unwrap().any(|file| {
            let bytes = std::fs::read(file.unwrap().path()).unwrap();
            bytes.windows(text.len()).any(|bytes| bytes.eq_ignore_ascii_case(text.as_bytes()))
        })
    }
}

fn scratch(history: History) -> (Index, Home) {
    let data = Home::new();
    (Index::at(data.path("index.db"), history), data)
}

/// The ids of the sessions, best first, with `!` behind a missing one.
fn found(index: &Index, query: Query) -> Vec<String> {
    let sessions = index.search(&query).unwrap().sessions.into_iter().map(|it| it.session);
    sessions.map(|it| it.id + if it.missing { "!" } else { "" }).collect()
}

fn content(index: &Index) -> Vec<(IndexedSession, Vec<Passage>)> {
    let sessions = index.search(&Query::new("").limit(usize::MAX)).unwrap().sessions.into_iter();
    let whole = |it: IndexedSession| (it.clone(), index.passages(&it.key, 0, usize::MAX).unwrap());
    sessions.map(|it| whole(it.session)).collect()
}

/// Record `number` of a thread, which follows the one before by a minute. A prompt if it is even.
fn record(thread: &str, number: u32, content: Value) -> Value {
    let role = if number.is_multiple_of(2) { "user" } else { "assistant" };
    let id = format!("{thread}-{number}");
    json!({
        "type": role,
        "uuid": id,
        "parentUuid": number.checked_sub(1).map(|before| format!("{thread}-{before}")),
        "timestamp": format!("2026-03-01T{:02}:{:02}:00Z", number / 60, number % 60),
        "cwd": "/work/kiln",
        "message": { "id": id, "role": role, "content": content },
    })
}

fn said(thread: &str, number: u32, text: &str) -> Value {
    record(thread, number, json!([{ "type": "text", "text": text }]))
}

fn talk(thread: &str, texts: &[&str]) -> Vec<Value> {
    texts.iter().zip(0..).map(|(text, number)| said(thread, number, text)).collect()
}

/// A call at an odd `number`, and its result.
fn tool(
    thread: &str,
    number: u32,
    name: &str,
    input: Value,
    result: Result<&str, &str>,
) -> [Value; 2] {
    let id = format!("call-{thread}-{number}");
    let call = json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]);
    let (Ok(text) | Err(text)) = result;
    let result = json!([
        { "type": "tool_result", "tool_use_id": id, "content": text, "is_error": result.is_err() }
    ]);
    [record(thread, number, call), record(thread, number + 1, result)]
}

fn with(mut record: Value, member: &str, value: &str) -> Value {
    record[member] = value.into();
    record
}
