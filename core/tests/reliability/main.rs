//! Damaged, odd and oversized input: nothing readable is lost, and nothing crashes.

#[path = "../common/mod.rs"]
mod common;

mod compressed;
#[cfg(all(target_os = "linux", feature = "archive", feature = "sqlite", feature = "zstd"))]
mod confined;
mod crashes;
mod damage;
mod fields;
mod manual;
mod mutation;
mod recovery;
mod spots;
mod strangers;
mod trial;
mod variation;
