//! The calls that read no file, and answer at once with one `[tag, value]` frame.

use crate::failure::{Failure, Result, guarded};
use crate::job::STACK;
use crate::options::HistoryOptions;
use crate::{index, json};
use agentscroll::formats::agents_window::ChatUri;
use agentscroll::formats::ccreq::{self, Entry, Format, OutputLine, Uri};
use agentscroll::{Agent, Cancel, ErrorCode};
use napi_derive::napi;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Call {
    Agents,
    Uri(Option<String>, Format),
    ParseUri(String),
    FindUris(String),
    OutputLine(String),
    ChatUri(ChatCall),
    IndexPath(Option<PathBuf>, Box<HistoryOptions>),
    Highlight(String, String, bool),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum ChatCall {
    Parse(String),
    DefaultChat(String, Option<String>),
    Peer(String, String),
    Subagent(String, String),
    Opaque(String),
    OpaqueSubagent(String, String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum LogCall {
    Push(Box<Entry>),
    Get(String),
    Render(String),
    Entries,
    Size,
}

/// Answers a call.
#[napi]
pub fn quick(call: String) -> String {
    answer(|| match serde_json::from_str(&call)? {
        Call::Agents => {
            let named = |agent: &Agent| json!({ "id": agent.id(), "name": agent.name() });
            frame("item", Agent::all().iter().map(named).collect::<Vec<_>>())
        }
        Call::Uri(Some(id), format) => frame("item", Uri::new(id, format)?),
        Call::Uri(None, format) => frame("item", Uri::latest(format)),
        Call::ParseUri(text) => {
            let uri: Uri = text.parse()?;
            frame("item", json!({ "uri": uri, "id": uri.id(), "format": uri.format() }))
        }
        Call::FindUris(text) => {
            frame("item", Uri::find_all(&text).map(|it| it.utf16_range).collect::<Vec<_>>())
        }
        Call::OutputLine(line) => frame("item", OutputLine::parse(&line)),
        Call::IndexPath(path, options) => {
            frame("item", index::open(path, options.history(&Cancel::new()))?.path())
        }
        Call::Highlight(words, text, as_you_type) => {
            frame("item", index::highlight(words, &text, as_you_type))
        }
        Call::ChatUri(call) => {
            let uri = chat_uri(call)?;
            let parts = json!({
                "uri": uri.to_string(),
                "session": uri.session(),
                "chat_id": uri.chat_id(),
                "is_default": uri.is_default(),
                "generation": uri.generation(),
                "tool_call_id": uri.tool_call_id(),
            });
            frame("item", parts)
        }
    })
}

fn chat_uri(call: ChatCall) -> agentscroll::Result<ChatUri> {
    match call {
        ChatCall::Parse(text) => text.parse(),
        ChatCall::DefaultChat(session, generation) => {
            ChatUri::default_chat(&session, generation.as_deref())
        }
        ChatCall::Peer(session, id) => ChatUri::peer(&session, &id),
        ChatCall::Subagent(session, call) => ChatUri::subagent(&session, &call),
        ChatCall::Opaque(id) => ChatUri::opaque(&id),
        ChatCall::OpaqueSubagent(root, call) => ChatUri::opaque_subagent(&root.parse()?, &call),
    }
}

/// See [`ccreq::RequestLog`].
#[napi]
pub struct RequestLog(ccreq::RequestLog);

#[napi]
impl RequestLog {
    /// An empty log.
    #[napi(constructor)]
    pub fn new(limit: Option<u32>) -> Self {
        Self(limit.map(|limit| ccreq::RequestLog::with_limit(limit as usize)).unwrap_or_default())
    }

    /// Answers a call.
    #[napi]
    pub fn quick(&mut self, call: String) -> String {
        let work = || match serde_json::from_str(&call)? {
            LogCall::Push(entry) => frame("item", self.0.push(*entry)),
            LogCall::Get(uri) => frame("item", self.0.get(&uri.parse()?)),
            LogCall::Render(uri) => frame("item", self.0.render(&uri.parse()?)?),
            LogCall::Entries => frame("item", self.0.iter().collect::<Vec<_>>()),
            LogCall::Size => frame("item", self.0.len()),
        };
        answer(|| on_own_stack(work))
    }
}

/// A value may nest deeper than a worker's stack has room for.
pub fn on_own_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Failure::new(ErrorCode::Io, error))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub fn answer(work: impl FnOnce() -> Result<String>) -> String {
    guarded(work).or_else(|failure| frame("error", failure)).unwrap_or_default()
}

pub fn frame(tag: &str, value: impl Serialize) -> Result<String> {
    let mut out = Vec::new();
    json::write(&mut out, &(tag, value))?;
    Ok(String::from_utf8(out).unwrap_or_default())
}
