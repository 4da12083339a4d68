//! Helpers that the test files share.

#![allow(dead_code)]

pub mod sql;

use agentscroll::{Chat, Detail, DiagnosticCode, History, Message, Part, Session, Tokens};
use std::path::{Path, PathBuf};

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join("fixtures").join(path)
}

pub fn fixture_home() -> History {
    History::at(fixture("home"))
}

/// A scratch home folder.
pub struct Home(tempfile::TempDir);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    /// Dates the file back, so that no reader waits for its writer.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        let past = std::time::SystemTime::now() - std::time::Duration::from_secs(60);
        std::fs::File::options().write(true).open(&path).unwrap().set_modified(past).unwrap();
        path
    }

    /// Makes a database, or changes one, with the functions of [`sql::open`].
    pub fn database(&self, relative: &str, sql: &str) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        sql::open(&path).execute_batch(sql).unwrap();
        path
    }

    pub fn history(&self) -> History {
        History::at(self.0.path())
    }

    pub fn sessions(&self) -> Vec<Session> {
        self.history().sessions().map(Result::unwrap).collect()
    }
}

pub fn jsonl(records: &[serde_json::Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub fn read_lines(records: &[serde_json::Value]) -> Session {
    agentscroll::read_bytes(jsonl(records)).unwrap()
}

/// An object with more members.
pub fn with(mut object: serde_json::Value, more: serde_json::Value) -> serde_json::Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// All that must not depend on the level of detail.
pub fn skeleton(mut session: Session) -> Session {
    (session.detail, session.diagnostics) = (Detail::Summary, Vec::new());
    for message in session.chats.iter_mut().flat_map(|chat| &mut chat.messages) {
        (message.parts, message.refs) = (Vec::new(), Vec::new());
    }
    session
}

/// A record that is compressed by itself, as Reasonix frames it.
pub fn frame(packed: &[u8], decoded: usize) -> Vec<u8> {
    let [stored, decoded] = [packed.len(), decoded].map(|length| (length as u32).to_be_bytes());
    [&b"RX4F"[..], &stored, &decoded, packed].concat()
}

/// Each message on one line: `assistant (superseded): reasoning Hm. | Hello | call Bash {"a":1}`.
pub fn script(chat: &Chat) -> Vec<String> {
    chat.messages.iter().map(line).collect()
}

fn line(message: &Message) -> String {
    let superseded = if message.superseded { " (superseded)" } else { "" };
    let inherited = if message.inherited { " (inherited)" } else { "" };
    let parts: Vec<_> = message.parts.iter().map(part).collect();
    format!("{}{superseded}{inherited}: {}", message.role, parts.join(" | ")).trim_end().to_owned()
}

fn part(part: &Part) -> String {
    match part {
        Part::Text { text, .. } => text.trim().to_owned(),
        Part::Reasoning { text, .. } => format!("reasoning {text}"),
        Part::Context { label, .. } => format!("context {}", label.as_deref().unwrap_or("-")),
        Part::ToolCall(call) => format!("call {} {}", call.name, call.input),
        Part::ToolResult(result) => {
            let status = result.status.map_or("unknown", |status| status.as_str());
            format!("result {status} {}", result.text).trim_end().to_owned()
        }
        Part::FileEdit(edit) => format!("edit {} {}", edit.op, edit.path),
        Part::Attachment(it) => {
            let name = it.uri.as_ref().or(it.name.as_ref()).or(it.media_type.as_ref());
            format!("attachment {}", name.map_or("-", String::as_str))
        }
        Part::Compaction { summary, .. } => {
            format!("compaction {}", summary.as_deref().unwrap_or("-"))
        }
        Part::Other { kind, .. } => format!("other {kind}"),
        other => panic!("a new kind of part: {other:?}"),
    }
}

/// Input, cache reads, cache writes and output.
pub fn counts(tokens: &Tokens) -> [Option<u64>; 4] {
    [tokens.input, tokens.cache_read, tokens.cache_write, tokens.output]
}

/// The code and line of each diagnostic.
pub fn diagnostics(session: &Session) -> Vec<(DiagnosticCode, Option<u64>)> {
    session.diagnostics.iter().map(|diagnostic| (diagnostic.code, diagnostic.line)).collect()
}
