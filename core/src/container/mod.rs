//! Bytes to records: files, compression, JSON, JSON Lines, SQLite. Knows no agent.

#[macro_use]
pub(crate) mod json;

mod bounded;
mod control;
mod describe;
mod fetch;
mod framed;
mod hash;
mod input;
mod limits;
mod lines;
mod mend;
pub(crate) mod parallel;
mod probe;
pub(crate) mod sqlite;
#[cfg(feature = "zstd")]
mod unzstd;

pub(crate) use bounded::TextLines;
pub use control::Cancel;
pub(crate) use control::{Backoff, Control};
pub(crate) use fetch::{base64_size, decode_attachment, fetch, reference_to};
pub(crate) use framed::{Frames, Seams};
pub(crate) use hash::{HashedMap, Hashes, hash, hash_json};
pub(crate) use input::Input;
pub use limits::{Limit, Limits};
pub(crate) use lines::{Boundary, Entry, Lines, last_object_start};
pub(crate) use probe::Probe;
