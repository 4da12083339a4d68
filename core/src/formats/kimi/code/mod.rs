//! Kimi Code, the TypeScript program.

mod header;
pub(super) mod map;
mod schema;

pub use schema::*;
