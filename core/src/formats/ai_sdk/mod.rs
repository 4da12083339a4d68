//! Messages of Vercel's AI SDK, which several agents store as they are.

pub(crate) mod map;
mod schema;

pub use schema::*;
