//! The addon behind the npm package. Calls come in as JSON and results go out as JSON; `lib/` makes
//! the API of that.

mod calls;
mod failure;
mod index;
mod job;
mod json;
mod options;
mod quick;
mod redact;

pub use job::Job;
pub use quick::{RequestLog, quick};
pub use redact::Redactor;
