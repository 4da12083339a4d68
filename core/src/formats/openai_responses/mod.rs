//! Items of OpenAI's Responses API, with those that Codex adds.

pub(crate) mod map;
mod schema;

pub use schema::*;
