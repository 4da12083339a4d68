//! The model from its own JSON. serde_json cannot take every value that a tool was given: it stops
//! at 128 levels, and rounds or refuses large numbers. So those values go round it, as text.

use super::{Error, ErrorCode, Event, Message, Part, RawJson, Result, Session, ToolCall};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use std::str::FromStr;

/// A session, a chat, an event or a message, as far as it leads to parts.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Holder<'a> {
    chats: Vec<Self>,
    messages: Vec<Self>,
    message: Option<Box<Self>>,
    #[serde(borrow)]
    parts: Vec<&'a RawValue>,
}

impl<'a> Holder<'a> {
    fn gather(self, parts: &mut Vec<&'a str>) {
        parts.extend(self.parts.iter().map(|part| part.get()));
        let inner = self.chats.into_iter().chain(self.messages).chain(self.message.map(|it| *it));
        inner.for_each(|holder| holder.gather(parts));
    }
}

/// The vendor's JSON in a part.
fn vendors(part: &str) -> Option<&str> {
    #[derive(Deserialize)]
    struct Members<'a> {
        r#type: &'a str,
        #[serde(borrow)]
        input: Option<&'a RawValue>,
        #[serde(borrow)]
        raw: Option<&'a RawValue>,
    }
    match serde_json::from_str(part).ok()? {
        Members { r#type: "tool_call", input, .. } => input.map(RawValue::get),
        Members { r#type: "other", raw, .. } => raw.map(RawValue::get),
        _ => None,
    }
}

fn load<T: DeserializeOwned>(json: &str, messages: fn(&mut T) -> Vec<&mut Message>) -> Result<T> {
    let invalid =
        |error: serde_json::Error| Error::new(ErrorCode::InvalidArgument, error.to_string());
    let mut parts = Vec::new();
    serde_json::from_str::<Holder<'_>>(json).map_err(invalid)?.gather(&mut parts);
    let values: Vec<_> = parts.iter().map(|part| vendors(part)).collect();

    // Blanks of the same length keep the place of an error.
    let mut plain = json.as_bytes().to_vec();
    for value in values.iter().flatten() {
        let start = value.as_ptr().addr() - json.as_ptr().addr();
        plain[start..start + value.len()].fill(b' ');
        plain[start] = b'0';
    }
    let mut loaded = serde_json::from_slice(&plain).map_err(invalid)?;

    let places = messages(&mut loaded).into_iter().flat_map(|message| &mut message.parts);
    for (place, (part, value)) in places.zip(parts.into_iter().zip(values)) {
        match (place, value) {
            (Part::ToolCall(ToolCall { input, .. }), Some(value)) => *input = compact(value),
            // A call that this version cannot take was kept whole.
            (Part::Other { raw, .. }, Some(value)) => {
                *raw = compact(if raw.as_str() == "0" { value } else { part });
            }
            _ => {}
        }
    }
    Ok(loaded)
}

fn compact(json: &str) -> RawJson {
    let (mut text, mut in_string, mut escaped) = (json.to_owned(), false, false);
    text.retain(|char| {
        in_string ^= char == '"' && !escaped;
        escaped = char == '\\' && !escaped;
        in_string || !char.is_ascii_whitespace()
    });
    RawJson::from_valid(text)
}

/// Loads a line of `agentscroll export`, with each tool's input exactly as it is there.
impl FromStr for Session {
    type Err = Error;

    fn from_str(json: &str) -> Result<Self> {
        load(json, |it: &mut Self| it.chats.iter_mut().flat_map(|it| &mut it.messages).collect())
    }
}

/// Loads its JSON, as a [`Session`] does.
impl FromStr for Message {
    type Err = Error;

    fn from_str(json: &str) -> Result<Self> {
        load(json, |message| vec![message])
    }
}

/// Loads its JSON, as a [`Session`] does.
impl FromStr for Event {
    type Err = Error;

    fn from_str(json: &str) -> Result<Self> {
        load(json, |event| match event {
            Self::Message { message, .. } => vec![message],
            _ => Vec::new(),
        })
    }
}
