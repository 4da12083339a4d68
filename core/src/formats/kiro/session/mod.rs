//! The session folders of the IDE since 1.0, and of the CLI's third engine.

pub(super) mod map;
mod schema;

pub use schema::*;
