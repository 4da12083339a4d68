//! Damaged, odd and oversized input: nothing readable is lost, and nothing crashes.

#[path = "../common/mod.rs"]
mod common;

mod compressed;
mod crashes;
mod damage;
mod fields;
mod mutation;
mod recovery;
mod strangers;
mod trial;
mod variation;
