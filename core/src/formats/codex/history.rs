//! `history.jsonl`: only prompts, and all that is left of a thread whose rollout is gone.

use super::{HISTORY, Record, titles};
use crate::container::Input;
use crate::formats::Records;
use crate::formats::support::{Diagnostics, MAIN, Store};
use crate::model::{Message, Part, Result, Role, Timestamp};
use std::collections::BTreeMap;
use std::path::Path;

pub(super) fn read(input: &Input, store: &mut Store<'_>) -> Result<()> {
    let mut threads: BTreeMap<String, Vec<Message>> = BTreeMap::new();
    let mut records = Records::<Record>::new(input)?;
    let mut diagnostics = Diagnostics::default();
    while let Some(record) = records.next_record()? {
        match record {
            Record::HistoryEntry(entry) if entry.json().has("session_id") => {
                let prompts =
                    threads.entry(entry.session_id().unwrap_or_default().into()).or_default();
                let time = entry
                    .ts()
                    .and_then(|seconds| Timestamp::from_millis(seconds.checked_mul(1000)?));
                let mut message =
                    Message::new(Role::User, format!("prompt-{}", prompts.len() + 1), time);
                message.parts.extend(entry.text().and_then(Part::text));
                message.refs.extend(entry.json().reference());
                prompts.push(message);
            }
            _ => drop(record.note_unknown()),
        }
        diagnostics.extend(records.take_diagnostics());
    }
    diagnostics.extend(records.take_diagnostics());
    store.report(diagnostics.into_vec())?;
    threads.into_iter().try_for_each(|(id, prompts)| {
        store.session(HISTORY, &id, |out| {
            out.source(input);
            if let Some(root) = input.path().and_then(Path::parent) {
                titles::apply(root, out);
            }
            prompts.into_iter().try_for_each(|prompt| out.message(MAIN, prompt))
        })
    })
}
