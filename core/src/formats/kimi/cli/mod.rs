//! kimi-cli, the Python program.

pub(super) mod map;
mod schema;
mod wire;

pub use schema::*;
