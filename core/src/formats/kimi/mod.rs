//! Kimi Code and its predecessor kimi-cli. Both write a `wire.jsonl` for each agent of a session,
//! with unrelated records around the same content blocks.

pub mod cli;
pub mod code;
mod content;
mod layout;
mod map;
mod schema;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store, file_name};
use crate::container::json::{Checker, Decode, Json};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Kimi;

const CODE: &str = "kimi-code-wire";
const WIRE: &str = "kimi-cli-wire";
const CONTEXT: &str = "kimi-cli-context";

/// The format that a record gives away. The protocol versions of the two products overlap.
fn format_of(json: Json<'_>) -> Option<&'static str> {
    match code::Record::decode(json)? {
        code::Record::Metadata(_) if json.has("protocol_version") => {
            Some(if json.has("created_at") { CODE } else { WIRE })
        }
        code::Record::Message(_) | code::Record::Loop(_) => Some(CODE),
        _ => match (cli::Record::decode(json)?, cli::ContextRecord::decode(json)?) {
            (cli::Record::Event(line), _) if json.has("timestamp") => {
                let event = line.json().peek::<cli::Event<'_>>("message")?;
                (!matches!(event, cli::Event::Unknown(_))).then_some(WIRE)
            }
            (_, cli::ContextRecord::Control(_)) => Some(CONTEXT),
            _ => None,
        },
    }
}

fn format_at(place: &Place, cx: &Context) -> &'static str {
    let find = |record: code::Record<'_>| {
        format_of(record.json()).or(record.json().has("role").then_some(CONTEXT))
    };
    cx.peek::<code::Record, _>(place, find).unwrap_or_else(|| {
        let agents = place.path().and_then(|path| path.ancestors().nth(2));
        if agents.is_some_and(|it| file_name(it) == "agents") { CODE } else { WIRE }
    })
}

impl Family for Kimi {
    fn name(&self) -> &'static str {
        "kimi"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[CODE, WIRE, CONTEXT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        format_of(json).is_some()
            || json.has_all(&["agents", "createdAt", "custom"])
            || json.has_all(&["approval", "custom_title", "plan_mode"])
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        map::session(first, others, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let input = cx.open(place)?;
        match format_at(place, cx) {
            CODE => Records::<code::Record>::validate(&input, checker),
            WIRE => Records::<cli::Record>::validate(&input, checker),
            _ => Records::<cli::ContextRecord>::validate(&input, checker),
        }
    }

    schemas! {
        "code-record" => code::Record,
        "code-state" => code::State,
        "code-index-entry" => code::IndexEntry,
        "cli-record" => cli::Record,
        "cli-context-record" => cli::ContextRecord,
        "cli-state" => cli::State,
        "cli-subagent-meta" => cli::SubagentMeta,
        "cli-work-dirs" => cli::WorkDirs,
    }
}
