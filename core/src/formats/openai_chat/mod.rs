//! Messages of OpenAI's chat completions API, which many providers and agents imitate.

pub(crate) mod map;
mod schema;

pub use schema::*;
