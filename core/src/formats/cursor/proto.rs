//! The fields of Cursor's protobuf blobs that are read. A `bytes` field is the id of another blob.

use prost::{Message, Oneof};
use std::collections::BTreeMap;

#[derive(Message)]
pub(super) struct Root {
    #[prost(bytes, repeated, tag = "1")]
    pub messages: Vec<Vec<u8>>,
    #[prost(bytes, repeated, tag = "8")]
    pub turns: Vec<Vec<u8>>,
    #[prost(string, repeated, tag = "9")]
    pub workspaces: Vec<String>,
    #[prost(bytes, optional, tag = "11")]
    pub archive: Option<Vec<u8>>,
    #[prost(bytes, repeated, tag = "13")]
    pub archives: Vec<Vec<u8>>,
    #[prost(btree_map = "string, message", tag = "16")]
    pub subagents: BTreeMap<String, Subagent>,
    #[prost(string, optional, tag = "19")]
    pub branch: Option<String>,
    #[prost(message, repeated, tag = "21")]
    pub repositories: Vec<Repository>,
    #[prost(int64, optional, tag = "26")]
    pub started: Option<i64>,
    /// By the id of the call.
    #[prost(btree_map = "string, message", tag = "30")]
    pub runs: BTreeMap<String, Run>,
    #[prost(btree_map = "string, bytes", tag = "31")]
    pub stored_subagents: BTreeMap<String, Vec<u8>>,
}

#[derive(Message)]
pub(super) struct Repository {
    #[prost(string, tag = "1")]
    pub path: String,
    #[prost(string, tag = "2")]
    pub branch: String,
}

#[derive(Message)]
pub(super) struct Archive {
    #[prost(bytes, repeated, tag = "1")]
    pub messages: Vec<Vec<u8>>,
    #[prost(string, tag = "2")]
    pub summary: String,
    #[prost(bytes, tag = "4")]
    pub summary_message: Vec<u8>,
}

#[derive(Message, PartialEq)]
pub(super) struct Subagent {
    /// No id, but a `Root` that waits to be decoded.
    #[prost(bytes, tag = "1")]
    pub root: Vec<u8>,
    #[prost(string, optional, tag = "5")]
    pub model: Option<String>,
}

#[derive(Message, PartialEq)]
pub(super) struct Run {
    #[prost(string, tag = "2")]
    pub subagent: String,
    #[prost(string, optional, tag = "5")]
    pub title: Option<String>,
}

#[derive(Message)]
pub(super) struct Turn {
    #[prost(message, optional, tag = "1")]
    pub agent: Option<AgentTurn>,
    #[prost(message, optional, tag = "2")]
    pub shell: Option<ShellTurn>,
}

#[derive(Message)]
pub(super) struct AgentTurn {
    #[prost(bytes, tag = "1")]
    pub prompt: Vec<u8>,
    #[prost(bytes, repeated, tag = "2")]
    pub steps: Vec<Vec<u8>>,
    #[prost(string, optional, tag = "3")]
    pub request: Option<String>,
    #[prost(string, optional, tag = "7")]
    pub model: Option<String>,
}

#[derive(Message)]
pub(super) struct ShellTurn {
    #[prost(bytes, tag = "1")]
    pub command: Vec<u8>,
    #[prost(bytes, tag = "2")]
    pub output: Vec<u8>,
}

/// A command, or what it printed.
#[derive(Message)]
pub(super) struct ShellText {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(string, tag = "2")]
    pub errors: String,
}

#[derive(Message)]
pub(super) struct Prompt {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(bool, tag = "5")]
    pub is_simulated: bool,
    #[prost(bytes, optional, tag = "18")]
    pub stored_text: Option<Vec<u8>>,
    #[prost(int64, optional, tag = "25")]
    pub started: Option<i64>,
}

#[derive(Message)]
pub(super) struct Step {
    #[prost(message, optional, tag = "1")]
    pub reply: Option<Reply>,
    #[prost(message, optional, tag = "2")]
    pub call: Option<Call>,
}

#[derive(Message)]
pub(super) struct Reply {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(int64, optional, tag = "2")]
    pub started: Option<i64>,
}

#[derive(Message)]
pub(super) struct Call {
    #[prost(message, optional, tag = "1")]
    pub shell: Option<Shell>,
    #[prost(message, optional, tag = "12")]
    pub edit: Option<Edit>,
    #[prost(message, optional, tag = "19")]
    pub task: Option<Task>,
    #[prost(string, tag = "57")]
    pub id: String,
    #[prost(int64, optional, tag = "59")]
    pub started: Option<i64>,
    #[prost(int64, optional, tag = "60")]
    pub completed: Option<i64>,
}

#[derive(Message)]
pub(super) struct Shell {
    #[prost(message, optional, tag = "2")]
    pub result: Option<ShellResult>,
}

#[derive(Message)]
pub(super) struct ShellResult {
    #[prost(oneof = "ShellEnd", tags = "1, 2, 3, 4")]
    pub end: Option<ShellEnd>,
}

#[derive(Oneof)]
pub(super) enum ShellEnd {
    #[prost(message, tag = "1")]
    Success(Exit),
    #[prost(message, tag = "2")]
    Failure(Exit),
    #[prost(message, tag = "3")]
    Timeout(()),
    #[prost(message, tag = "4")]
    Rejected(()),
}

#[derive(Message)]
pub(super) struct Exit {
    #[prost(int32, tag = "3")]
    pub code: i32,
}

#[derive(Message)]
pub(super) struct Edit {
    #[prost(message, optional, tag = "2")]
    pub result: Option<EditResult>,
}

#[derive(Message)]
pub(super) struct EditResult {
    #[prost(message, optional, tag = "1")]
    pub success: Option<Change>,
    #[prost(message, optional, tag = "6")]
    pub rejected: Option<()>,
    #[prost(message, optional, tag = "7")]
    pub error: Option<()>,
}

#[derive(Message)]
pub(super) struct Change {
    #[prost(string, tag = "1")]
    pub path: String,
    #[prost(string, optional, tag = "5")]
    pub diff: Option<String>,
}

#[derive(Message)]
pub(super) struct Task {
    #[prost(message, optional, tag = "2")]
    pub result: Option<TaskResult>,
}

#[derive(Message)]
pub(super) struct TaskResult {
    #[prost(message, optional, tag = "1")]
    pub success: Option<TaskSuccess>,
}

#[derive(Message)]
pub(super) struct TaskSuccess {
    #[prost(string, tag = "2")]
    pub subagent: String,
}
