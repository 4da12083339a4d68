//! Content parts and token counts of Google's Gemini API, which several agents store as they are.

pub(crate) mod map;
mod schema;

pub use schema::*;
