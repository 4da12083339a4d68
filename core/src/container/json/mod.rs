//! The JSON path.
//!
//! - [`framer`]: vector code that tells strings from structure, 64 bytes at a time.
//! - [`Walker`]: moves through a file of any size and notes spans, decoding nothing.
//! - [`Outline`]: a value made of such spans, which can be patched and then assembled.
//! - [`Document`]: bytes in memory with an index of their values.
//! - [`Json`] and the views that [`record!`] declares: decode a field when it is asked for.

#[macro_use]
mod macros;

mod assemble;
mod check;
mod document;
mod framer;
mod outline;
mod tape;
mod text;
mod typed;
mod value;
mod walker;

#[cfg(test)]
mod tests;

pub(crate) use assemble::{Assembler, LARGE};
pub(crate) use check::Checker;
pub(crate) use document::Document;
#[cfg(fuzzing)]
pub use framer::twins::compare_kernels;
pub(crate) use outline::{Marks, Outline, Shape};
pub(crate) use tape::Fault;
pub(crate) use typed::{Decode, Sealed, Str};
pub use typed::{List, Map, Native, Owned, Text};
pub use value::Json;
pub(crate) use walker::{Step, Stop, Walker};

#[cfg(feature = "schema")]
pub(crate) mod schema;

pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";
