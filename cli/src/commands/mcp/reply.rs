//! What every reply goes through: it is redacted first, and then cut to size.

use agentscroll::{IndexedSession, Redactor};
use serde_json::{Value, json};
use std::fmt::Display;

/// The bytes of JSON for the items of a reply. With what surrounds them it stays under 24,000.
pub const ROOM: usize = 20_000;

/// The bytes for a title, a path or an id.
const LABEL: usize = 400;

pub type Reply = Result<Value, Refusal>;

/// Why a call failed, for the model to read.
pub struct Refusal(String);

impl<E: Display> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl Refusal {
    pub fn text(&self) -> String {
        shortened(&Redactor::new().text(&self.0).0, 2000)
    }
}

/// The longest start of the text that takes at most `room` bytes in a JSON string.
pub fn fitting(text: &str, room: usize) -> &str {
    let mut used = 0;
    let overflows = |c: char| {
        used += match c {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            '\0'..' ' => 6,
            _ => c.len_utf8(),
        };
        used > room
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}

/// For text that is redacted already.
pub fn shortened(text: &str, room: usize) -> String {
    let start = fitting(text, room);
    if start.len() < text.len() { format!("{start}…") } else { text.to_owned() }
}

/// An object whose strings are redacted and short, without the members that are null or false.
pub fn labels(mut object: Value) -> Value {
    if let Value::Object(members) = &mut object {
        members.retain(|_, value| !matches!(value, Value::Null | Value::Bool(false)));
        for value in members.values_mut() {
            if let Value::String(text) = value {
                *text = shortened(&Redactor::new().text(text).0, LABEL);
            }
        }
    }
    object
}

pub fn session(session: &IndexedSession) -> Value {
    labels(json!({
        "key": session.key,
        "title": session.title,
        "project": session.project,
        "created_at": session.created_at,
        "updated_at": session.updated_at,
        "prompts": session.prompts,
        "missing": session.missing,
    }))
}
