//! The fields of the protobuf blobs that are read. A field that is absent is zero.

use prost::Message;

#[derive(Message)]
pub(super) struct Step {
    #[prost(message, optional, tag = "5")]
    pub metadata: Option<Metadata>,
    #[prost(message, optional, tag = "13")]
    pub search: Option<Search>,
    #[prost(message, optional, tag = "14")]
    pub view: Option<View>,
    #[prost(message, optional, tag = "15")]
    pub listing: Option<Listing>,
    #[prost(message, optional, tag = "19")]
    pub input: Option<Input>,
    #[prost(message, optional, tag = "20")]
    pub response: Option<Response>,
    #[prost(message, optional, tag = "24")]
    pub failure: Option<Failure>,
    #[prost(message, optional, tag = "28")]
    pub command: Option<Command>,
    #[prost(message, optional, tag = "30")]
    pub checkpoint: Option<Checkpoint>,
    #[prost(message, optional, tag = "31")]
    pub error: Option<Error>,
    #[prost(message, optional, tag = "42")]
    pub web: Option<Web>,
    #[prost(message, optional, tag = "47")]
    pub mcp: Option<Mcp>,
    #[prost(message, optional, tag = "103")]
    pub reminder: Option<Text>,
    #[prost(message, optional, tag = "114")]
    pub notice: Option<Text>,
    #[prost(message, optional, tag = "140")]
    pub generic: Option<Generic>,
    #[prost(message, optional, tag = "143")]
    pub spawn: Option<Spawn>,
}

#[derive(Message)]
pub(super) struct Metadata {
    #[prost(message, optional, tag = "1")]
    pub created: Option<Time>,
    #[prost(int32, tag = "3")]
    pub source: i32,
    /// The call that the step answers.
    #[prost(message, optional, tag = "4")]
    pub call: Option<Call>,
    #[prost(message, optional, tag = "6")]
    pub first_seen: Option<Time>,
    #[prost(message, optional, tag = "8")]
    pub completed: Option<Time>,
    #[prost(message, optional, tag = "9")]
    pub usage: Option<Usage>,
    #[prost(string, tag = "12")]
    pub turn: String,
}

#[derive(Message)]
pub(super) struct Time {
    #[prost(int64, tag = "1")]
    pub seconds: i64,
    #[prost(int32, tag = "2")]
    pub nanos: i32,
}

#[derive(Message)]
pub(super) struct Usage {
    /// A number that stands for a model.
    #[prost(int32, tag = "1")]
    pub model: i32,
    #[prost(uint64, tag = "2")]
    pub input: u64,
    #[prost(uint64, tag = "3")]
    pub output: u64,
    #[prost(uint64, tag = "4")]
    pub cache_write: u64,
    #[prost(uint64, tag = "5")]
    pub cache_read: u64,
    #[prost(uint64, tag = "9")]
    pub thinking: u64,
    #[prost(string, tag = "11")]
    pub response: String,
}

#[derive(Message)]
pub(super) struct Call {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(string, tag = "3")]
    pub arguments: String,
}

#[derive(Message)]
pub(super) struct Text {
    #[prost(string, tag = "1")]
    pub text: String,
}

#[derive(Message)]
pub(super) struct Input {
    #[prost(string, tag = "1")]
    pub query: String,
    #[prost(string, tag = "2")]
    pub text: String,
    #[prost(message, repeated, tag = "3")]
    pub items: Vec<Text>,
    #[prost(message, repeated, tag = "5")]
    pub images: Vec<Image>,
}

#[derive(Message)]
pub(super) struct Image {
    #[prost(bytes, tag = "1")]
    pub base64: Vec<u8>,
    #[prost(string, tag = "2")]
    pub media_type: String,
}

#[derive(Message)]
pub(super) struct Response {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(string, tag = "3")]
    pub thinking: String,
    #[prost(message, repeated, tag = "7")]
    pub calls: Vec<Call>,
    #[prost(int32, tag = "12")]
    pub stop: i32,
}

#[derive(Message)]
pub(super) struct Checkpoint {
    #[prost(string, tag = "4")]
    pub intent: String,
    #[prost(string, tag = "5")]
    pub summary: String,
    #[prost(bool, tag = "9")]
    pub is_intent_only: bool,
    #[prost(string, tag = "10")]
    pub title: String,
}

#[derive(Message)]
pub(super) struct Failure {
    #[prost(message, optional, tag = "3")]
    pub error: Option<Error>,
}

#[derive(Message)]
pub(super) struct Error {
    #[prost(string, tag = "1")]
    pub for_user: String,
    #[prost(string, tag = "2")]
    pub short: String,
    #[prost(string, tag = "9")]
    pub for_model: String,
}

#[derive(Message)]
pub(super) struct Command {
    #[prost(string, tag = "4")]
    pub stdout: String,
    #[prost(string, tag = "5")]
    pub stderr: String,
    #[prost(int32, tag = "6")]
    pub exit_code: i32,
    #[prost(bool, tag = "14")]
    pub is_rejected: bool,
    #[prost(message, optional, tag = "21")]
    pub output: Option<Text>,
}

#[derive(Message)]
pub(super) struct Search {
    #[prost(string, tag = "3")]
    pub output: String,
    #[prost(string, tag = "5")]
    pub error: String,
}

#[derive(Message)]
pub(super) struct View {
    #[prost(string, tag = "4")]
    pub text: String,
    #[prost(string, tag = "9")]
    pub raw: String,
}

#[derive(Message)]
pub(super) struct Listing {
    #[prost(message, repeated, tag = "3")]
    pub names: Vec<Text>,
}

#[derive(Message)]
pub(super) struct Web {
    #[prost(string, tag = "5")]
    pub summary: String,
}

#[derive(Message)]
pub(super) struct Mcp {
    #[prost(string, tag = "3")]
    pub output: String,
    #[prost(bool, tag = "7")]
    pub is_rejected: bool,
}

#[derive(Message)]
pub(super) struct Generic {
    #[prost(message, optional, tag = "2")]
    pub output: Option<Text>,
}

#[derive(Message)]
pub(super) struct Spawn {
    #[prost(string, tag = "5")]
    pub conversation: String,
    #[prost(message, repeated, tag = "10")]
    pub conversations: Vec<Text>,
}

/// A row of `gen_metadata`.
#[derive(Message)]
pub(super) struct Generation {
    #[prost(message, optional, tag = "1")]
    pub call: Option<ModelCall>,
    #[prost(int64, repeated, tag = "2")]
    pub steps: Vec<i64>,
}

#[derive(Message)]
pub(super) struct ModelCall {
    #[prost(message, optional, tag = "4")]
    pub usage: Option<Usage>,
    #[prost(string, tag = "19")]
    pub slug: String,
    #[prost(string, tag = "21")]
    pub display_name: String,
}

/// The row of `trajectory_metadata_blob`.
#[derive(Message)]
pub(super) struct Trajectory {
    #[prost(message, repeated, tag = "1")]
    pub workspaces: Vec<Workspace>,
    #[prost(message, optional, tag = "2")]
    pub created: Option<Time>,
    #[prost(string, tag = "5")]
    pub parent: String,
    #[prost(string, repeated, tag = "7")]
    pub folders: Vec<String>,
    #[prost(message, optional, tag = "8")]
    pub subagent: Option<Subagent>,
}

#[derive(Message)]
pub(super) struct Workspace {
    #[prost(string, tag = "1")]
    pub folder: String,
    #[prost(string, tag = "4")]
    pub branch: String,
}

#[derive(Message)]
pub(super) struct Subagent {
    #[prost(string, tag = "1")]
    pub kind: String,
    #[prost(string, tag = "2")]
    pub role: String,
}
