//! Reasonix: one kind of message, in transcripts and in several generations of logs.

mod layout;
mod map;
mod schema;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store};
use crate::container::json::{Checker, Decode, Json, Str};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Reasonix;

const FRAMES: &str = "reasonix-frames";
const COMMITS: &str = "reasonix-commits";
const EVENTS: &str = "reasonix-events";
const TRANSCRIPT: &str = "reasonix-transcript";
const SIDECAR: &str = "reasonix-sidecar";
const USAGE: &str = "reasonix-usage";

/// The members that no other agent's messages have.
#[rustfmt::skip]
const OWN_MEMBERS: [&str; 9] = [
    "host_authored", "local_only", "modelRef", "provider_content", "raw_content", "tool_execution",
    "tool_failure", "tool_run_state", "workDurationMs",
];

fn format_of(record: Record<'_>) -> Option<&'static str> {
    let has = |keys: &[&str]| record.json().has_all(keys);
    match record {
        Record::Frame(_) => Some(FRAMES),
        Record::Commit(_) => Some(COMMITS),
        Record::Message(_) => Some(TRANSCRIPT),
        Record::Stats(_) => Some(USAGE),
        _ if has(&["schema_version", "type"]) => Some(EVENTS),
        _ => has(&["id", "ts", "turn", "type"]).then_some(SIDECAR),
    }
}

impl Family for Reasonix {
    fn name(&self) -> &'static str {
        "reasonix"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[FRAMES, COMMITS, EVENTS, TRANSCRIPT, SIDECAR, USAGE]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let starts = |key, start| json.peek::<Str<'_>>(key).is_some_and(|it| it.starts_with(start));
        match Record::decode(json) {
            None | Some(Record::Unknown(_)) => false,
            Some(Record::Frame(_) | Record::Commit(_)) => starts("codec", "reasonix."),
            Some(Record::Message(_)) => {
                // Other chat logs nest a call under `function`, or store its arguments as a value.
                let mut calls = json.get("tool_calls").into_iter().flat_map(Json::children);
                let is_flat = |call: Json<'_>| {
                    call.has("name") && call.get("arguments").and_then(Json::raw_str).is_some()
                };
                json.has_any(&OWN_MEMBERS)
                    || starts("content", "You are Reasonix")
                    || starts("content", "<session-context")
                    || json.peek::<Str<'_>>("origin").is_some_and(|it| it == "host")
                    || !json.has("type") && calls.any(is_flat)
            }
            Some(Record::Stats(_)) => json.has_any(&["cache_miss", "cacheMissTokens"]),
            Some(record @ (Record::Replace(_) | Record::Append(_))) => {
                format_of(record).is_some() && json.has("messages")
            }
            Some(record) => format_of(record).is_some() && json.has_any(&["at", "turn"]),
        }
    }

    fn may_own(&self, json: Json<'_>) -> bool {
        matches!(Record::decode(json), Some(Record::Message(_)))
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        map::unit(first, others, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        Records::<Record>::validate(&cx.open(place)?, checker)
    }

    schemas! {
        "record" => Record,
        "payload" => Payload,
        "manifest" => Manifest,
        "meta" => Meta,
        "desktop-state" => DesktopState,
    }
}
