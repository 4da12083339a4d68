//! The logs of the CLI's second engine, in `sessions/cli`.

pub(super) mod map;
mod schema;

pub use schema::*;
