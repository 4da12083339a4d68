//! Codex: a log of items and events for each thread.

mod history;
mod layout;
mod map;
mod schema;
mod titles;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Place, Store};
use crate::container::Input;
use crate::container::json::{self, Checker, Decode, Json};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Codex;

const ROLLOUT: &str = "codex-rollout";
const DOCUMENT: &str = "codex-document";
const HISTORY: &str = "codex-history";

const TRAE: &str = "trae";

fn is_document(input: &Input) -> Result<bool> {
    const LOG: [&str; 7] =
        ["timestamp", "type", "payload", "id", "record_type", "session_id", "ordinal"];
    Ok(input.is_document(&LOG, &["session", "items"])? == Some(true))
}

impl Family for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[ROLLOUT, DOCUMENT, HISTORY]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        match Record::decode(json) {
            None | Some(Record::BareItem(_)) => false,
            Some(Record::Unknown(_)) => {
                json.has("items") && json.get("session").is_some_and(|it| it.has("id"))
            }
            Some(Record::State(_)) => {
                json.peek::<json::Str<'_>>("record_type").is_some_and(|it| it == "state")
            }
            Some(Record::Header(_)) => json.has("timestamp") && json.has("instructions"),
            Some(Record::HistoryEntry(_)) => json.has("session_id") && json.has("text"),
            Some(_) => json.has("payload"),
        }
    }

    fn writer(&self, json: Json<'_>) -> Option<&'static str> {
        let is_trae = match Record::decode(json)? {
            Record::SessionMeta(line) => line.payload()?.model_provider()? == TRAE,
            record => matches!(record, Record::Mutation(_)),
        };
        is_trae.then_some(TRAE)
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?;
        let is_prompt = |record: Record<'_>| match record {
            Record::Unknown(_) => None,
            known => Some(matches!(known, Record::HistoryEntry(_))),
        };
        if is_document(&input)? {
            map::document(&input.unpacked()?, store)
        } else if others.is_empty() && store.cx.peek::<Record, _>(first, is_prompt) == Some(true) {
            history::read(&input, store)
        } else {
            map::rollouts(first, &input, others, store)
        }
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let input = cx.open(place)?;
        if !is_document(&input)? {
            return Records::<Record>::validate(&input, checker);
        }
        match json::Document::parse_at(input.read_all()?, &input, 0) {
            Ok(document) => checker.value::<Document<'_>>(document.root()),
            Err(fault) => checker.found.push(fault.diagnostic(true).at(input.path(), Some(0))),
        }
        Ok(())
    }

    schemas! {
        "record" => Record,
        "document" => Document,
    }
}
