//! `logs.json`: only prompts, and all that is left of a session whose chat is gone.

use super::{LogEntry, PROMPTS, project};
use crate::container::Input;
use crate::formats::support::{Diagnostics, Listed, Loader, MAIN, Store};
use crate::model::{Message, Part, Result, Role, Span};
use std::collections::BTreeMap;

/// Commands such as `/quit` are logged too, and most start no turn.
fn is_command(text: &str) -> bool {
    let word = text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
    word.is_some_and(|word| !word.contains('/'))
}

pub(super) fn read(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let listed = Listed::open(input, &[""])?;
    let mut loader = Loader::new(input);
    let mut sessions: BTreeMap<String, Vec<Span>> = BTreeMap::new();
    let mut diagnostics = Diagnostics::default();
    diagnostics.extend(listed.diagnostics());
    for span in listed.spans("") {
        match loader.load(*span)? {
            Ok(json) => {
                let entry = LogEntry::from(json);
                match entry.session_id().zip(entry.message()) {
                    Some((_, text)) if is_command(&text) => {}
                    Some((id, _)) => sessions.entry(id.into()).or_default().push(*span),
                    None => drop(json.note_unknown("log entry", "type")),
                }
                diagnostics.extend(json.take_notes());
            }
            Err(damage) => diagnostics.push(damage),
        }
    }
    if sessions.is_empty() {
        return store.report(diagnostics.into_vec());
    }
    store.carry(diagnostics);
    sessions.into_iter().try_for_each(|(id, spans)| {
        store.session(PROMPTS, &id, |out| {
            out.source(input);
            project::from_store(input, out)?;
            for (number, span) in (1..).zip(spans) {
                out.record_at::<LogEntry, _>(&mut loader, span, |out, entry| {
                    let id = format!("prompt-{number}");
                    let mut message = Message::new(Role::User, id, entry.timestamp());
                    message.parts.extend(entry.message().and_then(Part::text));
                    message.refs.extend(out.reference(entry.json()));
                    out.message(MAIN, message)
                })?;
            }
            Ok(())
        })
    })
}
