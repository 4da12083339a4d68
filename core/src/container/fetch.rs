//! From a [`Ref`] back to the bytes it points at.

use super::json::{Document, Json};
use super::{Input, hash};
use crate::model::{Error, ErrorCode, Ref, Result, Span};
use base64::Engine;
use std::hash::Hasher;
use std::io::Read;
use std::sync::Arc;

/// The bytes, if they are still those that the reference was made from.
pub(crate) fn fetch(input: &Input, reference: &Ref) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut reader = input.reader(reference.span.start)?.take(reference.span.len());
    reader.read_to_end(&mut bytes).map_err(|error| input.error(&error))?;
    if hash(&bytes) == reference.hash { Ok(bytes) } else { Err(Error::changed().at(input.path())) }
}

pub(crate) fn decode_attachment(json: Vec<u8>) -> Result<Vec<u8>> {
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
