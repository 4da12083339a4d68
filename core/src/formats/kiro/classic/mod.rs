//! The conversations of the CLI's first engine, in `data.sqlite3`.

pub(super) mod map;
mod schema;

pub use schema::*;
