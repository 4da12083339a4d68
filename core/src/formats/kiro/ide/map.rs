//! Workspace sessions, whose responses are stubs for executions, and the `.chat` files before them.

use super::execution;
use super::schema::{self, ChatFile, Entry, IndexEntry, Session};
use crate::container::json::List;
use crate::container::{HashedMap, Input, hash};
use crate::formats::kiro::{CHAT, Content, WORKSPACE, map};
use crate::formats::support::{Listed, MAIN, Sink, Store, file_name, id_or_fallback, paths};
use crate::model::{Diagnostic, DiagnosticCode, Part, Result, Role};
use std::path::Path;

/// How the instructions start that a `.chat` file has as human turns.
const INJECTED: [&str; 5] = [
    "<identity>",
    "# Identity",
    "# System Prompt",
    "## Included Rules",
    "You are operating in a workspace",
];

pub(in crate::formats::kiro) fn session(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let listed = Listed::open(input, &["history"])?;
    let head = Session::from(listed.head());
    let id = id_or_fallback(head.session_id(), input)?;
    store.session(WORKSPACE, &id, |out| {
        out.header.title = head.title().filter(|title| title != "New Session").map(Into::into);
        out.header.cwd = head.workspace_directory().map(|path| paths::from_uri(&path));
        input.path().map(|path| indexed(&path.with_file_name("sessions.json"), out));
        let sessions = input.path().and_then(|path| path.ancestors().nth(2));
        let storage =
            sessions.filter(|it| out.cx.companions && file_name(it) == "workspace-sessions");
        let executions = storage.and_then(Path::parent).map(|it| execution::index(it, out.cx));
        let model = head.selected_model();
        out.elements::<Entry>(&listed, "history", |out, entry, number| {
            let wanted = executions.as_ref().zip(entry.execution_id());
            let path = wanted.as_ref().and_then(|(index, id)| index.get(&**id));
            let Some(stored) = entry.message() else { return Ok(()) };
            let (id, content) = (stored.id(), stored.content());
            let mut message =
                map::message(out, Role::User, (id.as_deref(), number), None, entry.json());
            let text = || content.map(Content::text).unwrap_or_default();
            match stored.role().as_deref() {
                Some("user") if stored.is_hidden() != Some(true) => {
                    content.into_iter().for_each(|it| it.prompt(&mut message.parts));
                }
                Some("assistant") => {
                    let outcome = path.map(|path| execution::read(path, model.as_deref(), out));
                    if out.tolerate(outcome.transpose())?.flatten() == Some(true) {
                        return Ok(());
                    }
                    let logged = List::each(entry.prompt_logs()).filter_map(|it| it.completion());
                    let mut texts = [text()].into_iter().chain(logged.map(|it| it.get().into()));
                    let said = texts.find(|text| !matches!(text.trim(), "" | "On it."));
                    if said.is_none() && wanted.is_some() && path.is_none() {
                        let words = "the execution that holds a response is gone";
                        let gone = Diagnostic::new(DiagnosticCode::MissingSource, words);
                        out.report([gone.at(input.path(), Some(entry.json().offset()))]);
                    }
                    (message.role, message.model) =
                        (Role::Assistant, model.as_deref().map(Into::into));
                    message.parts.extend(said.and_then(Part::text));
                }
                _ => {
                    let text = text();
                    message.role = Role::System;
                    message.parts.extend(if text.starts_with("# Conversation Summary") {
                        Some(Part::compaction(Some(text)))
                    } else {
                        Part::context(text, None)
                    });
                }
            }
            out.message(MAIN, message)
        })
    })
}

/// Only the workspace's index has the time at which a session began.
fn indexed(path: &Path, out: &mut Sink<'_>) -> Option<()> {
    let index = out.cx.shared(path, || {
        let document = out.cx.document(path)?;
        let entry = |it: IndexEntry<'_>| {
            let cwd = it.workspace_directory().map(|path| paths::from_uri(&path));
            Some((hash(&*it.session_id()?), (it.date_created(), cwd)))
        };
        Some(
            document
                .root()
                .children()
                .map(IndexEntry::from)
                .filter_map(entry)
                .collect::<HashedMap<_>>(),
        )
    });
    let (created, cwd) = index.as_ref().as_ref()?.get(&hash(&out.header.id))?;
    (out.header.created_at, out.header.cwd) = (*created, out.header.cwd.take().or(cwd.clone()));
    Some(())
}

pub(in crate::formats::kiro) fn chat(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let listed = Listed::open(input, &["chat"])?;
    let head = ChatFile::from(listed.head());
    let id = id_or_fallback(head.execution_id(), input)?;
    store.session(CHAT, &id, |out| {
        let about = head.metadata();
        out.header.created_at = about.and_then(|it| it.start_time());
        out.header.updated_at = about.and_then(|it| it.end_time());
        // Until the next prompt, the model's turns are canned acknowledgements.
        let mut is_setup = false;
        out.elements::<schema::Message>(&listed, "chat", |out, stored, number| {
            let mut message = map::message(out, Role::System, (None, number), None, stored.json());
            let (role, text) =
                (stored.role(), stored.content().map(Content::text).unwrap_or_default());
            if role.as_deref() == Some("human") && !text.trim().is_empty() {
                is_setup = INJECTED.iter().any(|start| text.trim_start().starts_with(start));
            }
            match (role.as_deref(), stored.content()) {
                (Some("human"), Some(content)) if !is_setup => {
                    message.role = Role::User;
                    content.prompt(&mut message.parts);
                }
                (Some("bot"), _) if !is_setup => {
                    message.role = Role::Assistant;
                    message.model = about.and_then(|it| it.model_id()).map(Into::into);
                    message.parts.extend(Part::text(text));
                }
                (label, _) => message.parts.extend(Part::context(text, label)),
            }
            if message.parts.is_empty() { Ok(()) } else { out.message(MAIN, message) }
        })
    })
}
