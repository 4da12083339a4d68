//! Copilot Chat's request log: the documents behind `ccreq:` URIs, and the exports made of them.
//!
//! | To | Use |
//! |---|---|
//! | build, parse or find a URI | [`Uri`] |
//! | read or write the text of one document | [`Entry::parse`], [`Entry::render`] |
//! | read a `.chatreplay.json`, an archive or a saved document | [`Entries`] |
//! | see a `.request.json` in the dialect of its API | [`Body`] |
//! | read the output channel | [`OutputLine`] |
//! | read a trajectory | [`atif`](super::atif) |
//! | keep a log of your own | [`RequestLog`] |
//! | apply recorded edits | [`replay`] |
//!
//! [`read`](crate::read) and [`read_bytes`](crate::read_bytes) take all of these forms, and give
//! the conversation without the history that each request repeats.
//!
//! ```
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/ccreq/glaze.chatreplay.json");
//! let session = agentscroll::read(path)?;
//! let answer = session.messages().last().unwrap();
//! assert_eq!((answer.first_token_ms, answer.max_input_tokens), (Some(300), Some(128_000)));
//! # Ok::<(), agentscroll::Error>(())
//! ```

#[cfg_attr(not(feature = "archive"), path = "no_archive.rs")]
mod archive;
mod body;
mod edits;
mod entries;
mod entry;
mod export;
mod json;
mod log;
mod map;
mod markdown;
mod output;
mod schema;
mod stored;
mod uri;

pub use body::Dialect;
pub use edits::{FileEdits, Replacement, replay};
pub use entries::Entries;
pub use entry::*;
pub use log::{ListenerId, RequestLog};
pub use output::OutputLine;
pub use schema::{Body, InputItem};
pub use uri::{Format, Link, Uri};

use super::support::{Context, Family, Place, Store};
use crate::container::json::{Checker, Fault, Json};
use crate::container::{Input, Probe, hash};
use crate::model::Result;
use entries::{Form, GZIP};
use std::path::PathBuf;

pub(crate) struct Ccreq;

const EXPORT: &str = "ccreq-replay";
const ARCHIVE: &str = "ccreq-archive";
const MARKDOWN: &str = "ccreq-markdown";
const JSON: &str = "ccreq-json";
const BODY: &str = "ccreq-body";
const OUTPUT: &str = "ccreq-output";

/// The name of a file in an archive, and its content unless that is too large.
type File = (String, Result<Vec<u8>, Fault>);

fn is_output(input: &Input) -> Result<bool> {
    Ok(output::starts(Probe::new(&input.without_progress())?.start()))
}

impl Family for Ccreq {
    fn name(&self) -> &'static str {
        "ccreq"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[EXPORT, ARCHIVE, MARKDOWN, JSON, BODY, OUTPUT]
    }

    fn secret_members(&self) -> &'static [&'static str] {
        &["mcpServers"]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        export::is_export(json) || export::is_entry(json) || body::is_body(json)
    }

    fn recognises_start(&self, head: &[u8]) -> bool {
        (head.starts_with(GZIP) && archive::starts(head))
            || markdown::starts(head)
            || output::starts(head)
            || entries::fails(head).is_err()
    }

    /// A request may quote anything.
    fn resembles(&self) -> &'static [&'static str] {
        &["aider"]
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?;
        // Bodies begin alike, with the same instructions, and files are saved under the same name.
        let digest = || input.read_all().map(|bytes| format!("{:016x}", hash(bytes)));
        if is_output(&input)? {
            let named =
                |line: Result<OutputLine>| line.ok()?.uri.id().map(|id| format!("{id}-output"));
            let id = output::lines(&input.without_progress())?.find_map(named);
            return store.session(OUTPUT, id.as_deref().unwrap_or("output"), |out| {
                out.source(&input);
                map::output(output::lines(&input)?, out)
            });
        }
        let mut entries = Entries::new(&input)?;
        entries.with_tools = false;
        let is_trace =
            |it: &Result<Parsed>| matches!(it, Ok(Parsed { entry: Entry::Element(_), .. }));
        let first = entries.find(|it| !is_trace(it)).transpose()?;
        let id = first.as_ref().map(|it| it.entry.id()).filter(|id| !id.is_empty());
        let id = id.map_or_else(digest, |id| Ok(id.to_owned()))?;
        let format = match entries.form {
            Form::Export => EXPORT,
            Form::Archive => ARCHIVE,
            Form::Markdown => MARKDOWN,
            Form::Json => JSON,
            Form::Body => BODY,
        };
        store.session(format, &id, |out| {
            out.source(&input);
            map::entries(first, &mut entries, out)
        })
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let input = cx.open(place)?;
        if is_output(&input)? { Ok(()) } else { Entries::new(&input)?.validate(checker) }
    }

    schemas! {
        "entry" => schema::json::LogEntry,
        "export" => schema::json::Export,
        "body" => Body,
    }
}
