//! Tests that need a memory cap, another user, pipes or links.

mod child;
mod file_system;
mod limits;
mod links;
mod nesting;
