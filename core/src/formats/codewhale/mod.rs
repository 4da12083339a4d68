//! CodeWhale: one JSON document for each session, and its subagents in the workspace.
//!
//! Read a [`Session`] or a [`SubagentState`] with [`Owned::parse`](super::Owned::parse), and each
//! [`TranscriptRecord`] with [`Records`].

mod journal;
mod map;
mod message;
mod schema;
mod subagents;

pub use schema::*;

use super::Records;
use super::support::{Context, Family, Listed, Place, Store, id_or_fallback};
use crate::container::json::{Checker, Decode, Json};
use crate::model::{Diagnostic, DiagnosticCode, Result};
use std::path::PathBuf;

pub(crate) struct CodeWhale;

const SESSION: &str = "codewhale-session";
const TRANSCRIPT: &str = "codewhale-transcript";

const MESSAGES: &str = "messages";
const ENTRIES: &str = "journal.entries";

impl Family for CodeWhale {
    fn name(&self) -> &'static str {
        "codewhale"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[SESSION, TRANSCRIPT]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let is_ours = |it: Json<'_>| it.has_all(&["id", "workspace", "total_tokens"]);
        json.get("metadata").is_some_and(is_ours)
            || matches!(TranscriptRecord::decode(json), Some(TranscriptRecord::Header(_)))
    }

    fn is_spare(&self, name: &str) -> bool {
        matches!(name, "offline_queue.json" | "session_boot_owners.json")
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let input = store.cx.open(first)?;
        if let Some(agent) = subagents::agent_of(first, store.cx) {
            return subagents::alone(&input, &agent, store);
        }
        let listed = Listed::open(&input, &[MESSAGES, ENTRIES])?;
        let metadata = Session::from(listed.head()).metadata();
        if metadata.is_none() && listed.head().is_object() && listed.diagnostics().is_empty() {
            let note =
                Diagnostic::new(DiagnosticCode::UnknownRecord, "a document that is no session");
            return store.report(vec![note.at(input.path(), None)]);
        }
        let id = metadata.and_then(|it| it.id()).filter(|id| !id.is_empty());
        let id = id_or_fallback(id, &input)?;
        store.session(SESSION, &id, |out| map::session(&listed, out))
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let input = cx.open(place)?;
        if subagents::agent_of(place, cx).is_some() {
            return Records::<TranscriptRecord>::validate(&input, checker);
        }
        let listed = Listed::open(&input, &[MESSAGES, ENTRIES])?;
        listed.validate::<Session, Message>(MESSAGES, checker)?;
        listed.validate_list::<Entry>(ENTRIES, checker)
    }

    schemas! {
        "session" => Session,
        "subagent-state" => SubagentState,
        "transcript-record" => TranscriptRecord,
    }
}
