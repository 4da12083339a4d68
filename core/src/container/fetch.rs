//! From a [`Ref`] back to the bytes it points at.

use super::json::{Document, Json};
use super::{Input, hash, sqlite};
use crate::model::{Error, ErrorCode, Origin, Ref, Result, Span};
use base64::Engine;
use std::hash::Hasher;
use std::io::Read;
use std::sync::Arc;

/// The exact bytes that a reference points at, as the vendor wrote them.
///
/// Fails with `source_changed` if they are no longer at that place.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/chat.json");
/// let session = agentscroll::read(path)?;
/// let record = agentscroll::raw(&session.messages()[0].refs[0])?;
/// assert!(record.starts_with(b"{"));
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn raw(reference: &Ref) -> Result<Vec<u8>> {
    let Origin { path: Some(path), row } = &*reference.origin else {
        let message = "this reference points into bytes, not a file; use `raw_in`";
        return Err(Error::new(ErrorCode::InvalidArgument, message));
    };
    let control = Arc::default();
    let input = match row {
        Some(key) => sqlite::item(path, key, &control),
        None => Input::open(path, &control).map(Some),
    };
    match input {
        Ok(Some(input)) => fetch(&input, reference),
        Err(error) if error.code() != ErrorCode::NotFound => Err(error),
        _ => Err(Error::changed().at(path.as_path())),
    }
}

/// [`raw`] for a session that was read from `bytes`.
pub fn raw_in(bytes: impl Into<Vec<u8>>, reference: &Ref) -> Result<Vec<u8>> {
    fetch(&Input::bytes(bytes.into(), Origin::default(), &Arc::default())?, reference)
}

/// The decoded content of an [`Attachment`](crate::Attachment) that the store holds.
pub fn attachment_bytes(reference: &Ref) -> Result<Vec<u8>> {
    decode(raw(reference)?)
}

/// [`attachment_bytes`] for a session that was read from `bytes`.
pub fn attachment_bytes_in(bytes: impl Into<Vec<u8>>, reference: &Ref) -> Result<Vec<u8>> {
    decode(raw_in(bytes, reference)?)
}

fn fetch(input: &Input, reference: &Ref) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut reader = input.reader(reference.span.start)?.take(reference.span.len());
    reader.read_to_end(&mut bytes).map_err(|error| input.error(&error))?;
    if hash(&bytes) == reference.hash { Ok(bytes) } else { Err(Error::changed().at(input.path())) }
}

fn decode(json: Vec<u8>) -> Result<Vec<u8>> {
    let content = Document::parse(json).ok().and_then(|document| content(document.root()));
    let message = "this reference points at no attachment that can be decoded";
    content.ok_or_else(|| Error::new(ErrorCode::InvalidArgument, message))
}

/// Agents store bytes as base64, as a data URL, or as a JavaScript typed array made into JSON.
fn content(json: Json<'_>) -> Option<Vec<u8>> {
    let Some(text) = json.get("$base64").unwrap_or(json).as_str() else {
        return json.children().map(|byte| u8::try_from(byte.as_i64()?).ok()).collect();
    };
    let payload = &text[base64_start(text.as_bytes())..];
    base64::engine::general_purpose::STANDARD_NO_PAD.decode(payload.trim_end_matches('=')).ok()
}

fn base64_start(text: &[u8]) -> usize {
    let comma = text.starts_with(b"data:").then(|| memchr::memchr(b',', text));
    comma.flatten().map_or(0, |comma| comma + 1)
}

/// The number of bytes in base64 text or a data URL.
pub(crate) fn base64_size(text: &[u8]) -> u64 {
    let payload = &text[base64_start(text)..];
    let padding = payload.iter().rev().take_while(|byte| **byte == b'=').count();
    (payload.len() - padding) as u64 * 3 / 4
}

/// A reference to bytes that are too many to hold.
pub(crate) fn reference_to(input: &Input, span: Span) -> Result<Ref> {
    let mut hasher = twox_hash::XxHash3_64::new();
    let mut chunk = Vec::new();
    for start in (span.start..span.end).step_by(input.control.buffer) {
        chunk.clear();
        let end = span.end.min(start + input.control.buffer as u64);
        input.append(Span { start, end }, &mut chunk)?;
        hasher.write(&chunk);
    }
    Ok(Ref { origin: Arc::clone(&input.origin), span, hash: hasher.finish() })
}
