//! Kimi Code, the TypeScript program.

pub(super) mod map;
mod schema;

pub use schema::*;
