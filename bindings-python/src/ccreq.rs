//! Copilot's request log, and the URIs of chats.

use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::file::Source;
use crate::job::Job;
use agentscroll::formats::agents_window::ChatUri;
use agentscroll::formats::ccreq::{self, Entries, Entry, OutputLine, Uri};
use pyo3::prelude::*;
use std::collections::BTreeMap;

/// The text of a URI.
#[pyfunction]
pub fn build_uri(id: Option<String>, format: &str) -> Result<String> {
    let format = format.parse()?;
    Ok(id.map_or(Ok(Uri::latest(format)), |id| Uri::new(id, format))?.to_string())
}

/// The id, the format and the text.
#[pyfunction]
pub fn parse_uri(text: &str) -> Result<(Option<String>, &'static str, String)> {
    let uri: Uri = text.parse()?;
    Ok((uri.id().map(str::to_owned), uri.format().as_str(), uri.to_string()))
}

/// The start and the end of each URI in a text, in characters.
#[pyfunction]
pub fn find_uris(text: &str) -> Vec<(usize, usize)> {
    crate::in_characters(text, Uri::find_all(text).map(|link| link.range))
}

#[pyfunction]
pub fn parse_entry(text: String, format: String) -> Result<Job> {
    Job::start(move |out| out.value(&Entry::parse(&text, format.parse()?)?))
}

#[pyfunction]
pub fn render_entry(entry: String, format: String) -> Result<Job> {
    Job::start(move |out| {
        out.value(&serde_json::from_str::<Entry>(&entry)?.render(format.parse()?)?)
    })
}

#[pyfunction]
pub fn parse_output_line(line: &str) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(&OutputLine::parse(line))?)
}

#[pyfunction]
pub fn entries(source: Source) -> Result<Job> {
    Job::start(move |out| {
        let mut entries = out.opened(match source {
            Source::Path(path) => Entries::open(path),
            Source::Bytes(bytes) => Entries::from_bytes(Buffer::copy(&bytes)?),
        })?;
        out.values(&mut entries)?;
        out.diagnostics(&entries.take_diagnostics())
    })
}

#[pyfunction]
pub fn replay(entries: String, texts: BTreeMap<String, String>) -> Result<Job> {
    Job::start(move |out| {
        out.value(&ccreq::replay(serde_json::from_str::<Vec<Entry>>(&entries)?, texts)?)
    })
}

/// The text of a URI, from the name of a constructor and its arguments.
#[pyfunction]
pub fn build_chat_uri(form: &str, first: &str, second: Option<&str>) -> Result<String> {
    let uri = match (form, second) {
        ("default_chat", generation) => ChatUri::default_chat(first, generation),
        ("peer", Some(chat)) => ChatUri::peer(first, chat),
        ("subagent", Some(call)) => ChatUri::subagent(first, call),
        ("opaque", None) => ChatUri::opaque(first),
        ("opaque_subagent", Some(call)) => ChatUri::opaque_subagent(&first.parse()?, call),
        _ => return Err(Error::invalid("a part of the URI is missing")),
    };
    Ok(uri?.to_string())
}

/// The text in its normal form, and what it names.
#[pyfunction]
pub fn parse_chat_uri(text: &str) -> Result<Vec<u8>> {
    let uri: ChatUri = text.parse()?;
    Ok(serde_json::to_vec(&serde_json::json!({
        "text": uri.to_string(),
        "session": uri.session(),
        "chat_id": uri.chat_id(),
        "is_default": uri.is_default(),
        "generation": uri.generation(),
        "tool_call_id": uri.tool_call_id(),
    }))?)
}
