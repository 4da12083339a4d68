//! The files of the IDE before 1.0.

mod execution;
pub(super) mod map;
mod schema;

pub use schema::*;
